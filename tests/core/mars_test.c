/* The forward and backward passes against searches that refit every candidate from scratch. */
#include "../support/core.h"
#include "core/base/random.h"
#include "core/base/vector.h"
#include "core/models/mars/forward.h"

#include <gsl/gsl_multifit.h>

enum { ROWS = 30, WIDTH = 5, TERMS = 11, ROOM = TERMS + 3 };

typedef struct {
  size_t count;
  const sl_mars_term *terms[ROOM];
} term_list;

/* The last input has ties, and the second a long tail. */
static sl_data *make_data(uint64_t seed, sl_pool *pool) {
  static const char *const names[] = {"a", "b", "c", "d", "e"};
  sl_error error;
  sl_random stream = sl_random_stream(seed, 0);
  sl_column *x[WIDTH], *y = sl_pool_adopt(pool, sl_column_new(ROWS, &error));
  const sl_dist *laws[WIDTH];
  for (size_t input = 0; input < WIDTH; input++) {
    x[input] = sl_pool_adopt(pool, sl_column_new(ROWS, &error));
    for (size_t row = 0; row < ROWS; row++) {
      const double z = sl_random_normal(&stream);
      x[input]->values[row] = input == 1 ? exp(z) : input == WIDTH - 1 ? round(1.5 * z) : z;
    }
    laws[input] = sl_pool_adopt(pool, sl_dist_of_column(x[input], NULL, &error));
  }
  for (size_t row = 0; row < ROWS; row++)
    y->values[row] = fabs(x[0]->values[row]) * (2 + x[4]->values[row]) + log(x[1]->values[row]) +
                     0.2 * sl_random_normal(&stream);
  const sl_inputs *inputs = sl_pool_adopt(pool, sl_inputs_new(WIDTH, names, laws, NULL, &error));
  return sl_pool_adopt(pool, sl_data_new(inputs, (const sl_column *const *)x, y, &error));
}

static double value_at(const sl_data *data, const sl_mars_term *term, size_t row) {
  if (!term->parent)
    return 1;
  const double distance = data->x.columns[term->input][row] - term->knot;
  return value_at(data, term->parent, row) *
         (term->side == 0 ? distance : fmax(0, term->side * distance));
}

static double unexplained(const sl_data *data, term_list list) {
  double design[ROWS * ROOM], coefficients[ROOM], covariance[ROOM * ROOM], sum;
  for (size_t row = 0; row < ROWS; row++)
    for (size_t k = 0; k < list.count; k++)
      design[row * list.count + k] = value_at(data, list.terms[k], row);
  gsl_matrix_view x = gsl_matrix_view_array(design, ROWS, list.count);
  gsl_matrix_view c = gsl_matrix_view_array(covariance, list.count, list.count);
  gsl_vector_view b = gsl_vector_view_array(coefficients, list.count);
  gsl_vector_const_view y = gsl_vector_const_view_array(data->y, ROWS);
  gsl_multifit_linear_workspace *work = gsl_multifit_linear_alloc(ROWS, list.count);
  size_t rank;
  gsl_multifit_linear_tsvd(&x.matrix, &y.vector, 1e-9, &b.vector, &c.matrix, &sum, &rank, work);
  gsl_multifit_linear_free(work);
  sum = 0; /* GSL's own is too small when columns are dependent */
  for (size_t row = 0; row < ROWS; row++)
    sum +=
        pow(data->y[row] - sl_vector_dot(list.count, design + row * list.count, coefficients), 2);
  return sum;
}

/* The least residual, plus `knot_cost` if it takes a knot, that one parent and input can give. */
static double best_score(const sl_data *data, term_list list, const sl_mars_term *parent,
                         size_t input, double knot_cost) {
  for (const sl_mars_term *part = parent; part->parent; part = part->parent)
    if (part->input == input)
      return INFINITY;
  const double *x = data->x.columns[input];
  sl_mars_term linear = {.parent = parent, .input = input}, hinge = linear;
  list.terms[list.count++] = &linear;
  double best = unexplained(data, list);
  list.terms[list.count++] = &hinge;
  hinge.side = 1;
  for (size_t row = 0; row < ROWS; row++) {
    size_t up_to = 0, above = 0, same_before = 0;
    for (size_t other = 0; other < ROWS; other++)
      if (value_at(data, parent, other) > 0) {
        ++*(x[other] <= x[row] ? &up_to : &above);
        same_before += other < row && x[other] == x[row];
      }
    hinge.knot = x[row];
    if (value_at(data, parent, row) > 0 && up_to > 1 && above > 0 && same_before == 0)
      best = fmin(best, unexplained(data, list) + knot_cost);
  }
  return best;
}

static double best_of_all(const sl_forward *pass, term_list list, double knot_cost) {
  double best = INFINITY;
  for (size_t k = 0; k < list.count; k++) {
    sl_mars_term mirror = *list.terms[k];
    mirror.side = -mirror.side;
    for (size_t input = 0; input < WIDTH && mirror.degree < pass->options.degree; input++) {
      best = fmin(best, best_score(pass->data, list, list.terms[k], input, knot_cost));
      if (mirror.side != 0)
        best = fmin(best, best_score(pass->data, list, &mirror, input, knot_cost));
    }
  }
  return best;
}

static sl_forward start(size_t degree, sl_pool *pool) {
  sl_error error;
  sl_forward pass = {.data = make_data(degree, pool),
                     .options = {.degree = degree, .max_terms = TERMS, .minspan = 1, .endspan = 1},
                     .job = sl_pool_adopt(pool, sl_job_new(sizeof(sl_job), NULL, &error))};
  assert_int_equal(sl_forward_start(&pass, &error), SL_OK);
  return pass;
}

static term_list terms_of(const sl_forward *pass) {
  term_list list = {0};
  for (; list.count < pass->span.count; list.count++)
    list.terms[list.count] = pass->terms[list.count];
  return list;
}

TEST(each_step_takes_the_best_candidate) {
  for (size_t degree = 1; degree <= 3; degree++) {
    sl_pool pool = {0};
    sl_error error;
    sl_forward pass = start(degree, &pool);
    while (pass.span.count < TERMS) {
      const term_list before = terms_of(&pass);
      const double residual = unexplained(pass.data, before), knot_cost = 4 * residual / ROWS;
      const double best = best_of_all(&pass, before, knot_cost);
      assert_int_equal(sl_forward_step(&pass, &error), SL_OK);
      assert_true(pass.span.count > before.count);
      const double cost = pass.terms[before.count]->side != 0 ? knot_cost : 0;
      assert_near(unexplained(pass.data, terms_of(&pass)) + cost, best, 1e-5 * residual);
    }
    sl_pool_free(&pool);
  }
}

static term_list without(term_list list, size_t dropped) {
  list.terms[dropped] = list.terms[--list.count];
  return list;
}

TEST(pruning_drops_the_cheapest_term_in_turn) {
  sl_pool pool = {0};
  sl_error error;
  sl_forward pass = start(2, &pool);
  while (!pass.stopped)
    assert_int_equal(sl_forward_step(&pass, &error), SL_OK);
  sl_mars_result result;
  assert_int_equal(sl_mars_prune(&pass, NULL, &pool, &result, &error), SL_OK);
  assert_int_equal(result.path_length, TERMS);
  const double total = unexplained(pass.data, (term_list){1, {pass.terms[0]}});
  for (term_list list = terms_of(&pass); list.count > 1;) {
    size_t cheapest = 1;
    for (size_t k = 2; k < list.count; k++)
      if (unexplained(pass.data, without(list, k)) <
          unexplained(pass.data, without(list, cheapest)))
        cheapest = k;
    list = without(list, cheapest);
    const double left = unexplained(pass.data, list), freedom = ROWS - (double)list.count;
    assert_near(result.path[list.count - 1].r2, 1 - left / total, 1e-10);
    assert_near(result.path[list.count - 1].gcv, left * ROWS / (freedom * freedom), 1e-9);
  }
  sl_pool_free(&pool);
}

RUN_TESTS(cmocka_unit_test(each_step_takes_the_best_candidate),
          cmocka_unit_test(pruning_drops_the_cheapest_term_in_turn))
