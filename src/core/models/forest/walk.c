#include "core/models/forest/walk.h"

#include <math.h>

enum { ABREAST = 8, STRIDE = 3 };

sl_walkers sl_walkers_new(size_t most, sl_pool *pool) {
  return (sl_walkers){.starts = SL_ALLOC(pool, uint32_t, most + 1),
                      .nodes = SL_ALLOC(pool, uint32_t, most + 1),
                      .swaps = SL_ALLOC(pool, uint8_t, most + 1),
                      .moving = SL_ALLOC(pool, uint32_t, most + ABREAST)};
}

void sl_tree_keys(const sl_tree_layout *layout, sl_rows rows, size_t first, size_t count,
                  size_t stride, uint64_t *keys, double *outputs) {
  enum { TILE = 32 };
  for (size_t from = 0; from < count; from += TILE)
    for (size_t column = 1; column < layout->width; column++) {
      const double *values = rows.columns[column - 1] + first;
      const double levels = (double)sl_tree_levels(layout, column);
      for (size_t row = from; row < sl_min(from + TILE, count); row++) {
        const double value = values[row];
        const bool known = levels > 0 ? value >= 0 && value < levels : !isnan(value);
        keys[row * stride + column] = !known       ? 0
                                      : levels > 0 ? (uint64_t)value
                                                   : sl_tree_key(value);
        if (!known && outputs)
          outputs[row] = NAN;
      }
    }
}

/* The functions below take `categories` and `swapping` as constants, so that each kernel is
   compiled once for each case. */
SL_INLINE bool goes_right(const sl_tree_layout *layout, const sl_tree *tree, size_t node,
                          size_t column, uint64_t key, bool categories) {
  const uint64_t cut = tree->cuts[node];
  if (!categories)
    return key > cut;
  const uint64_t in_set = -(uint64_t)(layout->level_counts[column] > 0);
  const uint64_t bit = tree->sets[(cut + key / 64) & in_set] >> key % 64;
  return ((bit & in_set) | ((key > cut) & ~in_set)) & 1;
}

SL_INLINE void descend(sl_tree_layout layout, sl_tree tree, const uint64_t *keys,
                       const uint8_t *swap_of_column, sl_walkers walkers, int steps,
                       bool categories, bool swapping) {
  /* A spare walker fills up the last group. It rests on the last node, which is a leaf. */
  const uint32_t spare = (uint32_t)walkers.count, spare_start = walkers.starts[spare];
  walkers.starts[spare] = 0;
  walkers.nodes[spare] = (uint32_t)tree.count - 1;
#pragma omp simd
  for (uint32_t walker = 0; walker < spare; walker++)
    walkers.moving[walker] = walker;

  for (size_t count = walkers.count, kept; count > 0; count = kept, steps = STRIDE) {
    for (size_t lane = 0; lane < ABREAST; lane++)
      walkers.moving[count + lane] = spare;
    kept = 0;
    for (const uint32_t *group = walkers.moving; group < walkers.moving + count; group += ABREAST) {
      const uint64_t *rows[ABREAST];
      uint32_t nodes[ABREAST];
      uint8_t swaps[ABREAST];
#pragma GCC unroll 8
      for (size_t lane = 0; lane < ABREAST; lane++) {
        rows[lane] = keys + walkers.starts[group[lane]];
        nodes[lane] = walkers.nodes[group[lane]];
        swaps[lane] = walkers.swaps[group[lane]];
      }
      for (int step = 0; step < steps; step++)
#pragma GCC unroll 8
        for (size_t lane = 0; lane < ABREAST; lane++) {
          const uint32_t link = tree.links[nodes[lane]];
          const size_t column = sl_link_column(&layout, link);
          const bool swapped = swapping && swap_of_column[column] == swaps[lane];
          const uint64_t key = rows[lane][column + (layout.width & -(size_t)swapped)];
          nodes[lane] = sl_link_left(&layout, link) +
                        goes_right(&layout, &tree, nodes[lane], column, key, categories);
        }
#pragma GCC unroll 8
      for (size_t lane = 0; lane < ABREAST; lane++) {
        const uint32_t walker = group[lane];
        walkers.nodes[walker] = nodes[lane];
        walkers.moving[kept] = walker;
        kept += sl_link_column(&layout, tree.links[nodes[lane]]) != 0;
      }
    }
  }
  walkers.starts[spare] = spare_start;
}

SL_KERNEL(walk,
          (const sl_tree_layout *layout, const sl_tree *tree, const uint64_t *keys,
           sl_walkers *walkers),
          (layout, tree, keys, walkers)) {
  const int balanced_depth = 63 - __builtin_clzll(tree->count); /* few walks end sooner */
  memset(walkers->nodes, 0, walkers->count * sizeof *walkers->nodes);
  if (tree->sets)
    descend(*layout, *tree, keys, NULL, *walkers, balanced_depth, true, false);
  else
    descend(*layout, *tree, keys, NULL, *walkers, balanced_depth, false, false);
}

void sl_tree_walk(const sl_tree_layout *layout, const sl_tree *tree, const uint64_t *keys,
                  sl_walkers *walkers) {
  walk(layout, tree, keys, walkers);
}

/* Returns the number of strays. Each step writes one, and keeps it only if it is real. */
SL_INLINE size_t descend_pairs(sl_tree_layout layout, sl_tree tree, const uint64_t *keys,
                               const uint8_t *swap_of_column, sl_walkers walkers, sl_walkers strays,
                               bool categories) {
  uint64_t departed[SL_WALK_ROWS]; /* the swaps that have left each one's path */
  for (uint32_t walker = 0; walker < walkers.count; walker++) {
    walkers.moving[walker] = walker;
    walkers.nodes[walker] = 0;
    departed[walker] = 0;
  }
  size_t found = 0;
  for (size_t count = walkers.count, kept; count > 0; count = kept) {
    kept = 0;
    for (size_t place = 0; place < count; place++) {
      const uint32_t walker = walkers.moving[place], node = walkers.nodes[walker];
      const uint32_t link = tree.links[node], left = sl_link_left(&layout, link);
      const uint32_t column = sl_link_column(&layout, link), start = walkers.starts[walker];
      const uint64_t *pair = keys + start + column;
      const bool a = goes_right(&layout, &tree, node, column, pair[0], categories);
      const bool b = goes_right(&layout, &tree, node, column, pair[layout.width], categories);
      const uint8_t swap = swap_of_column[column];
      const uint64_t leaving = (uint64_t)((a != b) & (swap != SL_NO_SWAP)) << swap % 64;
      strays.starts[found] = start;
      strays.nodes[found] = left + b;
      strays.swaps[found] = swap;
      found += (leaving & ~departed[walker]) != 0;
      departed[walker] |= leaving;
      walkers.nodes[walker] = left + a;
      walkers.moving[kept] = walker;
      kept += column != 0;
    }
  }
  return found;
}

SL_KERNEL(walk_swaps,
          (const sl_tree_layout *layout, const sl_tree *tree, const uint64_t *keys,
           const uint8_t *swap_of_column, sl_walkers *walkers, sl_walkers *strays),
          (layout, tree, keys, swap_of_column, walkers, strays)) {
  if (tree->sets) {
    strays->count = descend_pairs(*layout, *tree, keys, swap_of_column, *walkers, *strays, true);
    descend(*layout, *tree, keys, swap_of_column, *strays, STRIDE + 1, true, true);
  } else {
    strays->count = descend_pairs(*layout, *tree, keys, swap_of_column, *walkers, *strays, false);
    descend(*layout, *tree, keys, swap_of_column, *strays, STRIDE + 1, false, true);
  }
}

void sl_tree_walk_swaps(const sl_tree_layout *layout, const sl_tree *tree, const uint64_t *keys,
                        const uint8_t *swap_of_column, sl_walkers *walkers, sl_walkers *strays) {
  walk_swaps(layout, tree, keys, swap_of_column, walkers, strays);
}
