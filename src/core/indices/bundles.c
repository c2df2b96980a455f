#include "core/indices/bundles.h"

#include <stdlib.h>

typedef struct {
  const sl_products *model;
  size_t term, length;
  const sl_factor *factors;
} term_view;

static int compare_sizes(size_t a, size_t b) {
  return (a > b) - (a < b);
}

static int compare_inputs_held(const term_view *a, const term_view *b) {
  int order = compare_sizes(a->length, b->length);
  for (size_t k = 0; k < a->length && order == 0; k++)
    order = compare_sizes(sl_factor_input(a->model, a->factors[k]),
                          sl_factor_input(b->model, b->factors[k]));
  return order;
}

static int compare_terms(const void *left, const void *right) {
  const term_view *a = left, *b = right;
  const int order = compare_inputs_held(a, b);
  return order != 0 ? order : compare_sizes(a->term, b->term);
}

static int compare_factors(const void *left, const void *right) {
  const sl_bundle_factor *a = left, *b = right;
  return a->group != b->group ? compare_sizes(a->group, b->group)
                              : compare_sizes(a->input, b->input);
}

/* Interleaves the tables of the terms' factors at `position`. */
static const double *interleave(double *const *tables, const term_view *terms, size_t size,
                                size_t position, size_t node_count, sl_pool *pool) {
  double *packed = SL_ALLOC(pool, double, node_count *SL_LANES);
  for (size_t lane = 0; lane < size && packed; lane++) {
    const double *table = tables[sl_factor_number(terms->model, terms[lane].factors[position])];
    for (size_t node = 0; node < node_count; node++)
      packed[node * SL_LANES + lane] = table[node];
  }
  return packed;
}

static void pack(const term_view *terms, const sl_moments *moments, sl_groups groups, sl_pool *pool,
                 sl_bundle *bundle) {
  const sl_products *model = terms->model;
  sl_bundle_factor *factors = SL_ALLOC(pool, sl_bundle_factor, terms->length);
  if (!factors)
    return;
  for (size_t lane = 0; lane < bundle->size; lane++)
    bundle->coefficients[lane] = model->terms.coefficients[terms[lane].term];
  for (size_t k = 0; k < terms->length; k++) {
    sl_bundle_factor *factor = &factors[k];
    factor->input = sl_factor_input(model, terms->factors[k]);
    factor->group = groups.of_input[factor->input];
    factor->node_count = moments->inputs[factor->input].rule.count;
    for (size_t lane = 0; lane < bundle->size; lane++)
      factor->means[lane] = moments->means[sl_factor_number(model, terms[lane].factors[k])];
    factor->spreads =
        interleave(moments->spreads, terms, bundle->size, k, factor->node_count, pool);
    if (moments->slopes)
      factor->slopes =
          interleave(moments->slopes, terms, bundle->size, k, factor->node_count, pool);
  }
  qsort(factors, terms->length, sizeof *factors, compare_factors);
  bundle->factor_count = terms->length;
  bundle->factors = factors;
}

const sl_bundle *sl_bundle_terms(const sl_products *model, const sl_moments *moments,
                                 sl_groups groups, sl_pool *pool, size_t *count) {
  const sl_terms *terms = &model->terms;
  term_view *views = SL_ALLOC(pool, term_view, terms->term_count);
  sl_bundle *bundles = SL_ALLOC(pool, sl_bundle, terms->term_count);
  if (pool->failed)
    return NULL;
  for (size_t term = 0; term < terms->term_count; term++)
    views[term] = (term_view){model, term, terms->starts[term + 1] - terms->starts[term],
                              terms->factors + terms->starts[term]};
  qsort(views, terms->term_count, sizeof *views, compare_terms);
  *count = 0;
  for (size_t first = 0; first < terms->term_count;) {
    sl_bundle *bundle = &bundles[(*count)++];
    while (bundle->size < SL_LANES && first + bundle->size < terms->term_count &&
           compare_inputs_held(&views[first], &views[first + bundle->size]) == 0)
      bundle->size++;
    pack(views + first, moments, groups, pool, bundle);
    first += bundle->size;
  }
  return pool->failed ? NULL : bundles;
}
