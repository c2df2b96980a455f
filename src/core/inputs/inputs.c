#include "core/inputs/inputs.h"

#include "core/base/vector.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

static sl_status factor_correlation(sl_inputs *inputs, const double *correlation, sl_error *error) {
  const size_t count = inputs->count;
  bool correlated = false;
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j <= i; j++) {
      const double entry = correlation[i * count + j];
      if (!(fabs(entry - (i == j ? 1 : correlation[j * count + i])) < 1e-9))
        return sl_fail(error, SL_INVALID,
                       "a correlation matrix is symmetric with 1 on its diagonal; see row %zu, "
                       "column %zu",
                       i + 1, j + 1);
      correlated = correlated || (i != j && entry != 0);
    }
  if (!correlated)
    return SL_OK;
  double *factor = sl_pool_copy(&inputs->object.pool, correlation, count * count, sizeof *factor);
  if (!factor)
    return sl_out_of_memory(error);
  gsl_matrix_view matrix = gsl_matrix_view_array(factor, count, count);
  if (gsl_linalg_cholesky_decomp1(&matrix.matrix) != GSL_SUCCESS)
    return sl_fail(error, SL_INVALID,
                   "these correlations contradict each other: the matrix is not positive definite");
  inputs->cholesky = factor;
  return SL_OK;
}

sl_inputs *sl_inputs_new(size_t count, const char *const *names, const sl_dist *const *laws,
                         const double *correlation, sl_error *error) {
  if (count == 0) {
    sl_fail(error, SL_INVALID, "a model needs at least one input");
    return NULL;
  }
  sl_inputs *inputs = sl_object_new(sizeof *inputs, error);
  if (!inputs)
    return NULL;
  sl_pool *pool = &inputs->object.pool;
  const char **own_names = SL_ALLOC(pool, const char *, count);
  inputs->count = count;
  inputs->names = own_names;
  inputs->laws = sl_pool_copy(pool, laws, count, sizeof *laws);
  for (size_t input = 0; input < count && !pool->failed; input++) {
    own_names[input] = sl_pool_string(pool, names[input]);
    sl_pool_hold(pool, laws[input]);
  }
  if (correlation && factor_correlation(inputs, correlation, error) != SL_OK) {
    sl_release(inputs);
    return NULL;
  }
  return sl_object_checked(inputs, error);
}

sl_status sl_find_input(const sl_inputs *inputs, const char *name, size_t *position,
                        sl_error *error) {
  for (*position = 0; *position < inputs->count; ++*position)
    if (strcmp(inputs->names[*position], name) == 0)
      return SL_OK;
  return sl_fail(error, SL_INVALID, "the model needs an input called %s", name);
}

/* u -> Phi(L Phi^-1(u)), from the last input down so that it works in place. */
static void correlate(const sl_inputs *inputs, size_t count, double *const *columns) {
  for (size_t input = 0; input < inputs->count; input++)
    for (size_t row = 0; row < count; row++)
      columns[input][row] = gsl_cdf_ugaussian_Pinv(columns[input][row]);
  for (size_t input = inputs->count; input-- > 0;) {
    const double *loadings = inputs->cholesky + input * inputs->count;
    double *column = columns[input];
    sl_vector_affine(count, 0, loadings[input], column, column);
    for (size_t earlier = 0; earlier < input; earlier++)
      if (loadings[earlier] != 0)
        sl_vector_add_scaled(count, loadings[earlier], columns[earlier], column);
    for (size_t row = 0; row < count; row++)
      column[row] = fmin(fmax(gsl_cdf_ugaussian_P(column[row]), 0x1p-53), 1 - 0x1p-53);
  }
}

void sl_inputs_from_unit(const sl_inputs *inputs, size_t count, double *const *columns) {
  if (inputs->cholesky)
    correlate(inputs, count, columns);
  for (size_t input = 0; input < inputs->count; input++)
    sl_dist_quantiles(inputs->laws[input], count, columns[input]);
}
