#include "core/models/draws/paths.h"

#include "core/base/vector.h"
#include "core/models/draws/block.h"

#include <string.h>

enum { BLOCK = SL_PATH_BLOCK, QUADS = SL_PATH_QUADS, RUN = 32 };

sl_paths *sl_paths_new(const sl_products *terms, size_t count, const double *intercepts,
                       const double *coefficients, const sl_link *link, sl_error *error) {
  sl_paths *self = sl_object_new(sizeof *self, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->object.pool;
  self->model = sl_pool_hold(pool, terms);
  self->products = terms;
  self->count = count;
  self->intercepts = sl_pool_copy(pool, intercepts, count, sizeof(double));
  self->coefficients =
      sl_pool_copy(pool, coefficients, count * terms->terms.term_count, sizeof(double));
  self->link = *link;
  self->link.values = sl_pool_copy(pool, link->values, link->count, sizeof(double));
  return sl_object_checked(self, error);
}

sl_paths *sl_paths_of_model(const sl_model *model, sl_error *error) {
  sl_paths *self = sl_object_new(sizeof *self, error);
  if (!self)
    return NULL;
  sl_pool_hold(&self->object.pool, model);
  const sl_linked *linked = sl_as_linked(model);
  self->model = linked ? linked->inner : model;
  self->products = sl_as_products(self->model);
  self->count = 1;
  if (linked)
    self->link = linked->link;
  if (self->products) {
    self->intercepts = &self->products->terms.intercept;
    self->coefficients = self->products->terms.coefficients;
  }
  return sl_object_checked(self, error);
}

/* A run of terms at a time, so that each path's sum stays in registers. */
SL_KERNEL(add_terms, (const sl_paths *paths, const sl_quad *factors, sl_quad *sums),
          (paths, factors, sums)) {
  const sl_products *model = paths->products;
  const sl_terms *terms = &model->terms;
  sl_quad products[RUN][QUADS], sum[QUADS];
  const sl_quad *values[RUN];
  for (size_t first = 0; first < terms->term_count; first += RUN) {
    const size_t count = sl_min(RUN, terms->term_count - first), *starts = terms->starts + first;
    for (size_t t = 0; t < count; t++) {
      values[t] = factors + sl_factor_number(model, terms->factors[starts[t]]) * QUADS;
      if (starts[t + 1] - starts[t] == 1)
        continue;
      SL_EACH_QUAD sum[q] = values[t][q];
      for (size_t use = starts[t] + 1; use < starts[t + 1]; use++) {
        const sl_quad *factor = factors + sl_factor_number(model, terms->factors[use]) * QUADS;
        SL_EACH_QUAD sum[q] *= factor[q];
      }
      SL_EACH_QUAD products[t][q] = sum[q];
      values[t] = products[t];
    }
    sl_add_to_paths(paths, first, count, values, sums, QUADS);
  }
}

/* The last block is filled up with copies of its last row. */
static sl_status sum_terms(const sl_paths *paths, sl_rows rows, double *out, sl_error *error) {
  sl_pool scratch = {0};
  double *values = SL_ALLOC(&scratch, double, paths->products->factor_count *BLOCK);
  double *sums = SL_ALLOC(&scratch, double, paths->count *BLOCK);
  const sl_terms *terms = &paths->products->terms;
  const sl_status status = scratch.failed ? sl_out_of_memory(error) : SL_OK;
  for (size_t first = 0; first < rows.count && status == SL_OK; first += BLOCK) {
    const size_t size = sl_min(BLOCK, rows.count - first);
    for (size_t b = 0; b < terms->basis_count; b++) {
      double x[BLOCK];
      for (size_t i = 0; i < BLOCK; i++)
        x[i] = rows.columns[terms->input_of_basis[b]][first + sl_min(i, size - 1)];
      terms->bases[b]->type->values(terms->bases[b], BLOCK, x,
                                    values + paths->products->offsets[b] * BLOCK);
    }
    for (size_t path = 0; path < paths->count; path++)
      sl_vector_fill(BLOCK, paths->intercepts[path], sums + path * BLOCK);
    add_terms(paths, (const sl_quad *)values, (sl_quad *)sums);
    for (size_t path = 0; path < paths->count; path++)
      memcpy(out + path * rows.count + first, sums + path * BLOCK, size * sizeof *out);
  }
  sl_pool_free(&scratch);
  return status;
}

sl_status sl_paths_predict(const sl_paths *paths, sl_rows rows, double *out, sl_error *error) {
  const sl_status status = paths->products
                               ? sum_terms(paths, rows, out, error)
                               : paths->model->type->predict(paths->model, rows, out, error);
  if (status == SL_OK)
    sl_link_apply(&paths->link, paths->count * rows.count, out, out);
  return status;
}
