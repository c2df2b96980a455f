/* Reading rows as SALib lays out a Saltelli design: one block after another. */
#include "core/designs/saltelli_block.h"

#include <math.h>
#include <string.h>

enum { STARTS_TRIED = 4096, FIRST_SLOTS_TRIED = 64 };

static bool share_a_value(const sl_search *search, size_t row, size_t other) {
  for (size_t input = 0; input < search->rows.width; input++) {
    const double *column = search->rows.columns[input];
    if (search->variety[input] > 0 && (column[row] == column[other] || isnan(column[other])))
      return true;
  }
  return false;
}

static bool has_a_gap(sl_rows rows, size_t row) {
  for (size_t input = 0; input < rows.width; input++)
    if (isnan(rows.columns[input][row]))
      return true;
  return false;
}

/* Gives each row after `start` the next slot that it fits, and returns the first that fits none. */
static size_t fill_from(sl_saltelli_block *block, size_t start, size_t first_slot) {
  const sl_rows rows = block->search->rows;
  const size_t size = sl_block_size(&block->search->trial);
  sl_block_start(block, start, first_slot);
  size_t row = start + 1;
  for (size_t slot = first_slot + 1; row < rows.count && slot < size; slot++, row++)
    if (!has_a_gap(rows, row))
      while (!sl_block_extend(block, row, slot))
        if (++slot == size)
          return row;
  return row;
}

/* The block's first runs may have been dropped, so its first row may be in a later slot. */
static size_t fill_best(sl_saltelli_block *block, size_t start) {
  const size_t size = sl_block_size(&block->search->trial);
  size_t best_slot = 0, most = 0;
  for (size_t slot = 0; slot < FIRST_SLOTS_TRIED && most < size - slot; slot++) {
    const size_t end = fill_from(block, start, slot);
    if (block->count == size - slot || (block->count > 4 && block->count > most))
      return end;
    best_slot = block->count > most ? slot : best_slot;
    most = sl_max(most, block->count);
    if (sl_job_cancelled(block->search->job))
      break;
  }
  return fill_from(block, start, best_slot);
}

static void try_groups(sl_saltelli_block *block, bool second) {
  sl_search *search = block->search;
  if (search->best_score == 1)
    return;
  sl_block_begin_trial(block, SL_INTERLEAVED);
  search->trial.second = second;
  for (size_t start = 0; start + 1 < search->rows.count;) {
    if (sl_trial_is_hopeless(search, start))
      return;
    const bool linked = share_a_value(search, start, start + 1);
    start = linked ? fill_best(block, start) : start + 1;
    if (linked && block->count > 1)
      sl_block_commit(block);
  }
  sl_block_end_trial(block);
}

/* How many rows after `start` differ from it in inputs that none before them did. */
static size_t count_groups(sl_rows rows, size_t start, bool *changed) {
  memset(changed, 0, rows.width);
  size_t count = 0;
  for (size_t row = start + 1; row < rows.count && count < rows.width; row++, count++)
    for (size_t input = 0; input < rows.width; input++)
      if (rows.columns[input][row] != rows.columns[input][start]) {
        if (changed[input])
          return count;
        changed[input] = true;
      }
  return count;
}

static bool starts_block(sl_search *search, size_t start, size_t *rows, bool learn) {
  const size_t size = sl_block_size(&search->trial);
  for (size_t slot = 0; slot < size; slot++)
    rows[slot] = start + slot;
  return start + size <= search->rows.count && sl_is_whole_block(search, rows, learn);
}

/* Sets the trial to the shape that most of the early whole blocks have, and to their groups. */
static bool learn_groups(sl_search *search, size_t *rows) {
  sl_structure *trial = &search->trial;
  const size_t starts = sl_min(search->rows.count, STARTS_TRIED);
  bool *changed = SL_ALLOC(search->pool, bool, search->rows.width);
  size_t *votes = SL_ALLOC(search->pool, size_t, 2 * search->rows.width + 2), winner = 0;
  trial->layout = SL_INTERLEAVED;
  for (size_t start = 0; start < starts && !search->pool->failed; start++) {
    if (sl_job_cancelled(search->job))
      return false;
    trial->group_count = count_groups(search->rows, start, changed);
    for (size_t second = 2; trial->group_count > 1 && second-- > 0;) {
      const size_t shape = 2 * trial->group_count + second;
      trial->second = second;
      votes[shape] += starts_block(search, start, rows, false) ? sl_block_size(trial) : 0;
      winner = votes[shape] > votes[winner] ? shape : winner;
    }
  }
  sl_clear_groups(search, winner / 2);
  trial->second = winner % 2;
  for (size_t start = 0; start < starts && winner > 0;)
    start += starts_block(search, start, rows, true) ? sl_block_size(trial) : 1;
  return winner > 0 && sl_groups_are_whole(search);
}

void sl_read_interleaved(sl_search *search) {
  sl_saltelli_block block = sl_saltelli_block_new(search);
  if (search->pool->failed)
    return;
  if (learn_groups(search, block.rows))
    try_groups(&block, search->trial.second);
  /* With many inputs and runs dropped, no block may be whole. */
  if (search->best_score > 0 && search->best.layout == SL_INTERLEAVED)
    return;
  sl_group_singly(search);
  try_groups(&block, false);
  try_groups(&block, true);
}
