#include "core/models/network/network.h"

#include "core/base/kernel.h"
#include "core/base/linalg.h"
#include "core/base/vector.h"

#include <math.h>

enum { BLOCK = SL_FEATURE_BLOCK, LAYERS = SL_NETWORK_LAYERS, UNITS = SL_LAYER_UNITS };

size_t sl_weights_before(size_t features, size_t layer) {
  size_t count = 0;
  for (size_t earlier = 0; earlier < layer; earlier++)
    count += UNITS * sl_values_before(features, earlier);
  return count;
}

size_t sl_network_size(size_t features) {
  return sl_weights_before(features, LAYERS) + sl_values_before(features, LAYERS);
}

SL_KERNEL(shape_units, (size_t count, double *values, double *slopes), (count, values, slopes)) {
  double unwanted[BLOCK];
  for (size_t unit = 0; unit < UNITS; unit++, values += BLOCK) {
    double *slope = slopes ? slopes + unit * BLOCK : unwanted;
    const bool bends = unit % 2 == 0;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
      const double t = values[i], square = 1 + t * t, inverse = 1 / sqrt(square);
      values[i] = bends ? (t + square * inverse) / 2 : t * inverse;
      slope[i] = bends ? (1 + t * inverse) / 2 : inverse * inverse * inverse;
    }
  }
}

void sl_network_block(size_t features, const double *weights, size_t count, double *values,
                      double *slopes, double *outputs) {
  for (size_t layer = 0; layer < LAYERS; layer++) {
    const size_t before = sl_values_before(features, layer);
    double *units = values + before * BLOCK;
    sl_vector_fill((size_t)UNITS * BLOCK, 0, units);
    sl_add_product(UNITS, count, before, 1, (sl_matrix){weights, before, false},
                   (sl_matrix){values, BLOCK, false}, units, BLOCK);
    shape_units(count, units, slopes ? slopes + before * BLOCK : NULL);
    weights += UNITS * before;
  }
  sl_vector_fill(count, 0, outputs);
  sl_add_matrix_vector(count, sl_values_before(features, LAYERS), 1,
                       (sl_matrix){values, BLOCK, true}, weights, outputs);
}

static sl_status predict(const sl_model *self, sl_rows rows, double *outputs, sl_error *error) {
  const double *scaling = ((const sl_network *)self)->parameters;
  const size_t features = sl_feature_count(self->inputs);
  sl_pool scratch = {0};
  double *values = SL_ALLOC(&scratch, double, sl_values_before(features, LAYERS) * BLOCK);
  if (!values)
    return sl_out_of_memory(error);
  for (size_t first = 0; first < rows.count; first += BLOCK) {
    sl_features(self->inputs, scaling, rows, first, values);
    sl_network_block(features, scaling + SL_FEATURE_SCALING * self->inputs->count,
                     sl_min(BLOCK, rows.count - first), values, NULL, outputs + first);
  }
  sl_pool_free(&scratch);
  return SL_OK;
}

static const sl_model_type network_type = {.name = "network", .predict = predict};

const sl_network *sl_as_network(const sl_model *model) {
  return model->type == &network_type ? (const sl_network *)model : NULL;
}

sl_network *sl_network_new(const sl_inputs *inputs, size_t count, const double *parameters,
                           sl_error *error) {
  if (count != SL_FEATURE_SCALING * inputs->count + sl_network_size(sl_feature_count(inputs))) {
    sl_fail(error, SL_INVALID, "%zu numbers make no network on these inputs", count);
    return NULL;
  }
  return sl_parametric_new(&network_type, inputs, count, parameters, 1e-10 * (double)count, error);
}
