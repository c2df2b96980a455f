/* Factors of a categorical input: each is a table of one value a level. */
#ifndef SL_LEVELS_H
#define SL_LEVELS_H

#include "core/models/products/basis.h"

/* Parameters: the number of levels, then each factor's table. An unknown level gives NaN. */
extern const sl_basis_type sl_levels_basis;

#endif
