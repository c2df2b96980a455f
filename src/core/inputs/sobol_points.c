#include "core/inputs/sobol_points.h"

#include "core/base/kernel.h"
#include "core/inputs/design.h"

enum { HIGHEST_DEGREE = 16, RUN = 16 };

static const struct {
  uint32_t polynomial;
  uint16_t initial[HIGHEST_DEGREE];
} generators[SL_SOBOL_DIMENSIONS] = {
#include "core/inputs/sobol_directions.inc"
};

/* Bratley and Fox's recurrence. The first dimension is van der Corput's sequence. */
static void plain_directions(size_t dimension, uint32_t *directions) {
  const uint32_t polynomial = generators[dimension].polynomial;
  const int degree = 31 - __builtin_clz(polynomial);
  for (int bit = 0; bit < SL_SOBOL_BITS; bit++) {
    if (degree == 0 || bit < degree) {
      directions[bit] = (uint32_t)(degree == 0 ? 1 : generators[dimension].initial[bit])
                        << (31 - bit);
      continue;
    }
    directions[bit] = directions[bit - degree] >> degree;
    for (int back = 1; back <= degree; back++)
      directions[bit] ^= directions[bit - back] & -(polynomial >> (degree - back) & 1);
  }
}

void sl_sobol_scramble(size_t dimension, sl_random *stream, sl_sobol_coordinate *coordinate) {
  uint32_t plain[SL_SOBOL_BITS];
  plain_directions(dimension, plain);
  *coordinate = (sl_sobol_coordinate){.shift = sl_random_bits(stream)};
  /* Multiplies by a random lower triangular matrix with a unit diagonal, a column at a time. */
  for (int digit = 0; digit < SL_SOBOL_BITS; digit++) {
    const uint64_t column = (sl_random_bits(stream) | 1ULL << 63) >> digit;
    for (int bit = digit; bit < SL_SOBOL_BITS; bit++)
      coordinate->directions[bit] ^= column & -(uint64_t)(plain[bit] >> (31 - digit) & 1);
  }
}

static uint64_t unshifted_point(const sl_sobol_coordinate *coordinate, size_t row) {
  uint64_t point = 0;
  for (uint32_t gray = (uint32_t)(row ^ row >> 1); gray != 0; gray &= gray - 1)
    point ^= coordinate->directions[__builtin_ctz(gray)];
  return point;
}

/* Each aligned run of rows is its first point, XOR the first run's points. */
SL_KERNEL(fill_runs,
          (const sl_sobol_coordinate *coordinate, size_t first, size_t runs, double *out),
          (coordinate, first, runs, out)) {
  uint64_t offsets[RUN] = {0};
  for (unsigned row = 1; row < RUN; row++)
    offsets[row] = offsets[row - 1] ^ coordinate->directions[__builtin_ctz(row)];
  uint64_t start = coordinate->shift ^ unshifted_point(coordinate, first);
  for (size_t run = 0; run < runs; run++, out += RUN) {
#pragma omp simd
    for (size_t row = 0; row < RUN; row++)
      out[row] = sl_unit_from_bits(start ^ offsets[row]);
    first += RUN;
    start ^= offsets[RUN - 1] ^ coordinate->directions[__builtin_ctzll(first) % SL_SOBOL_BITS];
  }
}

void sl_sobol_fill(const sl_sobol_coordinate *coordinate, size_t first, size_t count, double *out) {
  for (size_t done = 0; done < count;) {
    const size_t runs = (first + done) % RUN == 0 ? (count - done) / RUN : 0;
    if (runs > 0)
      fill_runs(coordinate, first + done, runs, out + done);
    else
      out[done] = sl_unit_from_bits(coordinate->shift ^ unshifted_point(coordinate, first + done));
    done += runs > 0 ? runs * RUN : 1;
  }
}
