/* The first-order and total indices of many draws at once, under independent inputs, from the same
   Sobol' points. With a and b the outputs at a pair of points, and c and d those after a group is
   swapped between them (Azzini, Mara and Rosati, 2021):

     S = first / spread,   first  = E [2 (c - a)(b - d)] / 4,
     T = total / spread,   total  = E [(c - a)^2 + (b - d)^2] / 4,
                           spread = E [(a - b)^2 + (c - d)^2] / 4. */
#ifndef SL_DRAW_SHARES_H
#define SL_DRAW_SHARES_H

#include "core/models/draws/draws.h"

typedef struct {
  sl_groups groups;
  size_t batches;
  size_t least_pairs, most_pairs; /* in a batch: powers of 2, at least SL_PAIRS */
  double seconds;                 /* about how much work to spend, within those */
  /* Batches have points of their own, unless this is above 0. Then they share them, and each has
     its own resample of this size from the distributions of the `resampled` inputs. */
  size_t resample_size;
  const bool *resampled;
  uint64_t seed;
} sl_share_request;

/* Each column has draw d of batch k at [k * draws + d]. */
typedef struct {
  size_t group_count;
  sl_column *variance;
  sl_column **first, **total, **spread; /* for each group; NULL if no draw depends on it */
} sl_draw_shares;

/* What `request` points to must outlast the job. */
sl_job *sl_draw_shares_start(const sl_draws *draws, const sl_share_request *request,
                             sl_error *error);

const sl_draw_shares *sl_draw_shares_found(const sl_job *job);

#endif
