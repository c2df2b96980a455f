/* Reading rows as R's packages lay out a Saltelli design: all of A, all of B, then each A[B] and
   each B[A] in turn. One whole block anchors a cursor in each of these sections, and the cursors
   then move together. */
#include "core/designs/saltelli_block.h"

#include <math.h>
#include <string.h>

enum { ANCHORS_TRIED = 64, MISSES_ALLOWED = 4, MOST_GROUPS_SOUGHT = 32, LOOK_AHEAD = 8 };

typedef struct {
  sl_search *search;
  sl_saltelli_block block;
  size_t *anchor, *candidate, *cursors; /* a row for each slot */
  double *point, *agreements;
} reader;

/* Where the `row`th row of a slot's section would be, if all sections were of one length. */
static size_t expected_row(const sl_search *search, size_t slot, size_t row) {
  const size_t size = sl_block_size(&search->trial);
  const size_t section = slot == 0 ? 0 : slot == size - 1 ? 1 : slot + 1;
  return section * search->rows.count / size + row;
}

/* With no run dropped, every block is where it is expected. */
static bool anchor_exactly(const reader *self) {
  sl_search *search = self->search;
  const size_t size = sl_block_size(&search->trial);
  if (search->rows.count % size != 0)
    return false;
  for (size_t row = sl_min(search->rows.count / size, ANCHORS_TRIED); row-- > 0;) {
    for (size_t slot = 0; slot < size; slot++)
      self->anchor[slot] = expected_row(search, slot, row);
    if (!sl_is_whole_block(search, self->anchor, true))
      return false;
  }
  return true;
}

/* How far dropped runs may have moved a row: many times the spread of a binomial count. */
static size_t most_drift(sl_rows rows) {
  return (size_t)sqrt((double)rows.count);
}

/* Finds the row near its expected place that agrees with `point` in the most inputs. */
static size_t find_likest(const reader *self, size_t slot, size_t row) {
  const sl_rows rows = self->search->rows;
  const size_t middle = expected_row(self->search, slot, row);
  const size_t reach =
      sl_min(most_drift(rows), rows.count / sl_block_size(&self->search->trial) / 2);
  const size_t from = middle - reach, count = sl_min(middle + reach + 1, rows.count) - from;
  memset(self->agreements, 0, count * sizeof(double));
  for (size_t input = 0; input < rows.width; input++) {
    const double *column = rows.columns[input] + from, value = self->point[input];
#pragma omp simd
    for (size_t at = 0; at < count; at++)
      self->agreements[at] += column[at] == value ? 1 : 0;
  }
  size_t best = reach;
  for (size_t at = 0; at < count; at++)
    best = self->agreements[at] > self->agreements[best] ? at : best;
  return self->candidate[slot] = from + best;
}

/* Finds each A[B] of the A in `row`, and makes `point` their B. Returns how many fitted. */
static size_t find_hybrids(const reader *self, size_t row) {
  const sl_rows rows = self->search->rows;
  double *b = self->block.b;
  for (size_t input = 0; input < rows.width; input++)
    b[input] = self->point[input] = rows.columns[input][row];
  for (size_t group = 0; group < self->search->trial.group_count; group++) {
    const size_t found = find_likest(self, 1 + group, row);
    size_t changed = 0;
    for (size_t input = 0; input < rows.width; input++)
      if (rows.columns[input][found] != self->point[input]) {
        if (b[input] != self->point[input] || ++changed == rows.width)
          return group;
        b[input] = rows.columns[input][found];
      }
  }
  memcpy(self->point, b, rows.width * sizeof(double));
  return self->search->trial.group_count;
}

static bool anchor_by_search(const reader *self) {
  sl_search *search = self->search;
  const size_t groups = search->trial.group_count, size = sl_block_size(&search->trial);
  const size_t tries = sl_min(search->rows.count / size, ANCHORS_TRIED);
  for (size_t row = 0, misses = 0, hits = 0; row < tries && misses < MISSES_ALLOWED + 4 * hits;
       row++) {
    const size_t fitted = find_hybrids(self, row);
    *(fitted < sl_min(groups, 3) ? &misses : &hits) += 1;
    self->candidate[0] = row;
    for (size_t slot = 1 + groups; slot < size && fitted == groups; slot++)
      find_likest(self, slot, row);
    if (fitted == groups && sl_is_whole_block(search, self->candidate, true)) {
      memcpy(self->anchor, self->candidate, size * sizeof(size_t));
      if (sl_groups_are_whole(search))
        return true;
    }
    if (sl_job_cancelled(search->job))
      break;
  }
  return false;
}

static bool is_free(const sl_search *search, size_t row) {
  return row < search->rows.count && search->trial.block[row] == 0;
}

/* Starts a block at one cursor, and adds what fits from at or just past the others. */
static void gather(reader *self, size_t seed, size_t direction, size_t look_ahead) {
  const size_t size = sl_block_size(&self->search->trial);
  sl_block_start(&self->block, self->cursors[seed], seed);
  for (size_t turn = 1; turn < size; turn++) {
    const size_t slot = (seed + turn) % size;
    size_t row = self->cursors[slot];
    for (size_t tried = 0; tried < look_ahead && is_free(self->search, row);
         tried++, row += direction)
      if (sl_block_extend(&self->block, row, slot))
        break;
  }
}

/* A cursor whose run was dropped is ahead of the rest, so the next block is the one that most
   cursors are at. */
static bool take_next_block(reader *self, size_t direction) {
  const size_t size = sl_block_size(&self->search->trial);
  size_t best_seed = 0, most = 0;
  for (size_t seed = 0; seed < size && 2 * most <= size; seed++)
    if (is_free(self->search, self->cursors[seed])) {
      gather(self, seed, direction, 1);
      best_seed = self->block.count > most ? seed : best_seed;
      most = sl_max(most, self->block.count);
    }
  if (most == 0)
    return false;
  if (most < size)
    gather(self, best_seed, direction, LOOK_AHEAD);
  for (size_t member = 0; member < self->block.count; member++)
    self->cursors[self->block.slots[member]] = self->block.rows[member] + direction;
  if (self->block.count > 1)
    sl_block_commit(&self->block);
  return true;
}

/* Goes back from the anchor, where row -1 wraps round to one that is not free, and then forward. */
static void try_anchor(reader *self, bool exact) {
  sl_search *search = self->search;
  const size_t size = sl_block_size(&search->trial);
  sl_block_begin_trial(&self->block, SL_STACKED);
  for (size_t slot = 0; slot < size; slot++)
    self->cursors[slot] = self->anchor[slot] - 1;
  while (!exact && is_free(search, self->cursors[0]) && take_next_block(self, (size_t)-1))
    continue;
  memcpy(self->cursors, self->anchor, size * sizeof(size_t));
  for (size_t turns = 0; take_next_block(self, 1); turns++)
    if (sl_trial_is_hopeless(search, turns))
      return;
  sl_block_end_trial(&self->block);
}

static void try_shape(reader *self, size_t groups, bool second) {
  sl_search *search = self->search;
  sl_clear_groups(search, groups);
  search->trial.layout = SL_STACKED;
  search->trial.second = second;
  if (search->best_score > 0.9 || 2 * sl_block_size(&search->trial) > search->rows.count)
    return;
  const bool single = groups == search->rows.width, exact = anchor_exactly(self);
  if (exact && single && !sl_groups_are_whole(search))
    sl_group_singly(search);
  if (!exact)
    sl_clear_groups(search, groups);
  if (exact ? sl_groups_are_whole(search)
            : (single || groups <= MOST_GROUPS_SOUGHT) && anchor_by_search(self))
    try_anchor(self, exact);
}

void sl_read_stacked(sl_search *search) {
  const size_t width = search->rows.width, most_slots = 2 * width + 2;
  reader self = {search,
                 sl_saltelli_block_new(search),
                 SL_ALLOC(search->pool, size_t, most_slots),
                 SL_ALLOC(search->pool, size_t, most_slots),
                 SL_ALLOC(search->pool, size_t, most_slots),
                 SL_ALLOC(search->pool, double, width),
                 SL_ALLOC(search->pool, double, 2 * most_drift(search->rows) + 1)};
  for (size_t groups = width; groups > 1 && !search->pool->failed; groups--) {
    try_shape(&self, groups, true);
    try_shape(&self, groups, false);
  }
}
