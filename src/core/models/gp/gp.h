/* Fitting a Gaussian process. */
#ifndef SL_GP_H
#define SL_GP_H

#include "core/models/gp/process.h"
#include "core/models/products/products.h"

typedef struct {
  uint64_t seed;
  double effort; /* in (0, 1] */
  /* An earlier fit, or NULL. Of its axes, only the inputs, parts and traits are read. */
  const sl_process *earlier;
  bool fixed; /* whether to keep it as it is, or to search on from it */
} sl_gp_options;

/* What the job has found so far. It all belongs to the job, and lasts until its next step. */
typedef struct {
  const sl_products *model; /* NULL before the first step */
  const sl_process *process;
  double noise;         /* its standard deviation, in the output's units */
  const sl_column *loo; /* leave-one-out predictions, when done and solved exactly; or NULL */
} sl_gp_result;

sl_job *sl_gp_start(const sl_data *data, const sl_gp_options *options, sl_error *error);

sl_gp_result sl_gp_result_of(const sl_job *job);

#endif
