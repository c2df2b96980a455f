#include "core/functions/polyline.h"

#include "core/base/sort.h"

#include <math.h>

static sl_status prepare(sl_basis *basis, sl_error *error) {
  const size_t count = basis->parameter_count / 2;
  bool sound = count > 0 && basis->parameter_count % 2 == 0;
  for (size_t i = 1; i < count; i++)
    sound = sound && basis->parameters[i - 1] < basis->parameters[i];
  if (!sound)
    return sl_fail(error, SL_INVALID, "a polyline needs ascending knots, and a value for each");
  basis->factor_count = 1;
  basis->break_count = count;
  basis->breaks = basis->parameters;
  basis->order = 2;
  return SL_OK;
}

/* The slope after the first `passed` knots. */
static double slope_after(const sl_basis *basis, size_t passed) {
  const double *knots = basis->breaks, *heights = knots + basis->break_count;
  if (passed == 0 || passed == basis->break_count)
    return 0;
  return (heights[passed] - heights[passed - 1]) / (knots[passed] - knots[passed - 1]);
}

static void values(const sl_basis *basis, size_t count, const double *x, double *out) {
  const double *knots = basis->breaks, *heights = knots + basis->break_count;
  for (size_t i = 0; i < count; i++) {
    const size_t passed = sl_count_at_most(basis->break_count, knots, x[i]);
    const size_t last = passed > 0 ? passed - 1 : 0;
    out[i] = heights[last] + slope_after(basis, passed) * (x[i] - knots[last]);
  }
}

static void slopes(const sl_basis *basis, size_t count, const double *x, double *out) {
  for (size_t i = 0; i < count; i++) {
    const double just_below = nextafter(x[i], -INFINITY);
    out[i] = slope_after(basis, sl_count_at_most(basis->break_count, basis->breaks, just_below));
  }
}

const sl_basis_type sl_polyline_basis = {"polyline", prepare, values, slopes};
