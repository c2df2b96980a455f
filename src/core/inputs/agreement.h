/* How a column's own distribution stands to a declared one, and to chance. */
#ifndef SL_AGREEMENT_H
#define SL_AGREEMENT_H

#include "core/inputs/dist.h"

typedef struct {
  double distance; /* Kolmogorov's: the largest gap between the two distribution functions */
  double outside;  /* the declared probability beyond the column's least and greatest values */
  double gap;      /* the most declared probability between two neighbouring values */
} sl_agreement;

sl_agreement sl_compare_laws(const sl_dist *column, const sl_dist *declared);

/* For each of the `values`, which are the column's, the ratio of the declared probability to the
   column's in the value's bin. Bins hold about 1 / `bins` of the column, and end between values. */
void sl_density_ratios(const sl_dist *column, const sl_dist *declared, size_t bins, size_t count,
                       const double *values, double *ratios);

/* Whether a column's values are far more even than a random sample's, as those of a factorial
   design, a Latin hypercube or Sobol' points are. Its distribution then has no sampling error. */
bool sl_is_stratified(const sl_dist *column);

#endif
