#include "core/indices/effects.h"

#include "core/base/kernel.h"
#include "core/base/vector.h"
#include "core/indices/moments.h"

enum { BLOCKS_A_UNIT = 8 };

typedef struct {
  const sl_products *model;
  sl_groups groups;
  sl_rows rows;
  double *const *main;
  sl_moments moments;
} effects;

/* One term, as a product over the groups that it holds. */
typedef struct {
  size_t count;
  size_t *groups, *slot_of_group;
  const double **values;
  double *means, *means_after;
  double *merged; /* a block for each group */
} term_groups;

SL_INLINE void group_term(const effects *all, size_t term, const double *values, size_t count,
                          term_groups *held) {
  const sl_terms *terms = &all->model->terms;
  held->count = 0;
  for (size_t k = terms->starts[term]; k < terms->starts[term + 1]; k++) {
    const size_t number = sl_factor_number(all->model, terms->factors[k]);
    const size_t group = all->groups.of_input[sl_factor_input(all->model, terms->factors[k])];
    size_t slot = held->slot_of_group[group];
    if (slot < held->count && held->groups[slot] == group) {
      sl_vector_multiply(count, held->values[slot], values + number * count,
                         held->merged + slot * count);
      held->values[slot] = held->merged + slot * count;
      held->means[slot] *= all->moments.means[number];
    } else {
      slot = held->slot_of_group[group] = held->count++;
      held->groups[slot] = group;
      held->values[slot] = values + number * count;
      held->means[slot] = all->moments.means[number];
    }
  }
}

/* Each group's factor less its mean, times the other groups' means. */
SL_INLINE void add_main(const effects *all, double scale, const term_groups *held, size_t first,
                        size_t count) {
  held->means_after[held->count - 1] = 1;
  for (size_t slot = held->count - 1; slot > 0; slot--)
    held->means_after[slot - 1] = held->means_after[slot] * held->means[slot];
  for (size_t slot = 0; slot < held->count; scale *= held->means[slot++]) {
    double *out = all->main[held->groups[slot]];
    if (!out)
      continue;
    const double *value = held->values[slot];
    const double others = scale * held->means_after[slot], mean = held->means[slot];
#pragma omp simd
    for (size_t i = 0; i < count; i++)
      out[first + i] += others * (value[i] - mean);
  }
}

SL_KERNEL(add_block,
          (const effects *all, const double *values, term_groups *held, size_t first, size_t count),
          (all, values, held, first, count)) {
  for (size_t group = 0; group < all->groups.count; group++)
    if (all->main[group])
      sl_vector_fill(count, 0, all->main[group] + first);
  for (size_t term = 0; term < all->model->terms.term_count; term++) {
    group_term(all, term, values, count, held);
    add_main(all, all->model->terms.coefficients[term], held, first, count);
  }
}

static sl_status effects_of_unit(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const effects *all = context;
  const size_t block = sl_products_block(all->model), longest = all->model->longest_term;
  double *values = SL_ALLOC(scratch, double, block * all->model->factor_count);
  term_groups held = {.groups = SL_ALLOC(scratch, size_t, longest),
                      .slot_of_group = SL_ALLOC(scratch, size_t, all->groups.count),
                      .values = SL_ALLOC(scratch, const double *, longest),
                      .means = SL_ALLOC(scratch, double, longest),
                      .means_after = SL_ALLOC(scratch, double, longest),
                      .merged = SL_ALLOC(scratch, double, block *longest)};
  if (scratch->failed)
    return sl_out_of_memory(error);
  const size_t end = sl_min((unit + 1) * BLOCKS_A_UNIT * block, all->rows.count);
  for (size_t first = unit * BLOCKS_A_UNIT * block; first < end; first += block) {
    const size_t count = sl_min(block, end - first);
    sl_products_factors(all->model, all->rows, first, count, values);
    add_block(all, values, &held, first, count);
  }
  return SL_OK;
}

sl_status sl_effects(const sl_products *model, sl_groups groups, sl_rows rows, double *const *main,
                     const sl_job *job, sl_error *error) {
  effects all = {.model = model, .groups = groups, .rows = rows, .main = main};
  sl_pool scratch = {0};
  sl_status status = sl_moments_of(model, false, job, &scratch, &all.moments, error);
  if (status == SL_OK)
    status = sl_parallel(job, sl_blocks(rows.count, BLOCKS_A_UNIT * sl_products_block(model)),
                         effects_of_unit, &all, error);
  sl_pool_free(&scratch);
  return status;
}

/* Each factor's coefficient in its input's main effect. */
static void main_effect_weights(const sl_products *model, const double *means, double *after,
                                double *weights) {
  const sl_terms *terms = &model->terms;
  for (size_t term = 0; term < terms->term_count; term++) {
    const sl_factor *factors = terms->factors + terms->starts[term];
    const size_t length = terms->starts[term + 1] - terms->starts[term];
    after[length - 1] = 1;
    for (size_t k = length - 1; k > 0; k--)
      after[k - 1] = after[k] * means[sl_factor_number(model, factors[k])];
    double before = terms->coefficients[term];
    for (size_t k = 0; k < length; k++) {
      weights[sl_factor_number(model, factors[k])] += before * after[k];
      before *= means[sl_factor_number(model, factors[k])];
    }
  }
}

sl_products *sl_additive_part(const sl_products *model, sl_error *error) {
  sl_pool scratch = {0};
  double *after = SL_ALLOC(&scratch, double, model->longest_term);
  double *weights = SL_ALLOC(&scratch, double, model->factor_count);
  size_t *starts = SL_ALLOC(&scratch, size_t, model->factor_count + 1);
  sl_factor *factors = SL_ALLOC(&scratch, sl_factor, model->factor_count);
  sl_moments moments;
  sl_products *part = NULL;
  if (sl_moments_of(model, false, NULL, &scratch, &moments, error) == SL_OK) {
    main_effect_weights(model, moments.means, after, weights);
    sl_terms terms = model->terms;
    for (uint32_t b = 0; b < terms.basis_count; b++)
      for (uint32_t index = 0; index < terms.bases[b]->factor_count; index++) {
        const size_t number = model->offsets[b] + index;
        factors[number] = (sl_factor){b, index};
        starts[number + 1] = number + 1;
      }
    terms.intercept = sl_products_mean(model, &moments) -
                      sl_vector_dot(model->factor_count, weights, moments.means);
    terms.term_count = model->factor_count;
    terms.coefficients = weights;
    terms.starts = starts;
    terms.factors = factors;
    part = sl_products_new(model->model.inputs, &terms, error);
  }
  sl_pool_free(&scratch);
  return part;
}
