/* Reading rows as Morris trajectories: each row moves a group that has not moved yet. */
#include "core/designs/structure.h"

#include <string.h>

enum { STARTS_TRIED = 2048, GROUPINGS_TRIED = 16 };

typedef struct {
  sl_search *search;
  size_t *moved_at;   /* for each group, the last row that moved it */
  size_t *lone_moves; /* and how often it moved alone */
} reader;

/* How many groups `row` moves; more than there are, if one has moved already since row `start`. */
static size_t count_moved(const reader *self, size_t start, size_t row, size_t *last_moved) {
  const sl_search *search = self->search;
  size_t moved = 0;
  for (size_t input = 0; input < search->rows.width; input++) {
    const double *column = search->rows.columns[input];
    const size_t group = search->trial.of_input[input];
    if (column[row] == column[row - 1] || (group != SL_NO_GROUP && self->moved_at[group] == row))
      continue;
    if (group == SL_NO_GROUP || self->moved_at[group] > start)
      return search->rows.width + 1;
    self->moved_at[group] = row;
    *last_moved = group;
    moved++;
  }
  return moved;
}

/* Where runs were dropped, a row moves several groups. Where a discrete input kept its value, it
   moves none. */
static size_t trajectory_end(const reader *self, size_t start) {
  const size_t groups = self->search->trial.group_count;
  size_t row = start + 1;
  for (size_t steps = 0, group = 0; row < self->search->rows.count && steps < groups; row++) {
    const size_t moved = count_moved(self, start, row, &group);
    if (moved > (groups + 1) / 2)
      break;
    self->lone_moves[group] += moved == 1;
    steps += sl_max(moved, 1);
  }
  return row;
}

static void try_groups(const reader *self) {
  sl_search *search = self->search;
  sl_structure *trial = &search->trial;
  sl_begin_trial(search, SL_TRAJECTORIES);
  trial->second = false;
  memset(self->moved_at, 0, search->rows.width * sizeof(size_t));
  memset(self->lone_moves, 0, search->rows.width * sizeof(size_t));
  for (size_t start = 0, end; start < search->rows.count; start = end) {
    if (sl_trial_is_hopeless(search, start))
      return;
    end = trajectory_end(self, start);
    for (size_t row = start; row < end && end - start > 1; row++) {
      trial->block[row] = trial->blocks + 1;
      trial->slot[row] = row - start;
    }
    if (end - start > 1)
      sl_count_block(search, end - start);
  }
  /* In a grid, only the fastest column ever moves alone. */
  for (size_t group = 0; group < trial->group_count; group++)
    if (5 * self->lone_moves[group] < trial->blocks)
      return;
  sl_judge_trial(search);
}

/* Takes the rows from `start` for a whole trajectory, and what each one moves for a group. */
static bool groups_from(sl_search *search, size_t start) {
  sl_structure *trial = &search->trial;
  sl_clear_groups(search, 0);
  for (size_t row = start + 1; row < search->rows.count; row++) {
    bool moved = false;
    for (size_t input = 0; input < search->rows.width; input++) {
      if (search->rows.columns[input][row] == search->rows.columns[input][row - 1])
        continue;
      if (trial->of_input[input] != SL_NO_GROUP)
        return false;
      trial->of_input[input] = trial->group_count;
      moved = true;
    }
    trial->group_count++;
    if (!moved || sl_groups_are_whole(search))
      return moved && trial->group_count > 1;
  }
  return false;
}

void sl_read_trajectories(sl_search *search) {
  const reader self = {search, SL_ALLOC(search->pool, size_t, search->rows.width),
                       SL_ALLOC(search->pool, size_t, search->rows.width)};
  if (search->pool->failed)
    return;
  sl_group_singly(search);
  try_groups(&self);
  const size_t starts = sl_min(search->rows.count, STARTS_TRIED);
  for (size_t start = 0, tried = 0; start < starts && tried < GROUPINGS_TRIED; start++) {
    if (search->best_score > 0.9 || sl_job_cancelled(search->job))
      return;
    if (groups_from(search, start) && search->trial.group_count < search->rows.width) {
      try_groups(&self);
      tried++;
    }
  }
}
