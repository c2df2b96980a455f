/* A basis is a numbered set of factors: functions of one input. Its type and a flat array of
   parameters define it wholly, so any basis can be saved and loaded. Immutable. */
#ifndef SL_BASIS_H
#define SL_BASIS_H

#include "core/base/object.h"

typedef struct sl_basis sl_basis;

/* Writes factor k at x[i] to out[k * count + i], for every factor. Any x is safe, NaN too. */
typedef void sl_basis_function(const sl_basis *basis, size_t count, const double *x, double *out);

typedef struct {
  const char *name;
  /* Checks the parameters, which may come from a file, and sets the fields below them. */
  sl_status (*prepare)(sl_basis *basis, sl_error *error);
  sl_basis_function *values;
  sl_basis_function *slopes; /* from the left at a break; NULL for categories */
} sl_basis_type;

struct sl_basis {
  sl_object object;
  const sl_basis_type *type;
  size_t parameter_count;
  const double *parameters;

  size_t factor_count;
  /* Between the ascending breaks, and beyond the outer ones, each factor is a polynomial of degree
     under `order`, or close to one. That is all the index engine needs to integrate it. */
  size_t break_count;
  const double *breaks;
  size_t order;
  const void *prepared; /* whatever else the type wants, in the basis's pool */
};

sl_basis *sl_basis_new(const sl_basis_type *type, size_t count, const double *parameters,
                       sl_error *error);

/* The type's slopes, or NaN where it has none. */
void sl_basis_slopes(const sl_basis *basis, size_t count, const double *x, double *out);

#endif
