/* Some rows of a table's inputs, with their ranks and normal scores. */
#ifndef SL_DEPENDENCE_SAMPLE_H
#define SL_DEPENDENCE_SAMPLE_H

#include "core/base/job.h"
#include "core/base/units.h"

/* Rows in random order, except that the first row drawn of each unit, its leader, comes before all
   the others. So the leaders are independent of each other. */
typedef struct {
  size_t count, leaders;
  uint32_t *rows;
  uint32_t *leader_of; /* the position of each row's leader */
} sl_picked;

/* Picks at most `most` of `count` rows, in memory from `pool`. */
sl_status sl_pick_rows(size_t count, sl_units units, size_t most, uint64_t seed, sl_pool *pool,
                       sl_picked *picked, sl_error *error);

typedef struct {
  double *values;
  double *sorted;
  double *ranks;  /* in (0, 1); equal values share their mean rank */
  double *scores; /* the normal quantiles of the ranks, standardised */
  size_t distinct;
  bool categorical;
  bool in_sequence; /* it is a coordinate of a short Sobol' sequence */
} sl_variable;

typedef struct {
  size_t count, width;
  sl_variable *variables;
} sl_sample;

/* The `count` given rows of `x`, or its first for NULL. `categorical` may be NULL. */
sl_status sl_take_sample(sl_rows x, const bool *categorical, size_t count, const uint32_t *rows,
                         const sl_job *job, sl_pool *pool, sl_sample *sample, sl_error *error);

/* Takes from `column` its mean and its projections on `earlier` columns of `count` values, which
   are orthogonal with mean square 1 or 0, and leaves it like them. False if nothing was left. */
bool sl_orthonormalise(size_t count, size_t earlier, const double *basis, double *column);

/* The mean of (a b)^2. */
double sl_mean_square_product(size_t count, const double *a, const double *b);

#endif
