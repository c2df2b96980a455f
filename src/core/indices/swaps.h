/* Paths at pairs of points, and at the same points with one group of inputs swapped between them.
   For a sum of products, all the swaps together cost little more than the points themselves. */
#ifndef SL_SWAPS_H
#define SL_SWAPS_H

#include "core/models/draws/block.h"

/* In a block, point i is paired with point i + SL_PAIRS. */
enum { SL_POINTS = SL_PATH_BLOCK, SL_PAIRS = SL_POINTS / 2 };

typedef struct sl_swaps sl_swaps;

/* Swap 0 changes nothing, and swap s, below `count`, moves the inputs for which `swap_of` is s.
   `positions` has the place of each input of the paths, there and among the points. The arrays
   must outlast the result, which is NULL if the pool fails. */
const sl_swaps *sl_swaps_new(const sl_paths *paths, const size_t *positions, const size_t *swap_of,
                             size_t count, sl_pool *pool);

/* How many numbers `work` must hold. */
size_t sl_swaps_work(const sl_swaps *swaps);

/* Takes input j of point i from points[j * SL_POINTS + i], and writes path d after swap s to
   out[(d * count + s) * SL_POINTS + i]. */
sl_status sl_swaps_evaluate(const sl_swaps *swaps, const double *points, double *work, double *out,
                            sl_error *error);

#endif
