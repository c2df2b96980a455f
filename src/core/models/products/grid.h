/* Factors given by their values at even steps of an input's scale, and joined by the cubic through
   the nearest four. */
#ifndef SL_GRID_BASIS_H
#define SL_GRID_BASIS_H

#include "core/models/products/basis.h"

enum { SL_GRID_KNOTS = 48 };

/* Parameters: the scale, then SL_GRID_KNOTS values for each factor. It has no slopes. */
extern const sl_basis_type sl_grid_basis;

#endif
