/* The model f = intercept + sum over terms of coefficient * product of one-input factors. MARS,
   chaos, Gaussian processes, low-rank fits, their blends and several test functions are all of this
   one type, and indices/exact.h gives its indices. */
#ifndef SL_PRODUCTS_H
#define SL_PRODUCTS_H

#include "core/models/model.h"
#include "core/models/products/basis.h"

#include <stdint.h>

typedef struct {
  uint32_t basis;
  uint32_t index; /* within the basis */
} sl_factor;

/* Several bases may share an input, but a term holds each input at most once. */
typedef struct {
  double intercept;
  size_t basis_count;
  const sl_basis *const *bases;
  const size_t *input_of_basis;
  size_t term_count;
  const double *coefficients;
  const size_t *starts; /* term k has factors[starts[k]] up to factors[starts[k + 1]] */
  const sl_factor *factors;
} sl_terms;

typedef struct {
  sl_model model;
  sl_terms terms;        /* each term's factors are in the order of their inputs */
  const size_t *offsets; /* factors are numbered through all bases: basis b starts at offsets[b] */
  size_t factor_count;   /* in all bases */
  size_t longest_term;
} sl_products;

/* Checks and copies `terms`, and keeps references to its bases. */
sl_products *sl_products_new(const sl_inputs *inputs, const sl_terms *terms, sl_error *error);

/* NULL if `model` is of another type. */
const sl_products *sl_as_products(const sl_model *model);

static inline size_t sl_factor_number(const sl_products *model, sl_factor factor) {
  return model->offsets[factor.basis] + factor.index;
}

static inline size_t sl_factor_input(const sl_products *model, sl_factor factor) {
  return model->terms.input_of_basis[factor.basis];
}

enum { SL_LARGEST_BLOCK = 256 };

/* How many rows of every factor fit the cache. */
size_t sl_products_block(const sl_products *model);

/* Writes factor number k at row first + i to out[k * count + i]. */
void sl_products_factors(const sl_products *model, sl_rows rows, size_t first, size_t count,
                         double *out);

#endif
