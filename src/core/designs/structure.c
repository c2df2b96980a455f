#include "core/designs/structure.h"

#include "core/base/random.h"

#include <math.h>
#include <string.h>

enum { SAMPLED_PAIRS = 256, PATIENCE = 32 };

/* Rows of few, coarse inputs often agree by chance, so more of them must be in whole blocks. */
static bool is_beyond_chance(const sl_search *search) {
  const double whole = (double)search->trial.in_whole_blocks / (double)search->rows.count;
  if (search->bits >= 12)
    return search->trial.blocks >= 2;
  if (search->trial.blocks < 8 && search->bits < 6)
    return search->trial.blocks >= 3 && whole == 1;
  return whole >= (search->bits >= 6 ? 0.5 : search->bits >= 3.5 ? 0.7 : 0.9);
}

size_t sl_block_size(const sl_structure *structure) {
  if (structure->layout == SL_TRAJECTORIES)
    return structure->group_count + 1;
  return (structure->second ? 2 : 1) * structure->group_count + 2;
}

void sl_begin_trial(sl_search *search, sl_layout layout) {
  sl_structure *trial = &search->trial;
  if (trial->placed > 0)
    memset(trial->block, 0, search->rows.count * sizeof *trial->block);
  trial->layout = layout;
  trial->blocks = trial->placed = trial->in_whole_blocks = 0;
}

void sl_group_singly(sl_search *search) {
  search->trial.group_count = search->rows.width;
  for (size_t input = 0; input < search->rows.width; input++)
    search->trial.of_input[input] = input;
}

void sl_clear_groups(sl_search *search, size_t group_count) {
  search->trial.group_count = group_count;
  for (size_t input = 0; input < search->rows.width; input++)
    search->trial.of_input[input] = SL_NO_GROUP;
}

bool sl_groups_are_whole(const sl_search *search) {
  const size_t *of_input = search->trial.of_input;
  for (size_t input = 0; input < search->rows.width; input++)
    if (of_input[input] == SL_NO_GROUP && search->variety[input] > 0)
      return false;
  for (size_t group = 0; group < search->trial.group_count; group++) {
    size_t input = 0;
    while (input < search->rows.width && of_input[input] != group)
      input++;
    if (input == search->rows.width)
      return false;
  }
  return true;
}

void sl_count_block(sl_search *search, size_t count) {
  sl_structure *trial = &search->trial;
  trial->blocks++;
  trial->placed += count;
  trial->in_whole_blocks += count == sl_block_size(trial) ? count : 0;
}

bool sl_trial_is_hopeless(const sl_search *search, size_t seen) {
  const sl_structure *trial = &search->trial;
  return seen > 2 * trial->placed + PATIENCE ||
         trial->blocks > 3 * trial->placed / sl_block_size(trial) + PATIENCE ||
         sl_job_cancelled(search->job);
}

void sl_judge_trial(sl_search *search) {
  const sl_structure trial = search->trial;
  const double rows = (double)search->rows.count, placed = (double)trial.placed;
  const double filled = placed / ((double)trial.blocks * (double)sl_block_size(&trial));
  const double score = filled * placed / rows;
  if (is_beyond_chance(search) && filled >= 0.6 && score >= 0.5 && score > search->best_score) {
    search->trial = search->best;
    search->best = trial;
    search->best_score = score;
    search->trial.group_count = trial.group_count;
    memcpy(search->trial.of_input, trial.of_input, search->rows.width * sizeof(size_t));
  }
}

static void measure_variety(sl_search *search) {
  for (size_t input = 0; input < search->rows.width; input++) {
    const double *column = search->rows.columns[input];
    sl_random stream = sl_random_stream(0, input);
    double differing = 0, measured = 0, log_gaps = 0, gaps[SAMPLED_PAIRS];
    for (size_t pair = 0; pair < SAMPLED_PAIRS; pair++) {
      const double one = column[sl_random_below(&stream, search->rows.count)];
      const double other = column[sl_random_below(&stream, search->rows.count)];
      gaps[pair] = fabs(one - other);
      differing += one != other;
      if (isnormal(gaps[pair])) {
        log_gaps += log(gaps[pair]);
        measured++;
      }
    }
    search->near[input] = exp(log_gaps / fmax(measured, 1)) / 10;
    for (size_t pair = 0; pair < SAMPLED_PAIRS; pair++)
      search->apart[input] += (gaps[pair] > search->near[input]) / (double)SAMPLED_PAIRS;
    search->variety[input] = differing / SAMPLED_PAIRS;
    search->bits -= log2(1 - differing / (SAMPLED_PAIRS + 1));
  }
}

static sl_structure new_structure(sl_rows rows, sl_pool *pool) {
  return (sl_structure){.of_input = SL_ALLOC(pool, size_t, rows.width),
                        .block = SL_ALLOC(pool, size_t, rows.count),
                        .slot = SL_ALLOC(pool, size_t, rows.count)};
}

sl_status sl_recognise(sl_rows rows, const sl_job *job, sl_pool *pool, sl_structure *found,
                       sl_error *error) {
  static void (*const readers[])(sl_search *) = {sl_read_trajectories, sl_read_interleaved,
                                                 sl_read_stacked};
  *found = (sl_structure){0};
  if (rows.width < 2 || rows.count < 6)
    return SL_OK;
  sl_search search = {.rows = rows,
                      .job = job,
                      .pool = pool,
                      .variety = SL_ALLOC(pool, double, rows.width),
                      .near = SL_ALLOC(pool, double, rows.width),
                      .apart = SL_ALLOC(pool, double, rows.width),
                      .trial = new_structure(rows, pool),
                      .best = new_structure(rows, pool)};
  if (!pool->failed)
    measure_variety(&search);
  for (size_t reader = 0; reader < sizeof readers / sizeof *readers; reader++)
    if (!pool->failed && search.best_score < 1)
      readers[reader](&search);
  if (sl_job_cancelled(job))
    return sl_fail(error, SL_CANCELLED, "interrupted");
  *found = search.best;
  return pool->failed ? sl_out_of_memory(error) : SL_OK;
}
