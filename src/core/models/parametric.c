#include "core/models/parametric.h"

sl_parametric *sl_parametric_new(const sl_model_type *type, const sl_inputs *inputs, size_t count,
                                 const double *parameters, double row_seconds, sl_error *error) {
  sl_parametric *self = sl_model_new(sizeof *self, type, inputs, error);
  if (!self)
    return NULL;
  self->parameter_count = count;
  self->parameters = sl_pool_copy(&self->model.object.pool, parameters, count, sizeof(double));
  self->model.row_seconds = row_seconds;
  return sl_object_checked(self, error);
}
