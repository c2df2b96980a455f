#include "core/indices/absolute_slopes.h"

#include "core/base/vector.h"
#include "core/indices/moments.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* A weighted sum of the factors of one input, or of their slopes. */
typedef struct {
  const sl_products *model;
  size_t input;
  const double *weights; /* by factor number */
  bool slopes;
} curve;

static sl_status evaluate(const curve *h, size_t count, const double *x, double *out,
                          sl_error *error) {
  const sl_terms *terms = &h->model->terms;
  sl_vector_fill(count, 0, out);
  for (size_t b = 0; b < terms->basis_count; b++) {
    if (terms->input_of_basis[b] != h->input)
      continue;
    const sl_basis *basis = terms->bases[b];
    sl_pool scratch = {0};
    double *values = SL_ALLOC(&scratch, double, basis->factor_count *count);
    if (!values)
      return sl_out_of_memory(error);
    (h->slopes ? sl_basis_slopes : basis->type->values)(basis, count, x, values);
    for (size_t index = 0; index < basis->factor_count; index++)
      sl_vector_add_scaled(count, h->weights[h->model->offsets[b] + index], values + index * count,
                           out);
    sl_pool_free(&scratch);
  }
  return SL_OK;
}

static sl_status tabulate(const curve *h, size_t break_count, const double *breaks, size_t order,
                          sl_pool *pool, sl_rule *rule, double **values, sl_error *error) {
  if (sl_dist_rule(h->model->model.inputs->laws[h->input], break_count, breaks, order, pool, rule,
                   error) != SL_OK)
    return error->status;
  *values = SL_ALLOC(pool, double, rule->count);
  return *values ? evaluate(h, rule->count, rule->nodes, *values, error) : sl_out_of_memory(error);
}

/* |h| has a corner at each change of sign: those are found by bisection and become breaks. */
static sl_status mean_absolute(const curve *h, const sl_input_rule *own, sl_pool *pool,
                               double *mean, sl_error *error) {
  sl_rule rule;
  double *values;
  if (tabulate(h, own->break_count, own->breaks, SL_HIGHEST_ORDER, pool, &rule, &values, error) !=
      SL_OK)
    return error->status;
  double *breaks = SL_ALLOC(pool, double, rule.count + own->break_count);
  double *widths = SL_ALLOC(pool, double, rule.count), *signs = SL_ALLOC(pool, double, rule.count);
  double *middles = SL_ALLOC(pool, double, rule.count);
  if (pool->failed)
    return sl_out_of_memory(error);
  size_t count = 0;
  for (size_t node = 1; node < rule.count; node++)
    if ((values[node - 1] < 0) != (values[node] < 0)) {
      breaks[count] = rule.nodes[node - 1];
      widths[count] = rule.nodes[node] - rule.nodes[node - 1];
      signs[count++] = values[node - 1];
    }
  for (int halving = 0; halving < 40 && count > 0; halving++) {
    for (size_t i = 0; i < count; i++)
      middles[i] = breaks[i] + (widths[i] /= 2);
    if (evaluate(h, count, middles, values, error) != SL_OK)
      return error->status;
    for (size_t i = 0; i < count; i++)
      breaks[i] = (values[i] < 0) == (signs[i] < 0) ? middles[i] : breaks[i];
  }
  for (size_t i = 0; i < own->break_count; i++)
    breaks[count++] = own->breaks[i];
  gsl_sort(breaks, 1, count);
  if (tabulate(h, count, breaks, own->order, pool, &rule, &values, error) != SL_OK)
    return error->status;
  *mean = 0;
  for (size_t node = 0; node < rule.count; node++)
    *mean += rule.weights[node] * fabs(values[node]);
  return SL_OK;
}

typedef struct {
  const sl_products *model;
  sl_moments moments;
  double *means;
  size_t *model_terms;  /* for each input, a term that shows the slope's other factors */
  double *factor_sizes; /* E|h| by factor number, where needed; else 0 */
} search;

static const sl_factor *factor_in(const sl_products *model, size_t term, size_t input) {
  for (size_t k = model->terms.starts[term]; k < model->terms.starts[term + 1]; k++)
    if (sl_factor_input(model, model->terms.factors[k]) == input)
      return &model->terms.factors[k];
  return NULL;
}

static bool agree_elsewhere(const sl_products *model, size_t a, size_t b, size_t input) {
  const sl_terms *terms = &model->terms;
  const size_t length = terms->starts[a + 1] - terms->starts[a];
  if (length != terms->starts[b + 1] - terms->starts[b])
    return false;
  for (size_t k = 0; k < length; k++) {
    const sl_factor x = terms->factors[terms->starts[a] + k];
    const sl_factor y = terms->factors[terms->starts[b] + k];
    if (sl_factor_number(model, x) != sl_factor_number(model, y) &&
        (sl_factor_input(model, x) != input || sl_factor_input(model, y) != input))
      return false;
  }
  return true;
}

static sl_status own_slope(void *context, size_t input, sl_pool *scratch, sl_error *error) {
  const search *all = context;
  const sl_products *model = all->model;
  double *weights = SL_ALLOC(scratch, double, model->factor_count);
  if (!weights)
    return sl_out_of_memory(error);
  size_t shown = SIZE_MAX;
  all->model_terms[input] = SIZE_MAX;
  for (size_t term = 0; term < model->terms.term_count; term++) {
    const sl_factor *factor = factor_in(model, term, input);
    if (!factor)
      continue;
    shown = sl_min(shown, term);
    if (!agree_elsewhere(model, shown, term, input)) {
      all->means[input] = NAN;
      return SL_OK;
    }
    weights[sl_factor_number(model, *factor)] += model->terms.coefficients[term];
  }
  all->model_terms[input] = shown;
  all->means[input] = 0;
  if (shown == SIZE_MAX)
    return SL_OK;
  return mean_absolute(&(curve){model, input, weights, true}, &all->moments.inputs[input], scratch,
                       &all->means[input], error);
}

static sl_status factor_size(const search *all, sl_factor factor, sl_error *error) {
  const size_t input = sl_factor_input(all->model, factor);
  const size_t number = sl_factor_number(all->model, factor);
  sl_pool scratch = {0};
  double *weights = SL_ALLOC(&scratch, double, all->model->factor_count);
  if (!weights)
    return sl_out_of_memory(error);
  weights[number] = 1;
  const sl_status status =
      mean_absolute(&(curve){all->model, input, weights, false}, &all->moments.inputs[input],
                    &scratch, &all->factor_sizes[number], error);
  sl_pool_free(&scratch);
  return status;
}

static sl_status multiply_by_other_factors(const search *all, size_t input, sl_error *error) {
  const sl_terms *terms = &all->model->terms;
  const size_t term = all->model_terms[input];
  if (term == SIZE_MAX)
    return SL_OK;
  for (size_t k = terms->starts[term]; k < terms->starts[term + 1]; k++) {
    if (sl_factor_input(all->model, terms->factors[k]) == input)
      continue;
    const double *size = &all->factor_sizes[sl_factor_number(all->model, terms->factors[k])];
    if (*size == 0 && factor_size(all, terms->factors[k], error) != SL_OK)
      return error->status;
    all->means[input] *= *size;
  }
  return SL_OK;
}

sl_status sl_absolute_slopes(const sl_products *model, const sl_job *job,
                             double *means, // NOLINT(readability-non-const-parameter): in `all`
                             sl_error *error) {
  const size_t count = model->model.inputs->count;
  sl_pool scratch = {0};
  search all = {.model = model,
                .means = means,
                .model_terms = SL_ALLOC(&scratch, size_t, count),
                .factor_sizes = SL_ALLOC(&scratch, double, model->factor_count)};
  sl_status status = sl_moments_of(model, false, job, &scratch, &all.moments, error);
  if (status == SL_OK)
    status = sl_parallel(job, count, own_slope, &all, error);
  for (size_t input = 0; input < count && status == SL_OK; input++)
    status = multiply_by_other_factors(&all, input, error);
  sl_pool_free(&scratch);
  return status;
}
