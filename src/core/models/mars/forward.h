/* The forward pass of MARS. */
#ifndef SL_MARS_FORWARD_H
#define SL_MARS_FORWARD_H

#include "core/models/mars/mars.h"
#include "core/models/mars/search.h"

/* A product of factors: its parent's, and one more. Only the constant has no parent. */
typedef struct sl_mars_term {
  const struct sl_mars_term *parent;
  size_t degree, input;
  double knot, side, scale; /* of a hinge */
  const double *subset;     /* or else 1 for each level that is in it */
} sl_mars_term;

typedef struct {
  const sl_data *data;
  sl_mars_options options;
  sl_job *job; /* its pool holds everything here */
  sl_span span;
  const sl_mars_term **terms; /* one for each column of the span */
  const char *stopped;        /* why no more terms will come, or NULL */

  size_t grid_count, categorical_count, parent_count;
  sl_grid *grids;
  size_t *categorical; /* inputs */
  struct sl_mars_parent *parents;
  double *spare_column;
} sl_forward;

/* Makes the constant model of a struct with its first three fields set. */
sl_status sl_forward_start(sl_forward *pass, sl_error *error);

/* Adds the best pair of terms, or sets `stopped`. After a failure the terms so far still hold. */
sl_status sl_forward_step(sl_forward *pass, sl_error *error);

/* The last factor of `term` at a value of its input. */
double sl_mars_factor(const sl_mars_term *term, double x);

/* RSS / (n (1 - C / n)^2), with C = terms + penalty * (terms - 1) / 2. Infinite from C = n. */
double sl_mars_gcv(const sl_forward *pass, double unexplained, size_t terms);

/* The backward pass, in prune.c. */
sl_status sl_mars_prune(const sl_forward *pass, const sl_job *job, sl_pool *pool,
                        sl_mars_result *result, sl_error *error);

/* The model of the pass's terms with these coefficients, less those that are 0; in assemble.c. */
sl_products *sl_mars_assemble(const sl_forward *pass, const double *coefficients, sl_error *error);

#endif
