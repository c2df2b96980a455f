#include "core/models/products/pieces.h"

#include "core/base/sort.h"
#include "core/base/vector.h"

#include <math.h>

static sl_status prepare(sl_basis *basis, sl_error *error) {
  const size_t count = basis->parameter_count;
  bool valid = count >= 3 + SL_CUBIC && (count - 2) % (SL_CUBIC + 1) == 0;
  basis->break_count = valid ? (count - 2) / (SL_CUBIC + 1) + 1 : 0;
  basis->breaks = basis->parameters + 1;
  for (size_t edge = 1; edge < basis->break_count; edge++)
    valid = valid && basis->breaks[edge - 1] < basis->breaks[edge];
  if (!valid)
    return sl_fail(error, SL_INVALID,
                   "a spline needs ascending edges, and a cubic between each two");
  basis->factor_count = 1;
  basis->order = basis->parameters[0] == 0 ? SL_CUBIC : basis->break_count > 8 ? 8 : 20;
  return SL_OK;
}

/* The coefficients of the piece that holds x, the piece's width, and how far across it x is. */
static const double *locate(const sl_basis *basis, double x, double *width, double *u) {
  const double *edges = basis->breaks;
  size_t piece = sl_count_at_most(basis->break_count - 2, edges + 1, x);
  piece -= piece > 0 && edges[piece] == x;
  *width = edges[piece + 1] - edges[piece];
  *u = (x - edges[piece]) / *width;
  return edges + basis->break_count + SL_CUBIC * piece;
}

static void values(const sl_basis *basis, size_t count, const double *x, double *out) {
  for (size_t i = 0; i < count; i++) {
    double width, u;
    const double *coefficients = locate(basis, x[i], &width, &u);
    out[i] = sl_cubic(coefficients, u < 0 ? 0 : u > 1 ? 1 : u);
  }
  if (basis->parameters[0] != 0)
    sl_vector_exp(count, out, out);
}

static void slopes(const sl_basis *basis, size_t count, const double *x, double *out) {
  for (size_t i = 0; i < count; i++) {
    double width, u;
    const double *c = locate(basis, x[i], &width, &u);
    const double slope = (c[1] + u * (2 * c[2] + u * 3 * c[3])) / width;
    out[i] = u < 0 || u > 1 ? 0 : slope * (basis->parameters[0] != 0 ? exp(sl_cubic(c, u)) : 1);
  }
}

const sl_basis_type sl_pieces_basis = {"pieces", prepare, values, slopes};
