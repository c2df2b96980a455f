#include "core/models/features.h"

#include "core/base/vector.h"

#include <math.h>

enum { BLOCK = SL_FEATURE_BLOCK };

size_t sl_feature_count(const sl_inputs *inputs) {
  size_t count = 1;
  for (size_t input = 0; input < inputs->count; input++)
    count += sl_max(inputs->laws[input]->level_count, 1);
  return count;
}

void sl_features(const sl_inputs *inputs, const double *scaling, sl_rows rows, size_t first,
                 double *z) {
  const size_t count = sl_min(BLOCK, rows.count - first);
  sl_vector_fill(count, 1, z);
  z += BLOCK;
  for (size_t input = 0; input < inputs->count; input++, scaling += SL_FEATURE_SCALING) {
    const double *x = rows.columns[input] + first;
    const size_t levels = inputs->laws[input]->level_count;
    for (size_t level = 0; level < levels; level++, z += BLOCK)
      for (size_t i = 0; i < count; i++)
        z[i] = isnan(x[i]) ? NAN : 2.0 * (x[i] == (double)level) - 2.0 / (double)levels;
    if (levels > 0)
      continue;
    sl_vector_affine(count, -scaling[SL_FEATURE_CENTRE], 1, x, z);
    sl_vector_affine(count, 0, scaling[SL_FEATURE_SCALE], z, z);
    for (size_t i = 0; i < count && scaling[SL_FEATURE_TAMED] != 0; i++)
      z[i] = asinh(z[i]);
    z += BLOCK;
  }
}

void sl_choose_scaling(sl_rows rows, double *scaling) {
  for (size_t input = 0; input < rows.width; input++, scaling += SL_FEATURE_SCALING) {
    const double *x = rows.columns[input];
    const double mean = sl_vector_mean(rows.count, x), sd = sqrt(sl_vector_variance(rows.count, x));
    double farthest = 0, typical = 0;
    for (size_t row = 0; row < rows.count; row++) {
      farthest = fmax(farthest, fabs(x[row] - mean));
      typical += fabs(x[row] - mean) / (double)rows.count;
    }
    scaling[SL_FEATURE_CENTRE] = mean;
    scaling[SL_FEATURE_TAMED] = farthest > 12 * typical;
    scaling[SL_FEATURE_SCALE] = sd > 0 ? 1 / (scaling[SL_FEATURE_TAMED] != 0 ? typical : sd) : 0;
  }
}
