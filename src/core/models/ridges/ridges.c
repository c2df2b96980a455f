#include "core/models/ridges/ridges.h"

#include "core/base/kernel.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

enum { BLOCK = SL_FEATURE_BLOCK };

SL_INLINE void project(size_t features, const double *direction, const double *z, double *out) {
  enum { RUN = 32 };
  for (size_t first = 0; first < BLOCK; first += RUN) {
    double sums[RUN] = {0};
    for (size_t k = 0; k < features; k++)
#pragma GCC unroll 32
      for (size_t i = 0; i < RUN; i++)
        sums[i] += direction[k] * z[k * BLOCK + first + i];
    memcpy(out + first, sums, sizeof sums);
  }
}

SL_KERNEL(run_block,
          (size_t features, size_t units, const double *weights, const double *z, double *outputs,
           double *jacobian),
          (features, units, weights, z, outputs, jacobian)) {
  project(features, weights, z, outputs);
  if (jacobian)
    memcpy(jacobian, z, features * BLOCK * sizeof *z);
  for (size_t unit = 0; unit < units; unit++) {
    const size_t at = features + unit * (features + 2);
    const double v = weights[at + features], u = weights[at + features + 1];
    double slope[BLOCK], shapes[2][BLOCK];
    project(features, weights + at, z, slope);
#pragma omp simd
    for (size_t i = 0; i < BLOCK; i++) {
      const double t = slope[i], root = sqrt(1 + t * t), inverse = 1 / root;
      shapes[0][i] = root - 1;
      shapes[1][i] = t * inverse;
      outputs[i] += v * shapes[0][i] + u * shapes[1][i];
      slope[i] = (v * t + u * inverse * inverse) * inverse;
    }
    if (!jacobian)
      continue;
    for (size_t k = 0; k < features; k++)
#pragma omp simd
      for (size_t i = 0; i < BLOCK; i++)
        jacobian[(at + k) * BLOCK + i] = slope[i] * z[k * BLOCK + i];
    memcpy(jacobian + (at + features) * BLOCK, shapes, sizeof shapes);
  }
}

void sl_ridge_block(size_t features, size_t units, const double *weights, const double *z,
                    double *outputs, double *jacobian) {
  run_block(features, units, weights, z, outputs, jacobian);
}

static sl_status predict(const sl_model *self, sl_rows rows, double *outputs, sl_error *error) {
  const sl_ridges *model = (const sl_ridges *)self;
  const size_t features = sl_feature_count(self->inputs);
  const size_t scaling = SL_FEATURE_SCALING * self->inputs->count;
  const size_t units = (model->parameter_count - scaling - features) / (features + 2);
  sl_pool scratch = {0};
  double *z = SL_ALLOC(&scratch, double, (features + 1) * BLOCK);
  if (!z)
    return sl_out_of_memory(error);
  double *block = z + features * BLOCK;
  for (size_t first = 0; first < rows.count; first += BLOCK) {
    sl_features(self->inputs, model->parameters, rows, first, z);
    run_block(features, units, model->parameters + scaling, z, block, NULL);
    memcpy(outputs + first, block, sl_min(BLOCK, rows.count - first) * sizeof *block);
  }
  sl_pool_free(&scratch);
  return SL_OK;
}

static const sl_model_type ridges_type = {.name = "ridges", .predict = predict};

const sl_ridges *sl_as_ridges(const sl_model *model) {
  return model->type == &ridges_type ? (const sl_ridges *)model : NULL;
}

sl_ridges *sl_ridges_new(const sl_inputs *inputs, size_t count, const double *parameters,
                         sl_error *error) {
  const size_t features = sl_feature_count(inputs);
  const size_t fixed = SL_FEATURE_SCALING * inputs->count + features;
  if (count < fixed || (count - fixed) % (features + 2) != 0) {
    sl_fail(error, SL_INVALID, "%zu numbers make no sum of ridges on these inputs", count);
    return NULL;
  }
  return sl_parametric_new(&ridges_type, inputs, count, parameters, 2e-10 * (double)count, error);
}
