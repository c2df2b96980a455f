/* A regression tree, laid out for walking without branches: 12 bytes a node. */
#ifndef SL_TREE_H
#define SL_TREE_H

#include "core/base/kernel.h"
#include "core/inputs/inputs.h"

#include <stdint.h>
#include <string.h>

enum { SL_TREE_MOST_LEVELS = 1024, SL_CROWN_SPLITS = 127, SL_CROWN_LEVELS = 15 };

/* What the trees of a forest share. They see a row as `width` keys, integers that order as the
   values do: input i is in column i + 1, and column 0 is always 0. A category's key is its level.
 */
typedef struct {
  size_t width;
  unsigned column_bits;
  const uint32_t *level_counts; /* of each column, 0 for a numeric one; NULL if all are numeric */
} sl_tree_layout;

/* A split of the crown, the busiest part of a tree. Rows start at place 0. At split i of the crown,
   those at place `from` that go right move to place i + 1. */
typedef struct {
  uint32_t node, from;
} sl_crown_split;

/* A node's link is (left child << column_bits) | column. The right child follows the left, and both
   come after their parent. A row goes right if its key exceeds the node's cut or, for a category,
   if its bit is set in the words from sets[cut]. A leaf tests column 0 and is its own left child,
   so a walk stays there; its cut holds the bits of its value. */
typedef struct {
  uint64_t cut;
  uint32_t link;
} __attribute__((packed, aligned(4))) sl_tree_node;

/* Immutable. */
typedef struct {
  sl_object object;
  size_t count;
  const sl_tree_node *nodes;
  const uint64_t *sets;
  size_t crown_count;
  const sl_crown_split *crown;
  const uint32_t *exits; /* the node at each place, once all of the crown is passed */
} sl_tree;

/* A tree being written, in arrays that the writer owns, except for `sets`. */
typedef struct {
  const sl_tree_layout *layout;
  size_t count;
  sl_tree_node *nodes;
  size_t set_words, set_room;
  uint64_t *sets;
  sl_pool *pool;
} sl_tree_draft;

/* Fails if the links cannot number `most_nodes`, or an input has too many categories. */
sl_status sl_tree_layout_of(const sl_inputs *inputs, size_t most_nodes, sl_pool *pool,
                            sl_tree_layout *layout, sl_error *error);

/* A draft with room for `most_nodes`, and a root. `pool` may fail. */
sl_tree_draft sl_tree_draft_new(const sl_tree_layout *layout, size_t most_nodes, sl_pool *pool);

/* Gives a split on `input` an empty set of levels, to be filled. NULL if there is no memory. */
uint64_t *sl_tree_draft_set(sl_tree_draft *draft, size_t node, size_t input);

/* Copies the draft into a tree, and leaves it with a root alone. */
sl_tree *sl_tree_finish(sl_tree_draft *draft, sl_error *error);

SL_INLINE uint64_t sl_tree_key(double value) {
  uint64_t bits;
  value += 0.0; /* -0 ties with 0 */
  memcpy(&bits, &value, sizeof bits);
  return bits ^ (-(bits >> 63) | 1ULL << 63);
}

/* The number that a numeric split cuts at. */
SL_INLINE double sl_tree_cut(const sl_tree *tree, size_t node) {
  const uint64_t key = tree->nodes[node].cut, bits = key ^ (((key >> 63) - 1) | 1ULL << 63);
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

SL_INLINE double sl_tree_value(const sl_tree *tree, size_t leaf) {
  const uint64_t bits = tree->nodes[leaf].cut;
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

SL_INLINE uint32_t sl_link_column(const sl_tree_layout *layout, uint32_t link) {
  return link & ((1U << layout->column_bits) - 1);
}

SL_INLINE uint32_t sl_link_left(const sl_tree_layout *layout, uint32_t link) {
  return link >> layout->column_bits;
}

SL_INLINE size_t sl_tree_levels(const sl_tree_layout *layout, size_t column) {
  return layout->level_counts ? layout->level_counts[column] : 0;
}

SL_INLINE bool sl_set_has(const uint64_t *set, size_t level) {
  return set[level / 64] >> level % 64 & 1;
}

SL_INLINE void sl_set_flip(uint64_t *set, size_t level) {
  set[level / 64] ^= 1ULL << level % 64;
}

SL_INLINE void sl_tree_draft_leaf(sl_tree_draft *draft, size_t node, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  draft->nodes[node] = (sl_tree_node){bits, (uint32_t)(node << draft->layout->column_bits)};
}

/* Gives `node` two children, and returns the left. The caller sets its cut. */
SL_INLINE uint32_t sl_tree_draft_split(sl_tree_draft *draft, size_t node, size_t input) {
  const size_t left = draft->count;
  draft->nodes[node].link = (uint32_t)(left << draft->layout->column_bits | (input + 1));
  draft->count += 2;
  return (uint32_t)left;
}

#endif
