/* Quadrature under an input's distribution. */
#ifndef SL_RULE_H
#define SL_RULE_H

#include "core/inputs/dist.h"

enum { SL_HIGHEST_ORDER = 32 };

/* E[h(X)] = sum of weight * h(node). The weights sum to 1. */
typedef struct {
  size_t count;
  double *nodes;
  double *weights;
} sl_rule;

/* Gauss-Legendre on [0, 1]. Both rules allocate from `pool`. */
sl_status sl_legendre_rule(size_t order, sl_pool *pool, sl_rule *rule, sl_error *error);

/* A rule, in ascending order, for functions that are polynomials of degree under 2 * order between
   the ascending `breaks`. It is exact for atoms and uniform laws, and good to about 1e-10 for the
   rest. A piece holds its upper end. Categories, and pieces with few atoms, keep their atoms. */
sl_status sl_dist_rule(const sl_dist *law, size_t break_count, const double *breaks, size_t order,
                       sl_pool *pool, sl_rule *rule, sl_error *error);

sl_status sl_dist_moments(const sl_dist *law, double *mean, double *variance, sl_error *error);

#endif
