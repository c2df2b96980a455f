/* A process conditioned on the first `count` runs, and their likelihood. K is the kernel between
   those runs, plus nugget / weight on the diagonal. */
#ifndef SL_GP_POSTERIOR_H
#define SL_GP_POSTERIOR_H

#include "core/models/gp/process.h"

typedef struct {
  const sl_runs *runs;
  const sl_job *job;
  size_t count, stride;
  double cost; /* minus the restricted log likelihood at the best variance; infinite if singular */
  double mean, variance;
  double *coefficients; /* K^-1 (y - mean) */

  double *places;           /* of each axis in turn */
  double *product;          /* K below the diagonal, and zeros from there to a whole vector */
  double *factor;           /* L, where K = L L' */
  double *ones, *residuals; /* L^-1 1 and L^-1 (y - mean) */
  double *work;
} sl_posterior;

/* Room for up to `count` runs and `axis_count` axes. The pool may fail. */
sl_posterior sl_posterior_room(const sl_runs *runs, size_t count, size_t axis_count,
                               const sl_job *job, sl_pool *pool);

static inline sl_places sl_posterior_places(const sl_posterior *fit) {
  return (sl_places){fit->places, fit->stride};
}

sl_status sl_condition(const sl_process *process, size_t count, sl_posterior *fit, sl_error *error);

/* Likewise, but raises the nugget until K is positive definite and the rounding, as below, is at
   most `most_rounding`. */
sl_status sl_condition_stably(sl_process *process, size_t count, double most_rounding,
                              sl_posterior *fit, sl_error *error);

/* About the relative error of a sum over all pairs of terms, as the index engine takes. */
double sl_posterior_rounding(const sl_posterior *fit);

/* Each has a value, or a row, for each learnt number. */
typedef struct {
  double *gradient; /* of the cost */
  /* The average information (Gilmour, Thompson and Cullis, 1995), which stands in for a Hessian. */
  double *information;
  /* The sum of squares by which it moves the fitted values, over the leave-one-out error. */
  double *influence;
} sl_slopes;

/* This uses up `factor` and `product`. */
sl_status sl_posterior_slopes(const sl_process *process, sl_posterior *fit, sl_slopes slopes,
                              sl_error *error);

/* Each run's prediction from all the others. This too uses up `factor`. */
void sl_posterior_leave_one_out(sl_posterior *fit, double *predictions);

/* The trace of the matrix that takes y to the fitted values. This too uses up `factor`. */
double sl_posterior_freedom(const sl_process *process, sl_posterior *fit);

#endif
