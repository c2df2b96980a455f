#include "core/models/mixture.h"

#include "core/base/vector.h"

static sl_status predict(const sl_model *self, sl_rows rows, double *outputs, sl_error *error) {
  const sl_mixture *mixture = (const sl_mixture *)self;
  sl_pool scratch = {0};
  const double **columns = SL_ALLOC(&scratch, const double *, rows.width);
  double *own = SL_ALLOC(&scratch, double, rows.count);
  sl_status status = scratch.failed ? sl_out_of_memory(error) : SL_OK;
  sl_vector_fill(rows.count, mixture->intercept, outputs);
  for (size_t k = 0; k < mixture->count && status == SL_OK; k++) {
    const sl_model *part = mixture->parts[k];
    for (size_t input = 0; input < part->inputs->count; input++)
      columns[input] = rows.columns[mixture->positions[k][input]];
    status =
        part->type->predict(part, (sl_rows){rows.count, part->inputs->count, columns}, own, error);
    sl_vector_add_scaled(rows.count, mixture->weights[k], own, outputs);
  }
  sl_pool_free(&scratch);
  return status;
}

static const sl_model_type mixture_type = {.name = "mixture", .predict = predict};

const sl_mixture *sl_as_mixture(const sl_model *model) {
  return model->type == &mixture_type ? (const sl_mixture *)model : NULL;
}

sl_mixture *sl_mixture_new(const sl_inputs *inputs, double intercept, size_t count,
                           const sl_model *const *parts, const double *weights, sl_error *error) {
  sl_mixture *mixture = sl_model_new(sizeof *mixture, &mixture_type, inputs, error);
  if (!mixture)
    return NULL;
  sl_pool *pool = &mixture->model.object.pool;
  const size_t **positions = SL_ALLOC(pool, const size_t *, count);
  mixture->intercept = intercept;
  mixture->count = count;
  mixture->parts = sl_pool_copy(pool, parts, count, sizeof *parts);
  mixture->weights = sl_pool_copy(pool, weights, count, sizeof *weights);
  mixture->positions = positions;
  for (size_t k = 0; k < count && !pool->failed; k++) {
    const sl_model *part = sl_pool_hold(pool, parts[k]);
    size_t *own = SL_ALLOC(pool, size_t, part->inputs->count);
    positions[k] = own;
    mixture->model.row_seconds += part->row_seconds;
    for (size_t input = 0; input < part->inputs->count && own; input++)
      if (sl_find_input(inputs, part->inputs->names[input], &own[input], error) != SL_OK) {
        sl_release(mixture);
        return NULL;
      }
  }
  return sl_object_checked(mixture, error);
}
