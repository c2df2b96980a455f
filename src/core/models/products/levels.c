#include "core/models/products/levels.h"

#include <math.h>

static sl_status prepare(sl_basis *basis, sl_error *error) {
  const double levels = basis->parameter_count > 0 ? basis->parameters[0] : 0;
  if (!(levels >= 1 && levels < (double)basis->parameter_count && levels == floor(levels)) ||
      (basis->parameter_count - 1) % (size_t)levels != 0)
    return sl_fail(error, SL_INVALID, "a categorical factor needs one value for each level");
  basis->factor_count = (basis->parameter_count - 1) / (size_t)levels;
  basis->order = 1;
  return SL_OK;
}

static void values(const sl_basis *basis, size_t count, const double *x, double *out) {
  const double levels = basis->parameters[0];
  for (size_t factor = 0; factor < basis->factor_count; factor++) {
    const double *table = basis->parameters + 1 + factor * (size_t)levels;
    for (size_t i = 0; i < count; i++)
      out[factor * count + i] = x[i] >= 0 && x[i] < levels ? table[(size_t)x[i]] : NAN;
  }
}

const sl_basis_type sl_levels_basis = {"levels", prepare, values, NULL};
