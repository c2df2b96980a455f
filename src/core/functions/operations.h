/* The elementwise operations that arrays and formulas share. */
#ifndef SL_OPERATIONS_H
#define SL_OPERATIONS_H

#include <stdbool.h>
#include <stddef.h>

enum { SL_MOST_OPERANDS = 3 };

typedef struct {
  const double *values;
  bool single; /* one value stands for every row */
} sl_operand;

typedef struct {
  const char *name;
  size_t arity;
  void (*apply)(size_t count, const sl_operand *operands, double *out);
} sl_operation;

/* Comparisons give 1 or 0, and pass a NaN on, as do min, max and the condition of `where`. */
extern const sl_operation sl_operations[];
extern const size_t sl_operation_count;

/* `out` may be the values of an operand that is not single. */
void sl_operate(const sl_operation *operation, size_t count, const sl_operand *operands,
                double *out);

#endif
