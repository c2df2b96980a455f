#include "core/models/forest/flat.h"

#include <math.h>

/* How far the arrays have been written or read. */
typedef struct {
  size_t node, level;
} position;

/* Lists the levels that go right, if `levels` is not NULL, and counts them. */
static size_t list_levels(const sl_forest *forest, const sl_tree *tree, size_t node,
                          double *levels) {
  const size_t column = sl_link_column(&forest->layout, tree->nodes[node].link);
  size_t count = 0;
  for (size_t level = 0; level < sl_tree_levels(&forest->layout, column); level++)
    if (sl_set_has(tree->sets + tree->nodes[node].cut, level)) {
      if (levels)
        levels[count] = (double)level;
      count++;
    }
  return count;
}

static void write_tree(const sl_forest *forest, const sl_tree *tree, uint32_t *waiting,
                       const sl_flat_forest *flat, position *at) {
  waiting[0] = 0;
  for (size_t count = 1; count > 0; at->node++) {
    const uint32_t node = waiting[--count], link = tree->nodes[node].link;
    const uint32_t column = sl_link_column(&forest->layout, link);
    const size_t listed = list_levels(forest, tree, node, flat->levels->values + at->level);
    at->level += listed;
    flat->inputs->values[at->node] = column;
    flat->values->values[at->node] = column == 0 ? sl_tree_value(tree, node)
                                     : sl_tree_levels(&forest->layout, column) > 0
                                         ? (double)listed
                                         : sl_tree_cut(tree, node);
    if (column > 0) {
      waiting[count++] = sl_link_left(&forest->layout, link) + 1;
      waiting[count++] = sl_link_left(&forest->layout, link);
    }
  }
}

sl_status sl_forest_flatten(const sl_forest *forest, const sl_job *job, sl_pool *pool,
                            sl_flat_forest *flat, sl_error *error) {
  size_t level_count = 0, most_nodes = 0;
  for (size_t index = 0; index < forest->tree_count && !sl_job_cancelled(job); index++) {
    const sl_tree *tree = forest->trees[index];
    most_nodes = sl_max(most_nodes, tree->count);
    for (size_t node = 0; tree->sets && node < tree->count; node++)
      level_count += list_levels(forest, tree, node, NULL);
  }
  *flat = (sl_flat_forest){.offset = forest->offset,
                           .scale = forest->scale,
                           .inputs = sl_pool_adopt(pool, sl_column_new(forest->node_count, error)),
                           .values = sl_pool_adopt(pool, sl_column_new(forest->node_count, error)),
                           .levels = sl_pool_adopt(pool, sl_column_new(level_count, error))};
  uint32_t *waiting = SL_ALLOC(pool, uint32_t, most_nodes);
  if (pool->failed)
    return sl_out_of_memory(error);
  position at = {0};
  for (size_t index = 0; index < forest->tree_count; index++) {
    if (sl_job_cancelled(job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    write_tree(forest, forest->trees[index], waiting, flat, &at);
  }
  return SL_OK;
}

static sl_status damaged(sl_error *error, const char *what) {
  return sl_fail(error, SL_INVALID, "the forest is damaged: %s", what);
}

static bool is_index(double value, size_t limit) {
  return value >= 0 && value < (double)limit && value == floor(value);
}

static sl_status count_trees(const sl_flat_forest *flat, size_t input_count, size_t *tree_count,
                             size_t *most_nodes, sl_error *error) {
  if (!isfinite(flat->offset) || !isfinite(flat->scale))
    return damaged(error, "its offset or scale is not a number");
  if (flat->inputs->count != flat->values->count)
    return damaged(error, "its inputs and values differ in length");
  size_t start = 0, leaves = 0;
  for (size_t node = 0; node < flat->inputs->count; node++) {
    if (!is_index(flat->inputs->values[node], input_count + 1))
      return damaged(error, "a node tests an input that does not exist");
    if (!isfinite(flat->values->values[node]))
      return damaged(error, "a node's value is not a number");
    leaves += flat->inputs->values[node] == 0;
    if (2 * leaves > node + 1 - start) { /* one more leaf than splits ends a tree */
      *most_nodes = sl_max(*most_nodes, node + 1 - start);
      ++*tree_count;
      start = node + 1;
      leaves = 0;
    }
  }
  if (start == 0 || start < flat->inputs->count)
    return damaged(error, "a tree is incomplete");
  return SL_OK;
}

static sl_status read_levels(const sl_flat_forest *flat, sl_tree_draft *draft, size_t node,
                             size_t input, position *at, sl_error *error) {
  const double count = flat->values->values[at->node];
  if (!is_index(count, flat->levels->count - at->level + 1))
    return damaged(error, "a split's categories are missing");
  uint64_t *set = sl_tree_draft_set(draft, node, input);
  if (!set)
    return sl_out_of_memory(error);
  for (size_t i = 0; i < (size_t)count; i++) {
    const double level = flat->levels->values[at->level++];
    if (!is_index(level, sl_tree_levels(draft->layout, input + 1)) ||
        sl_set_has(set, (size_t)level))
      return damaged(error, "a split has an unknown or repeated category");
    sl_set_flip(set, (size_t)level);
  }
  return SL_OK;
}

static sl_tree *read_tree(const sl_flat_forest *flat, sl_tree_draft *draft, uint32_t *waiting,
                          position *at, sl_error *error) {
  waiting[0] = 0;
  for (size_t count = 1; count > 0; at->node++) {
    const size_t node = waiting[--count], column = (size_t)flat->inputs->values[at->node];
    const double value = flat->values->values[at->node];
    if (column == 0) {
      sl_tree_draft_leaf(draft, node, value);
      continue;
    }
    const uint32_t left = sl_tree_draft_split(draft, node, column - 1);
    waiting[count++] = left + 1;
    waiting[count++] = left;
    if (sl_tree_levels(draft->layout, column) == 0)
      draft->nodes[node].cut = sl_tree_key(value);
    else if (read_levels(flat, draft, node, column - 1, at, error) != SL_OK)
      return NULL;
  }
  return sl_tree_finish(draft, error);
}

static sl_status read_forest(const sl_inputs *inputs, const sl_flat_forest *flat, const sl_job *job,
                             sl_pool *pool, sl_forest **forest, sl_error *error) {
  size_t tree_count = 0, most_nodes = 0;
  sl_tree_layout layout;
  if (count_trees(flat, inputs->count, &tree_count, &most_nodes, error) != SL_OK ||
      sl_tree_layout_of(inputs, most_nodes, pool, &layout, error) != SL_OK)
    return error->status;
  sl_tree_draft draft = sl_tree_draft_new(&layout, most_nodes, pool);
  uint32_t *waiting = SL_ALLOC(pool, uint32_t, most_nodes);
  const sl_tree **trees = SL_ALLOC(pool, const sl_tree *, tree_count);
  position at = {0};
  for (size_t index = 0; index < tree_count && !pool->failed; index++) {
    if (sl_job_cancelled(job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    sl_tree *tree = read_tree(flat, &draft, waiting, &at, error);
    if (!tree)
      return error->status;
    trees[index] = sl_pool_adopt(pool, tree);
  }
  if (pool->failed)
    return sl_out_of_memory(error);
  if (at.level < flat->levels->count)
    return damaged(error, "it lists more categories than its splits have");
  *forest = sl_forest_new(inputs, flat->offset, flat->scale, tree_count, trees, error);
  return *forest ? SL_OK : error->status;
}

sl_forest *sl_forest_unflatten(const sl_inputs *inputs, const sl_flat_forest *flat,
                               const sl_job *job, sl_error *error) {
  sl_pool pool = {0};
  sl_forest *forest = NULL;
  read_forest(inputs, flat, job, &pool, &forest, error);
  sl_pool_free(&pool);
  return forest;
}
