/* Tests of independence between every two variables of a sample. */
#ifndef SL_DEPENDENCE_PAIRS_H
#define SL_DEPENDENCE_PAIRS_H

#include "core/dependence/sample.h"

typedef struct {
  float chance;      /* a p-value; 1 where it is plainly large */
  float strength;    /* like the size of a correlation, whatever the shape of the dependence */
  float closeness;   /* how well either predicts the ranks of the other, as a correlation */
  float correlation; /* of the normal scores; 0 with a category */
  bool excused;      /* no more alike than two coordinates of one Sobol' sequence may be */
} sl_pair;

/* Fills the symmetric width x width matrix `pairs`, but for its diagonal. */
sl_status sl_test_pairs(const sl_sample *sample, const sl_job *job, sl_pair *pairs,
                        sl_error *error);

/* The p-value of the share `explained` of a variable's variance by `regressors` others. `spikes`
   is the mean square product of the variable and its fit, both standardised. */
double sl_regression_chance(size_t count, size_t regressors, double explained, double spikes);

#endif
