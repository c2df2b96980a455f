/* One factor that joins tabulated points by straight lines, and is level beyond them. */
#ifndef SL_POLYLINE_H
#define SL_POLYLINE_H

#include "core/models/products/basis.h"

/* Parameters: the strictly ascending knots, then the value at each. */
extern const sl_basis_type sl_polyline_basis;

#endif
