#include "core/models/products/hinge.h"

#include "core/base/kernel.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

static sl_status prepare(sl_basis *basis, sl_error *error) {
  if (basis->parameter_count % 2 == 0 || !isnormal(basis->parameters[0]))
    return sl_fail(error, SL_INVALID, "hinges need a scale, then a knot and a side each");
  basis->factor_count = basis->parameter_count / 2;
  basis->order = 2;
  double *breaks = SL_ALLOC(&basis->object.pool, double, basis->factor_count);
  if (!breaks)
    return sl_out_of_memory(error);
  for (size_t factor = 0; factor < basis->factor_count; factor++) {
    const double side = basis->parameters[2 * factor + 2];
    if (side != 0 && fabs(side) != 1)
      return sl_fail(error, SL_INVALID, "a hinge's side must be -1, 0 or 1");
    if (side != 0)
      breaks[basis->break_count++] = basis->parameters[2 * factor + 1];
  }
  gsl_sort(breaks, 1, basis->break_count);
  basis->breaks = breaks;
  return SL_OK;
}

SL_KERNEL(values, (const sl_basis *basis, size_t count, const double *x, double *out),
          (basis, count, x, out)) {
  const double inverse_scale = 1 / basis->parameters[0];
  for (size_t factor = 0; factor < basis->factor_count; factor++, out += count) {
    const double knot = basis->parameters[2 * factor + 1], side = basis->parameters[2 * factor + 2];
    const double slope = side < 0 ? -inverse_scale : inverse_scale;
    const double least = side == 0 ? -INFINITY : 0;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
      const double value = (x[i] - knot) * slope;
      out[i] = value < least ? least : value;
    }
  }
}

static void slopes(const sl_basis *basis, size_t count, const double *x, double *out) {
  const double inverse_scale = 1 / basis->parameters[0];
  for (size_t factor = 0; factor < basis->factor_count; factor++, out += count) {
    const double knot = basis->parameters[2 * factor + 1], side = basis->parameters[2 * factor + 2];
    const double below = side > 0 ? 0 : side < 0 ? -inverse_scale : inverse_scale;
    const double above = side < 0 ? 0 : inverse_scale;
    for (size_t i = 0; i < count; i++)
      out[i] = x[i] <= knot ? below : above;
  }
}

const sl_basis_type sl_hinge_basis = {"hinge", prepare, values, slopes};
