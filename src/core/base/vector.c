#include "core/base/vector.h"

#include "core/base/kernel.h"

#include <math.h>
#include <string.h>

/* glibc offers its vector math only under -ffast-math; these declarations ask for it alone. */
#if defined(HAVE_LIBMVEC) && !defined(__clang__)
__attribute__((simd("notinbranch"))) double exp(double), log(double), sin(double), cos(double),
    pow(double, double);
#endif

enum { LANES = 8, SUMS = 32 };

SL_KERNEL(fill, (size_t count, double value, double *out), (count, value, out)) {
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    out[i] = value;
}

void sl_vector_fill(size_t count, double value, double *out) {
  fill(count, value, out);
}

SL_KERNEL(affine, (size_t count, double offset, double scale, const double *x, double *out),
          (count, offset, scale, x, out)) {
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    out[i] = offset + scale * x[i];
}

void sl_vector_affine(size_t count, double offset, double scale, const double *x, double *out) {
  affine(count, offset, scale, x, out);
}

SL_KERNEL(add_scaled, (size_t count, double scale, const double *x, double *out),
          (count, scale, x, out)) {
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    out[i] += scale * x[i];
}

void sl_vector_add_scaled(size_t count, double scale, const double *x, double *out) {
  add_scaled(count, scale, x, out);
}

SL_KERNEL(multiply, (size_t count, const double *x, const double *y, double *out),
          (count, x, y, out)) {
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    out[i] = x[i] * y[i];
}

void sl_vector_multiply(size_t count, const double *x, const double *y, double *out) {
  multiply(count, x, y, out);
}

/* Sums `term`, an expression in i, in a fixed order of independent partial sums. */
#define SUM_OVER(count, term, total)                                                               \
  double sums[SUMS] = {0};                                                                         \
  size_t first = 0;                                                                                \
  for (; first + SUMS <= count; first += SUMS) {                                                   \
    _Pragma("GCC unroll 32") for (size_t lane = 0; lane < SUMS; lane++) {                          \
      const size_t i = first + lane;                                                               \
      sums[lane] += term;                                                                          \
    }                                                                                              \
  }                                                                                                \
  double sum = 0;                                                                                  \
  for (size_t i = first; i < count; i++)                                                           \
    sum += term;                                                                                   \
  for (size_t lane = 0; lane < LANES; lane++)                                                      \
    sum += (sums[lane] + sums[lane + LANES]) + (sums[lane + 2 * LANES] + sums[lane + 3 * LANES]);  \
  *total = sum

SL_KERNEL(dot, (size_t count, const double *x, const double *y, double *total),
          (count, x, y, total)) {
  SUM_OVER(count, x[i] * y[i], total);
}

double sl_vector_dot(size_t count, const double *x, const double *y) {
  double total;
  dot(count, x, y, &total);
  return total;
}

SL_KERNEL(sum_offsets, (size_t count, const double *x, double from, double *total),
          (count, x, from, total)) {
  SUM_OVER(count, x[i] - from, total);
}

double sl_vector_mean(size_t count, const double *x) {
  if (count == 0)
    return NAN;
  const double from = isfinite(x[0]) ? x[0] : 0;
  double total;
  sum_offsets(count, x, from, &total);
  return from + total / (double)count;
}

SL_KERNEL(sum_squares, (size_t count, const double *x, double from, double *total),
          (count, x, from, total)) {
  SUM_OVER(count, (x[i] - from) * (x[i] - from), total);
}

double sl_vector_variance(size_t count, const double *x) {
  double total;
  sum_squares(count, x, sl_vector_mean(count, x), &total);
  return total / (double)count;
}

/* The last few values are padded to a whole vector, so that a result never depends on where in
   the array its argument stood. */
#define ELEMENTWISE(name, expression)                                                              \
  SL_KERNEL(name##_whole, (size_t vectors, const double *x, const double *y, double *out),         \
            (vectors, x, y, out)) {                                                                \
    (void)y;                                                                                       \
    _Pragma("omp simd") for (size_t i = 0; i < vectors * LANES; i++) out[i] = expression;          \
  }                                                                                                \
  static void name##_all(size_t count, const double *x, const double *y, double *out) {            \
    const size_t rest = count % LANES, whole = count - rest;                                       \
    name##_whole(whole / LANES, x, y, out);                                                        \
    if (rest == 0)                                                                                 \
      return;                                                                                      \
    double x_rest[LANES], y_rest[LANES];                                                           \
    for (size_t i = 0; i < LANES; i++) {                                                           \
      x_rest[i] = i < rest ? x[whole + i] : 1;                                                     \
      y_rest[i] = i < rest ? y[whole + i] : 1;                                                     \
    }                                                                                              \
    name##_whole(1, x_rest, y_rest, x_rest);                                                       \
    memcpy(out + whole, x_rest, rest * sizeof *out);                                               \
  }

ELEMENTWISE(exp, exp(x[i]))
ELEMENTWISE(log, log(x[i]))
ELEMENTWISE(sin, sin(x[i]))
ELEMENTWISE(cos, cos(x[i]))
ELEMENTWISE(pow, pow(x[i], y[i]))

void sl_vector_exp(size_t count, const double *x, double *out) {
  exp_all(count, x, x, out);
}

void sl_vector_log(size_t count, const double *x, double *out) {
  log_all(count, x, x, out);
}

void sl_vector_sin(size_t count, const double *x, double *out) {
  sin_all(count, x, x, out);
}

void sl_vector_cos(size_t count, const double *x, double *out) {
  cos_all(count, x, x, out);
}

void sl_vector_pow(size_t count, const double *x, const double *power, double *out) {
  pow_all(count, x, power, out);
}
