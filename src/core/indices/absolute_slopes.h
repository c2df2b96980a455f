#ifndef SL_ABSOLUTE_SLOPES_H
#define SL_ABSOLUTE_SLOPES_H

#include "core/models/products/products.h"

/* E|df/dx| of each input. It has a closed form where the slope is a single product: where the terms
   that hold the input agree in their other factors. Elsewhere it is NaN. */
sl_status sl_absolute_slopes(const sl_products *model, const sl_job *job, double *means,
                             sl_error *error);

#endif
