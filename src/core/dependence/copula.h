/* A model's variance and its parts, under the Gaussian copula of its inputs. The job asks for the
   model's outputs, so the model may be of any kind. */
#ifndef SL_COPULA_H
#define SL_COPULA_H

#include "core/base/job.h"
#include "core/dependence/shapley.h"
#include "core/inputs/inputs.h"

typedef struct {
  const sl_inputs *inputs;
  sl_groups groups;
  sl_rows scores; /* normal, of two independent samples: the first's columns, then the second's */
  const uint32_t *order; /* of the groups, at random; for when there are too many for every order */
} sl_copula_request;

typedef struct {
  size_t group_count, runs;
  double mean;
  sl_variance_parts parts;
} sl_copula_result;

/* What `request` points to must outlast the job. */
sl_job *sl_copula_start(const sl_copula_request *request, sl_error *error);

const sl_copula_result *sl_copula_found(const sl_job *job);

#endif
