/* A link takes a latent value, such as a fitted logarithm, to the output's own scale. */
#ifndef SL_LINK_H
#define SL_LINK_H

#include "core/models/model.h"

/* A line through `count` values that never fall, at even steps of the latent value from `low` to
   `high`. It goes straight on beyond them. With no values it is the identity. */
typedef struct {
  double low, high;
  size_t count;
  const double *values;
} sl_link;

/* `out` may be the input itself. The inverse of a flat end is its inner knot. */
void sl_link_apply(const sl_link *link, size_t count, const double *latent, double *out);
void sl_link_invert(const sl_link *link, size_t count, const double *outputs, double *out);

/* The mean and the variance of link(latent + sd e), for a standard normal e. */
void sl_link_moments(const sl_link *link, double latent, double sd, double *mean, double *variance);

/* The link to that mean, in memory from `pool`, which may fail. */
sl_link sl_link_smeared(const sl_link *link, double sd, sl_pool *pool);

/* The model link(inner). */
typedef struct {
  sl_model model;
  const sl_model *inner;
  sl_link link;
} sl_linked;

/* Checks and copies the link, which may come from a file. */
sl_linked *sl_linked_new(const sl_model *inner, const sl_link *link, sl_error *error);

/* NULL if `model` is of another type. */
const sl_linked *sl_as_linked(const sl_model *model);

#endif
