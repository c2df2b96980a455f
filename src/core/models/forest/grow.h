/* Growing trees by Breiman's algorithm, as R's randomForest does for regression. */
#ifndef SL_GROW_H
#define SL_GROW_H

#include "core/models/forest/ranked.h"
#include "core/models/forest/tree.h"

typedef struct {
  size_t trees;
  size_t mtry;      /* inputs tried at each node */
  size_t node_size; /* a node of this many rows or fewer, counting repeats, is not split */
  uint64_t seed;
} sl_forest_options;

typedef struct sl_grower sl_grower;

/* One thread's workspace, which belongs to `pool`. NULL if there is no memory. */
sl_grower *sl_grower_new(const sl_ranked *ranked, const sl_tree_layout *layout,
                         const sl_forest_options *options, sl_pool *pool);

/* Counts how often each of `rows` rows is in the bootstrap sample of tree `index`. */
void sl_bootstrap(uint64_t seed, size_t index, size_t rows, uint8_t *repeats);

/* Grows tree `index` on the sample that `repeats` counts. `job` is polled for cancelling. */
sl_tree *sl_grow(sl_grower *grower, size_t index, const uint8_t *repeats, const sl_job *job,
                 sl_error *error);

#endif
