#include "core/models/forest/tree.h"

sl_status sl_tree_layout_of(const sl_inputs *inputs, size_t most_nodes, sl_pool *pool,
                            sl_tree_layout *layout, sl_error *error) {
  *layout = (sl_tree_layout){.width = inputs->count + 1,
                             .column_bits = 64 - (unsigned)__builtin_clzll(inputs->count)};
  const size_t room = layout->column_bits < 31 ? (size_t)1 << (32 - layout->column_bits) : 0;
  if (most_nodes > room)
    return sl_fail(error, SL_INVALID, "a forest of %zu inputs takes at most %zu rows",
                   inputs->count, room / 2);
  uint32_t *level_counts = SL_ALLOC(pool, uint32_t, layout->width);
  if (!level_counts)
    return sl_out_of_memory(error);
  for (size_t input = 0; input < inputs->count; input++) {
    const size_t levels = inputs->laws[input]->level_count;
    if (levels > SL_TREE_MOST_LEVELS)
      return sl_fail(error, SL_INVALID, "%s has %zu categories, and a forest takes at most %d",
                     inputs->names[input], levels, SL_TREE_MOST_LEVELS);
    level_counts[input + 1] = (uint32_t)levels;
    if (levels > 0)
      layout->level_counts = level_counts;
  }
  return SL_OK;
}

sl_tree_draft sl_tree_draft_new(const sl_tree_layout *layout, size_t most_nodes, sl_pool *pool) {
  return (sl_tree_draft){.layout = layout,
                         .count = 1,
                         .links = SL_ALLOC(pool, uint32_t, most_nodes),
                         .cuts = SL_ALLOC(pool, uint64_t, most_nodes),
                         .pool = pool};
}

uint64_t *sl_tree_draft_set(sl_tree_draft *draft, size_t node, size_t input) {
  const size_t words = sl_blocks(sl_tree_levels(draft->layout, input + 1), 64);
  if (draft->set_words + words > draft->set_room) {
    const size_t room = 2 * draft->set_room + 64 * words;
    uint64_t *sets = SL_ALLOC(draft->pool, uint64_t, room);
    if (!sets)
      return NULL;
    if (draft->set_words > 0)
      memcpy(sets, draft->sets, draft->set_words * sizeof *sets);
    draft->sets = sets;
    draft->set_room = room;
  }
  draft->cuts[node] = draft->set_words;
  draft->set_words += words;
  return memset(draft->sets + draft->cuts[node], 0, words * sizeof *draft->sets);
}

sl_tree *sl_tree_finish(sl_tree_draft *draft, sl_error *error) {
  sl_tree *tree = sl_object_new(sizeof *tree, error);
  if (!tree)
    return NULL;
  sl_pool *pool = &tree->object.pool;
  tree->count = draft->count;
  tree->links = sl_pool_copy(pool, draft->links, draft->count, sizeof *draft->links);
  tree->cuts = sl_pool_copy(pool, draft->cuts, draft->count, sizeof *draft->cuts);
  if (draft->set_words > 0)
    tree->sets = sl_pool_copy(pool, draft->sets, draft->set_words, sizeof *draft->sets);
  draft->count = 1;
  draft->set_words = 0;
  return sl_object_checked(tree, error);
}
