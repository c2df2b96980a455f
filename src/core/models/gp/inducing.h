/* A process on more runs than can be solved exactly: its terms are centred on the first few, and
   their coefficients fitted to many (the subset of regressors). */
#ifndef SL_GP_INDUCING_H
#define SL_GP_INDUCING_H

#include "core/models/gp/posterior.h"

/* How many numbers the sums take. */
size_t sl_inducing_size(const sl_posterior *centres);

/* Adds runs first .. first + count - 1 to the normal equations in `sums`, which start as zeros.
   `centres` is the process conditioned on the centres. */
sl_status sl_inducing_add(const sl_process *process, const sl_posterior *centres, size_t first,
                          size_t count, double *sums, sl_error *error);

/* Solves them with the least ridge that keeps the rounding under `most_rounding`, and replaces the
   mean and coefficients of `centres`. */
sl_status sl_inducing_solve(const sl_process *process, sl_posterior *centres, const double *sums,
                            double most_rounding, sl_error *error);

#endif
