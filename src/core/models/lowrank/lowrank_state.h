/* A low-rank fit in progress, and the sweeps that improve it. Outputs are standardised, and turned
   so that their long tail points up. */
#ifndef SL_LOWRANK_STATE_H
#define SL_LOWRANK_STATE_H

#include "core/base/job.h"
#include "core/models/lowrank/spline_fit.h"

enum { SL_HIGHEST_RANK = 8 };

/* What every fit to one table shares. */
typedef struct {
  const sl_job *job;
  size_t rows, width, largest_space;
  sl_spline_input *inputs;
  double *y; /* at least 0, with variance 1 */
  double least_offset;
  sl_spline_work *work;
  double *target, *others, *product, *suffixes;
} sl_lowrank_table;

/* y = intercept + sum of scale * product of splines; or, on the log scale,
   log(y - intercept) = scale + sum of splines. */
typedef struct {
  bool logarithmic;
  size_t rank;
  double intercept, scales[SL_HIGHEST_RANK];
  sl_spline *splines; /* term after term */
  double *residuals;
  double score; /* GCV, on the log scale times the squared Jacobian; comparable across fits */
} sl_lowrank_state;

/* A fit with no terms, and room for `rank`. The pool may fail. */
void sl_lowrank_state_new(const sl_lowrank_table *table, size_t rank, sl_pool *pool,
                          sl_lowrank_state *state);
void sl_lowrank_copy(const sl_lowrank_table *table, const sl_lowrank_state *from,
                     sl_lowrank_state *to);

/* Three ways to begin: on the log scale; from such a fit; and with one more term. */
void sl_lowrank_begin_log(const sl_lowrank_table *table, sl_lowrank_state *state);
void sl_lowrank_exponentiate(const sl_lowrank_table *table, sl_lowrank_state *state);
void sl_lowrank_add_term(const sl_lowrank_table *table, sl_lowrank_state *state);

/* Refits every spline once, and updates the score. The sweep after a beginning must search. */
void sl_lowrank_sweep(const sl_lowrank_table *table, bool search, sl_lowrank_state *state);

#endif
