/* Walking many rows down one tree. A single walk waits on each load and mispredicts each branch, so
   walkers go side by side, a few steps at a time, and those that have arrived drop out. */
#ifndef SL_WALK_H
#define SL_WALK_H

#include "core/models/forest/tree.h"

enum {
  SL_WALK_ROWS = 256, /* rows that are coded, or paired, at once */
  SL_WALK_SWAPS = 64, /* sets of columns that one walk can swap */
  SL_NO_SWAP = 255
};

typedef struct {
  size_t count;
  uint32_t *starts; /* where each one's keys start */
  uint32_t *nodes;  /* where each one is; after a walk, its leaf */
  uint8_t *swaps;   /* the set of columns that each one takes from the other row of a pair */

} sl_walkers;

/* Room for `most` walkers. `pool` may fail. */
sl_walkers sl_walkers_new(size_t most, sl_pool *pool);

/* Writes the keys of rows first .. first + count - 1, `stride` apart. Any value gives a key that is
   safe to walk with. */
void sl_tree_keys(const sl_tree_layout *layout, sl_rows rows, size_t first, size_t count,
                  size_t stride, uint64_t *keys);

/* For each x, how many of the ascending cuts it lies to the right of. */
void sl_count_cuts_below(size_t cut_count, const double *cuts, size_t count, const double *x,
                         size_t *below);

/* Takes the walkers, whose `count`, `starts` and `nodes` are set, to their leaves. */
void sl_tree_walk(const sl_tree_layout *layout, const sl_tree *tree, const uint64_t *keys,
                  sl_walkers *walkers);

/* The same from the root, for at most SL_WALK_ROWS pairs of rows, A and then B. The walkers follow
   A. Where a row would leave that path if the columns of one swap came from B, a new walker in
   `strays` does so, and goes on to its leaf. So a swap costs nothing in a tree where it changes
   nothing. */
void sl_tree_walk_swaps(const sl_tree_layout *layout, const sl_tree *tree, const uint64_t *keys,
                        const uint8_t *swap_of_column, sl_walkers *walkers, sl_walkers *strays);

#endif
