/* The knot search. For weights w, the sums H(t) = sum of w * max(0, t - x) at all knots follow from
   each bin's sums of w and w * depth, in one pass over the rows and one over the knots. */
#include "core/base/kernel.h"
#include "core/models/mars/search.h"

#include <math.h>
#include <string.h>

typedef int64_t lane_mask __attribute__((vector_size(sizeof(sl_lanes))));

/* Four sums for each lane, or after `transpose` the four lanes of each sum. */
typedef sl_lanes bin_sums[SL_GRID_LANES];

/* Q's column, whose share of the target is `along`; or the target, with -1 and no `unit`. */
typedef struct {
  const double *values;
  double along, unit;
} direction;

#define EACH_LANE(lane) _Pragma("GCC unroll 4") for (int lane = 0; lane < SL_GRID_LANES; lane++)
#define CHOOSE(mask, yes, no)                                                                      \
  ((sl_lanes)(((mask) & (lane_mask)(yes)) | (~(mask) & (lane_mask)(no))))

/* Four of the lanes of a and b, which count from 0 and from 4. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (lane_mask){__VA_ARGS__})
#endif

SL_INLINE void transpose(const bin_sums in, bin_sums out) {
  const sl_lanes even01 = SHUFFLE(in[0], in[1], 0, 4, 2, 6);
  const sl_lanes odd01 = SHUFFLE(in[0], in[1], 1, 5, 3, 7);
  const sl_lanes even23 = SHUFFLE(in[2], in[3], 0, 4, 2, 6);
  const sl_lanes odd23 = SHUFFLE(in[2], in[3], 1, 5, 3, 7);
  out[0] = SHUFFLE(even01, even23, 0, 1, 4, 5);
  out[1] = SHUFFLE(odd01, odd23, 0, 1, 4, 5);
  out[2] = SHUFFLE(even01, even23, 2, 3, 6, 7);
  out[3] = SHUFFLE(odd01, odd23, 2, 3, 6, 7);
}

/* Sets each knot's sums as if the span were empty, and bars the knots that `spacing` forbids. Norms
   are raised a little, so that a candidate inside the span gains nothing. */
SL_KERNEL(begin_sums,
          (sl_knot_sums * sums, const sl_grid *grid, const sl_support *parent, sl_spacing spacing,
           bin_sums *bins),
          (sums, grid, parent, spacing, bins)) {
  const size_t last = grid->knot_count - 1;
  memset(bins, 0, grid->knot_count * sizeof *bins);
  for (size_t i = 0; i < parent->count; i++) {
    const sl_binned_row *row = &grid->rows[parent->rows[i]];
    const double square = parent->values[i] * parent->values[i];
    EACH_LANE(lane) {
      const double depth = row->depth[lane];
      bins[row->bin[lane]][lane] += (sl_lanes){1, square, square * depth, square * depth * depth};
    }
  }
  const sl_lanes zero = {0}, barred = zero + INFINITY;
  const double ends = (double)spacing.ends, rows = (double)parent->count;
  sl_lanes count = zero, weight = zero, first = zero, second = zero, next_allowed = zero + ends + 1;
  for (size_t knot = 0; knot <= last; knot++) {
    bin_sums bin;
    transpose(bins[knot], bin);
    const sl_lanes gap = grid->gaps[knot];
    second += gap * (2 * first + gap * weight) + bin[3];
    first += gap * weight + bin[2];
    weight += bin[1];
    count += bin[0];
    const lane_mask allowed = (count >= next_allowed) & (count <= rows - ends);
    next_allowed = CHOOSE(allowed, count + (double)spacing.between, next_allowed);
    const sl_lanes norm = second * (1 + SL_DEPENDENT);
    sums[knot] = (sl_knot_sums){knot == last ? norm : CHOOSE(allowed, norm, barred), second, zero};
    bins[knot][0] = first;
  }
  sl_lanes to_last = zero;
  for (size_t knot = last; knot-- > 0;) {
    to_last += grid->gaps[knot + 1];
    sums[knot].cross += to_last * bins[knot][0];
  }
}

/* Takes two directions out of every candidate. */
SL_KERNEL(remove_directions,
          (sl_knot_sums * sums, const sl_grid *grid, const sl_support *parent, direction a,
           direction b, bin_sums *bins),
          (sums, grid, parent, a, b, bins)) {
  const size_t knot_count = grid->knot_count, count = parent->count;
  const sl_binned_row *const binned = grid->rows;
  const uint32_t *const rows = parent->rows;
  const double *const values = parent->values;
  memset(bins, 0, knot_count * sizeof *bins);
  for (size_t i = 0; i < count; i++) {
    const sl_binned_row *row = &binned[rows[i]];
    const double on_a = a.values[rows[i]], on_b = b.values[rows[i]];
    const sl_lanes weights = (sl_lanes){on_a, on_a, on_b, on_b} * values[i];
    EACH_LANE(lane) {
      const double depth = row->depth[lane];
      bins[row->bin[lane]][lane] += weights * (sl_lanes){1, depth, 1, depth};
    }
  }
  sl_lanes weight_a = {0}, weight_b = {0}, hinge_a = {0}, hinge_b = {0};
  for (size_t knot = 0; knot < knot_count; knot++) {
    bin_sums bin;
    transpose(bins[knot], bin);
    bins[knot][0] = hinge_a += grid->gaps[knot] * weight_a + bin[1];
    bins[knot][1] = hinge_b += grid->gaps[knot] * weight_b + bin[3];
    weight_a += bin[0];
    weight_b += bin[2];
  }
  const sl_lanes linear_a = a.unit * hinge_a, linear_b = b.unit * hinge_b;
  for (size_t knot = 0; knot < knot_count; knot++) {
    const sl_lanes on_a = bins[knot][0], on_b = bins[knot][1];
    sums[knot].norm -= a.unit * on_a * on_a + b.unit * on_b * on_b;
    sums[knot].cross -= linear_a * on_a + linear_b * on_b;
    sums[knot].pull -= a.along * on_a + b.along * on_b;
  }
}

/* gain = (l.r)^2 / l~.l~ + (c.r - s l.r)^2 / (c~.c~ - s c~.l~), where s = c~.l~ / l~.l~ */
SL_KERNEL(choose_knots, (sl_knot_search * search, size_t last, double knot_cost),
          (search, last, knot_cost)) {
  const sl_knot_sums *sums = search->sums, linear = sums[last];
  const sl_lanes zero = {0}, inverse = CHOOSE(linear.norm > 0, 1 / linear.norm, zero);
  sl_lanes best = zero + knot_cost, best_knot = zero + (double)last, position = zero;
  for (size_t knot = 0; knot < last; knot++, position += 1) {
    const sl_lanes share = sums[knot].cross * inverse;
    const sl_lanes pull = sums[knot].pull - share * linear.pull;
    const sl_lanes norm = sums[knot].norm - share * sums[knot].cross;
    const sl_lanes gain = CHOOSE(norm > 0, pull * pull / norm, zero);
    const lane_mask better = gain * (1 - 1e-7) > best;
    best_knot = CHOOSE(better, position, best_knot);
    best = CHOOSE(better, gain, best);
  }
  const sl_lanes gain = linear.pull * linear.pull * inverse + (best - knot_cost);
  EACH_LANE(lane) {
    search->gain[lane] = search->closed[lane] ? 0 : gain[lane];
    search->knot[lane] = (size_t)best_knot[lane];
  }
}

static direction direction_of(const sl_span *span, size_t k) {
  return k < span->count ? (direction){span->columns[k], span->along[k], 1}
                         : (direction){span->columns[span->count - 1], 0, 0};
}

void sl_search_knots(sl_knot_search *search, const sl_grid *grid, const sl_support *parent,
                     const sl_span *span, sl_spacing spacing, double knot_cost, const sl_job *job) {
  _Alignas(64) bin_sums bins[SL_MOST_KNOTS];
  if (search->seen == 0) {
    begin_sums(search->sums, grid, parent, spacing, bins);
    remove_directions(search->sums, grid, parent, (direction){span->target, -1, 0},
                      direction_of(span, 0), bins);
    search->seen = 1;
  }
  while (search->seen < span->count && !sl_job_cancelled(job)) {
    remove_directions(search->sums, grid, parent, direction_of(span, search->seen),
                      direction_of(span, search->seen + 1), bins);
    search->seen = sl_min(search->seen + 2, span->count);
  }
  choose_knots(search, grid->knot_count - 1, knot_cost);
}
