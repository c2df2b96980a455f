/* One factor that is a cubic on each of several pieces, or the exponential of such a curve. Beyond
   the outer edges it is constant. */
#ifndef SL_PIECES_H
#define SL_PIECES_H

#include "core/models/products/basis.h"

enum { SL_CUBIC = 4 }; /* coefficients a piece */

/* Parameters: 1 for the exponential, else 0; the K + 1 ascending edges; then each piece's
   coefficients, in powers of the fraction of the way across it. */
extern const sl_basis_type sl_pieces_basis;

static inline double sl_cubic(const double *coefficients, double u) {
  return coefficients[0] + u * (coefficients[1] + u * (coefficients[2] + u * coefficients[3]));
}

#endif
