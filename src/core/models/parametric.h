/* A model that is one list of numbers, which is also how it is saved. */
#ifndef SL_PARAMETRIC_H
#define SL_PARAMETRIC_H

#include "core/models/model.h"

typedef struct {
  sl_model model;
  size_t parameter_count;
  const double *parameters;
} sl_parametric;

/* Copies the parameters. */
sl_parametric *sl_parametric_new(const sl_model_type *type, const sl_inputs *inputs, size_t count,
                                 const double *parameters, double row_seconds, sl_error *error);

#endif
