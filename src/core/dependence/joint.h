/* The variance of each of many draws, and its parts, under the joint distribution of a table's
 * rows. */
#ifndef SL_JOINT_H
#define SL_JOINT_H

#include "core/base/units.h"
#include "core/models/draws/draws.h"

typedef struct {
  sl_rows x;
  sl_units units;
  sl_groups groups;
  sl_groups sets;   /* independent of each other; each is made of whole groups */
  bool local;       /* take no set's dependence for linear */
  double low, high; /* outputs are kept within these */
  size_t batches;   /* of the rows, at most */
  double seconds;   /* about how much work to spend */
  double visits;    /* to rows, in all, beyond which more work gains nothing */
  uint64_t seed;
} sl_joint_request;

/* Each column has draw d of batch k at [k * draws + d], and all but `rows` are variances. Batches
   are nearly independent, so their spread tells the error of both the rows and the sampling. */
typedef struct {
  size_t count, group_count, set_count;
  sl_column *rows, *variance;
  sl_column **first, **total, **shapley; /* for each group */
  sl_column **set_total;                 /* for each set */
} sl_joint_result;

/* What `request` points to must outlast the job. */
sl_job *sl_joint_start(const sl_draws *draws, const sl_joint_request *request, sl_error *error);

const sl_joint_result *sl_joint_found(const sl_job *job);

#endif
