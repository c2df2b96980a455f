#ifndef SL_BLEND_H
#define SL_BLEND_H

#include "core/models/products/products.h"

/* intercept + the weighted sum of `parts`, as a model of `inputs`, among which each part's inputs
   are found by name. With one part, this puts a model under other or more inputs. */
sl_products *sl_blend(const sl_inputs *inputs, double intercept, size_t count,
                      const sl_products *const *parts, const double *weights, sl_error *error);

#endif
