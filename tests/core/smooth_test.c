#include "../support/core.h"
#include "core/base/linalg.h"
#include "core/base/random.h"
#include "core/models/chaos/polynomials.h"
#include "core/models/gp/posterior.h"

enum { ROWS = 45, INPUTS = 3, AXES = 4, MOST = AXES * SL_TRAITS + 3, DEGREE = 9 };

static const char *const LEVELS[] = {"low", "middle", "high"};

static sl_column *new_column(sl_pool *pool, size_t count) {
  return sl_pool_adopt(pool, sl_column_new(count, &(sl_error){0}));
}

static sl_dist *new_law(sl_pool *pool, const char *family, double first, double second) {
  return sl_pool_adopt(pool, sl_dist_new(family, 2, (double[]){first, second}, &(sl_error){0}));
}

/* A uniform, a log-normal and a categorical input. The last rows repeat the first. */
static sl_runs mixed_runs(sl_pool *pool) {
  sl_error error;
  sl_column *x[] = {new_column(pool, ROWS), new_column(pool, ROWS), new_column(pool, ROWS)};
  sl_column *y = new_column(pool, ROWS);
  for (size_t row = 0; row < ROWS; row++) {
    sl_random stream = sl_random_stream(1, row % (ROWS - 6));
    const double a = x[0]->values[row] = sl_random_unit(&stream);
    const double b = x[1]->values[row] = exp(sl_random_normal(&stream));
    const double c = x[2]->values[row] = (double)sl_random_below(&stream, 3);
    y->values[row] = sin(5 * a) * c + sqrt(b) + 0.1 * cos((double)row);
  }
  assert_int_equal(sl_column_set_levels(x[2], 3, LEVELS, &error), SL_OK);
  const sl_dist *laws[] = {new_law(pool, "uniform", 0, 1), new_law(pool, "lognormal", 0, 1),
                           sl_pool_adopt(pool, sl_dist_of_column(x[2], NULL, &error))};
  const sl_inputs *inputs = sl_pool_adopt(pool, sl_inputs_new(INPUTS, LEVELS, laws, NULL, &error));
  const sl_data *data = sl_pool_adopt(pool, sl_data_new(inputs, (const sl_column **)x, y, &error));
  sl_runs runs;
  assert_int_equal(sl_runs_of(data, 1, NULL, pool, &runs, &error), SL_OK);
  assert_int_equal(runs.count, ROWS - 6);
  return runs;
}

static sl_gp_axis random_axis(const sl_runs *runs, size_t input, size_t part, size_t learnt) {
  sl_gp_axis axis = {.input = input, .part = part, .categorical = input == 2, .learnt = learnt};
  const sl_extent extent = runs->extents[input];
  axis.scale = sl_scale_of(runs->data->inputs->laws[input], ROWS, extent.least, extent.most, true);
  sl_random stream = sl_random_stream(part, input);
  for (size_t trait = 0; trait < SL_TRAITS; trait++)
    axis.traits[trait] = 0.3 * sl_random_normal(&stream);
  return axis;
}

static double cost_at(sl_process *process, double *unknown, double step, sl_posterior *fit) {
  const double old = *unknown;
  *unknown += step;
  assert_int_equal(sl_condition(process, fit->runs->count, fit, &(sl_error){0}), SL_OK);
  *unknown = old;
  return fit->cost;
}

TEST(the_gradient_of_the_likelihood_matches_differences) {
  sl_pool pool = {0};
  const sl_runs runs = mixed_runs(&pool);
  sl_gp_axis axes[AXES] = {random_axis(&runs, 0, 0, SL_TRAITS), random_axis(&runs, 2, 0, SL_RATE),
                           random_axis(&runs, 0, 1, SL_MATERN5),
                           random_axis(&runs, 1, 1, SL_TRAITS)};
  assert_true(axes[3].scale.curved && !axes[0].scale.curved);
  sl_posterior fit = sl_posterior_room(&runs, runs.count, AXES, NULL, &pool);
  for (size_t parts = 1; parts <= 2; parts++) {
    sl_process process = {2 * parts, parts, axes, {0.2, -0.5}, .noise = -4};
    double gradient[MOST], information[MOST * MOST], influence[MOST], *unknowns[MOST];
    size_t size = 0;
    for (size_t axis = 0; axis < process.axis_count; axis++)
      for (size_t trait = 0; trait < axes[axis].learnt; trait++)
        unknowns[size++] = &axes[axis].traits[trait];
    for (size_t part = 0; part < parts; part++)
      unknowns[size++] = &process.amplitudes[part];
    unknowns[size++] = &process.noise;
    assert_int_equal(sl_process_size(&process), size);
    cost_at(&process, &process.noise, 0, &fit);
    assert_int_equal(sl_posterior_slopes(&process, &fit,
                                         (sl_slopes){gradient, information, influence},
                                         &(sl_error){0}),
                     SL_OK);
    for (size_t i = 0; i < size; i++) {
      const double above = cost_at(&process, unknowns[i], 1e-6, &fit);
      assert_near(gradient[i], (above - cost_at(&process, unknowns[i], -1e-6, &fit)) / 2e-6, 1e-5);
      information[i * size + i] += 1e-8;
    }
    assert_true(sl_cholesky(size, information, size));
  }
  sl_pool_free(&pool);
}

static void assert_orthonormal(const sl_basis *basis, size_t count, const double *x,
                               const double *weights, double tolerance, sl_pool *pool) {
  const size_t factors = basis->factor_count;
  double *values = SL_ALLOC(pool, double, (factors + 1) * count);
  basis->type->values(basis, count, x, values);
  for (size_t i = 0; i < count; i++)
    values[factors * count + i] = 1;
  for (size_t k = 0; k < factors; k++)
    for (size_t l = k; l <= factors; l++) {
      double sum = 0;
      for (size_t i = 0; i < count; i++)
        sum += weights[i] * values[k * count + i] * values[l * count + i];
      assert_near(sum, k == l, tolerance);
    }
}

TEST(polynomials_are_orthonormal_under_their_law) {
  enum { POINTS = 8000 };
  static double x[POINTS], weights[POINTS];
  sl_pool pool = {0};
  const sl_dist *laws[] = {new_law(&pool, "uniform", 1e6, 1e6 + 2), new_law(&pool, "normal", 3, 2),
                           new_law(&pool, "lognormal", 0, 1.5), new_law(&pool, "weibull", 0.8, 1)};
  for (size_t which = 0; which < sizeof laws / sizeof *laws; which++) {
    const sl_dist *law = laws[which];
    for (size_t i = 0; i < POINTS; i++) { /* the midpoint rule on normal scores */
      const double z = 14 * ((double)i + 0.5) / POINTS - 7;
      x[i] = sl_dist_quantile(law, erfc(-z / M_SQRT2) / 2);
      weights[i] = 14.0 / POINTS * exp(-z * z / 2) / sqrt(2 * M_PI);
    }
    const sl_scale scale =
        sl_scale_of(law, 100, sl_dist_quantile(law, 0.01), sl_dist_quantile(law, 0.99), true);
    const sl_basis *basis =
        sl_pool_adopt(&pool, sl_polynomials_of(law, &scale, DEGREE, &(sl_error){0}));
    assert_int_equal(basis->factor_count, DEGREE);
    assert_orthonormal(basis, POINTS, x, weights, 1e-4, &pool);
  }
  sl_pool_free(&pool);
}

TEST(atoms_get_one_factor_fewer_than_their_number) {
  sl_pool pool = {0};
  sl_error error;
  const double weights[] = {0.5, 0.2, 0.3};
  sl_column *column = new_column(&pool, 3);
  for (size_t i = 0; i < 3; i++)
    column->values[i] = (double)i;
  const sl_dist *numbers = sl_pool_adopt(&pool, sl_dist_of_column(column, weights, &error));
  assert_int_equal(sl_column_set_levels(column, 3, LEVELS, &error), SL_OK);
  const sl_dist *categories = sl_pool_adopt(&pool, sl_dist_of_column(column, weights, &error));
  const sl_scale scale = sl_scale_of(numbers, 3, 0, 2, true);
  const sl_basis *bases[] = {
      sl_pool_adopt(&pool, sl_polynomials_of(numbers, &scale, DEGREE, &error)),
      sl_pool_adopt(&pool, sl_contrasts_of(categories, &error))};
  for (size_t i = 0; i < 2; i++) {
    assert_int_equal(bases[i]->factor_count, 2);
    assert_orthonormal(bases[i], 3, column->values, weights, 1e-12, &pool);
  }
  sl_pool_free(&pool);
}

RUN_TESTS(cmocka_unit_test(the_gradient_of_the_likelihood_matches_differences),
          cmocka_unit_test(polynomials_are_orthonormal_under_their_law),
          cmocka_unit_test(atoms_get_one_factor_fewer_than_their_number))
