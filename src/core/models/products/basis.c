#include "core/models/products/basis.h"

#include "core/base/vector.h"

#include <math.h>

sl_basis *sl_basis_new(const sl_basis_type *type, size_t count, const double *parameters,
                       sl_error *error) {
  for (size_t i = 0; i < count; i++)
    if (!isfinite(parameters[i])) {
      sl_fail(error, SL_INVALID, "a %s factor has a parameter that is not finite", type->name);
      return NULL;
    }
  sl_basis *basis = sl_object_new(sizeof *basis, error);
  if (!basis)
    return NULL;
  basis->type = type;
  basis->parameter_count = count;
  basis->parameters = sl_pool_copy(&basis->object.pool, parameters, count, sizeof *parameters);
  if (basis->parameters && type->prepare(basis, error) != SL_OK) {
    sl_release(basis);
    return NULL;
  }
  return sl_object_checked(basis, error);
}

void sl_basis_slopes(const sl_basis *basis, size_t count, const double *x, double *out) {
  if (basis->type->slopes)
    basis->type->slopes(basis, count, x, out);
  else
    sl_vector_fill(basis->factor_count * count, NAN, out);
}
