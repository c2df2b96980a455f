#include "core/models/forest/walk.h"

enum {
  PACKED = 96, /* walkers under way at once */
  ABREAST = 4, /* of which these share the registers */
  STRIDE = 4   /* steps between looks at who has arrived */
};

sl_walkers sl_walkers_new(size_t most, sl_pool *pool) {
  return (sl_walkers){.starts = SL_ALLOC(pool, uint32_t, most),
                      .nodes = SL_ALLOC(pool, uint32_t, most),
                      .swaps = SL_ALLOC(pool, uint8_t, most)};
}

static void category_keys(size_t levels, size_t count, const double *x, size_t stride,
                          uint64_t *keys) {
  for (size_t row = 0; row < count; row++)
    keys[row * stride] = x[row] >= 0 && x[row] < (double)levels ? (uint64_t)x[row] : 0;
}

void sl_tree_keys(const sl_tree_layout *layout, sl_rows rows, size_t first, size_t count,
                  size_t stride, uint64_t *keys) {
  enum { TILE = 64 };
  for (size_t from = 0; from < count; from += TILE)
    for (size_t column = 1; column < layout->width; column++) {
      const double *x = rows.columns[column - 1] + first + from;
      const size_t levels = sl_tree_levels(layout, column), part = sl_min(TILE, count - from);
      uint64_t *own = keys + from * stride + column;
      if (levels > 0)
        category_keys(levels, part, x, stride, own);
      else
        for (size_t row = 0; row < part; row++)
          own[row * stride] = sl_tree_key(x[row]);
    }
}

/* The bisections go in step, so that their loads overlap. */
void sl_count_cuts_below(size_t cut_count, const double *cuts, size_t count, const double *x,
                         size_t *below) {
  memset(below, 0, count * sizeof *below);
  for (size_t span = cut_count; span > 0; span /= 2) {
    const size_t half = (span + 1) / 2;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
      below[i] += half & -(size_t)(cuts[below[i] + half - 1] < x[i]);
  }
}

/* The functions below take `categories` and `swapping` as constants, so that each kernel is
   compiled once for each case. */
SL_INLINE size_t goes_right(const sl_tree_layout *layout, const sl_tree *tree, size_t node,
                            size_t column, uint64_t key, bool categories) {
  const uint64_t cut = tree->nodes[node].cut;
  if (!categories)
    return cut < key;
  const uint64_t in_set = -(uint64_t)(layout->level_counts[column] > 0);
  const uint64_t bit = tree->sets[(cut + key / 64) & in_set] >> key % 64;
  return ((bit & in_set) | ((cut < key) & ~in_set)) & 1;
}

SL_INLINE size_t step_down(const sl_tree_layout *layout, const sl_tree *tree, size_t node,
                           const uint64_t *row, const uint8_t *swap_of_column, uint8_t swap,
                           bool categories, bool swapping) {
  const uint32_t link = tree->nodes[node].link;
  const size_t column = sl_link_column(layout, link);
  size_t left = sl_link_left(layout, link);
  __asm__ volatile("" : "+r"(left)); /* keeps GCC from running the walkers one after another */
  const bool swapped = swapping && swap_of_column[column] == swap;
  const uint64_t key = row[column + (layout->width & -(size_t)swapped)];
  return left + goes_right(layout, tree, node, column, key, categories);
}

/* The walkers under way, packed. */
typedef struct {
  const uint64_t *rows[PACKED + ABREAST];
  uint32_t nodes[PACKED + ABREAST], walkers[PACKED + ABREAST];
} pack;

SL_INLINE void descend(sl_tree_layout layout, sl_tree tree, const uint64_t *keys,
                       const uint8_t *swap_of_column, sl_walkers walkers, bool categories,
                       bool swapping) {
  pack moving;
  for (size_t count = 0, next = 0; count > 0 || next < walkers.count;) {
    for (size_t taken = sl_min(PACKED - count, walkers.count - next); taken > 0; taken--) {
      moving.rows[count] = keys + walkers.starts[next];
      moving.nodes[count] = walkers.nodes[next];
      __builtin_prefetch(moving.rows[count]);
      __builtin_prefetch(moving.rows[count] + layout.width - 1);
      moving.walkers[count++] = (uint32_t)next++;
    }
    for (size_t i = count; i < count + ABREAST; i++) { /* idlers fill up the last group */
      moving.rows[i] = keys;
      moving.nodes[i] = moving.walkers[i] = 0;
    }
    for (int round = 0; round < STRIDE / 2; round++)
      for (size_t group = 0; group < count; group += ABREAST) {
        size_t nodes[ABREAST];
#pragma GCC unroll 8
        for (size_t step = 0; step < 2 * (size_t)ABREAST; step++) {
          const size_t lane = step % ABREAST, i = group + lane;
          nodes[lane] = step_down(&layout, &tree, step < ABREAST ? moving.nodes[i] : nodes[lane],
                                  moving.rows[i], swap_of_column, walkers.swaps[moving.walkers[i]],
                                  categories, swapping);
          moving.nodes[i] = (uint32_t)nodes[lane];
        }
      }
    size_t kept = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
      const uint32_t node = moving.nodes[i], walker = moving.walkers[i];
      walkers.nodes[walker] = moving.nodes[kept] = node;
      moving.rows[kept] = moving.rows[i];
      moving.walkers[kept] = walker;
      kept += sl_link_column(&layout, tree.nodes[node].link) != 0;
    }
    count = kept;
  }
}

SL_KERNEL(walk,
          (const sl_tree_layout *layout, const sl_tree *tree, const uint64_t *keys,
           sl_walkers *walkers),
          (layout, tree, keys, walkers)) {
  if (tree->sets)
    descend(*layout, *tree, keys, NULL, *walkers, true, false);
  else
    descend(*layout, *tree, keys, NULL, *walkers, false, false);
}

void sl_tree_walk(const sl_tree_layout *layout, const sl_tree *tree, const uint64_t *keys,
                  sl_walkers *walkers) {
  walk(layout, tree, keys, walkers);
}

/* Returns the number of strays. Each step writes one, and keeps it only if it is real. */
SL_INLINE size_t descend_pairs(sl_tree_layout layout, sl_tree tree, const uint64_t *keys,
                               const uint8_t *swap_of_column, sl_walkers walkers, sl_walkers strays,
                               bool categories) {
  uint32_t moving[SL_WALK_ROWS];
  uint64_t departed[SL_WALK_ROWS]; /* the swaps that have left each one's path */
  for (uint32_t walker = 0; walker < walkers.count; walker++) {
    moving[walker] = walker;
    walkers.nodes[walker] = 0;
    departed[walker] = 0;
  }
  size_t found = 0;
  for (size_t count = walkers.count, kept; count > 0; count = kept) {
    kept = 0;
    for (size_t place = 0; place < count; place++) {
      const uint32_t walker = moving[place], node = walkers.nodes[walker];
      const uint32_t link = tree.nodes[node].link, left = sl_link_left(&layout, link);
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
      moving[kept] = walker;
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
    descend(*layout, *tree, keys, swap_of_column, *strays, true, true);
  } else {
    strays->count = descend_pairs(*layout, *tree, keys, swap_of_column, *walkers, *strays, false);
    descend(*layout, *tree, keys, swap_of_column, *strays, false, true);
  }
}

void sl_tree_walk_swaps(const sl_tree_layout *layout, const sl_tree *tree, const uint64_t *keys,
                        const uint8_t *swap_of_column, sl_walkers *walkers, sl_walkers *strays) {
  walk_swaps(layout, tree, keys, swap_of_column, walkers, strays);
}
