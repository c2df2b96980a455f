#include "core/designs/saltelli_block.h"

#include "core/base/vector.h"

#include <math.h>
#include <string.h>

sl_saltelli_block sl_saltelli_block_new(sl_search *search) {
  const size_t width = search->rows.width, most_slots = 2 * width + 2;
  return (sl_saltelli_block){.search = search,
                             .a = SL_ALLOC(search->pool, double, width),
                             .b = SL_ALLOC(search->pool, double, width),
                             .rows = SL_ALLOC(search->pool, size_t, most_slots),
                             .slots = SL_ALLOC(search->pool, size_t, most_slots),
                             .a_greater = SL_ALLOC(search->pool, size_t, width),
                             .b_greater = SL_ALLOC(search->pool, size_t, width)};
}

void sl_block_begin_trial(sl_saltelli_block *block, sl_layout layout) {
  sl_begin_trial(block->search, layout);
  block->differing = block->expected = 0;
  memset(block->a_greater, 0, block->search->rows.width * sizeof(size_t));
  memset(block->b_greater, 0, block->search->rows.width * sizeof(size_t));
}

/* Where the row in `slot` has its value of `input` from. */
static double *source(const sl_saltelli_block *block, size_t slot, size_t input) {
  const size_t groups = block->search->trial.group_count;
  const size_t group = block->search->trial.of_input[input];
  const bool mirrored = slot > groups, picks = slot > 0 && block->search->trial.second >= mirrored;
  const bool picked = picks && group == slot - 1 - (mirrored ? groups : 0);
  return (mirrored != picked ? block->b : block->a) + input;
}

static void place(sl_saltelli_block *block, size_t row, size_t slot) {
  for (size_t input = 0; input < block->search->rows.width; input++)
    *source(block, slot, input) = block->search->rows.columns[input][row];
  block->rows[block->count] = row;
  block->slots[block->count++] = slot;
}

void sl_block_start(sl_saltelli_block *block, size_t row, size_t slot) {
  sl_vector_fill(block->search->rows.width, NAN, block->a);
  sl_vector_fill(block->search->rows.width, NAN, block->b);
  block->count = 0;
  place(block, row, slot);
}

bool sl_block_extend(sl_saltelli_block *block, size_t row, size_t slot) {
  bool confirmed = false;
  for (size_t input = 0; input < block->search->rows.width; input++) {
    const double known = *source(block, slot, input);
    if (isnan(known))
      continue;
    if (known != block->search->rows.columns[input][row])
      return false;
    confirmed = confirmed || block->search->variety[input] > 0;
  }
  if (confirmed)
    place(block, row, slot);
  return confirmed;
}

void sl_block_commit(sl_saltelli_block *block) {
  sl_search *search = block->search;
  for (size_t member = 0; member < block->count; member++) {
    search->trial.block[block->rows[member]] = search->trial.blocks + 1;
    search->trial.slot[block->rows[member]] = block->slots[member];
  }
  sl_count_block(search, block->count);
  for (size_t input = 0; input < search->rows.width; input++) {
    const double gap = block->a[input] - block->b[input];
    block->a_greater[input] += gap > 0;
    block->b_greater[input] += gap < 0;
    block->differing += fabs(gap) > search->near[input];
    block->expected += isnan(gap) ? 0 : search->apart[input];
  }
}

/* Repeated rows would pass for blocks with A = B, finite differences for blocks with A near B, and
   a sorted grid for blocks with A < B. */
void sl_block_end_trial(const sl_saltelli_block *block) {
  if (block->differing <= 0.7 * block->expected)
    return;
  for (size_t input = 0; input < block->search->rows.width; input++) {
    const double above = (double)block->a_greater[input], below = (double)block->b_greater[input];
    const double deviations = block->search->trial.group_count > 2 ? 6 : 3;
    if (fabs(above - below) > fmax(deviations * sqrt(above + below), (above + below) / 2))
      return;
  }
  sl_judge_trial(block->search);
}

/* Whether exactly one group's rows swap the input's two values, or it has but one. */
static bool find_group(const sl_structure *trial, const double *column, const size_t *rows,
                       size_t *found) {
  const double a = column[rows[0]], b = column[rows[sl_block_size(trial) - 1]];
  *found = SL_NO_GROUP;
  for (size_t group = 0; group < trial->group_count; group++) {
    const double c = column[rows[1 + group]];
    if (c != a && (c != b || *found != SL_NO_GROUP))
      return false;
    if (trial->second && column[rows[1 + trial->group_count + group]] != (c != a ? a : b))
      return false;
    *found = c != a ? group : *found;
  }
  return a == b || *found != SL_NO_GROUP;
}

bool sl_is_whole_block(sl_search *search, const size_t *rows, bool learn) {
  size_t group;
  for (size_t input = 0; input < search->rows.width; input++)
    if (!find_group(&search->trial, search->rows.columns[input], rows, &group))
      return false;
  for (size_t input = 0; input < search->rows.width && learn; input++) {
    find_group(&search->trial, search->rows.columns[input], rows, &group);
    if (search->trial.of_input[input] == SL_NO_GROUP)
      search->trial.of_input[input] = group;
  }
  return true;
}
