/* Ordering and searching arrays of doubles. */
#ifndef SL_SORT_H
#define SL_SORT_H

#include "core/base/status.h"

#include <stddef.h>
#include <stdint.h>

/* Fills `order` with the positions of `values`, smallest first. Ties keep their order; NaN is
   last. A radix sort: on a million rows GSL's heapsort is over ten times slower. */
sl_status sl_order(size_t count, const double *values, uint32_t *order, sl_error *error);

/* How many of the ascending `sorted` values are at most `value`. */
size_t sl_count_at_most(size_t count, const double *sorted, double value);

#endif
