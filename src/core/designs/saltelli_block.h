/* One block of a Saltelli design while it is pieced together: what is known so far of its two base
   points, under the groups of a search's trial. */
#ifndef SL_SALTELLI_BLOCK_H
#define SL_SALTELLI_BLOCK_H

#include "core/designs/structure.h"

typedef struct {
  sl_search *search;
  double *a, *b; /* NaN until known */
  size_t count;
  size_t *rows, *slots;
  /* Over the trial's blocks: in how many cells A and B differ, and would if they were unrelated;
     and for each input, in how many A is the greater, and B. */
  double differing, expected;
  size_t *a_greater, *b_greater;
} sl_saltelli_block;

/* Allocates from the search's pool, which may fail. */
sl_saltelli_block sl_saltelli_block_new(sl_search *search);

void sl_block_begin_trial(sl_saltelli_block *block, sl_layout layout);

/* Empties the block, and puts `row` in `slot`. */
void sl_block_start(sl_saltelli_block *block, size_t row, size_t slot);

/* Puts `row` in `slot`, if it agrees with what is known in some input and disagrees in none. */
bool sl_block_extend(sl_saltelli_block *block, size_t row, size_t slot);

/* Adds the block to the trial. */
void sl_block_commit(sl_saltelli_block *block);

/* Judges the trial, if its A and B look like two samples of one distribution. */
void sl_block_end_trial(const sl_saltelli_block *block);

/* Whether the rows, one for each slot, are a whole block under some grouping. With `learn`, the
   inputs in which its A and B differ then join their groups in the trial. */
bool sl_is_whole_block(sl_search *search, const size_t *rows, bool learn);

#endif
