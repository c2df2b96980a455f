/* Recognising a Saltelli or a Morris design from its rows alone. Only the equality of values
   counts, so rounding does no harm. Several readings of the rows are tried, and the one that
   explains them best is kept, if it explains enough. */
#ifndef SL_STRUCTURE_H
#define SL_STRUCTURE_H

#include "core/base/job.h"

typedef enum { SL_ORDINARY_ROWS, SL_INTERLEAVED, SL_STACKED, SL_TRAJECTORIES } sl_layout;

/* One reading. A Saltelli block's slots are A, each A[B], with `second` each B[A], and B. */
typedef struct {
  sl_layout layout;
  bool second;
  size_t group_count;
  size_t *of_input; /* each input's group, or SL_NO_GROUP for a constant that the design ignores */
  size_t blocks, placed, in_whole_blocks; /* the last two count rows */
  size_t *block;                          /* of each row, from 1; 0 for a row in none */
  size_t *slot;
} sl_structure;

#define SL_NO_GROUP ((size_t)-1)

size_t sl_block_size(const sl_structure *structure);

/* The arrays of `found` belong to `pool`. */
sl_status sl_recognise(sl_rows rows, const sl_job *job, sl_pool *pool, sl_structure *found,
                       sl_error *error);

/* What follows is shared by the readers. */

typedef struct {
  sl_rows rows;
  const sl_job *job;
  sl_pool *pool;
  double *variety; /* for each column, the chance that two unrelated rows differ */
  double *near;    /* and a gap far smaller than two such rows usually have */
  double *apart;   /* and the chance that theirs is wider than that */
  double bits;     /* how surprising it would be if they agreed in every column */
  sl_structure trial, best;
  double best_score;
} sl_search;

/* Forgets the trial's blocks, and keeps its groups. */
void sl_begin_trial(sl_search *search, sl_layout layout);

/* Sets the trial's groups: one for each input, or none yet. */
void sl_group_singly(sl_search *search);
void sl_clear_groups(sl_search *search, size_t group_count);

/* Whether each group has an input, and each input that varies has a group. */
bool sl_groups_are_whole(const sl_search *search);

/* Ends a block of the trial whose `count` rows are marked with the next block's number. */
void sl_count_block(sl_search *search, size_t count);

/* Whether the trial, `seen` rows in, is already too poor to go on with. */
bool sl_trial_is_hopeless(const sl_search *search, size_t seen);

/* Keeps the trial if it is the best so far. */
void sl_judge_trial(sl_search *search);

void sl_read_trajectories(sl_search *search);
void sl_read_interleaved(sl_search *search);
void sl_read_stacked(sl_search *search);

#endif
