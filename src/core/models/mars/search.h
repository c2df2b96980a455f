/* The search for the best factor to multiply one parent by. Old columns of Q never change, so a
   search keeps what they explain of each candidate, and visits each column once. */
#ifndef SL_MARS_SEARCH_H
#define SL_MARS_SEARCH_H

#include "core/models/mars/grid.h"
#include "core/models/mars/span.h"

/* A parent's values, on the rows where it is positive. */
typedef struct {
  size_t count;
  uint32_t *rows;
  double *values;
} sl_support;

/* With c = parent * max(0, knot - x), l the same at the last knot (so linear), r the residual and
   ~ the part outside the span: c~.c~, c~.l~ and c.r. A knot that is not allowed has infinite norm.
 */
typedef struct {
  sl_lanes norm, cross, pull;
} sl_knot_sums;

typedef struct {
  size_t seen; /* columns of Q */
  bool closed[SL_GRID_LANES];
  sl_knot_sums *sums; /* one a knot */
  /* Found for each lane: the fall in the residual sum of squares, and the knot that gives it. The
     last knot stands for a linear factor. */
  double gain[SL_GRID_LANES];
  size_t knot[SL_GRID_LANES];
} sl_knot_search;

/* A knot must beat the linear factor by `knot_cost`. Both searches end early, with nothing of use,
   if `job` is cancelled. */
void sl_search_knots(sl_knot_search *search, const sl_grid *grid, const sl_support *parent,
                     const sl_span *span, sl_spacing spacing, double knot_cost, const sl_job *job);

typedef struct {
  size_t input, level_count;
  size_t seen;
  bool closed;
  /* With c the parent on one level alone: c.c, c.r, and Q'c in a row of the span's capacity. */
  double *norms, *pulls, *overlaps;
  double gain;    /* less what so wide a choice would gain on noise */
  double *subset; /* 1 for each level that is in it */
} sl_subset_search;

/* Gives a search with levels its arrays. The pool may fail. */
void sl_subset_search_allocate(sl_subset_search *search, size_t capacity, sl_pool *pool);

sl_status sl_search_subsets(sl_subset_search *search, const double *codes, const sl_support *parent,
                            const sl_span *span, const sl_job *job, sl_pool *scratch,
                            sl_error *error);

#endif
