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
                         .nodes = SL_ALLOC(pool, sl_tree_node, most_nodes),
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
  draft->nodes[node].cut = draft->set_words;
  draft->set_words += words;
  return memset(draft->sets + draft->nodes[node].cut, 0, words * sizeof *draft->sets);
}

/* Takes the splits with the most leaves under them, which the most rows are likely to pass.
   It counts them in the cuts of `spent`, a copy of the nodes. */
static void choose_crown(const sl_tree_layout *layout, sl_tree *tree, sl_tree_node *spent) {
  for (size_t node = tree->count; node-- > 0;) {
    const uint32_t link = tree->nodes[node].link, left = sl_link_left(layout, link);
    const bool split = sl_link_column(layout, link) != 0;
    spent[node].cut = 1;
    spent[node].cut = spent[left].cut + (spent[left + split].cut & -(uint64_t)split);
  }
  sl_crown_split crown[SL_CROWN_SPLITS];
  uint32_t exits[SL_CROWN_SPLITS + 1] = {0};
  uint64_t merits[SL_CROWN_SPLITS + 1] = {spent[0].cut << 8}; /* the leaves, then the place */
  size_t count = 0;
  while (count < SL_CROWN_SPLITS) {
    uint64_t most = 0;
    for (size_t place = 0; place <= count; place++)
      most = merits[place] > most ? merits[place] : most;
    if (most >> 8 < 2)
      break;
    const uint32_t place = most & 255, link = tree->nodes[exits[place]].link;
    merits[place] = 0;
    if (sl_tree_levels(layout, sl_link_column(layout, link)) > SL_CROWN_LEVELS)
      continue;
    crown[count++] = (sl_crown_split){exits[place], place};
    exits[place] = sl_link_left(layout, link);
    exits[count] = exits[place] + 1;
    merits[place] = spent[exits[place]].cut << 8 | place;
    merits[count] = spent[exits[count]].cut << 8 | count;
  }
  tree->crown_count = count;
  tree->crown = sl_pool_copy(&tree->object.pool, crown, count, sizeof *crown);
  tree->exits = sl_pool_copy(&tree->object.pool, exits, count + 1, sizeof *exits);
}

sl_tree *sl_tree_finish(sl_tree_draft *draft, sl_error *error) {
  sl_tree *tree = sl_object_new(sizeof *tree, error);
  if (!tree)
    return NULL;
  sl_pool *pool = &tree->object.pool;
  tree->count = draft->count;
  tree->nodes = sl_pool_copy(pool, draft->nodes, draft->count, sizeof *draft->nodes);
  if (draft->set_words > 0)
    tree->sets = sl_pool_copy(pool, draft->sets, draft->set_words, sizeof *draft->sets);
  if (!pool->failed)
    choose_crown(draft->layout, tree, draft->nodes);
  draft->count = 1;
  draft->set_words = 0;
  return sl_object_checked(tree, error);
}
