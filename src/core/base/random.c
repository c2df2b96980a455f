#include "core/base/random.h"

#include <gsl/gsl_cdf.h>

double sl_random_normal(sl_random *stream) {
  return gsl_cdf_ugaussian_Pinv(sl_random_unit(stream));
}

void sl_random_permutation(sl_random *stream, size_t count, uint32_t *order) {
  for (size_t filled = 0; filled < count; filled++) {
    const size_t other = sl_random_below(stream, filled + 1);
    order[filled] = other < filled ? order[other] : 0;
    order[other] = (uint32_t)filled;
  }
}
