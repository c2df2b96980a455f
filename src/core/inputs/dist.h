/* The distribution of one input: continuous, or weighted atoms. Immutable. */
#ifndef SL_DIST_H
#define SL_DIST_H

#include "core/base/column.h"
#include "core/inputs/family.h"

typedef struct {
  sl_object object;
  double low, high; /* the support; either may be infinite */

  /* Continuous: a family, cut to [low, high]. */
  const sl_family *family; /* NULL for atoms */
  double parameters[SL_MOST_PARAMETERS];
  double cut_below, cut_above, kept; /* the family's probability below, above and inside */

  /* Atoms: distinct values in ascending order. Categories are the atoms 0, 1, ... with levels. */
  size_t atom_count;
  const double *atoms;
  const double *cumulative; /* P(X <= atom), or NULL when all weigh the same */
  size_t level_count;       /* 0 unless categorical */
  const char *const *levels;
  size_t sample_size; /* the rows behind a column's own distribution; 0 for a declared one */
} sl_dist;

/* A member of the named family; see family.c for the names and their parameters. */
sl_dist *sl_dist_new(const char *family, size_t count, const double *parameters, sl_error *error);

/* The values of a column, with `weights` or, given NULL, as a sample. Skips missing values. A
   sample of over 200,000 distinct values is summed up by about 35,000. */
sl_dist *sl_dist_of_column(const sl_column *column, const double *weights, sl_error *error);

/* `law`, given that it lies in [low, high]. */
sl_dist *sl_dist_truncate(const sl_dist *law, double low, double high, sl_error *error);

/* P(X <= x) and P(X > x), each accurate in its own tail. */
double sl_dist_cdf(const sl_dist *law, double x);
double sl_dist_survival(const sl_dist *law, double x);

/* The least x with P(X <= x) >= below, and the same from the other end for a small `above`. */
double sl_dist_quantile(const sl_dist *law, double below);
double sl_dist_upper_quantile(const sl_dist *law, double above);

/* Replaces each probability by its quantile. */
void sl_dist_quantiles(const sl_dist *law, size_t count, double *values);

double sl_dist_atom_weight(const sl_dist *law, size_t atom);

#endif
