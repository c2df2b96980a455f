/* A model's variance and its parts, under the joint distribution of a table's rows. */
#ifndef SL_JOINT_H
#define SL_JOINT_H

#include "core/base/units.h"
#include "core/dependence/shapley.h"
#include "core/models/model.h"

typedef struct {
  sl_rows x;
  sl_units units;
  sl_groups groups;
  sl_groups sets;   /* independent of each other; each is made of whole groups */
  bool local;       /* take no set's dependence for linear */
  double low, high; /* outputs are kept within these */
  double seconds;   /* about how much work to spend */
  uint64_t seed;
} sl_joint_request;

/* What one batch of the rows gives. Batches are nearly independent, so their spread tells the error
   of both the rows and the draws. All are variances. */
typedef struct {
  size_t rows;
  sl_variance_parts parts;
  double *set_total;
} sl_joint_batch;

typedef struct {
  size_t count, group_count, set_count;
  sl_joint_batch *batches;
  bool *local; /* for each set: were its donors neighbours? */
} sl_joint_result;

/* What `request` points to must outlast the job. */
sl_job *sl_joint_start(const sl_model *model, const sl_joint_request *request, sl_error *error);

const sl_joint_result *sl_joint_found(const sl_job *job);

#endif
