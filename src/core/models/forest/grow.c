#include "core/models/forest/grow.h"

#include "core/base/random.h"
#include "core/models/forest/split.h"

#include <float.h>
#include <math.h>

struct sl_grower {
  sl_splitter splitter;
  sl_tree_draft draft;
  sl_forest_options options;
  uint32_t *lists; /* the memory behind splitter.sorted */
  uint8_t *sides;  /* of each row, in the latest split: 1 for right */
  uint32_t *spare;
};

sl_grower *sl_grower_new(const sl_ranked *ranked, const sl_tree_layout *layout,
                         const sl_forest_options *options, sl_pool *pool) {
  sl_grower *grower = SL_ALLOC(pool, sl_grower, 1);
  if (!grower)
    return NULL;
  *grower = (sl_grower){.splitter = sl_splitter_new(ranked, layout, options->mtry, pool),
                        .draft = sl_tree_draft_new(layout, 2 * ranked->rows, pool),
                        .options = *options,
                        .lists = SL_ALLOC(pool, uint32_t, ranked->rows * ranked->inputs + 1),
                        .sides = SL_ALLOC(pool, uint8_t, ranked->rows),
                        .spare = SL_ALLOC(pool, uint32_t, ranked->rows)};
  return pool->failed ? NULL : grower;
}

/* A count of 256 has probability under 1e-500. */
void sl_bootstrap(uint64_t seed, size_t index, size_t rows, uint8_t *repeats) {
  sl_random stream = sl_random_stream(seed, 2 * index);
  memset(repeats, 0, rows);
  for (size_t draw = 0; draw < rows; draw++)
    repeats[sl_random_below(&stream, rows)]++;
}

static sl_node plant_root(sl_grower *grower, const uint8_t *repeats) {
  sl_splitter *splitter = &grower->splitter;
  const sl_ranked *ranked = splitter->ranked;
  sl_node root = {0};
  splitter->repeats = repeats;
  for (uint32_t row = 0; row < ranked->rows; row++) {
    splitter->rows[root.count] = row;
    root.count += repeats[row] > 0;
    root.weight += repeats[row];
  }
  uint32_t *next = grower->lists;
  for (uint32_t input = 0; input < ranked->inputs; input++) {
    splitter->drawn[input] = input;
    if (ranked->distinct[input] <= SL_FEW_VALUES)
      continue;
    splitter->sorted[input] = next;
    const uint32_t *order = ranked->order + input * ranked->rows;
    for (size_t place = 0; place < ranked->rows; place++) {
      const uint32_t row = order[place];
      *next = row;
      next += repeats[row] > 0;
    }
  }
  return root;
}

/* Exact when the outputs are all the same. */
static double mean_output(const sl_splitter *splitter, sl_node node) {
  const uint32_t *rows = splitter->rows + node.first;
  const double *y = splitter->ranked->y, origin = y[rows[0]];
  double sum = 0;
  for (size_t i = 1; i < node.count; i++)
    sum += splitter->repeats[rows[i]] * (y[rows[i]] - origin);
  return origin + sum / node.weight;
}

static void draw_inputs(sl_splitter *splitter, sl_random *stream) {
  for (size_t draw = 0; draw < splitter->mtry; draw++) {
    const size_t other = draw + sl_random_below(stream, splitter->ranked->inputs - draw);
    const uint32_t input = splitter->drawn[other];
    splitter->drawn[other] = splitter->drawn[draw];
    splitter->drawn[draw] = input;
  }
}

/* A hair above the middle, so that on a grid a value halfway goes left in any units. */
static double midpoint(double low, double high) {
  const double half = high / 2 - low / 2, middle = low + half;
  const double cut = middle + (0x1p-24 * half + 2 * DBL_EPSILON * fabs(middle));
  return cut < high ? cut : middle < high ? middle : low;
}

/* Sets the sides of the node's rows, and leaves the rows on either side of the cut in its place. */
static void cut_at_value(sl_grower *grower, sl_node node, size_t input, int32_t last) {
  const sl_ranked *ranked = grower->splitter.ranked;
  const uint32_t *rows = grower->splitter.rows + node.first;
  const int32_t *ranks = ranked->ranks + input;
  const size_t stride = ranked->inputs;
  uint8_t *sides = grower->sides;
  /* Counted from last + 1, with wrapping, the least rank is just right of the cut and the greatest
     just left. Each has its row in the low bits. */
  uint64_t next = UINT64_MAX, before = 0;
  for (size_t i = 0; i < node.count; i++) {
    const uint32_t row = rows[i];
    const int32_t past = ranks[row * stride] - last - 1;
    const uint64_t entry = (uint64_t)(uint32_t)past << 32 | row;
    next = entry < next ? entry : next;
    before = entry > before ? entry : before;
    sides[row] = past >= 0;
  }
  grower->draft.nodes[node.index].cut = before << 32 | (uint32_t)next;
}

/* Turns each pair of rows into the cut between them. In one pass, their cache misses overlap. */
static void place_cuts(sl_tree_draft *draft, sl_rows x) {
  for (size_t node = 0; node < draft->count; node++) {
    const size_t column = sl_link_column(draft->layout, draft->nodes[node].link);
    const uint64_t rows = draft->nodes[node].cut;
    if (column > 0 && sl_tree_levels(draft->layout, column) == 0)
      draft->nodes[node].cut = sl_tree_key(
          midpoint(x.columns[column - 1][rows >> 32], x.columns[column - 1][(uint32_t)rows]));
  }
}

static bool cut_at_levels(sl_grower *grower, sl_node node, size_t input, sl_split split) {
  uint64_t *set = sl_tree_draft_set(&grower->draft, node.index, input);
  if (!set)
    return false;
  sl_split_levels(&grower->splitter, node, split, set);
  const uint32_t *rows = grower->splitter.rows + node.first;
  const double *x = grower->splitter.ranked->data->x.columns[input];
  for (size_t i = 0; i < node.count; i++)
    grower->sides[rows[i]] = sl_set_has(set, (size_t)x[rows[i]]);
  return true;
}

/* Moves the rows that go left to the front, keeping the order of both parts, and counts them. */
static uint32_t partition(const sl_grower *grower, size_t count, uint32_t *rows) {
  const uint8_t *sides = grower->sides;
  uint32_t *spare = grower->spare;
  size_t right = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    const uint32_t row = rows[i];
    rows[i - right] = spare[right] = row;
    right += sides[row];
  }
  memcpy(rows + count - right, spare, right * sizeof *rows);
  return (uint32_t)(count - right);
}

static void make_children(sl_grower *grower, sl_node node, size_t input, sl_node *left,
                          sl_node *right) {
  const sl_splitter *splitter = &grower->splitter;
  uint32_t *rows = splitter->rows + node.first;
  *left = (sl_node){.index = sl_tree_draft_split(&grower->draft, node.index, input),
                    .first = node.first,
                    .count = partition(grower, node.count, rows)};
  for (size_t i = 0; i < left->count; i++)
    left->weight += splitter->repeats[rows[i]];
  *right = (sl_node){left->index + 1, node.first + left->count, node.count - left->count,
                     node.weight - left->weight};
  if (sl_node_is_small(*left) && sl_node_is_small(*right))
    return;
  for (size_t other = 0; other < splitter->ranked->inputs; other++)
    if (other != input && splitter->sorted[other])
      partition(grower, node.count, splitter->sorted[other] + node.first);
}

sl_tree *sl_grow(sl_grower *grower, size_t index, const uint8_t *repeats, const sl_job *job,
                 sl_error *error) {
  sl_splitter *splitter = &grower->splitter;
  sl_random stream = sl_random_stream(grower->options.seed, 2 * index + 1);
  sl_node waiting[34] = {plant_root(grower, repeats)}; /* the smaller child goes first */
  for (size_t count = 1; count > 0;) {
    const sl_node node = waiting[--count];
    if (!sl_node_is_small(node) && sl_job_cancelled(job)) {
      sl_fail(error, SL_CANCELLED, "interrupted");
      return NULL;
    }
    const double mean = mean_output(splitter, node);
    sl_split split = {0};
    if (node.weight > grower->options.node_size && node.count > 1) {
      draw_inputs(splitter, &stream);
      split = sl_best_split(splitter, node, mean);
    }
    if (split.gain == 0) {
      sl_tree_draft_leaf(&grower->draft, node.index, mean);
      continue;
    }
    const size_t input = splitter->drawn[split.draw];
    if (sl_tree_levels(splitter->layout, input + 1) == 0) {
      cut_at_value(grower, node, input, split.last_rank);
    } else if (!cut_at_levels(grower, node, input, split)) {
      sl_out_of_memory(error);
      return NULL;
    }
    sl_node left, right;
    make_children(grower, node, input, &left, &right);
    const bool left_first = left.count <= right.count;
    waiting[count + left_first] = left;
    waiting[count + !left_first] = right;
    count += 2;
  }
  place_cuts(&grower->draft, splitter->ranked->data->x);
  return sl_tree_finish(&grower->draft, error);
}
