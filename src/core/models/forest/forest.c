#include "core/models/forest/forest.h"

#include "core/base/vector.h"
#include "core/models/forest/walk.h"

#include <math.h>

size_t sl_forest_block_rows(size_t nodes, size_t row_bytes) {
  return SL_WALK_ROWS * sl_min(1 + 96 * nodes / (row_bytes * SL_WALK_ROWS), 32);
}

static sl_status predict(const sl_model *model, sl_rows rows, double *outputs, sl_error *error) {
  const sl_forest *forest = (const sl_forest *)model;
  const size_t width = forest->layout.width;
  const size_t block = sl_forest_block_rows(forest->node_count / forest->tree_count, 8 * width);
  sl_pool pool = {0};
  uint64_t *keys = sl_pool_alloc(&pool, sl_min(block, rows.count), width * sizeof *keys);
  sl_walkers walkers = sl_walkers_new(SL_WALK_ROWS, &pool);
  if (pool.failed) {
    sl_pool_free(&pool);
    return sl_out_of_memory(error);
  }
  sl_vector_fill(rows.count, 0, outputs);
  for (size_t first = 0; first < rows.count; first += block) {
    const size_t count = sl_min(block, rows.count - first);
    sl_tree_keys(&forest->layout, rows, first, count, width, keys, outputs + first);
    for (size_t row = 0; row < SL_WALK_ROWS; row++)
      walkers.starts[row] = (uint32_t)(row * width);
    for (size_t index = 0; index < forest->tree_count; index++)
      for (size_t from = 0; from < count; from += SL_WALK_ROWS) {
        const sl_tree *tree = forest->trees[index];
        walkers.count = sl_min(SL_WALK_ROWS, count - from);
        sl_tree_walk(&forest->layout, tree, keys + from * width, &walkers);
        for (size_t row = 0; row < walkers.count; row++)
          outputs[first + from + row] += sl_tree_value(tree, walkers.nodes[row]);
      }
  }
  for (size_t row = 0; row < rows.count; row++)
    outputs[row] = forest->offset + forest->scale * (outputs[row] / (double)forest->tree_count);
  sl_pool_free(&pool);
  return SL_OK;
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
  const double depth = log2(1 + (double)forest->node_count / (double)count);
  forest->model.row_seconds = 1e-9 * ((double)count * depth + (double)inputs->count);
  return sl_object_checked(forest, error);
}
