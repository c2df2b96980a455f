/* Multivariate adaptive regression splines (Friedman, 1991). See docs/surrogates.md. */
#ifndef SL_MARS_H
#define SL_MARS_H

#include "core/models/data.h"
#include "core/models/products/products.h"

enum { SL_MARS_MOST_TERMS = 1001 };

/* Counts of terms include the intercept. */
typedef struct {
  size_t degree;
  size_t max_terms;
  double threshold;          /* the least gain in R^2 that keeps the forward pass going */
  double penalty;            /* GCV's charge for a knot */
  size_t minspan, endspan;   /* in rows; 0 for Friedman's rules */
  size_t terms;              /* the size to keep, or as near as there is; 0 lets GCV choose */
  const sl_data *validation; /* held-out rows, or NULL */
} sl_mars_options;

/* One size on the pruning path. `error` is the held-out mean squared error. */
typedef struct {
  double r2, gcv, error;
} sl_mars_size;

typedef struct {
  const sl_products *model;
  size_t path_length;
  const sl_mars_size *path; /* path[k] has k + 1 terms */
  const char *stopped;      /* why the forward pass ended */
} sl_mars_result;

/* Each step adds the pair of terms that lowers the residual most. The last one prunes. */
sl_job *sl_mars_start(const sl_data *data, const sl_mars_options *options, sl_error *error);

/* The pruned model of the terms so far. It lasts as long as both the job and `pool`. */
sl_status sl_mars_result_of(const sl_job *job, sl_pool *pool, sl_mars_result *result,
                            sl_error *error);

#endif
