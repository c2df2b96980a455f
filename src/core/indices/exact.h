/* Exact indices of a sum of products under independent inputs. */
#ifndef SL_EXACT_H
#define SL_EXACT_H

#include "core/models/products/products.h"

/* First and total indices always come; the rest cost more and come on request. */
typedef struct {
  sl_groups groups;
  bool shapley, orders, pairs;
  bool squared_slopes; /* only when each input is a group */
  const bool *set;     /* marks some groups, for the three set_ shares below; or NULL */
} sl_exact_options;

/* Shares of the variance, one for each group. All are 0 for a constant model. */
typedef struct {
  double mean, variance;
  double rounding; /* the estimated error of a share, from terms that cancel */
  double *first, *total, *shapley;
  double *orders;         /* R_k at [k - 1]: the share of all interactions of k groups */
  double *pairs;          /* the pure interaction of groups i < j at [i * count + j] */
  double *squared_slopes; /* E[(df/dx)^2], no share; NaN for a categorical input */
  double set_pure, set_closed, set_total;
} sl_exact;

/* The arrays of `indices` come from `pool`. `job` is polled for cancelling, and may be NULL. */
sl_status sl_exact_indices(const sl_products *model, const sl_exact_options *options,
                           const sl_job *job, sl_pool *pool, sl_exact *indices, sl_error *error);

#endif
