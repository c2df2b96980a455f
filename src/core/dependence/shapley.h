/* First-order, total and Shapley effects from conditional variances (Song, Nelson and Staum, 2016).
   The loss of a set u of known groups is L(u) = E Var(f | u). Then the variance is L(none), and

     first_g   = L(none) - L(g)
     total_g   = L(all but g)
     shapley_g = L(u) - L(u and g), where u precedes g, averaged over the orders of the groups. */
#ifndef SL_SHAPLEY_H
#define SL_SHAPLEY_H

#include "core/base/object.h"

#include <stdint.h>

/* A way of drawing the unknown groups, given the known ones. */
typedef struct {
  size_t group_count;
  void (*set_known)(void *context, size_t group, bool known);
  double (*loss)(void *context);
  void *context;
} sl_conditional_sampler;

typedef struct {
  double variance;
  double *first, *total, *shapley; /* for each group, as variances */
} sl_variance_parts;

/* Zeros, in memory from `pool`, which may fail. */
sl_variance_parts sl_variance_parts_new(size_t group_count, sl_pool *pool);

/* Evenly spaced rotations of one order, which spread each group over the places. */
typedef struct {
  const uint32_t *order;
  size_t first_shift, count;
} sl_rotations;

/* Each function adds `weight` times its estimates to `sums`, and leaves the known groups as it
   found them. Which losses it asks for never depends on their values. */

/* All the parts, from the loss of every set. Starts with no group known; suits a few groups. */
void sl_walk_subsets(const sl_conditional_sampler *sampler, double weight, sl_variance_parts *sums);

/* The totals. Starts with every group known. */
void sl_walk_totals(const sl_conditional_sampler *sampler, double weight, sl_variance_parts *sums);

/* The other parts, from each rotation and its reverse. Starts with no group known. */
void sl_walk_orders(const sl_conditional_sampler *sampler, sl_rotations rotations, double weight,
                    sl_variance_parts *sums);

#endif
