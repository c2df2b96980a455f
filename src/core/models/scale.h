/* The scale on which smooth surrogates see a numeric input. Most of its distribution lies in
   [-1, 1] whatever its units, a long tail may be drawn in by asinh, and the scale is flat a little
   beyond the data, so that extrapolation cannot set the indices. */
#ifndef SL_SCALE_H
#define SL_SCALE_H

#include "core/inputs/dist.h"

/* u = (curve((x - pivot) / width) - centre) / spread, with x held to [low, high]. */
typedef struct {
  double low, high, pivot, width, centre, spread;
  double curved; /* 1 if the curve is asinh, 0 if there is none */
} sl_scale;

/* A basis keeps its scale as the first of its parameters. */
enum { SL_SCALE_SIZE = sizeof(sl_scale) / sizeof(double) };

/* For `rows` values from `least` to `most`, which differ. They set only `low` and `high`, so two
   samples of a law share their scale. It is curved if `may_curve` and the law has a long tail. */
sl_scale sl_scale_of(const sl_dist *law, size_t rows, double least, double most, bool may_curve);

/* By what share the variance of a straight line under `law` exceeds that of one which is flat
   beyond the scale's ends. */
double sl_variance_beyond(const sl_scale *scale, const sl_dist *law);

/* False if the parameters are no scale. */
bool sl_scale_read(size_t count, const double *parameters, sl_scale *scale);

/* u, and du/dx. `out` may be `x`. */
void sl_scale_values(const sl_scale *scale, size_t count, const double *x, double *out);
void sl_scale_slopes(const sl_scale *scale, size_t count, const double *x, double *out);

/* pieces + 1 values of x from `low` to `high`, evenly spaced in u. NULL if the pool fails. */
const double *sl_scale_breaks(const sl_scale *scale, size_t pieces, sl_pool *pool);

#endif
