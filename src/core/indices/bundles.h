/* The terms of a sum of products, packed for the exact engine: terms that hold the same inputs go
   together in bundles, one to a vector lane. */
#ifndef SL_BUNDLES_H
#define SL_BUNDLES_H

#include "core/indices/moments.h"

enum { SL_LANES = 8 };

/* The factors of a bundle's terms in one input. Tables are by node, then by lane. */
typedef struct {
  size_t group, input, node_count;
  double means[SL_LANES];
  const double *spreads, *slopes;
} sl_bundle_factor;

typedef struct {
  size_t size; /* lanes in use; the others have coefficient 0 */
  double coefficients[SL_LANES];
  size_t factor_count;
  const sl_bundle_factor *factors; /* by group, then by input */
} sl_bundle;

/* Allocates from `pool`. Returns NULL when it cannot. */
const sl_bundle *sl_bundle_terms(const sl_products *model, const sl_moments *moments,
                                 sl_groups groups, sl_pool *pool, size_t *count);

#endif
