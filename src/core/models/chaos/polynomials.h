/* Factors that are orthonormal under an input's distribution, and have mean 0: polynomials on the
   input's scale, or contrasts between its categories. */
#ifndef SL_CHAOS_POLYNOMIALS_H
#define SL_CHAOS_POLYNOMIALS_H

#include "core/models/products/basis.h"
#include "core/models/scale.h"

enum { SL_HIGHEST_DEGREE = 28 };

/* Factor k has degree k + 1, and b[k] P[k + 1] = (u - a[k]) P[k] - b[k - 1] P[k - 1] from P[0] = 1.
   Parameters: the scale, then a[0], b[0], a[1], b[1] and so on. */
extern const sl_basis_type sl_polynomial_basis;

static inline bool sl_is_polynomial(const sl_basis *basis) {
  return basis->type == &sl_polynomial_basis;
}

static inline const sl_scale *sl_polynomial_scale(const sl_basis *basis) {
  return basis->prepared;
}

/* Up to `degree` of them: fewer, or none, if the law has few atoms. */
sl_basis *sl_polynomials_of(const sl_dist *law, const sl_scale *scale, size_t degree,
                            sl_error *error);

/* The first `degree` of them alone: their values, and a basis of them on a scale with other ends.
 */
void sl_polynomial_values(const sl_basis *basis, size_t degree, size_t count, const double *x,
                          double *out);
sl_basis *sl_polynomials_up_to(const sl_basis *basis, size_t degree, const sl_scale *scale,
                               sl_error *error);

/* Helmert's contrasts: each sets a category against all those before it. */
sl_basis *sl_contrasts_of(const sl_dist *law, sl_error *error);

#endif
