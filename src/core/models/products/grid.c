#include "core/models/products/grid.h"

#include "core/base/kernel.h"
#include "core/models/scale.h"

enum { BLOCK = 64, STENCIL = 4 };

static sl_status prepare(sl_basis *basis, sl_error *error) {
  sl_scale scale;
  if (!sl_scale_read(basis->parameter_count, basis->parameters, &scale) ||
      (basis->parameter_count - SL_SCALE_SIZE) % SL_GRID_KNOTS != 0)
    return sl_fail(error, SL_INVALID, "a grid factor needs a scale, and a value for each knot");
  sl_pool *pool = &basis->object.pool;
  basis->factor_count = (basis->parameter_count - SL_SCALE_SIZE) / SL_GRID_KNOTS;
  basis->prepared = sl_pool_copy(pool, &scale, 1, sizeof scale);
  basis->breaks = sl_scale_breaks(&scale, SL_GRID_KNOTS - 1, pool);
  basis->break_count = SL_GRID_KNOTS;
  basis->order = STENCIL;
  return pool->failed ? sl_out_of_memory(error) : SL_OK;
}

/* Lagrange's formula, at `place` knots from the first. */
SL_KERNEL(interpolate,
          (size_t factors, const double *table, double place, double *out, size_t stride),
          (factors, table, place, out, stride)) {
  const size_t first = sl_min(place > 1 ? (size_t)place - 1 : 0, SL_GRID_KNOTS - STENCIL);
  const double t = place - (double)first, near = t * (t - 1), far = (t - 2) * (t - 3);
  const double a = -(t - 1) * far / 6, b = t * far / 2, c = -near * (t - 3) / 2,
               d = near * (t - 2) / 6;
  for (size_t k = 0; k < factors; k++) {
    const double *knots = table + k * SL_GRID_KNOTS + first;
    out[k * stride] = (a * knots[0] + b * knots[1]) + (c * knots[2] + d * knots[3]);
  }
}

static void values(const sl_basis *basis, size_t count, const double *x, double *out) {
  const sl_scale *scale = basis->prepared;
  double ends[] = {scale->low, scale->high}, u[BLOCK];
  sl_scale_values(scale, 2, ends, ends);
  const double rate = (SL_GRID_KNOTS - 1) / (ends[1] - ends[0]);
  for (size_t first = 0; first < count; first += BLOCK) {
    const size_t size = sl_min(BLOCK, count - first);
    sl_scale_values(scale, size, x + first, u);
    for (size_t i = 0; i < size; i++)
      interpolate(basis->factor_count, basis->parameters + SL_SCALE_SIZE, (u[i] - ends[0]) * rate,
                  out + first + i, count);
  }
}

const sl_basis_type sl_grid_basis = {"grid", prepare, values, NULL};
