/* Functions that share their terms and their link, and differ in their coefficients, so that they
   are evaluated together. Any model is also one path. Immutable. */
#ifndef SL_PATHS_H
#define SL_PATHS_H

#include "core/models/link.h"
#include "core/models/products/products.h"

typedef struct {
  sl_object object;
  const sl_model *model;       /* before the link */
  const sl_products *products; /* the same; NULL if it has no terms, and so only one path */
  size_t count;
  const double *intercepts;
  const double *coefficients; /* of term k in path d, at [k * count + d] */
  sl_link link;
} sl_paths;

/* Copies the coefficients, which take the place of those of `terms`, and the link. */
sl_paths *sl_paths_new(const sl_products *terms, size_t count, const double *intercepts,
                       const double *coefficients, const sl_link *link, sl_error *error);

sl_paths *sl_paths_of_model(const sl_model *model, sl_error *error);

/* Writes path d at row i to out[d * rows.count + i], on the calling thread. */
sl_status sl_paths_predict(const sl_paths *paths, sl_rows rows, double *out, sl_error *error);

#endif
