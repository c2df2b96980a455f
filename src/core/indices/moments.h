/* Every factor of a sum of products, tabulated on a quadrature rule of its input. Means and
   covariances of factors, and so all exact indices, come from these tables. */
#ifndef SL_MOMENTS_H
#define SL_MOMENTS_H

#include "core/inputs/rule.h"
#include "core/models/products/products.h"

typedef struct {
  size_t break_count;
  const double *breaks; /* of all the input's bases */
  size_t order;
  sl_rule rule; /* empty for an input that no basis uses */
} sl_input_rule;

/* Factors go by sl_factor_number. A dot product of two `spreads` is a covariance, and one of two
   `slopes` is the mean product of the derivatives. */
typedef struct {
  sl_input_rule *inputs;
  double *means;
  double **spreads; /* sqrt(weight) * (factor - mean) at each node */
  double **slopes;  /* sqrt(weight) * slope at each node, if asked for */
} sl_moments;

sl_status sl_moments_of(const sl_products *model, bool with_slopes, const sl_job *job,
                        sl_pool *pool, sl_moments *moments, sl_error *error);

double sl_products_mean(const sl_products *model, const sl_moments *moments);

#endif
