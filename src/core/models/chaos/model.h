#ifndef SL_CHAOS_MODEL_H
#define SL_CHAOS_MODEL_H

#include "core/models/chaos/expansion.h"
#include "core/models/products/products.h"

/* The fit as a model of the output. Beyond the data, each input's polynomials are followed only
   while the fit grows little faster than a straight line, and are flat from there. */
sl_products *sl_expansion_model(const sl_chaos_space *space, const sl_expansion *fit,
                                sl_error *error);

#endif
