/* Least squares on a growing set of columns, kept as B = QR with orthonormal Q. */
#ifndef SL_MARS_SPAN_H
#define SL_MARS_SPAN_H

#include "core/base/job.h"

/* A column counts as dependent when under this share of its squared norm is new. */
#define SL_DEPENDENT 1e-11

typedef struct {
  size_t rows, count, capacity;
  double **columns; /* of Q; the first is constant */
  double *triangle; /* column k of R starts at k * capacity */
  double *along;    /* Q'y */
  double *target;   /* (y - mean) / scale */
  double *residual;
  double mean, scale;
  double total, unexplained; /* sums of squares of the target and the residual */
  double *overlaps, *sums;   /* workspace */
} sl_span;

/* The span of the constant. */
sl_status sl_span_start(sl_span *span, size_t rows, const double *y, size_t capacity, sl_pool *pool,
                        sl_error *error);

/* Takes over `column` and raises `count`, unless it depends on those before. */
sl_status sl_span_add(sl_span *span, double *column, const sl_job *job, sl_error *error);

/* sl_parallel, but on this thread when `operations` are too few to be worth sharing. */
sl_status sl_share_work(const sl_job *job, size_t operations, size_t count, sl_unit *run,
                        void *context, sl_error *error);

#endif
