/* Sums over blocks of rows, on all threads and in a fixed order, as normal equations need. */
#ifndef SL_SWEEP_H
#define SL_SWEEP_H

#include "core/base/job.h"

enum { SL_SWEEP_BLOCK = 128 };

typedef struct {
  /* Adds the part of rows first .. first + count - 1 to `sums`. */
  void (*add)(const void *context, size_t first, size_t count, double *work, double *sums);
  const void *context;
  size_t work_size, sum_count;
} sl_sweep;

/* Adds rows first .. first + count - 1 to `sums`, at most SL_SWEEP_BLOCK at a time. */
sl_status sl_sweep_rows(const sl_sweep *sweep, size_t first, size_t count, const sl_job *job,
                        double *sums, sl_error *error);

#endif
