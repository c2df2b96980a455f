#include "core/models/forest/crown.h"

#include "core/base/sort.h"

#ifdef SL_X86_KERNELS
#include <immintrin.h>
#endif

/* Rows that are at place `from` and have (code & mask) > threshold move to the split's own place.
   A number's code is INT16_MIN + the cuts below it, and a category's is 1 << its level. */
typedef struct {
  uint32_t column;
  int16_t from, mask, threshold;
} coded_split;

struct sl_crowns {
  const sl_tree_layout *layout;
  const sl_tree *const *trees;
  coded_split **splits; /* of each tree */
  double *cuts;         /* ascending, column by column */
  size_t *starts;       /* of each column's cuts, and their end */
};

_Static_assert(SL_CROWN_TREES *SL_CROWN_SPLITS <= UINT16_MAX, "codes have 16 bits");

static bool rank_cuts(sl_crowns *crowns, size_t count, size_t total, sl_pool *scratch) {
  double *values = SL_ALLOC(scratch, double, total);
  uint32_t *order = SL_ALLOC(scratch, uint32_t, total);
  size_t *filled = SL_ALLOC(scratch, size_t, crowns->layout->width);
  if (scratch->failed)
    return false;
  coded_split *all = crowns->splits[0];
  for (size_t index = 0, at = 0; index < count; index++) {
    const sl_tree *tree = crowns->trees[index];
    crowns->splits[index] = all + at;
    for (size_t i = 0; i < tree->crown_count; i++, at++) {
      const uint32_t node = tree->crown[i].node;
      const uint32_t column = sl_link_column(crowns->layout, tree->nodes[node].link);
      all[at] = (coded_split){.column = column, .from = (int16_t)tree->crown[i].from, .mask = -1};
      if (sl_tree_levels(crowns->layout, column) > 0) {
        all[at].mask = (int16_t)tree->sets[tree->nodes[node].cut];
      } else {
        values[at] = sl_tree_cut(tree, node);
        crowns->starts[column + 1]++;
      }
    }
  }
  for (size_t column = 1; column <= crowns->layout->width; column++)
    crowns->starts[column] += crowns->starts[column - 1];
  sl_error error;
  if (sl_order(total, values, order, &error) != SL_OK)
    return false;
  for (size_t place = 0; place < total; place++) {
    coded_split *split = &all[order[place]];
    if (sl_tree_levels(crowns->layout, split->column) > 0)
      continue;
    const size_t rank = filled[split->column]++;
    crowns->cuts[crowns->starts[split->column] + rank] = values[order[place]];
    split->threshold = (int16_t)(INT16_MIN + (int32_t)rank);
  }
  return true;
}

const sl_crowns *sl_crowns_new(const sl_tree_layout *layout, size_t count,
                               const sl_tree *const *trees, sl_pool *pool) {
  size_t total = 0;
  for (size_t index = 0; index < count; index++)
    total += trees[index]->crown_count;
  sl_crowns crowns = {.layout = layout,
                      .trees = trees,
                      .splits = SL_ALLOC(pool, coded_split *, count),
                      .cuts = SL_ALLOC(pool, double, total),
                      .starts = SL_ALLOC(pool, size_t, layout->width + 1)};
  coded_split *all = SL_ALLOC(pool, coded_split, total);
  if (pool->failed)
    return NULL;
  crowns.splits[0] = all;
  sl_pool scratch = {0};
  pool->failed = !rank_cuts(&crowns, count, total, &scratch);
  sl_pool_free(&scratch);
  return pool->failed ? NULL : sl_pool_copy(pool, &crowns, 1, sizeof crowns);
}

void sl_crowns_code(const sl_crowns *crowns, sl_rows rows, size_t first, size_t count,
                    int16_t *codes) {
  for (size_t column = 1; column < crowns->layout->width; column++) {
    const double *x = rows.columns[column - 1] + first;
    const size_t start = crowns->starts[column], cuts = crowns->starts[column + 1] - start;
    int16_t *own = codes + column * SL_WALK_ROWS;
    if (sl_tree_levels(crowns->layout, column) > 0) {
      for (size_t row = 0; row < count; row++)
        own[row] = (int16_t)(x[row] >= 0 && x[row] < SL_CROWN_LEVELS ? 1 << (int)x[row] : 0);
    } else if (cuts > 0) {
      size_t below[SL_WALK_ROWS];
      sl_count_cuts_below(cuts, crowns->cuts + start, count, x, below);
      for (size_t row = 0; row < count; row++)
        own[row] = (int16_t)(INT16_MIN + (int32_t)below[row]);
    }
  }
}

SL_KERNEL(find_places,
          (size_t count, const coded_split *splits, const int16_t *codes, int16_t *places),
          (count, splits, codes, places)) {
  memset(places, 0, SL_WALK_ROWS * sizeof *places);
  for (size_t i = 0; i < count; i++) {
    const int16_t from = splits[i].from, mask = splits[i].mask, threshold = splits[i].threshold;
    const int16_t *own = codes + (size_t)splits[i].column * SL_WALK_ROWS;
    const int16_t change = (int16_t)(i + 1 - from);
#pragma omp simd
    for (size_t row = 0; row < SL_WALK_ROWS; row++) {
      const bool moves = ((int16_t)(own[row] & mask) > threshold) & (places[row] == from);
      places[row] = (int16_t)(places[row] + (change & -moves));
    }
  }
}

#ifdef SL_X86_KERNELS
/* The same with the places held in registers, which compilers do not arrange. */
SL_TARGET_AVX512 static void find_places_in_registers(size_t count, const coded_split *splits,
                                                      const int16_t *codes, int16_t *places) {
  enum { LANES = 32, VECTORS = SL_WALK_ROWS / LANES };
  __m512i held[VECTORS] = {{0}};
  for (size_t i = 0; i < count; i++) {
    const __m512i from = _mm512_set1_epi16(splits[i].from),
                  to = _mm512_set1_epi16((int16_t)(i + 1));
    const __m512i mask = _mm512_set1_epi16(splits[i].mask);
    const __m512i threshold = _mm512_set1_epi16(splits[i].threshold);
    const int16_t *own = codes + (size_t)splits[i].column * SL_WALK_ROWS;
#pragma GCC unroll 8
    for (size_t v = 0; v < VECTORS; v++) {
      const __m512i code = _mm512_and_si512(mask, _mm512_loadu_si512(own + v * LANES));
      const __mmask32 right = _mm512_cmpgt_epi16_mask(code, threshold);
      held[v] =
          _mm512_mask_mov_epi16(held[v], _mm512_mask_cmpeq_epi16_mask(right, held[v], from), to);
    }
  }
#pragma GCC unroll 8
  for (size_t v = 0; v < VECTORS; v++)
    _mm512_storeu_si512(places + v * LANES, held[v]);
}
#else
#define find_places_in_registers find_places
#endif

void sl_crowns_pass(const sl_crowns *crowns, size_t index, const int16_t *codes, int16_t *places) {
  const sl_tree *tree = crowns->trees[index];

  if (sl_kernel_set() == SL_AVX512)
    find_places_in_registers(tree->crown_count, crowns->splits[index], codes, places);
  else
    find_places(tree->crown_count, crowns->splits[index], codes, places);
}
