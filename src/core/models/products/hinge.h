/* The factors of MARS: max(0, side * (x - knot)) / scale, or (x - knot) / scale for side 0. */
#ifndef SL_HINGE_H
#define SL_HINGE_H

#include "core/models/products/basis.h"

/* Parameters: the scale, then each factor's knot and side (-1, 0 or 1). */
extern const sl_basis_type sl_hinge_basis;

static inline double sl_hinge(double x, double knot, double side, double inverse_scale) {
  const double value = (x - knot) * (side < 0 ? -inverse_scale : inverse_scale);
  return side != 0 && value < 0 ? 0 : value;
}

#endif
