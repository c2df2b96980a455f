/* What the kernels that evaluate paths share: a block of rows that fits the registers. */
#ifndef SL_PATH_BLOCK_H
#define SL_PATH_BLOCK_H

#include "core/base/kernel.h"
#include "core/models/draws/paths.h"

enum { SL_PATH_QUADS = 8, SL_PATH_BLOCK = 4 * SL_PATH_QUADS };

#define SL_EACH_QUAD _Pragma("GCC unroll 8") for (size_t q = 0; q < SL_PATH_QUADS; q++)

/* Adds the blocks of `count` terms from `first` on, times their coefficients, to each path's block.
   Those are `stride` apart. */
SL_INLINE void sl_add_to_paths(const sl_paths *paths, size_t first, size_t count,
                               const sl_quad *const *values, sl_quad *out, size_t stride) {
  const double *coefficients = paths->coefficients + first * paths->count;
  for (size_t path = 0; path < paths->count; path++, out += stride) {
    sl_quad sum[SL_PATH_QUADS];
    SL_EACH_QUAD sum[q] = out[q];
    for (size_t k = 0; k < count; k++) {
      const double coefficient = coefficients[k * paths->count + path];
      SL_EACH_QUAD sum[q] += coefficient * values[k][q];
    }
    SL_EACH_QUAD out[q] = sum[q];
  }
}

#endif
