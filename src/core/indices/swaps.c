#include "core/indices/swaps.h"

#include "core/base/vector.h"

#include <string.h>

enum { QUADS = SL_PATH_QUADS, RUN = 64 };

typedef struct {
  uint32_t factor, swap;
} use;

struct sl_swaps {
  const sl_paths *paths;
  const size_t *positions, *swap_of;
  size_t count;
  const use *uses; /* as the terms' factors, but those of one swap side by side */
};

const sl_swaps *sl_swaps_new(const sl_paths *paths, const size_t *positions, const size_t *swap_of,
                             size_t count, sl_pool *pool) {
  const sl_products *model = paths->products;
  const size_t term_count = model ? model->terms.term_count : 0;
  use *uses = SL_ALLOC(pool, use, model ? model->terms.starts[term_count] : 0);
  for (size_t term = 0; uses && term < term_count; term++)
    for (size_t first = model->terms.starts[term], k = first; k < model->terms.starts[term + 1];
         k++) {
      const sl_factor factor = model->terms.factors[k];
      const use next = {(uint32_t)sl_factor_number(model, factor),
                        (uint32_t)swap_of[positions[sl_factor_input(model, factor)]]};
      size_t place = k;
      for (; place > first && uses[place - 1].swap > next.swap; place--)
        uses[place] = uses[place - 1];
      uses[place] = next;
    }
  const sl_swaps self = {paths, positions, swap_of, count, uses};
  return pool->failed ? NULL : sl_pool_copy(pool, &self, 1, sizeof self);
}

size_t sl_swaps_work(const sl_swaps *swaps) {
  const sl_products *model = swaps->paths->products;
  if (!model)
    return SL_POINTS * swaps->count * swaps->paths->model->inputs->count;
  const size_t changes = 2 * (size_t)RUN + 4 * (model->longest_term + 1);
  return SL_POINTS * (model->factor_count + swaps->paths->count * swaps->count + changes);
}

/* Fills a block with the term, and one for each of its swaps with the change that this makes:
   (the factors before) (the partner's factors - its own) (the factors after). */
SL_INLINE void find_changes(const use *uses, size_t length, const sl_quad *factors, sl_quad *out) {
  sl_quad product[QUADS], *change = out + QUADS;
  SL_EACH_QUAD product[q] = (sl_quad){1, 1, 1, 1};
  for (size_t k = 0; k < length; k++) {
    const sl_quad *factor = factors + (size_t)uses[k].factor * QUADS;
    SL_EACH_QUAD change[k * QUADS + q] = product[q];
    SL_EACH_QUAD product[q] *= factor[q];
  }
  SL_EACH_QUAD out[q] = product[q];
  SL_EACH_QUAD product[q] = (sl_quad){1, 1, 1, 1};
  for (size_t k = length; k-- > 0;) {
    sl_quad joint[QUADS];
    const sl_quad *own = factors + (size_t)uses[k].factor * QUADS;
    for (; k > 0 && uses[k - 1].swap == uses[k].swap; k--, own = joint)
      SL_EACH_QUAD joint[q] = own[q] * factors[(size_t)uses[k - 1].factor * QUADS + q];
    SL_EACH_QUAD {
      change[k * QUADS + q] *= (own[q ^ (QUADS / 2)] - own[q]) * product[q];
      product[q] *= own[q];
    }
  }
}

/* How many terms from `first` on have the same swaps. Long terms come in shorter runs. */
SL_INLINE size_t run_length(const sl_swaps *swaps, size_t first) {
  const sl_terms *terms = &swaps->paths->products->terms;
  const size_t *starts = terms->starts + first, length = starts[1] - starts[0];
  const size_t most = sl_min(sl_max(RUN / length, 4), terms->term_count - first);
  for (size_t count = 1; count < most; count++) {
    if (starts[count + 1] - starts[count] != length)
      return count;
    for (size_t k = 0; k < length; k++)
      if (swaps->uses[starts[count] + k].swap != swaps->uses[starts[0] + k].swap)
        return count;
  }
  return most;
}

/* Adds the terms to swap 0 of `out`, and their changes to the others. Terms of one factor are only
   summed, by their swap, in `alone`. */
SL_KERNEL(add_terms,
          (const sl_swaps *swaps, const sl_quad *factors, sl_quad *changes, sl_quad *alone,
           sl_quad *out),
          (swaps, factors, changes, alone, out)) {
  const sl_terms *terms = &swaps->paths->products->terms;
  const size_t stride = swaps->count * QUADS;
  const sl_quad *blocks[RUN];
  for (size_t term = 0, count; term < terms->term_count; term += count) {
    const use *uses = swaps->uses + terms->starts[term];
    const size_t length = terms->starts[term + 1] - terms->starts[term];
    count = run_length(swaps, term);
    if (length == 1) {
      for (size_t t = 0; t < count; t++)
        blocks[t] = factors + (size_t)uses[t].factor * QUADS;
      sl_add_to_paths(swaps->paths, term, count, blocks, alone + (size_t)uses->swap * QUADS,
                      stride);
      continue;
    }
    for (size_t t = 0; t < count; t++)
      find_changes(uses + t * length, length, factors, changes + t * (length + 1) * QUADS);
    for (size_t k = 0; k <= length; k++) {
      if (k > 1 && uses[k - 1].swap == uses[k - 2].swap)
        continue;
      for (size_t t = 0; t < count; t++)
        blocks[t] = changes + (t * (length + 1) + k) * QUADS;
      const size_t swap = k > 0 ? uses[k - 1].swap : 0;
      sl_add_to_paths(swaps->paths, term, count, blocks, out + swap * QUADS, stride);
    }
  }
}

/* Turns one path's changes into its values. */
SL_KERNEL(add_up, (size_t count, double intercept, const sl_quad *alone, sl_quad *out),
          (count, intercept, alone, out)) {
  SL_EACH_QUAD out[q] += intercept;
  for (size_t at = QUADS; at < count * QUADS; at += QUADS)
    SL_EACH_QUAD out[q] += alone[at + q];
  for (size_t at = QUADS; at < count * QUADS; at += QUADS)
    SL_EACH_QUAD out[at + q] += out[q] + (alone[at + (q ^ (QUADS / 2))] - alone[at + q]);
}

static void evaluate_products(const sl_swaps *swaps, const double *points, double *work,
                              double *out) {
  const sl_paths *paths = swaps->paths;
  const sl_products *model = paths->products;
  const size_t stride = swaps->count * SL_POINTS;
  for (size_t b = 0; b < model->terms.basis_count; b++) {
    const sl_basis *basis = model->terms.bases[b];
    basis->type->values(basis, SL_POINTS,
                        points + swaps->positions[model->terms.input_of_basis[b]] * SL_POINTS,
                        work + model->offsets[b] * SL_POINTS);
  }
  double *alone = work + model->factor_count * SL_POINTS, *changes = alone + paths->count * stride;
  sl_vector_fill(paths->count * stride, 0, out);
  sl_vector_fill(paths->count * stride, 0, alone);
  add_terms(swaps, (const sl_quad *)work, (sl_quad *)changes, (sl_quad *)alone, (sl_quad *)out);
  for (size_t path = 0; path < paths->count; path++)
    add_up(swaps->count, paths->intercepts[path], (const sl_quad *)(alone + path * stride),
           (sl_quad *)(out + path * stride));
}

static sl_status evaluate_model(const sl_swaps *swaps, const double *points, double *work,
                                double *out, sl_error *error) {
  const sl_model *model = swaps->paths->model;
  sl_pool scratch = {0};
  const double **columns = SL_ALLOC(&scratch, const double *, model->inputs->count);
  if (!columns)
    return sl_out_of_memory(error);
  const sl_rows rows = {swaps->count * SL_POINTS, model->inputs->count, columns};
  for (size_t input = 0; input < rows.width; input++, work += rows.count) {
    const double *own = points + swaps->positions[input] * SL_POINTS;
    for (size_t swap = 0; swap < swaps->count; swap++)
      memcpy(work + swap * SL_POINTS, own, SL_POINTS * sizeof *own);
    double *swapped = work + swaps->swap_of[swaps->positions[input]] * SL_POINTS;
    for (size_t i = 0; i < SL_POINTS; i++)
      swapped[i] = own[i ^ SL_PAIRS];
    columns[input] = work;
  }
  const sl_status status = model->type->predict(model, rows, out, error);
  sl_pool_free(&scratch);
  return status;
}

sl_status sl_swaps_evaluate(const sl_swaps *swaps, const double *points, double *work, double *out,
                            sl_error *error) {
  if (swaps->paths->products)
    evaluate_products(swaps, points, work, out);
  else if (evaluate_model(swaps, points, work, out, error) != SL_OK)
    return error->status;
  sl_link_apply(&swaps->paths->link, swaps->paths->count * swaps->count * SL_POINTS, out, out);
  return SL_OK;
}
