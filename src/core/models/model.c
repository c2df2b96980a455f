#include "core/models/model.h"

#include <math.h>
#include <omp.h>

void *sl_model_new(size_t size, const sl_model_type *type, const sl_inputs *inputs,
                   sl_error *error) {
  sl_model *model = sl_object_new(size, error);
  if (!model)
    return NULL;
  model->type = type;
  model->inputs = sl_pool_hold(&model->object.pool, inputs);
  return sl_object_checked(model, error);
}

typedef struct {
  const sl_model *model;
  sl_rows rows;
  size_t block;
  double *outputs;
} prediction;

static sl_status predict_block(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const prediction *all = context;
  const size_t first = unit * all->block;
  const double **columns = SL_ALLOC(scratch, const double *, all->rows.width);
  if (!columns)
    return sl_out_of_memory(error);
  for (size_t input = 0; input < all->rows.width; input++)
    columns[input] = all->rows.columns[input] + first;
  const sl_rows block = {sl_min(all->block, all->rows.count - first), all->rows.width, columns};
  return all->model->type->predict(all->model, block, all->outputs + first, error);
}

sl_status sl_model_predict(const sl_model *model, sl_rows rows,
                           double *outputs, // NOLINT(readability-non-const-parameter): in `all`
                           const sl_job *job, sl_error *error) {
  /* Blocks of about 5 ms spread evenly over the threads, and let a cancel through. */
  const size_t brief = 256 * (size_t)fmin(fmax(5e-3 / (256 * model->row_seconds), 1), 16);
  /* Longer ones, if the model asks for them, are cut to give each thread as many. */
  const size_t share = sl_blocks(rows.count, (size_t)omp_get_max_threads());
  const size_t turns = sl_max(sl_blocks(share, sl_max(model->block_rows, 1)), 1);
  const size_t block = sl_max(brief, 256 * sl_blocks(share, 256 * turns));
  prediction all = {model, rows, block, outputs};
  return sl_parallel(job, sl_blocks(rows.count, block), predict_block, &all, error);
}
