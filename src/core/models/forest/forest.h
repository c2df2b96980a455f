/* A random forest: the mean of regression trees. */
#ifndef SL_FOREST_H
#define SL_FOREST_H

#include "core/models/forest/crown.h"
#include "core/models/model.h"

/* f = offset + scale * (the mean of the leaves reached), so that leaves are of order 1. */
typedef struct {
  sl_model model;
  sl_tree_layout layout;
  double offset, scale;
  size_t tree_count, node_count;
  const sl_tree *const *trees;
  const sl_crowns **crowns; /* of each SL_CROWN_TREES trees */
} sl_forest;

/* Shares the trees, of which there is at least one. */
sl_forest *sl_forest_new(const sl_inputs *inputs, double offset, double scale, size_t count,
                         const sl_tree *const *trees, sl_error *error);

/* NULL if the model is no forest. */
const sl_forest *sl_as_forest(const sl_model *model);

/* Predictions in the units of the leaves, on the calling thread. `job` may be NULL. */
sl_status sl_forest_mean_leaves(const sl_forest *forest, sl_rows rows, double *means,
                                const sl_job *job, sl_error *error);

/* How many rows to take through a tree of `nodes` before the next tree: a multiple of SL_WALK_ROWS,
   enough to repay reading the tree from memory, and few enough to pass `trees` in about 0.1 s. */
size_t sl_forest_block_rows(const sl_tree_layout *layout, size_t trees, size_t nodes);

#endif
