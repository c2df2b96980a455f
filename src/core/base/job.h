/* Long work is a job: an object made by a `start` function, then stepped until SL_DONE. Its
   result can be read between steps. Steps run off the main thread, with OpenMP inside. */
#ifndef SL_JOB_H
#define SL_JOB_H

#include "core/base/column.h"

typedef struct sl_job sl_job;

/* Returns SL_OK while work remains, then SL_DONE; or SL_NEEDS_OUTPUTS; or a failure. */
typedef sl_status sl_job_step(sl_job *job, sl_error *error);

struct sl_job {
  sl_object object;
  sl_job_step *step;
  double seconds;          /* a rough forecast for one thread, or 0; a tiny job runs inline */
  _Atomic double progress; /* from 0 to 1 */
  atomic_bool cancel;
  const sl_job *parent; /* whose cancelling cancels this job too */

  /* After SL_NEEDS_OUTPUTS: the rows that the job wants evaluated, and where the outputs go
     before its next step. This is how a job uses a model that is not written in C. */
  sl_rows wanted;
  double *outputs;
};

/* A zeroed struct of `size` bytes that starts with an sl_job. */
void *sl_job_new(size_t size, sl_job_step *step, sl_error *error);

/* A step that may last over 20 ms polls this, and returns SL_CANCELLED. `job` may be NULL. */
bool sl_job_cancelled(const sl_job *job);

/* Steps `job` on this thread until it returns anything but SL_OK. SL_DONE becomes SL_OK. */
sl_status sl_job_finish(sl_job *job, sl_error *error);

/* One unit of a parallel loop. It may allocate from `scratch`, which is freed after it. */
typedef sl_status sl_unit(void *context, size_t unit, sl_pool *scratch, sl_error *error);

/* Runs units 0 .. count - 1 on all threads, until one fails or `job` is cancelled. Reports the
   failure of the lowest unit. Inside another parallel loop it runs on the calling thread. */
sl_status sl_parallel(const sl_job *job, size_t count, sl_unit *run, void *context,
                      sl_error *error);

/* A job that finishes `jobs` side by side, each on one thread. Read the results from them. */
sl_job *sl_batch_start(size_t count, sl_job *const *jobs, sl_error *error);

#endif
