/* The search for a node's best split: the one that lowers the sum of squares most.

   A node's deviations from its mean are rounded to integers first. Sums are then exact in any
   order, so two inputs that part the rows alike tie exactly, whatever the output's units, and the
   input drawn first wins. */
#ifndef SL_SPLIT_H
#define SL_SPLIT_H

#include "core/models/forest/ranked.h"
#include "core/models/forest/tree.h"

/* The distinct rows of a bootstrap sample that reach a node. */
typedef struct {
  uint32_t index;        /* in the tree */
  uint32_t first, count; /* its part of `rows`, and of each sorted list */
  uint32_t weight;       /* rows, counting repeats */
} sl_node;

/* A small node is searched without sorted lists, and so are all below it. */
enum { SL_SMALL_ROWS = 64, SL_SMALL_WEIGHT = 255 };

/* Nor does an input of this few values need a list, or a categorical one: they are counted. */
enum { SL_FEW_VALUES = 64 };

SL_INLINE bool sl_node_is_small(sl_node node) {
  return node.count <= SL_SMALL_ROWS && node.weight <= SL_SMALL_WEIGHT;
}

/* One thread's workspace. A tally is (sum of deviations << 32) + weight. */
typedef struct {
  const sl_ranked *ranked;
  const sl_tree_layout *layout;
  size_t mtry;
  uint32_t *drawn;        /* the inputs, those to try first */
  const uint8_t *repeats; /* how often each row is in the sample */
  uint32_t *rows;         /* the sample's distinct rows, by node */
  uint32_t **sorted;      /* for each input, the same in its order within each node, or NULL */

  int64_t *tallies; /* of each row */
  int64_t *lefts;   /* of the rows left of each possible cut */
  int32_t *gains;   /* as bits */
  int32_t *small_ranks;
  int64_t *level_tallies;
  long *level_order;
} sl_splitter;

typedef struct {
  float gain; /* 0 if no split helps */
  uint32_t draw;
  uint32_t left_weight;
  int32_t last_rank; /* for a numeric input: that of the greatest value on the left */
} sl_split;

/* `pool` may fail. The caller fills `repeats`, `rows` and `sorted`. */
sl_splitter sl_splitter_new(const sl_ranked *ranked, const sl_tree_layout *layout, size_t mtry,
                            sl_pool *pool);

/* The best split on the first `mtry` of the inputs in `drawn`, given the node's mean output. */
sl_split sl_best_split(sl_splitter *splitter, sl_node node, double mean);

/* After a search that chose a categorical input: fills the empty `set` with the levels that go
   right. Those that no row of the node has follow the greater part. */
void sl_split_levels(sl_splitter *splitter, sl_node node, sl_split split, uint64_t *set);

#endif
