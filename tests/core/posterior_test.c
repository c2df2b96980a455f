#include "../support/core.h"
#include "core/models/posterior/likelihood.h"

enum { ROWS = 23, WIDTH = 3, SIZE = SL_ALL_SIZE + WIDTH * SL_OWN_SIZE };

/* Two numbers and a category, in clusters of three, with a skewed output that has a floor. */
static sl_evidence evidence_in(sl_pool *pool, sl_gp_axis *axes, double *clusters) {
  sl_error error;
  sl_random stream = sl_random_stream(1, 0);
  sl_column *columns[WIDTH + 1];
  const sl_dist *laws[WIDTH];
  for (size_t k = 0; k <= WIDTH; k++)
    columns[k] = sl_pool_adopt(pool, sl_column_new(ROWS, &error));
  for (size_t row = 0; row < ROWS; row++) {
    const double a = columns[0]->values[row] = sl_random_unit(&stream);
    const double b = columns[1]->values[row] = sl_random_unit(&stream);
    const double c = columns[2]->values[row] = (double)(row % 3);
    columns[WIDTH]->values[row] = fmax(exp(2 * a + b * c), 2.5);
    clusters[row] = floor((double)row / 3) + 1;
  }
  for (size_t k = 0; k < WIDTH; k++) {
    laws[k] = sl_pool_adopt(pool, sl_dist_of_column(columns[k], NULL, &error));
    axes[k] = (sl_gp_axis){.input = k, .categorical = k == 2};
    axes[k].scale = sl_scale_of(laws[k], ROWS, 0, 1, true);
  }
  const sl_inputs *inputs = sl_pool_adopt(
      pool, sl_inputs_new(WIDTH, (const char *[]){"a", "b", "c"}, laws, NULL, &error));
  sl_evidence evidence = {.clusters = clusters, .axes = axes, .prior = {WIDTH, NAN}};
  evidence.data = sl_pool_adopt(
      pool, sl_data_new(inputs, (const sl_column *const *)columns, columns[WIDTH], &error));
  assert_int_equal(sl_warp_of(ROWS, evidence.data->y, pool, &evidence.warp, &error), SL_OK);
  assert_true(evidence.warp.censored[0] && !evidence.warp.censored[1] && !evidence.warp.straight);
  return evidence;
}

static double cost_at(sl_conditioned *fit, const double *theta) {
  double unused[SIZE] = {0};
  return sl_condition_at(fit, theta) + sl_prior_cost(&fit->evidence->prior, theta, unused);
}

TEST(the_gradient_agrees_with_differences) {
  sl_pool pool = {0};
  sl_gp_axis axes[WIDTH];
  double clusters[ROWS], theta[SIZE], gradient[SIZE];
  const sl_evidence evidence = evidence_in(&pool, axes, clusters);
  sl_conditioned fit = sl_conditioned_room(&evidence, &pool);
  sl_random stream = sl_random_stream(2, 0);
  for (size_t k = 0; k < SIZE; k++)
    theta[k] = sl_random_unit(&stream) - 1;
  cost_at(&fit, theta);
  sl_conditioned_invert(&fit);
  sl_redraw_censored(&fit, &stream);
  sl_likelihood_gradient(&fit, theta, gradient);
  sl_prior_cost(&evidence.prior, theta, gradient);
  for (size_t k = 0; k < SIZE; k++) {
    theta[k] += 1e-5;
    const double above = cost_at(&fit, theta);
    theta[k] -= 2e-5;
    assert_near(gradient[k], (above - cost_at(&fit, theta)) / 2e-5, 1e-5);
    theta[k] += 1e-5;
  }
  sl_pool_free(&pool);
}

TEST(the_link_undoes_the_warp_and_its_slopes_give_the_jacobian) {
  sl_pool pool = {0};
  sl_gp_axis axes[WIDTH];
  double clusters[ROWS], z[ROWS], y[ROWS], jacobians[2];
  const sl_evidence evidence = evidence_in(&pool, axes, clusters);
  const double settings[2][SL_WARP_SIZE] = {{-2, 0.5, 0, -1}, {1, 0, 2, 1}};
  for (size_t k = 0; k < 2; k++) {
    jacobians[k] = sl_warp_values(&evidence.warp, settings[k], z, y);
    const sl_link link = sl_warp_link(&evidence.warp, settings[k], &pool);
    sl_link_apply(&link, ROWS, z, y);
    for (size_t row = 0; row < ROWS; row++) {
      assert_near(y[row] / evidence.data->y[row], 1, 0.02);
      double near[] = {z[row] - 0.01, z[row] + 0.01};
      sl_link_apply(&link, 2, near, near);
      jacobians[k] += evidence.warp.beyond[row] ? 0 : log(near[1] - near[0]);
    }
  }
  assert_near(jacobians[0], jacobians[1], 0.1);
  sl_pool_free(&pool);
}

RUN_TESTS(cmocka_unit_test(the_gradient_agrees_with_differences),
          cmocka_unit_test(the_link_undoes_the_warp_and_its_slopes_give_the_jacobian))
