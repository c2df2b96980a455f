#include "core/indices/moments.h"

#include "core/base/vector.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

typedef struct {
  const sl_products *model;
  sl_moments *moments;
  sl_pool *pools; /* one for each input, since inputs are tabulated side by side */
} tabulation;

static sl_status make_rule(const sl_products *model, size_t input, sl_pool *pool,
                           sl_input_rule *own, sl_error *error) {
  const sl_terms *terms = &model->terms;
  size_t room = 0;
  for (size_t b = 0; b < terms->basis_count; b++)
    if (terms->input_of_basis[b] == input) {
      room += terms->bases[b]->break_count;
      own->order = sl_max(own->order, sl_max(terms->bases[b]->order, 1));
    }
  if (own->order == 0)
    return SL_OK;
  double *breaks = SL_ALLOC(pool, double, room);
  if (!breaks)
    return sl_out_of_memory(error);
  for (size_t b = 0; b < terms->basis_count; b++)
    for (size_t i = 0; terms->input_of_basis[b] == input && i < terms->bases[b]->break_count; i++)
      breaks[own->break_count++] = terms->bases[b]->breaks[i];
  gsl_sort(breaks, 1, own->break_count);
  own->breaks = breaks;
  return sl_dist_rule(model->model.inputs->laws[input], own->break_count, breaks, own->order, pool,
                      &own->rule, error);
}

static sl_status tabulate_input(void *context, size_t input, sl_pool *scratch, sl_error *error) {
  const tabulation *all = context;
  const sl_terms *terms = &all->model->terms;
  sl_moments *moments = all->moments;
  sl_pool *pool = &all->pools[input];
  if (make_rule(all->model, input, pool, &moments->inputs[input], error) != SL_OK)
    return error->status;
  const sl_rule rule = moments->inputs[input].rule;
  double *roots = SL_ALLOC(scratch, double, rule.count);
  if (!roots)
    return sl_out_of_memory(error);
  for (size_t node = 0; node < rule.count; node++)
    roots[node] = sqrt(rule.weights[node]);

  for (size_t b = 0; b < terms->basis_count; b++) {
    if (terms->input_of_basis[b] != input)
      continue;
    const sl_basis *basis = terms->bases[b];
    double *values = SL_ALLOC(pool, double, basis->factor_count *rule.count);
    double *slopes =
        moments->slopes ? SL_ALLOC(pool, double, basis->factor_count *rule.count) : NULL;
    if (pool->failed)
      return sl_out_of_memory(error);
    basis->type->values(basis, rule.count, rule.nodes, values);
    if (slopes)
      sl_basis_slopes(basis, rule.count, rule.nodes, slopes);
    for (size_t index = 0; index < basis->factor_count; index++) {
      const size_t number = all->model->offsets[b] + index;
      double *spread = moments->spreads[number] = values + index * rule.count;
      /* A factor that is constant has no spread at all, whatever the weights' rounding. */
      const double middle = spread[rule.count / 2];
      sl_vector_affine(rule.count, -middle, 1, spread, spread);
      const double offset = sl_vector_dot(rule.count, rule.weights, spread);
      moments->means[number] = middle + offset;
      sl_vector_affine(rule.count, -offset, 1, spread, spread);
      sl_vector_multiply(rule.count, roots, spread, spread);
      if (slopes) {
        double *slope = moments->slopes[number] = slopes + index * rule.count;
        sl_vector_multiply(rule.count, roots, slope, slope);
      }
    }
  }
  return SL_OK;
}

static void free_pool(void *pool) {
  sl_pool_free(pool);
}

sl_status sl_moments_of(const sl_products *model, bool with_slopes, const sl_job *job,
                        sl_pool *pool, sl_moments *moments, sl_error *error) {
  const sl_inputs *inputs = model->model.inputs;
  if (inputs->cholesky)
    return sl_fail(error, SL_INVALID, "exact indices need independent inputs");
  *moments = (sl_moments){SL_ALLOC(pool, sl_input_rule, inputs->count),
                          SL_ALLOC(pool, double, model->factor_count),
                          SL_ALLOC(pool, double *, model->factor_count),
                          with_slopes ? SL_ALLOC(pool, double *, model->factor_count) : NULL};
  tabulation all = {model, moments, SL_ALLOC(pool, sl_pool, inputs->count)};
  for (size_t input = 0; input < inputs->count && !pool->failed; input++)
    sl_pool_defer(pool, free_pool, &all.pools[input]);
  if (pool->failed)
    return sl_out_of_memory(error);
  return sl_parallel(job, inputs->count, tabulate_input, &all, error);
}

double sl_products_mean(const sl_products *model, const sl_moments *moments) {
  const sl_terms *terms = &model->terms;
  double sum = 0;
  for (size_t term = 0; term < terms->term_count; term++) {
    double product = terms->coefficients[term];
    for (size_t k = terms->starts[term]; k < terms->starts[term + 1]; k++)
      product *= moments->means[sl_factor_number(model, terms->factors[k])];
    sum += product;
  }
  return terms->intercept + sum;
}
