/* Cutting the range of an input into pieces on which a formula of it is nearly a polynomial. */
#ifndef SL_BREAKS_H
#define SL_BREAKS_H

#include "core/functions/program.h"
#include "core/inputs/dist.h"

enum { SL_CURVE_ORDER = 16 };

/* A function of one input. */
typedef struct {
  sl_program value, slope;
} sl_curve;

/* Ascending breaks, from `pool`. Fails with SL_NUMERIC if the curve is not finite, or has no finite
   variance, or needs too many pieces. */
sl_status sl_find_breaks(const sl_curve *curve, const sl_dist *law, sl_pool *pool, sl_code *breaks,
                         sl_error *error);

#endif
