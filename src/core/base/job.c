#include "core/base/job.h"

#include <omp.h>

void *sl_job_new(size_t size, sl_job_step *step, sl_error *error) {
  sl_job *job = sl_object_new(size, error);
  if (job)
    job->step = step;
  return job;
}

bool sl_job_cancelled(const sl_job *job) {
  for (; job; job = job->parent)
    if (atomic_load_explicit(&job->cancel, memory_order_relaxed))
      return true;
  return false;
}

static sl_status cancelled(sl_error *error) {
  return sl_fail(error, SL_CANCELLED, "interrupted");
}

sl_status sl_job_finish(sl_job *job, sl_error *error) {
  sl_status status = SL_OK;
  while (status == SL_OK)
    status = sl_job_cancelled(job) ? cancelled(error) : job->step(job, error);
  return status == SL_DONE ? SL_OK : status;
}

static sl_status run_unit(const sl_job *job, sl_unit *run, void *context, size_t unit,
                          sl_error *error) {
  if (sl_job_cancelled(job))
    return cancelled(error);
  sl_pool scratch = {0};
  const sl_status status = run(context, unit, &scratch, error);
  sl_pool_free(&scratch);
  return status;
}

sl_status sl_parallel(const sl_job *job, size_t count, sl_unit *run, void *context,
                      sl_error *error) {
  sl_status status = SL_OK;
  if (count < 2 || omp_in_parallel() || omp_get_max_threads() == 1) {
    for (size_t unit = 0; unit < count && status == SL_OK; unit++)
      status = run_unit(job, run, context, unit, error);
    return status;
  }
  atomic_size_t next = 0, first_failed = count;
#pragma omp parallel
  for (size_t unit; (unit = atomic_fetch_add(&next, 1)) < first_failed;) {
    sl_error own = {0};
    const sl_status outcome = run_unit(job, run, context, unit, &own);
    if (outcome == SL_OK)
      continue;
#pragma omp critical(sl_parallel_failure)
    if (unit < first_failed) {
      first_failed = unit;
      status = outcome;
      *error = own;
    }
  }
  return status;
}

typedef struct {
  sl_job job;
  size_t count;
  sl_job **members;
  atomic_size_t finished;
} batch_job;

static sl_status finish_member(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  (void)scratch;
  batch_job *batch = context;
  sl_job *member = batch->members[unit];
  member->parent = &batch->job;
  const sl_status status = sl_job_finish(member, error);
  member->parent = NULL;
  batch->job.progress = (double)(atomic_fetch_add(&batch->finished, 1) + 1) / (double)batch->count;
  if (status == SL_NEEDS_OUTPUTS)
    return sl_fail(error, SL_INVALID, "only jobs on compiled models can run side by side");
  return status;
}

static sl_status step_batch(sl_job *job, sl_error *error) {
  const sl_status status = sl_parallel(job, ((batch_job *)job)->count, finish_member, job, error);
  return status == SL_OK ? SL_DONE : status;
}

sl_job *sl_batch_start(size_t count, sl_job *const *jobs, sl_error *error) {
  batch_job *batch = sl_job_new(sizeof *batch, step_batch, error);
  if (!batch)
    return NULL;
  sl_pool *pool = &batch->job.object.pool;
  batch->count = count;
  batch->members = sl_pool_copy(pool, jobs, count, sizeof *jobs);
  for (size_t member = 0; member < count; member++) {
    sl_pool_hold(pool, jobs[member]);
    batch->job.seconds += jobs[member]->seconds > 0 ? jobs[member]->seconds : 1;
  }
  return sl_object_checked(batch, error);
}
