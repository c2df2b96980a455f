/* A weighted sum of models of any type. Sums of products blend into one of their own (blend.h). */
#ifndef SL_MIXTURE_H
#define SL_MIXTURE_H

#include "core/models/model.h"

typedef struct {
  sl_model model;
  double intercept;
  size_t count;
  const sl_model *const *parts;
  const double *weights;
  const size_t *const *positions; /* of each part's inputs among the mixture's */
} sl_mixture;

/* Each part's inputs are found among `inputs` by name. */
sl_mixture *sl_mixture_new(const sl_inputs *inputs, double intercept, size_t count,
                           const sl_model *const *parts, const double *weights, sl_error *error);

/* NULL if `model` is of another type. */
const sl_mixture *sl_as_mixture(const sl_model *model);

#endif
