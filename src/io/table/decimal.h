/* Doubles to and from decimal text, correctly rounded. strtod and printf give the same results
   but are five to ten times slower, and a large table is little else. */
#ifndef SL_DECIMAL_H
#define SL_DECIMAL_H

#include <stddef.h>

enum {
  SL_DECIMAL_ROOM = 32,    /* the most bytes that a written number takes */
  SL_DECIMAL_LOOKAHEAD = 8 /* readable bytes that must follow the byte that ends a number */
};

/* Call before the others. Any thread may, any number of times. */
void sl_decimal_setup(void);

/* Reads digits with an optional sign, decimal `mark` and exponent (E or Fortran's D). Returns where
   the number ends, or NULL if `text` starts with none. */
const char *sl_decimal_read(const char *text, char mark, double *value);

/* Writes a finite value in the fewest of 15, 16 or 17 digits that read back the same. Returns the
   length. */
size_t sl_decimal_write(double value, char *text);

#endif
