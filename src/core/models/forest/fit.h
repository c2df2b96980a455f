/* Fitting a forest, a few trees a step. */
#ifndef SL_FOREST_FIT_H
#define SL_FOREST_FIT_H

#include "core/models/forest/forest.h"
#include "core/models/forest/grow.h"

sl_job *sl_forest_start(const sl_data *data, sl_forest_options options, sl_error *error);

/* The forest of the trees grown so far. Before the first, it is one leaf: the mean output. */
sl_forest *sl_forest_result(const sl_job *job, sl_error *error);

/* Over the rows that have an out-of-bag prediction; NaN if that cannot be said. */
typedef struct {
  double mse; /* the mean squared error */
  double q2;  /* 1 - mse / the variance of the output */
} sl_forest_score;

/* Predicts each row from the trees whose samples lack it, or as NaN if there is none. */
sl_forest_score sl_forest_out_of_bag(const sl_job *job, double *predictions);

/* The rows that the job fits. */
size_t sl_forest_rows(const sl_job *job);

#endif
