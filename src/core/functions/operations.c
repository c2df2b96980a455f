#include "core/functions/operations.h"

#include "core/base/column.h"
#include "core/base/kernel.h"
#include "core/base/vector.h"

#include <math.h>

#ifdef __clang__ /* It warns of each loop that calls a function with no vector form, like atan2.   \
                  */
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#define EACH_ROW _Pragma("omp simd") for (size_t i = 0; i < count; i++)
#define OPERATION(name)                                                                            \
  SL_KERNEL(apply_##name, (size_t count, const sl_operand *operands, double *out),                 \
            (count, operands, out))

/* `expression` is in x. */
#define UNARY(name, expression)                                                                    \
  OPERATION(name) {                                                                                \
    const double *xs = operands[0].values;                                                         \
    EACH_ROW {                                                                                     \
      const double x = xs[i];                                                                      \
      out[i] = expression;                                                                         \
    }                                                                                              \
  }

#define PAIRWISE(first, second, expression)                                                        \
  EACH_ROW {                                                                                       \
    const double x = first, y = second;                                                            \
    out[i] = expression;                                                                           \
  }

/* `expression` is in x and y. */
#define BINARY(name, expression)                                                                   \
  OPERATION(name) {                                                                                \
    const double *xs = operands[0].values, *ys = operands[1].values, x0 = *xs, y0 = *ys;           \
    if (operands[0].single)                                                                        \
      PAIRWISE(x0, ys[i], expression)                                                              \
    else if (operands[1].single)                                                                   \
      PAIRWISE(xs[i], y0, expression)                                                              \
    else                                                                                           \
      PAIRWISE(xs[i], ys[i], expression)                                                           \
  }

#define COMPARISON(name, test) BINARY(name, isunordered(x, y) ? NAN : (test) ? 1.0 : 0.0)

#define VECTOR_FUNCTION(name)                                                                      \
  static void apply_##name(size_t count, const sl_operand *operands, double *out) {                \
    sl_vector_##name(count, operands[0].values, out);                                              \
  }

#define LIBRARY_FUNCTION(name)                                                                     \
  static void apply_##name(size_t count, const sl_operand *operands, double *out) {                \
    for (size_t i = 0; i < count; i++)                                                             \
      out[i] = name(operands[0].values[i]);                                                        \
  }

/* As Lua's %: the result has the sign of the divisor. */
static double floored_remainder(double x, double y) {
  const double rest = fmod(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

UNARY(copy, x)
UNARY(neg, -x)
UNARY(abs, fabs(x))
UNARY(sqrt, sqrt(x))
UNARY(floor, floor(x))
UNARY(ceil, ceil(x))
UNARY(sign, x > 0 ? 1 : x < 0 ? -1 : x)
UNARY(missing, isnan(x) ? 1 : 0)
UNARY(square, (x * x))
UNARY(cube, (x * x * x))
UNARY(fourth, (x * x) * (x * x))
VECTOR_FUNCTION(exp)
VECTOR_FUNCTION(log)
VECTOR_FUNCTION(sin)
VECTOR_FUNCTION(cos)
LIBRARY_FUNCTION(round)
LIBRARY_FUNCTION(tan)
LIBRARY_FUNCTION(asin)
LIBRARY_FUNCTION(acos)
LIBRARY_FUNCTION(atan)
LIBRARY_FUNCTION(sinh)
LIBRARY_FUNCTION(cosh)
LIBRARY_FUNCTION(tanh)
LIBRARY_FUNCTION(log10)
LIBRARY_FUNCTION(log2)
LIBRARY_FUNCTION(log1p)
LIBRARY_FUNCTION(expm1)
LIBRARY_FUNCTION(erf)
BINARY(add, x + y)
BINARY(sub, x - y)
BINARY(mul, (x * y))
BINARY(div, x / y)
BINARY(mod, floored_remainder(x, y))
BINARY(atan2, atan2(x, y))
BINARY(min, isunordered(x, y) ? NAN : x < y ? x : y)
BINARY(max, isunordered(x, y) ? NAN : x > y ? x : y)
/* The chain rule's product: a branch that was not taken adds nothing, even where it is NaN. */
BINARY(chain, x == 0 ? 0 : x * y)
COMPARISON(lt, x < y)
COMPARISON(le, x <= y)
COMPARISON(gt, x > y)
COMPARISON(ge, x >= y)
COMPARISON(eq, x == y)
COMPARISON(ne, x != y)

enum { SPREAD = 256 };

/* Rows first .. first + count - 1 of an operand; a single value is spread over `buffer`. */
static const double *rows_of(sl_operand operand, size_t first, size_t count, double *buffer) {
  if (!operand.single)
    return operand.values + first;
  sl_vector_fill(count, *operand.values, buffer);
  return buffer;
}

static void apply_pow(size_t count, const sl_operand *operands, double *out) {
  const double power = operands[1].single ? *operands[1].values : NAN;
  if (power == 2 || power == 3 || power == 4) {
    (power == 2 ? apply_square : power == 3 ? apply_cube : apply_fourth)(count, operands, out);
    return;
  }
  double buffer[SPREAD];
  for (size_t first = 0; first < count; first += SPREAD) {
    const size_t size = sl_min(SPREAD, count - first);
    sl_vector_pow(size, rows_of(operands[0], first, size, buffer),
                  rows_of(operands[1], first, size, buffer), out + first);
  }
}

OPERATION(where) {
  double buffers[SL_MOST_OPERANDS][SPREAD];
  for (size_t first = 0; first < count; first += SPREAD) {
    const size_t size = sl_min(SPREAD, count - first);
    const double *tests = rows_of(operands[0], first, size, buffers[0]);
    const double *yes = rows_of(operands[1], first, size, buffers[1]);
    const double *no = rows_of(operands[2], first, size, buffers[2]);
#pragma omp simd
    for (size_t i = 0; i < size; i++) {
      const double test = tests[i], if_yes = yes[i], if_no = no[i];
      out[first + i] = isnan(test) ? test : test != 0 ? if_yes : if_no;
    }
  }
}

#define ENTRY(name, arity)                                                                         \
  { #name, arity, apply_##name }

/* Programs refer to these by position, so new ones go last. */
const sl_operation sl_operations[] = {
    ENTRY(copy, 1),  ENTRY(neg, 1),  ENTRY(abs, 1),     ENTRY(sqrt, 1),  ENTRY(floor, 1),
    ENTRY(ceil, 1),  ENTRY(sign, 1), ENTRY(missing, 1), ENTRY(exp, 1),   ENTRY(log, 1),
    ENTRY(sin, 1),   ENTRY(cos, 1),  ENTRY(round, 1),   ENTRY(tan, 1),   ENTRY(asin, 1),
    ENTRY(acos, 1),  ENTRY(atan, 1), ENTRY(sinh, 1),    ENTRY(cosh, 1),  ENTRY(tanh, 1),
    ENTRY(log10, 1), ENTRY(log2, 1), ENTRY(log1p, 1),   ENTRY(expm1, 1), ENTRY(erf, 1),
    ENTRY(add, 2),   ENTRY(sub, 2),  ENTRY(mul, 2),     ENTRY(div, 2),   ENTRY(mod, 2),
    ENTRY(atan2, 2), ENTRY(min, 2),  ENTRY(max, 2),     ENTRY(chain, 2), ENTRY(lt, 2),
    ENTRY(le, 2),    ENTRY(gt, 2),   ENTRY(ge, 2),      ENTRY(eq, 2),    ENTRY(ne, 2),
    ENTRY(pow, 2),   ENTRY(where, 3)};

const size_t sl_operation_count = sizeof sl_operations / sizeof *sl_operations;

void sl_operate(const sl_operation *operation, size_t count, const sl_operand *operands,
                double *out) {
  if (count == 0)
    return;
  for (size_t k = 0; k < operation->arity; k++)
    if (!operands[k].single) {
      operation->apply(count, operands, out);
      return;
    }
  operation->apply(1, operands, out);
  sl_vector_fill(count, *out, out);
}
