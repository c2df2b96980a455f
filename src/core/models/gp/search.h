/* The search for a process's most probable traits and noise: Levenberg-Marquardt steps on the
   likelihood of the first few runs, under mild priors. Axes that do nothing are dropped, and those
   that do much learn more of their traits. */
#ifndef SL_GP_SEARCH_H
#define SL_GP_SEARCH_H

#include "core/models/gp/posterior.h"

typedef struct {
  sl_process *process;
  sl_posterior *fit;
  const bool *evident; /* for each input, whether it must be kept */
  size_t steps;        /* taken so far */
  double damping;
} sl_gp_search;

/* An axis at the centre of the priors, whose input alone explains about `explained` of the
   output, among `axis_count`. */
void sl_gp_axis_guess(sl_gp_axis *axis, double explained, size_t axis_count);

/* Takes one step from a process that `fit` is conditioned on, and leaves `fit` conditioned on the
   new one. `gain` is the fall in cost. With `all_runs`, no more runs will come to speak for an
   axis, so it is dropped sooner. */
sl_status sl_gp_search_step(sl_gp_search *search, bool all_runs, double *gain, sl_error *error);

/* The cost with the priors, and 1 for each axis: for comparing processes on the same runs. */
double sl_gp_search_cost(const sl_gp_search *search);

#endif
