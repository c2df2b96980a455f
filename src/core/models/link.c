#include "core/models/link.h"

#include "core/base/kernel.h"
#include "core/base/sort.h"
#include "core/base/vector.h"

#include <math.h>

/* The positive half of 16 equally likely values with mean 0 and variance 1, spaced as a normal. */
static const double NODES[] = {0.0816, 0.2467, 0.4184, 0.6024, 0.8076, 1.0506, 1.3710, 1.9376};
enum { NODE_COUNT = 2 * sizeof NODES / sizeof *NODES };

SL_KERNEL(interpolate, (sl_link link, size_t count, const double *latent, double *out),
          (link, count, latent, out)) {
  const double last = (double)(link.count - 2), rate = (last + 1) / (link.high - link.low);
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    const double place = (latent[i] - link.low) * rate, above = place > 0 ? place : 0;
    const int knot = (int)(above < last ? above : last);
    out[i] = link.values[knot] + (place - knot) * (link.values[knot + 1] - link.values[knot]);
  }
}

void sl_link_apply(const sl_link *link, size_t count, const double *latent, double *out) {
  if (link->count > 0)
    interpolate(*link, count, latent, out);
  else if (out != latent)
    sl_vector_affine(count, 0, 1, latent, out);
}

void sl_link_invert(const sl_link *link, size_t count, const double *outputs, double *out) {
  const double *values = link->values, step = (link->high - link->low) / (double)(link->count - 1);
  size_t last = link->count - 2;
  while (last > 0 && values[last] == values[last + 1])
    last--;
  for (size_t i = 0; i < count; i++) {
    const size_t knot =
        sl_min(sl_max(sl_count_at_most(link->count, values, outputs[i]), 1) - 1, last);
    const double rise = values[knot + 1] - values[knot];
    out[i] =
        link->low + step * ((double)knot + (rise > 0 ? (outputs[i] - values[knot]) / rise : 0));
  }
}

void sl_link_moments(const sl_link *link, double latent, double sd, double *mean,
                     double *variance) {
  double values[NODE_COUNT];
  for (size_t k = 0; k < NODE_COUNT; k++)
    values[k] = latent + (k % 2 ? sd : -sd) * NODES[k / 2];
  sl_link_apply(link, NODE_COUNT, values, values);
  *mean = sl_vector_mean(NODE_COUNT, values);
  *variance = sl_vector_variance(NODE_COUNT, values);
}

sl_link sl_link_smeared(const sl_link *link, double sd, sl_pool *pool) {
  double *values = SL_ALLOC(pool, double, link->count), variance;
  const double step = (link->high - link->low) / (double)(link->count - 1);
  for (size_t k = 0; values && k < link->count; k++) {
    sl_link_moments(link, link->low + step * (double)k, sd, &values[k], &variance);
    values[k] = k > 0 ? fmax(values[k], values[k - 1]) : values[k];
  }
  return (sl_link){link->low, link->high, link->count, values};
}

static sl_status predict(const sl_model *model, sl_rows rows, double *outputs, sl_error *error) {
  const sl_linked *self = (const sl_linked *)model;
  const sl_status status = self->inner->type->predict(self->inner, rows, outputs, error);
  if (status == SL_OK)
    sl_link_apply(&self->link, rows.count, outputs, outputs);
  return status;
}

static const sl_model_type linked_type = {.name = "linked", .predict = predict};

const sl_linked *sl_as_linked(const sl_model *model) {
  return model->type == &linked_type ? (const sl_linked *)model : NULL;
}

sl_linked *sl_linked_new(const sl_model *inner, const sl_link *link, sl_error *error) {
  if (link->count < 2 || !(link->low < link->high)) {
    sl_fail(error, SL_INVALID, "a link needs a range and two values");
    return NULL;
  }
  sl_linked *self = sl_model_new(sizeof *self, &linked_type, inner->inputs, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->model.object.pool;
  self->model.row_seconds = inner->row_seconds + 2e-9;
  self->model.block_rows = inner->block_rows;
  self->inner = sl_pool_hold(pool, inner);
  self->link = *link;
  self->link.values = sl_pool_copy(pool, link->values, link->count, sizeof *link->values);
  return sl_object_checked(self, error);
}
