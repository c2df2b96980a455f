#include "core/models/mars/forward.h"

typedef struct {
  sl_job job;
  sl_forward pass;
  sl_mars_result result; /* once finished */
} mars_job;

static sl_status step(sl_job *job, sl_error *error) {
  mars_job *self = (mars_job *)job;
  sl_forward *pass = &self->pass;
  if (sl_forward_step(pass, error) != SL_OK)
    return error->status;
  /* With interactions, a step's cost grows with the number of terms. */
  const double share = (double)pass->span.count / (double)pass->span.capacity;
  job->progress = pass->options.degree > 1 ? share * share : share;
  if (!pass->stopped)
    return SL_OK;
  const sl_status status = sl_mars_prune(pass, job, &job->object.pool, &self->result, error);
  return status == SL_OK ? SL_DONE : status;
}

static bool same_layout(const sl_inputs *a, const sl_inputs *b) {
  bool same = a->count == b->count;
  for (size_t input = 0; input < a->count && same; input++)
    same = a->laws[input]->level_count == b->laws[input]->level_count;
  return same;
}

static sl_status check(const sl_data *data, const sl_mars_options *options, sl_error *error) {
  if (data->x.count < 2)
    return sl_fail(error, SL_INVALID, "MARS needs at least 2 rows, not %zu", data->x.count);
  if (options->degree < 1 || options->max_terms < 1 || options->max_terms > SL_MARS_MOST_TERMS)
    return sl_fail(error, SL_INVALID, "MARS needs a degree, and from 1 to %d terms",
                   SL_MARS_MOST_TERMS);
  if (options->validation && !same_layout(data->inputs, options->validation->inputs))
    return sl_fail(error, SL_INVALID, "the held-out rows have other inputs than the fitted ones");
  return SL_OK;
}

sl_job *sl_mars_start(const sl_data *data, const sl_mars_options *options, sl_error *error) {
  mars_job *self =
      check(data, options, error) == SL_OK ? sl_job_new(sizeof *self, step, error) : NULL;
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  self->pass =
      (sl_forward){.data = sl_pool_hold(pool, data), .options = *options, .job = &self->job};
  sl_pool_hold(pool, options->validation);
  if (sl_forward_start(&self->pass, error) != SL_OK) {
    sl_release(self);
    return NULL;
  }
  const double rows = (double)data->x.count, terms = (double)self->pass.span.capacity;
  const double parents = options->degree > 1 ? terms / 3 : 1;
  self->job.seconds =
      1e-9 * rows * ((double)data->x.width * (15 + 0.4 * terms * parents) + 0.2 * terms * terms);
  return sl_object_checked(self, error);
}

sl_status sl_mars_result_of(const sl_job *job, sl_pool *pool, sl_mars_result *result,
                            sl_error *error) {
  const mars_job *self = (const mars_job *)job;
  *result = self->result;
  return result->model ? SL_OK : sl_mars_prune(&self->pass, NULL, pool, result, error);
}
