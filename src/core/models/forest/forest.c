#include "core/models/forest/forest.h"

#include "core/base/vector.h"

#include <math.h>

enum {
  FEW_ROWS = 16,      /* do not repay a pass through a crown */
  CACHED_NODES = 3000 /* fit the first cache */
};

size_t sl_forest_block_rows(const sl_tree_layout *layout, size_t trees, size_t nodes) {
  const size_t wanted = 16 * nodes / layout->width, brief = sl_min((1 << 22) / trees, 16384);
  return SL_WALK_ROWS * sl_blocks(sl_max(sl_min(wanted, brief), 1), SL_WALK_ROWS);
}

/* A block of rows. */
typedef struct {
  sl_rows x;
  size_t first, count;
  double *sums;
  uint64_t *keys;
  int16_t *codes, *places;
  sl_walkers walkers;
  uint32_t *rows; /* of each walker */
} workspace;

/* Makes the sum NaN in rows with a missing value or an unknown category. */
SL_KERNEL(mark_unknown,
          (const sl_tree_layout *layout, sl_rows rows, size_t first, size_t count, double *sums),
          (layout, rows, first, count, sums)) {
  for (size_t input = 0; input < rows.width; input++) {
    const double *x = rows.columns[input] + first;
    const size_t levels = sl_tree_levels(layout, input + 1);
    const double low = levels > 0 ? 0 : -INFINITY,
                 high = levels > 0 ? (double)levels - 1 : INFINITY;
#pragma omp simd
    for (size_t row = 0; row < count; row++) {
      const double sum = sums[row];
      sums[row] = ((x[row] >= low) & (x[row] <= high)) ? sum : NAN;
    }
  }
}

/* Also fetches the tree meanwhile: reading it in order costs less than missing it at random. */
static void pass_crown(const sl_forest *forest, size_t index, workspace *work) {
  const sl_tree *tree = forest->trees[index];
  const sl_crowns *crowns = forest->crowns[index / SL_CROWN_TREES];
  const size_t width = forest->layout.width, nodes_a_row = tree->count / work->count + 1;
  for (size_t from = 0, node = 0; from < work->count; from += SL_WALK_ROWS) {
    const size_t count = sl_min(SL_WALK_ROWS, work->count - from);
    for (; nodes_a_row < 32 && node < sl_min((from + count) * nodes_a_row, tree->count);
         node += 64 / sizeof *tree->nodes)
      __builtin_prefetch(tree->nodes + node, 0, 2);
    if (index % SL_CROWN_TREES == 0)
      sl_crowns_code(crowns, work->x, work->first + from, count, work->codes + from * width);
    sl_crowns_pass(crowns, index % SL_CROWN_TREES, work->codes + from * width, work->places + from);
  }
}

/* Starts the walkers where they left the crown, in order of place, so that those who walk together
   share a subtree in the first cache. */
static void line_up(const sl_tree *tree, size_t width, workspace work) {
  uint32_t next[SL_CROWN_SPLITS + 2] = {0};
  for (size_t row = 0; row < work.count; row++)
    next[work.places[row] + 1]++;
  for (size_t place = 0; place <= tree->crown_count; place++)
    next[place + 1] += next[place];
  for (size_t row = 0; row < work.count; row++) {
    const uint32_t walker = next[work.places[row]]++;
    work.walkers.starts[walker] = (uint32_t)(row * width);
    work.walkers.nodes[walker] = tree->exits[work.places[row]];
    work.rows[walker] = (uint32_t)row;
  }
}

/* For a tree that fits that cache: adds the leaves that the crown reaches, and starts the rest. */
static size_t start_in_order(const sl_tree_layout *layout, const sl_tree *tree, workspace work) {
  double values[SL_CROWN_SPLITS + 1];
  bool walks[SL_CROWN_SPLITS + 1];
  for (size_t place = 0; place <= tree->crown_count; place++) {
    walks[place] = sl_link_column(layout, tree->nodes[tree->exits[place]].link) != 0;
    values[place] = walks[place] ? 0 : sl_tree_value(tree, tree->exits[place]);
  }
  size_t count = 0;
  if (tree->count == 2 * tree->crown_count + 1) { /* it is all crown */
    for (size_t row = 0; row < work.count; row++)
      work.sums[row] += values[work.places[row]];
    return 0;
  }
  const uint32_t *exits = tree->exits;
  for (size_t row = 0, width = layout->width; row < work.count; row++) {
    const int16_t place = work.places[row];
    work.sums[row] += values[place];
    work.walkers.starts[count] = (uint32_t)(row * width);
    work.walkers.nodes[count] = exits[place];
    work.rows[count] = (uint32_t)row;
    count += walks[place];
  }
  return count;
}

static void add_tree(const sl_forest *forest, size_t index, workspace *work) {
  const sl_tree *tree = forest->trees[index];
  work->walkers.count = work->count;
  if (work->count < FEW_ROWS) {
    for (uint32_t row = 0; row < work->count; row++) {
      work->walkers.starts[row] = (uint32_t)(row * forest->layout.width);
      work->walkers.nodes[row] = 0;
      work->rows[row] = row;
    }
  } else {
    pass_crown(forest, index, work);
    if (tree->count <= CACHED_NODES)
      work->walkers.count = start_in_order(&forest->layout, tree, *work);
    else
      line_up(tree, forest->layout.width, *work);
  }
  sl_tree_walk(&forest->layout, tree, work->keys, &work->walkers);
  for (size_t walker = 0; walker < work->walkers.count; walker++)
    work->sums[work->rows[walker]] += sl_tree_value(tree, work->walkers.nodes[walker]);
}

sl_status sl_forest_mean_leaves(const sl_forest *forest, sl_rows rows, double *means,
                                const sl_job *job, sl_error *error) {
  const size_t width = forest->layout.width;
  const size_t block =
      sl_min(forest->model.block_rows, SL_WALK_ROWS * sl_blocks(rows.count, SL_WALK_ROWS));
  sl_pool pool = {0};
  workspace work = {.x = rows,
                    .keys = SL_ALLOC(&pool, uint64_t, sl_min(block, rows.count) * width),
                    .codes = SL_ALLOC(&pool, int16_t, block * width),
                    .places = SL_ALLOC(&pool, int16_t, block),
                    .walkers = sl_walkers_new(block, &pool),
                    .rows = SL_ALLOC(&pool, uint32_t, block)};
  if (pool.failed) {
    sl_pool_free(&pool);
    return sl_out_of_memory(error);
  }
  sl_vector_fill(rows.count, 0, means);
  for (size_t first = 0; first < rows.count; first += block) {
    work.count = sl_min(block, rows.count - first);
    work.first = first;
    work.sums = means + first;
    mark_unknown(&forest->layout, rows, first, work.count, work.sums);
    sl_tree_keys(&forest->layout, rows, first, work.count, width, work.keys);
    for (size_t index = 0; index < forest->tree_count && !sl_job_cancelled(job); index++)
      add_tree(forest, index, &work);
  }
  for (size_t row = 0; row < rows.count; row++)
    means[row] /= (double)forest->tree_count;
  sl_pool_free(&pool);
  return sl_job_cancelled(job) ? sl_fail(error, SL_CANCELLED, "interrupted") : SL_OK;
}

static sl_status predict(const sl_model *model, sl_rows rows, double *outputs, sl_error *error) {
  const sl_forest *forest = (const sl_forest *)model;
  const sl_status status = sl_forest_mean_leaves(forest, rows, outputs, NULL, error);
  sl_vector_affine(rows.count, forest->offset, forest->scale, outputs, outputs);
  return status;
}

static const sl_model_type forest_type = {.name = "forest", .predict = predict};

const sl_forest *sl_as_forest(const sl_model *model) {
  return model->type == &forest_type ? (const sl_forest *)model : NULL;
}

sl_forest *sl_forest_new(const sl_inputs *inputs, double offset, double scale, size_t count,
                         const sl_tree *const *trees, sl_error *error) {
  sl_forest *forest = sl_model_new(sizeof *forest, &forest_type, inputs, error);
  if (!forest)
    return NULL;
  sl_pool *pool = &forest->model.object.pool;
  if (sl_tree_layout_of(inputs, 1, pool, &forest->layout, error) != SL_OK) {
    sl_release(forest);
    return NULL;
  }
  forest->offset = offset;
  forest->scale = scale;
  forest->tree_count = count;
  forest->trees = sl_pool_copy(pool, trees, count, sizeof *trees);
  for (size_t index = 0; index < count; index++) {
    sl_pool_adopt(pool, sl_retain(trees[index])); /* unlike holding, this counts its bytes */
    forest->node_count += trees[index]->count;
  }
  forest->crowns = SL_ALLOC(pool, const sl_crowns *, sl_blocks(count, SL_CROWN_TREES));
  for (size_t first = 0; first < count && !pool->failed; first += SL_CROWN_TREES)
    forest->crowns[first / SL_CROWN_TREES] = sl_crowns_new(
        &forest->layout, sl_min(SL_CROWN_TREES, count - first), forest->trees + first, pool);
  forest->model.block_rows =
      sl_forest_block_rows(&forest->layout, count, forest->node_count / count);
  const double depth = log2(1 + (double)forest->node_count / (double)count);
  forest->model.row_seconds = 1e-9 * ((double)count * depth + (double)inputs->count);
  return sl_object_checked(forest, error);
}
