/* A random forest: the mean of regression trees. */
#ifndef SL_FOREST_H
#define SL_FOREST_H

#include "core/models/forest/tree.h"
#include "core/models/model.h"

/* f = offset + scale * (the mean of the leaves reached), so that leaves are of order 1. */
typedef struct {
  sl_model model;
  sl_tree_layout layout;
  double offset, scale;
  size_t tree_count, node_count;
  const sl_tree *const *trees;
} sl_forest;

/* Shares the trees, of which there is at least one. */
sl_forest *sl_forest_new(const sl_inputs *inputs, double offset, double scale, size_t count,
                         const sl_tree *const *trees, sl_error *error);

/* NULL if the model is no forest. */
const sl_forest *sl_as_forest(const sl_model *model);

/* How many rows, of `row_bytes` each, to take through a tree of `nodes` before the next tree: a
   multiple of SL_WALK_ROWS, and enough to repay reading the tree from memory. */
size_t sl_forest_block_rows(size_t nodes, size_t row_bytes);

#endif
