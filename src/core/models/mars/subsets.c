/* The search among subsets of a categorical input's levels: each level alone, and each cut of the
   levels in the order of their mean residuals. */
#include "core/base/sort.h"
#include "core/base/vector.h"
#include "core/models/mars/search.h"

#include <math.h>

void sl_subset_search_allocate(sl_subset_search *search, size_t capacity, sl_pool *pool) {
  search->norms = SL_ALLOC(pool, double, search->level_count);
  search->pulls = SL_ALLOC(pool, double, search->level_count);
  search->subset = SL_ALLOC(pool, double, search->level_count);
  search->overlaps = SL_ALLOC(pool, double, search->level_count *capacity);
}

static void sum_by_level(const double *codes, const sl_support *parent, const double *column,
                         size_t stride, double *sums) {
  for (size_t i = 0; i < parent->count; i++)
    sums[(uint32_t)codes[parent->rows[i]] * stride] += parent->values[i] * column[parent->rows[i]];
}

static void catch_up(sl_subset_search *search, const double *codes, const sl_support *parent,
                     const sl_span *span, const sl_job *job) {
  if (search->seen == 0) {
    for (size_t i = 0; i < parent->count; i++)
      search->norms[(uint32_t)codes[parent->rows[i]]] += parent->values[i] * parent->values[i];
    sum_by_level(codes, parent, span->target, 1, search->pulls);
  }
  for (; search->seen < span->count && !sl_job_cancelled(job); search->seen++) {
    double *overlaps = search->overlaps + search->seen;
    sum_by_level(codes, parent, span->columns[search->seen], span->capacity, overlaps);
    for (size_t level = 0; level < search->level_count; level++)
      search->pulls[level] -= span->along[search->seen] * overlaps[level * span->capacity];
  }
}

static double gain_of(double pull, double norm, size_t count, const double *overlaps) {
  const double outside = norm - sl_vector_dot(count, overlaps, overlaps);
  return outside > 100 * SL_DEPENDENT * norm ? pull * pull / outside : 0;
}

/* The subset is order[from .. to - 1] or the other levels present, whichever weighs less. So a
   level that the parent never meets goes with the majority. */
static void mark_subset(sl_subset_search *search, const uint32_t *order, size_t present,
                        size_t from, size_t to) {
  double inside = 0, whole = 0;
  for (size_t rank = 0; rank < present; rank++) {
    whole += search->norms[order[rank]];
    inside += rank >= from && rank < to ? search->norms[order[rank]] : 0;
  }
  for (size_t rank = 0; rank < present; rank++)
    search->subset[order[rank]] = (rank >= from && rank < to) == (inside < 0.500001 * whole);
}

sl_status sl_search_subsets(sl_subset_search *search, const double *codes, const sl_support *parent,
                            const sl_span *span, const sl_job *job, sl_pool *scratch,
                            sl_error *error) {
  double *means = SL_ALLOC(scratch, double, search->level_count);
  uint32_t *order = SL_ALLOC(scratch, uint32_t, search->level_count);
  double *overlaps = SL_ALLOC(scratch, double, span->count);
  if (scratch->failed)
    return sl_out_of_memory(error);
  catch_up(search, codes, parent, span, job);
  size_t present = 0;
  for (size_t level = 0; level < search->level_count; level++) {
    present += search->norms[level] > 0;
    means[level] = search->norms[level] > 0 ? search->pulls[level] / search->norms[level] : NAN;
  }
  if (sl_order(search->level_count, means, order, error) != SL_OK)
    return error->status;

  double best = 0, pull = 0, norm = 0;
  size_t from = 0, to = 0;
  for (size_t rank = 0; rank < present; rank++) {
    const size_t level = order[rank];
    const double *own = search->overlaps + level * span->capacity;
    pull += search->pulls[level];
    norm += search->norms[level];
    sl_vector_add_scaled(span->count, 1, own, overlaps);
    const double alone = gain_of(search->pulls[level], search->norms[level], span->count, own);
    const double together = gain_of(pull, norm, span->count, overlaps);
    if (fmax(alone, together) * (1 - 1e-7) > best) {
      best = fmax(alone, together);
      from = alone > together ? rank : 0;
      to = rank + 1;
    }
  }
  mark_subset(search, order, present, from, to);
  /* On noise, a free choice among k levels gains up to k - 2 variances more than a fixed split. */
  const double variance = span->unexplained / (double)sl_max(span->rows - span->count, 1);
  search->gain = best - variance * fmax((double)present - 2, 0);
  return SL_OK;
}
