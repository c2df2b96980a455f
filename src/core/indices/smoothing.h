/* Var(E[y | x]) from the rows alone, with no surrogate. */
#ifndef SL_SMOOTHING_H
#define SL_SMOOTHING_H

#include "core/base/units.h"

typedef struct {
  double variance;   /* unbiased for what the smoother can follow, so it may be negative */
  double null_error; /* its standard error when x has no effect */
  double error;      /* and that of its share of Var(y) in general, times Var(y) */
} sl_smoothed;

/* Projects y on a line in the rank of x within each of several bins, or on each value's mean when
   x has few values or is `categorical`. Products of rows of one unit are left out of the squared
   coefficients, which removes the bias that noise would add. */
sl_status sl_smooth_variance(size_t rows, const double *x, bool categorical, const double *y,
                             sl_units units, sl_smoothed *result, sl_error *error);

#endif
