/* Sampling what a forest's main effects leave: r = f - E f - the sum of the main effects. */
#ifndef SL_FOREST_SAMPLE_H
#define SL_FOREST_SAMPLE_H

#include "core/indices/forest_effects.h"
#include "core/inputs/design.h"

typedef struct {
  const sl_forest_effects *effects;
  sl_groups groups;
  const size_t *dimensions; /* of each input in row A; the next dimension gives row B */
  const bool *open;         /* the groups to sample */
  size_t leader;            /* the group that matters most, which is always open */
  bool closed_too;          /* whether to find `closed` */
} sl_forest_sampler;

/* Sums over pairs of rows, where C is A with one group from B. Adds to `sums`, which holds

     (r(A)^2 + r(C)^2) / 2   once, with the leader's C, for the variance of r
     (r(A) - r(C))^2 / 2     per group, for its total variance in r
     r(B) (r(C) - r(A))      per group, for its closed variance in r */
sl_status sl_forest_sample(const sl_forest_sampler *sampler, const sl_design *design, size_t first,
                           size_t count, const sl_job *job, sl_pool *scratch, double *sums,
                           sl_error *error);

#endif
