/* The kernel of axis.h between two places, for vector kernels to inline. */
#ifndef SL_GP_PAIR_H
#define SL_GP_PAIR_H

#include "core/base/kernel.h"
#include "core/models/gp/axis.h"

#include <math.h>

/* The weighted parts of the kernel between two places, their sum, and its slope in the first. */
typedef struct {
  double gap, matern5, matern3, matern1, value, slope;
} sl_kernel_pair;

SL_INLINE sl_kernel_pair sl_compare(sl_mixture mix, sl_places a, size_t i, sl_places b, size_t j) {
  const double gap = sl_place_row(a, SL_WARPED)[i] - sl_place_row(b, SL_WARPED)[j], r = fabs(gap);
  const double up = sl_place_row(a, SL_GROWTH)[i] * sl_place_row(b, SL_DECAY)[j];
  const double down = sl_place_row(a, SL_DECAY)[i] * sl_place_row(b, SL_GROWTH)[j];
  const double decay = up < down ? up : down;
  const double root = 96 / (96 + r * r), square = root * root, fourth = square * square;
  const double smooth = mix.smooth * (fourth * fourth) * (fourth * fourth);
  const double first = decay + r * decay, third = mix.matern5 * (1.0 / 3);
  const double linear = mix.matern5 + mix.matern3;
  return (sl_kernel_pair){
      .gap = gap,
      .matern5 = mix.matern5 * first + third * (r * r) * decay,
      .matern3 = mix.matern3 * first,
      .matern1 = mix.matern1 * decay,
      .value = mix.constant + smooth + decay * (linear + mix.matern1 + r * (linear + r * third)),
      .slope = -gap * (smooth * root * (1.0 / 3) + third * first + mix.matern3 * decay) -
               copysign(mix.matern1 * decay, gap)};
}

/* A copy of one place, which the compiler can keep in registers. */
SL_INLINE sl_places sl_single_place(sl_places places, size_t i, double *room) {
#pragma GCC unroll 16
  for (size_t row = 0; row < SL_PLACE_ROWS; row++)
    room[row] = sl_place_row(places, row)[i];
  return (sl_places){room, 1};
}

#endif
