/* Sobol' points in Gray code order, with Matousek's linear scrambling and a digital shift. */
#ifndef SL_SOBOL_POINTS_H
#define SL_SOBOL_POINTS_H

#include "core/base/random.h"

enum { SL_SOBOL_BITS = 32 };

typedef struct {
  uint64_t shift;
  uint64_t directions[SL_SOBOL_BITS];
} sl_sobol_coordinate;

/* Draws a scrambling of `dimension`, which is under SL_SOBOL_DIMENSIONS. */
void sl_sobol_scramble(size_t dimension, sl_random *stream, sl_sobol_coordinate *coordinate);

void sl_sobol_fill(const sl_sobol_coordinate *coordinate, size_t first, size_t count, double *out);

#endif
