/* The families of continuous distributions. */
#ifndef SL_FAMILY_H
#define SL_FAMILY_H

#include <stdbool.h>
#include <stddef.h>

enum { SL_MOST_PARAMETERS = 4 };

typedef struct {
  const char *name;
  size_t parameter_count;
  const char *requirement; /* what `valid` tests, in words */
  bool (*valid)(const double *parameters);
  /* P(X <= x), or P(X > x) when `upper`, for x inside the support; and its inverse on [0, 1]. */
  double (*tail)(const double *parameters, double x, bool upper);
  double (*quantile)(const double *parameters, double probability, bool upper);
  int kink; /* the parameter at which the density has a corner, or -1 */
} sl_family;

/* NULL for an unknown name. */
const sl_family *sl_family_named(const char *name);

bool sl_family_is_uniform(const sl_family *family);

#endif
