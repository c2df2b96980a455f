#include "core/models/forest/split.h"

#include <gsl/gsl_sort_long.h>
#include <math.h>

enum { LANES = 8 };

typedef int32_t int_lanes __attribute__((vector_size(4 * LANES), may_alias));
typedef float float_lanes __attribute__((vector_size(4 * LANES)));

/* The bits of positive floats order as the floats do, and compilers vectorise their maximum. */
typedef union {
  float value;
  int32_t bits;
} float_bits;

#define AS_FLOATS(lanes) __builtin_convertvector(lanes, float_lanes)

/* -1 where a < b, else 0. GCC would compare lane by lane on a processor with narrower vectors. */
#define LESS(a, b) (((a) - (b)) >> 31)

sl_splitter sl_splitter_new(const sl_ranked *ranked, const sl_tree_layout *layout, size_t mtry,
                            sl_pool *pool) {
  const size_t rows = ranked->rows,
               levels = layout->level_counts ? SL_TREE_MOST_LEVELS : SL_FEW_VALUES;
  const sl_splitter splitter = {.ranked = ranked,
                                .layout = layout,
                                .mtry = mtry,
                                .drawn = SL_ALLOC(pool, uint32_t, ranked->inputs),
                                .rows = SL_ALLOC(pool, uint32_t, rows + 1),
                                .sorted = SL_ALLOC(pool, uint32_t *, ranked->inputs),
                                .tallies = SL_ALLOC(pool, int64_t, rows),
                                .lefts = SL_ALLOC(pool, int64_t, rows + 1),
                                .gains = SL_ALLOC(pool, int32_t, rows),
                                .small_ranks = SL_ALLOC(pool, int32_t, mtry * SL_SMALL_ROWS),
                                .level_tallies = SL_ALLOC(pool, int64_t, levels),
                                .level_order = SL_ALLOC(pool, long, levels)};
  return splitter;
}

SL_INLINE int32_t sum_of(int64_t tally) {
  return (int32_t)(tally >> 32);
}

SL_INLINE int32_t weight_of(int64_t tally) {
  return (int32_t)(tally & INT32_MAX);
}

/* With sums s and weights w, a split lowers the sum of squares by
   (s_left w - s w_left)^2 / (w_left w_right w). The last factor is the same for all. */
SL_INLINE float gain_of(int64_t left, int64_t all) {
  const float contrast =
      (float)((double)sum_of(left) * weight_of(all) - (double)sum_of(all) * weight_of(left));
  return contrast * contrast / ((float)weight_of(left) * (float)weight_of(all - left));
}

SL_INLINE bool beats(sl_split split, sl_split other) {
  return split.gain > other.gain || (split.gain == other.gain && split.draw < other.draw);
}

/* Tallies each row, with the absolute deviations scaled to sum to `total`. Returns the node's
   tally, or 0 if its outputs are all the same. */
SL_INLINE int64_t tally_rows(const sl_splitter *splitter, sl_node node, double mean, double total) {
  const uint32_t *rows = splitter->rows + node.first;
  const double *y = splitter->ranked->y;
  double spread = 0;
  for (size_t i = 0; i < node.count; i++)
    spread += splitter->repeats[rows[i]] * fabs(y[rows[i]] - mean);
  if (spread < 0x1p-900)
    return 0;
  const double scale = total / spread;
  int64_t all = 0;
  for (size_t i = 0; i < node.count; i++) {
    const int64_t once = llrint((y[rows[i]] - mean) * scale) * (1LL << 32) + 1;
    all += splitter->tallies[rows[i]] = once * splitter->repeats[rows[i]];
  }
  return all;
}

/* Replaces `best` if one of the first `count` tallies in `lefts` beats it. */
SL_INLINE void try_cuts(const sl_splitter *splitter, size_t count, int64_t all, uint32_t draw,
                        sl_split *best) {
  const int64_t *lefts = splitter->lefts;
  int32_t *gains = splitter->gains, most_bits = 0;
#pragma omp simd reduction(max : most_bits)
  for (size_t cut = 0; cut < count; cut++) {
    const int32_t bits = gains[cut] = (float_bits){gain_of(lefts[cut], all)}.bits;
    most_bits = bits > most_bits ? bits : most_bits;
  }
  const float most = (float_bits){.bits = most_bits}.value;
  if (!beats((sl_split){.gain = most, .draw = draw}, *best))
    return;
  size_t cut = 0;
  while (gains[cut] != most_bits)
    cut++;
  *best = (sl_split){.gain = most,
                     .draw = draw,
                     .last_rank = cut < SL_FEW_VALUES ? (int32_t)splitter->level_order[cut] : 0,
                     .left_weight = (uint32_t)weight_of(lefts[cut])};
}

/* Fills `lefts` for each gap between distinct values, and counts them. */
SL_INLINE size_t tally_sorted(const sl_splitter *splitter, sl_node node, size_t input) {
  const uint32_t *rows = splitter->sorted[input] + node.first;
  const int64_t *tallies = splitter->tallies;
  int64_t *lefts = splitter->lefts, left = 0;
  if (splitter->ranked->distinct[input] == splitter->ranked->rows) {
#pragma GCC unroll 4
    for (size_t i = 0; i < node.count; i++)
      lefts[i] = left += tallies[rows[i]];
    return node.count - 1;
  }
  const double *x = splitter->ranked->data->x.columns[input];
  if (x[rows[0]] == x[rows[node.count - 1]])
    return 0;
  size_t count = 0;
  for (size_t i = 0; i + 1 < node.count; i++) {
    lefts[count] = left += tallies[rows[i]];
    count += x[rows[i]] < x[rows[i + 1]];
  }
  return count;
}

/* The same for an input of few values, whose ranks are left in `level_order`. Alternate rows have
   separate bins, so that no addition waits for the last. */
static size_t tally_values(const sl_splitter *splitter, sl_node node, size_t input) {
  const uint32_t *rows = splitter->rows + node.first;
  const size_t stride = splitter->ranked->inputs, values = splitter->ranked->distinct[input];
  const int32_t *ranks = splitter->ranked->ranks + input;
  const int64_t *tallies = splitter->tallies;
  int64_t bins[SL_FEW_VALUES][2], left = 0;
  memset(bins, 0, values * sizeof *bins);
#pragma GCC unroll 2
  for (size_t i = 0; i < node.count; i++)
    bins[ranks[rows[i] * stride]][i % 2] += tallies[rows[i]];
  size_t count = 0;
  for (size_t rank = 0; rank < values; rank++) {
    const int64_t tally = bins[rank][0] + bins[rank][1];
    splitter->lefts[count] = left += tally;
    splitter->level_order[count] = (long)rank;
    count += tally != 0;
  }
  return count - 1;
}

/* The same for categories. The best subset is a run of them in order of their means (Fisher,
   1958), which is left in the low bits of `level_order`. */
static size_t tally_levels(const sl_splitter *splitter, sl_node node, size_t input) {
  const uint32_t *rows = splitter->rows + node.first;
  const double *x = splitter->ranked->data->x.columns[input];
  int64_t *tallies = splitter->level_tallies, left = 0;
  long *order = splitter->level_order;
  size_t count = 0;
  for (size_t i = 0; i < node.count; i++) {
    const long level = (long)x[rows[i]];
    if (tallies[level] == 0)
      order[count++] = level;
    tallies[level] += splitter->tallies[rows[i]];
  }
  for (size_t i = 0; i < count; i++) {
    const double mean = (double)sum_of(tallies[order[i]]) / weight_of(tallies[order[i]]);
    order[i] += (long)(mean * 0x1p20) * SL_TREE_MOST_LEVELS;
  }
  gsl_sort_long(order, 1, count);
  for (size_t i = 0; i < count; i++) {
    order[i] &= SL_TREE_MOST_LEVELS - 1;
    splitter->lefts[i] = left += tallies[order[i]];
    tallies[order[i]] = 0;
  }
  return count - 1;
}

void sl_split_levels(sl_splitter *splitter, sl_node node, sl_split split, uint64_t *set) {
  const size_t input = splitter->drawn[split.draw], cuts = tally_levels(splitter, node, input);
  const bool mostly_right = 2 * split.left_weight < node.weight;
  for (size_t level = 0; mostly_right && level < sl_tree_levels(splitter->layout, input + 1);
       level++)
    sl_set_flip(set, level);
  for (size_t i = 0; i <= cuts; i++)
    if (((uint32_t)weight_of(splitter->lefts[i]) > split.left_weight) != mostly_right)
      sl_set_flip(set, (size_t)splitter->level_order[i]);
}

/* Each row of a small node is tried as the last on the left, in a lane of its own, by comparing it
   with every row. That needs no order and no branch. Tallies are (sum << 8) + weight here. */
SL_INLINE sl_split best_small_split(const sl_splitter *splitter, sl_node node, int64_t all) {
  const uint32_t *rows = splitter->rows + node.first;
  const size_t count = node.count, mtry = splitter->mtry;
  const int32_t sum = sum_of(all), weight = weight_of(all);
  int32_t tallies[SL_SMALL_ROWS];
  for (size_t i = 0; i < count; i++) {
    const int32_t *ranks = splitter->ranked->ranks + rows[i] * splitter->ranked->inputs;
    tallies[i] = sum_of(splitter->tallies[rows[i]]) * 256 + splitter->repeats[rows[i]];
    for (size_t draw = 0; draw < mtry; draw++)
      splitter->small_ranks[draw * SL_SMALL_ROWS + i] = ranks[splitter->drawn[draw]];
  }
  uint64_t best = 0; /* the gain's bits, then the draw and the row, so that the greatest wins */
  for (uint32_t first = 0; first < count; first += LANES) {
    int_lanes gains = {0}, draws = {0};
    for (int32_t draw = 0; draw < (int32_t)mtry; draw++) {
      if (sl_tree_levels(splitter->layout, splitter->drawn[draw] + 1) > 0)
        continue;
      const int32_t *ranks = splitter->small_ranks + (size_t)draw * SL_SMALL_ROWS;
      const int_lanes past = *(const int_lanes *)(ranks + first) + 1;
      int_lanes tally = {0};
      for (size_t i = 0; i < count; i++)
        tally += tallies[i] & LESS(ranks[i], past);
      const int_lanes left = tally & 255, pairs = left * (weight - left);
      const float_lanes contrast = AS_FLOATS((tally >> 8) * weight - sum * left);
      const int_lanes gain = (int_lanes)(contrast * contrast / AS_FLOATS(pairs - LESS(pairs, 1)));
      const int_lanes better = LESS(gains, gain);
      draws ^= (draws ^ draw) & better;
      gains ^= (gains ^ gain) & better;
    }
    for (uint32_t lane = 0; lane < sl_min(LANES, count - first); lane++) {
      const uint32_t place = (uint32_t)draws[lane] * SL_SMALL_ROWS + first + lane;
      const uint64_t entry = (uint64_t)gains[lane] << 32 | ~place;
      best = entry > best ? entry : best;
    }
  }
  const uint32_t place = ~(uint32_t)best;
  return (sl_split){.gain = (float_bits){.bits = (int32_t)(best >> 32)}.value,
                    .draw = place / SL_SMALL_ROWS,
                    .last_rank = splitter->small_ranks[place]};
}

static int32_t rank_at_weight(const sl_splitter *splitter, sl_node node, size_t input,
                              uint32_t weight) {
  const uint32_t *rows = splitter->sorted[input] + node.first;
  while (weight > splitter->repeats[*rows])
    weight -= splitter->repeats[*rows++];
  return splitter->ranked->ranks[*rows * splitter->ranked->inputs + input];
}

SL_KERNEL(search, (sl_splitter * splitter, sl_node node, double mean, sl_split *best),
          (splitter, node, mean, best)) {
  const bool small = sl_node_is_small(node);
  /* There is room even if rounding of the mean leaves all deviations on one side. */
  const int64_t all = tally_rows(splitter, node, mean, small ? 0x1p22 : 0x1p30);
  if (all == 0)
    return;
  if (small)
    *best = best_small_split(splitter, node, all);
  if (small && !splitter->layout->level_counts)
    return;
  for (uint32_t draw = 0; draw < splitter->mtry; draw++) {
    const size_t input = splitter->drawn[draw];
    if (sl_tree_levels(splitter->layout, input + 1) > 0)
      try_cuts(splitter, tally_levels(splitter, node, input), all, draw, best);
    else if (!small)
      try_cuts(splitter,
               splitter->sorted[input] ? tally_sorted(splitter, node, input)
                                       : tally_values(splitter, node, input),
               all, draw, best);
  }
  const size_t chosen = splitter->drawn[best->draw];
  if (!small && splitter->sorted[chosen])
    best->last_rank = rank_at_weight(splitter, node, chosen, best->left_weight);
}

sl_split sl_best_split(sl_splitter *splitter, sl_node node, double mean) {
  sl_split best = {0};
  search(splitter, node, mean, &best);
  return best;
}
