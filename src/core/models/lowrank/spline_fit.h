/* One step of alternating least squares: the penalised spline h that best fits
   target = shift + others * h(x), with its space and smoothing chosen by GCV. */
#ifndef SL_SPLINE_FIT_H
#define SL_SPLINE_FIT_H

#include "core/models/lowrank/spline_space.h"

typedef struct {
  size_t space;
  int smoothing;        /* the penalty's weight is 4 to this power, relative to the data's */
  double freedom;       /* degrees of freedom beyond a constant */
  double *coefficients; /* of the space's B-splines */
  double *values;       /* at each row */
} sl_spline;

typedef struct {
  const double *target, *others;
  double spare_rows; /* the rows less what the rest of the model spends */
  bool search;       /* try every space and smoothing, instead of keeping the spline's own */
  double *shift;     /* where to put the best shift; NULL keeps it at 0 */
} sl_spline_problem;

/* Each degree of freedom counts this much in GCV, since a search among many fits flatters it. */
#define SL_FREEDOM_COST 1.3

typedef struct sl_spline_work sl_spline_work;

/* Room for fits of up to `rows` rows and `size` coefficients. NULL when the pool fails. */
sl_spline_work *sl_spline_work_new(size_t rows, size_t size, sl_pool *pool);

void sl_spline_fit(const sl_spline_input *input, const sl_spline_problem *problem,
                   sl_spline_work *work, sl_spline *spline);

/* The spline, or its exponential, as a basis of one factor. */
sl_basis *sl_spline_basis(const sl_spline_input *input, const sl_spline *spline, bool exponential,
                          sl_error *error);

#endif
