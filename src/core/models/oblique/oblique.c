#include "core/models/oblique/oblique.h"

#include "core/base/kernel.h"
#include "core/base/vector.h"

enum { BLOCK = SL_FEATURE_BLOCK };

void sl_oblique_places(size_t features, const double *map, size_t count, size_t stride,
                       const double *z, double *places) {
  for (size_t k = 0; k < features; k++)
    sl_vector_affine(count, 0, map[k], z + k * stride, places + k * stride);
  for (size_t direction = 0; direction < SL_DIRECTIONS; direction++) {
    double *along = places + (features + direction) * stride;
    sl_vector_fill(count, 0, along);
    for (size_t k = 0; k < features; k++)
      sl_vector_add_scaled(count, map[(direction + 1) * features + k], z + k * stride, along);
  }
}

SL_KERNEL(compare,
          (size_t width, size_t count, size_t stride, const double *places, size_t other_stride,
           const double *other, double *values, double *slopes),
          (width, count, stride, places, other_stride, other, values, slopes)) {
  for (size_t i = 0; i < count; i++)
    values[i] = 16;
  for (size_t k = 0; k < width; k++) {
    const double own = other[k * other_stride], *row = places + k * stride;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
      values[i] += (row[i] - own) * (row[i] - own);
  }
  double *kept = slopes ? slopes : values;
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    const double root = 16 / values[i], square = root * root, fourth = square * square;
    kept[i] = -fourth * fourth * root / 2;
    values[i] = fourth * fourth;
  }
}

void sl_oblique_compare(size_t width, size_t count, size_t stride, const double *places,
                        size_t other_stride, const double *other, double *values, double *slopes) {
  compare(width, count, stride, places, other_stride, other, values, slopes);
}

/* The parameters before the weights. */
static size_t fixed_count(const sl_inputs *inputs) {
  return SL_FEATURE_SCALING * inputs->count + (1 + SL_DIRECTIONS) * sl_feature_count(inputs) + 1;
}

static sl_status predict(const sl_model *self, sl_rows rows, double *outputs, sl_error *error) {
  const sl_oblique *model = (const sl_oblique *)self;
  const size_t features = sl_feature_count(self->inputs), width = features + SL_DIRECTIONS;
  const size_t fixed = fixed_count(self->inputs);
  const size_t centres = (model->parameter_count - fixed) / (width + 1);
  const double *map = model->parameters + SL_FEATURE_SCALING * self->inputs->count;
  const double *weights = model->parameters + fixed;
  sl_pool scratch = {0};
  double *z = SL_ALLOC(&scratch, double, (features + width) * BLOCK), values[BLOCK];
  if (!z)
    return sl_out_of_memory(error);
  double *places = z + features * BLOCK;
  for (size_t first = 0; first < rows.count; first += BLOCK) {
    const size_t count = sl_min(BLOCK, rows.count - first);
    sl_features(self->inputs, model->parameters, rows, first, z);
    sl_oblique_places(features, map, count, BLOCK, z, places);
    sl_vector_fill(count, weights[-1], outputs + first);
    for (size_t centre = 0; centre < centres; centre++) {
      compare(width, count, BLOCK, places, centres, weights + centres + centre, values, NULL);
      sl_vector_add_scaled(count, weights[centre], values, outputs + first);
    }
  }
  sl_pool_free(&scratch);
  return SL_OK;
}

static const sl_model_type oblique_type = {.name = "oblique", .predict = predict};

const sl_oblique *sl_as_oblique(const sl_model *model) {
  return model->type == &oblique_type ? (const sl_oblique *)model : NULL;
}

sl_oblique *sl_oblique_new(const sl_inputs *inputs, size_t count, const double *parameters,
                           sl_error *error) {
  const size_t fixed = fixed_count(inputs), each = sl_feature_count(inputs) + SL_DIRECTIONS + 1;
  if (count < fixed || (count - fixed) % each != 0) {
    sl_fail(error, SL_INVALID, "%zu numbers make no oblique process on these inputs", count);
    return NULL;
  }
  return sl_parametric_new(&oblique_type, inputs, count, parameters, 3e-10 * (double)count, error);
}
