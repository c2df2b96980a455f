/* A posterior over functions: Gaussian processes on a warped output, averaged over their
   hyperparameters (Oakley and O'Hagan, 2004). prior.h has the model. */
#ifndef SL_POSTERIOR_H
#define SL_POSTERIOR_H

#include "core/base/units.h"
#include "core/models/data.h"
#include "core/models/draws/paths.h"

typedef struct {
  sl_units clusters, folds;
  double noise;         /* its variance, where that is known; otherwise NaN */
  size_t chains, steps; /* of each chain */
  size_t states;        /* kept from each */
  uint64_t seed;
} sl_posterior_request;

/* One value of the hyperparameters. */
typedef struct {
  const sl_paths *paths; /* of the mean response */
  double noise;          /* its variance, on the output's scale */
} sl_posterior_state;

typedef struct {
  size_t count;
  sl_posterior_state *states; /* the chains take turns */
  sl_column *residuals;       /* of each row, when its fold is held out */
  const sl_linked *model;     /* the mean, in the state that predicts most like all together */
  sl_link link;               /* that state's, without noise */
} sl_posterior_result;

/* What `request` points to must outlast the job. */
sl_job *sl_posterior_start(const sl_data *data, const sl_posterior_request *request,
                           sl_error *error);

const sl_posterior_result *sl_posterior_found(const sl_job *job);

#endif
