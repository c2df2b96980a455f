/* A small neural network. It follows the curved jumps and kinks that neither one-input factors nor
   straight ridges can. Its values are the features of features.h, then each layer's units:

     unit = shape(weights . all earlier values),   f = weights . all values.

   Half of a layer's units bend, as (t + sqrt(1 + t^2)) / 2, and half step, as t / sqrt(1 + t^2). */
#ifndef SL_NETWORK_H
#define SL_NETWORK_H

#include "core/models/features.h"
#include "core/models/parametric.h"

enum { SL_NETWORK_LAYERS = 2, SL_LAYER_UNITS = 32 };

/* Its parameters are each input's scaling; then the weights of each unit, and of f */
typedef sl_parametric sl_network;

/* Checks the number of parameters, which may come from a file. */
sl_network *sl_network_new(const sl_inputs *inputs, size_t count, const double *parameters,
                           sl_error *error);

/* NULL if `model` is of another type. */
const sl_network *sl_as_network(const sl_model *model);

/* How many values, and how many weights, come before a layer's. After the last layer comes f. */
static inline size_t sl_values_before(size_t features, size_t layer) {
  return features + layer * SL_LAYER_UNITS;
}

size_t sl_weights_before(size_t features, size_t layer);

size_t sl_network_size(size_t features);

/* From the features of `count` rows, fills in the other values and, unless NULL, each unit's slope.
   Both are laid out as the features are. */
void sl_network_block(size_t features, const double *weights, size_t count, double *values,
                      double *slopes, double *outputs);

#endif
