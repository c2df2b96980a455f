#include "core/models/draws/draws.h"

#include "core/base/vector.h"

#include <string.h>

enum { BLOCK = 256 };

static sl_status adopt_sources(sl_draws *self, const sl_paths *const *sources, sl_error *error) {
  sl_pool *pool = &self->object.pool;
  const size_t **positions = SL_ALLOC(pool, const size_t *, self->source_count);
  bool *used = SL_ALLOC(pool, bool, self->inputs->count);
  self->positions = positions;
  self->used = used;
  self->sources = sl_pool_copy(pool, sources, self->source_count, sizeof *sources);
  for (size_t k = 0; k < self->source_count && !pool->failed; k++) {
    const sl_model *model = sources[k]->model;
    sl_pool_hold(pool, sources[k]);
    self->path_count += sources[k]->count;
    self->row_seconds += model->row_seconds;
    size_t *own = SL_ALLOC(pool, size_t, model->inputs->count);
    positions[k] = own;
    for (size_t input = 0; own && input < model->inputs->count; input++) {
      own[input] = input;
      if (model->inputs != self->inputs &&
          sl_find_input(self->inputs, model->inputs->names[input], &own[input], error) != SL_OK)
        return error->status;
    }
    const sl_products *products = sources[k]->products;
    const size_t count = products ? products->terms.basis_count : model->inputs->count;
    for (size_t j = 0; own && j < count; j++)
      used[own[products ? products->terms.input_of_basis[j] : j]] = true;
  }
  return pool->failed ? sl_out_of_memory(error) : SL_OK;
}

sl_draws *sl_draws_new(const sl_inputs *inputs, size_t source_count, const sl_paths *const *sources,
                       const sl_path_sums *sums, sl_error *error) {
  sl_draws *self = sl_object_new(sizeof *self, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->object.pool;
  const size_t uses = sums->starts[sums->count];
  self->inputs = sl_pool_hold(pool, inputs);
  self->source_count = source_count;
  self->row_seconds = 2e-10 * (double)(uses + 4 * sums->count);
  self->sums =
      (sl_path_sums){sums->count, sl_pool_copy(pool, sums->constants, sums->count, sizeof(double)),
                     sl_pool_copy(pool, sums->starts, sums->count + 1, sizeof(size_t)),
                     sl_pool_copy(pool, sums->paths, uses, sizeof(size_t)),
                     sl_pool_copy(pool, sums->weights, uses, sizeof(double))};
  sl_status status = adopt_sources(self, sources, error);
  for (size_t draw = 0; draw < sums->count && status == SL_OK; draw++)
    if (sums->starts[draw] > sums->starts[draw + 1])
      status = sl_fail(error, SL_INVALID, "a draw has no list of paths");
  for (size_t use = 0; use < uses && status == SL_OK; use++)
    if (sums->paths[use] >= self->path_count)
      status = sl_fail(error, SL_INVALID, "a draw has an unknown path");
  if (status == SL_OK)
    return self;
  sl_release(self);
  return NULL;
}

void sl_draws_combine(const sl_draws *draws, size_t draw, size_t size, const double *of_paths,
                      double *out) {
  const sl_path_sums *sums = &draws->sums;
  sl_vector_fill(size, sums->constants[draw], out);
  for (size_t use = sums->starts[draw]; use < sums->starts[draw + 1]; use++)
    sl_vector_add_scaled(size, sums->weights[use], of_paths + sums->paths[use] * size, out);
}

sl_status sl_draws_predict(const sl_draws *draws, sl_rows rows, double *out, sl_error *error) {
  sl_pool scratch = {0};
  const double **columns = SL_ALLOC(&scratch, const double *, rows.width);
  double *of_paths = SL_ALLOC(&scratch, double, draws->path_count *rows.count);
  sl_status status = scratch.failed ? sl_out_of_memory(error) : SL_OK;
  for (size_t k = 0, path = 0; k < draws->source_count && status == SL_OK; k++) {
    const sl_paths *source = draws->sources[k];
    const sl_rows own = {rows.count, source->model->inputs->count, columns};
    for (size_t input = 0; input < own.width; input++)
      columns[input] = rows.columns[draws->positions[k][input]];
    status = sl_paths_predict(source, own, of_paths + path * rows.count, error);
    path += source->count;
  }
  for (size_t draw = 0; draw < draws->sums.count && status == SL_OK; draw++)
    sl_draws_combine(draws, draw, rows.count, of_paths, out + draw * rows.count);
  sl_pool_free(&scratch);
  return status;
}

typedef struct {
  const sl_draws *draws;
  sl_rows rows;
  double *const *out;
} evaluation;

static sl_status evaluate_block(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const evaluation *all = context;
  const size_t first = unit * BLOCK, size = sl_min(BLOCK, all->rows.count - first);
  const double **columns = SL_ALLOC(scratch, const double *, all->rows.width);
  double *values = SL_ALLOC(scratch, double, all->draws->sums.count *size);
  if (scratch->failed)
    return sl_out_of_memory(error);
  for (size_t input = 0; input < all->rows.width; input++)
    columns[input] = all->rows.columns[input] + first;
  const sl_status status =
      sl_draws_predict(all->draws, (sl_rows){size, all->rows.width, columns}, values, error);
  for (size_t draw = 0; draw < all->draws->sums.count; draw++)
    memcpy(all->out[draw] + first, values + draw * size, size * sizeof *values);
  return status;
}

sl_status sl_draws_evaluate(const sl_draws *draws, sl_rows rows, double *const *out,
                            const sl_job *job, sl_error *error) {
  evaluation all = {draws, rows, out};
  return sl_parallel(job, sl_blocks(rows.count, BLOCK), evaluate_block, &all, error);
}
