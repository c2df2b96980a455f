#include "core/models/chaos/polynomials.h"

#include "core/base/kernel.h"
#include "core/base/vector.h"
#include "core/inputs/rule.h"
#include "core/models/products/levels.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 128, CURVED_PIECES = 10, LEAST_CURVED_ORDER = 5 };

static size_t pieces_of(const sl_scale *scale) {
  return scale->curved ? CURVED_PIECES : 1;
}

static size_t order_of(const sl_scale *scale, size_t degree) {
  return sl_max(degree + 1, scale->curved ? LEAST_CURVED_ORDER : 1);
}

static sl_status prepare(sl_basis *basis, sl_error *error) {
  sl_scale scale;
  const size_t count = basis->parameter_count, degree = (count - SL_SCALE_SIZE) / 2;
  bool valid = sl_scale_read(count, basis->parameters, &scale) && degree <= SL_HIGHEST_DEGREE &&
               count == SL_SCALE_SIZE + 2 * degree;
  for (size_t k = 0; valid && k < degree; k++)
    valid = basis->parameters[SL_SCALE_SIZE + 2 * k + 1] > 0;
  if (!valid)
    return sl_fail(error, SL_INVALID, "a polynomial factor needs a scale and a recurrence");
  basis->factor_count = degree;
  basis->order = order_of(&scale, degree);
  basis->break_count = pieces_of(&scale) + 1;
  basis->breaks = sl_scale_breaks(&scale, pieces_of(&scale), &basis->object.pool);
  basis->prepared = sl_pool_copy(&basis->object.pool, &scale, 1, sizeof scale);
  return SL_OK;
}

SL_KERNEL(recur,
          (const double *recurrence, size_t degree, size_t count, const double *u, double *out,
           size_t stride),
          (recurrence, degree, count, u, out, stride)) {
  double ones[BLOCK];
  for (size_t i = 0; i < BLOCK; i++)
    ones[i] = 1;
  const double *current = ones, *previous = ones;
  for (size_t k = 0; k < degree; k++, previous = current, current = out, out += stride) {
    const double a = recurrence[2 * k], over_b = 1 / recurrence[2 * k + 1];
    const double last_b = k > 0 ? recurrence[2 * k - 1] : 0;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
      out[i] = ((u[i] - a) * current[i] - last_b * previous[i]) * over_b;
  }
}

void sl_polynomial_values(const sl_basis *basis, size_t degree, size_t count, const double *x,
                          double *out) {
  for (size_t first = 0; first < count; first += BLOCK) {
    const size_t size = sl_min(BLOCK, count - first);
    double u[BLOCK];
    sl_scale_values(basis->prepared, size, x + first, u);
    recur(basis->parameters + SL_SCALE_SIZE, degree, size, u, out + first, count);
  }
}

static void values(const sl_basis *basis, size_t count, const double *x, double *out) {
  sl_polynomial_values(basis, basis->factor_count, count, x, out);
}

static void slopes(const sl_basis *basis, size_t count, const double *x, double *out) {
  const double *recurrence = basis->parameters + SL_SCALE_SIZE;
  values(basis, count, x, out);
  for (size_t i = 0; i < count; i++) {
    double u, du, value = 1, slope = 0, last_slope = 0, last_b = 0;
    sl_scale_values(basis->prepared, 1, x + i, &u);
    sl_scale_slopes(basis->prepared, 1, x + i, &du);
    for (size_t k = 0; k < basis->factor_count; k++) {
      const double a = recurrence[2 * k], b = recurrence[2 * k + 1];
      const double next = (du * value + (u - a) * slope - last_b * last_slope) / b;
      value = out[k * count + i];
      last_slope = slope;
      last_b = b;
      out[k * count + i] = slope = next;
    }
  }
}

const sl_basis_type sl_polynomial_basis = {"polynomial", prepare, values, slopes};

/* Stieltjes's procedure, on values that carry the square root of their weight. */
static size_t find_recurrence(sl_rule rule, size_t most, double *work, double *recurrence) {
  const size_t count = rule.count;
  double *current = rule.weights, *previous = work, *next = work + count, b = 0;
  for (size_t i = 0; i < count; i++)
    current[i] = sqrt(current[i]);
  for (size_t degree = 0; degree < most; degree++) {
    sl_vector_multiply(count, rule.nodes, current, next);
    sl_vector_add_scaled(count, -b, previous, next);
    const double a = recurrence[2 * degree] = sl_vector_dot(count, current, next);
    sl_vector_add_scaled(count, -a, current, next);
    b = recurrence[2 * degree + 1] = sqrt(sl_vector_dot(count, next, next));
    if (!(b > 1e-6))
      return degree;
    double *const newest = previous;
    sl_vector_affine(count, 0, 1 / b, next, newest);
    previous = current;
    current = newest;
  }
  return most;
}

static sl_basis *orthonormalise(const sl_dist *law, const sl_scale *scale, size_t degree,
                                sl_pool *scratch, sl_error *error) {
  const double *breaks = sl_scale_breaks(scale, pieces_of(scale), scratch);
  sl_rule rule = {0};
  if (breaks && sl_dist_rule(law, pieces_of(scale) + 1, breaks, order_of(scale, degree), scratch,
                             &rule, error) != SL_OK)
    return NULL;
  double *work = SL_ALLOC(scratch, double, 2 * rule.count);
  if (scratch->failed) {
    sl_out_of_memory(error);
    return NULL;
  }
  double parameters[SL_SCALE_SIZE + 2 * SL_HIGHEST_DEGREE];
  memcpy(parameters, scale, sizeof *scale);
  sl_scale_values(scale, rule.count, rule.nodes, rule.nodes);
  degree = find_recurrence(rule, sl_min(degree, rule.count - 1), work, parameters + SL_SCALE_SIZE);
  return sl_basis_new(&sl_polynomial_basis, SL_SCALE_SIZE + 2 * degree, parameters, error);
}

sl_basis *sl_polynomials_of(const sl_dist *law, const sl_scale *scale, size_t degree,
                            sl_error *error) {
  sl_pool scratch = {0};
  sl_basis *basis = orthonormalise(law, scale, sl_min(degree, SL_HIGHEST_DEGREE), &scratch, error);
  sl_pool_free(&scratch);
  return basis;
}

sl_basis *sl_polynomials_up_to(const sl_basis *basis, size_t degree, const sl_scale *scale,
                               sl_error *error) {
  double parameters[SL_SCALE_SIZE + 2 * SL_HIGHEST_DEGREE];
  memcpy(parameters, scale, sizeof *scale);
  memcpy(parameters + SL_SCALE_SIZE, basis->parameters + SL_SCALE_SIZE,
         2 * degree * sizeof(double));
  return sl_basis_new(&sl_polynomial_basis, SL_SCALE_SIZE + 2 * degree, parameters, error);
}

sl_basis *sl_contrasts_of(const sl_dist *law, sl_error *error) {
  const size_t levels = law->level_count;
  sl_pool scratch = {0};
  double *parameters = SL_ALLOC(&scratch, double, 1 + levels * levels);
  if (!parameters) {
    sl_out_of_memory(error);
    return NULL;
  }
  parameters[0] = (double)levels;
  double *table = parameters + 1, before = 0;
  for (size_t atom = 0; atom < law->atom_count; atom++) {
    const double own = sl_dist_atom_weight(law, atom), both = before + own;
    if (before > 0 && own > 0) {
      const size_t level = (size_t)law->atoms[atom];
      sl_vector_fill(level, -sqrt(own / (before * both)), table);
      table[level] = sqrt(before / (own * both));
      table += levels;
    }
    before = both;
  }
  /* With one category in use, a factor of zeros keeps the basis valid. */
  const size_t count = sl_max((size_t)(table - parameters), 1 + levels);
  sl_basis *basis = sl_basis_new(&sl_levels_basis, count, parameters, error);
  sl_pool_free(&scratch);
  return basis;
}
