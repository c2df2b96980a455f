/* Given the normal scores a_u of a row, the rest are drawn exactly: those of a second row b, moved
   along their regression, b + S_.u S_uu^-1 (a - b)_u. Half the mean squared change in the output
   is then the loss E Var(f | u). */
#include "core/dependence/copula.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

enum { MOST_ENUMERATED = 7 }; /* groups; beyond this, orders are sampled */
enum { ORDER_BUDGET = 128 };  /* rotations times groups */
enum { BLOCK = 256 };

/* The arrays of rows hold one column after another. */
typedef struct {
  sl_job job;
  sl_copula_request request;
  size_t rows, width;
  double *matrix; /* the correlations, swept on the known inputs */
  double *gaps;   /* for an unknown input, its drawn score less the first row's */
  double *own_values, *drawn_values, *own_outputs;
  const double **columns;
  bool *swept, *stale;      /* for each input */
  bool *known, *next_known; /* for each group: during a walk, and for the first loss it lacks */
  double *losses;
  size_t losses_needed, losses_measured;
  sl_copula_result result;
} copula_job;

static void set_known(void *context, size_t group, bool known) {
  ((copula_job *)context)->known[group] = known;
}

static double recall_loss(void *context) {
  copula_job *self = context;
  const size_t position = self->losses_needed++;
  if (position == self->losses_measured)
    memcpy(self->next_known, self->known, self->request.groups.count * sizeof *self->known);
  return position < self->losses_measured ? self->losses[position] : 0;
}

/* A walk cannot wait for outputs, but costs little. So it is repeated with the losses so far, to
   find the next one to measure; with all of them it gives the result. */
static void repeat_walk(copula_job *self) {
  const size_t count = self->request.groups.count;
  const sl_conditional_sampler sampler = {count, set_known, recall_loss, self};
  sl_variance_parts *sums = &self->result.parts;
  sums->variance = 0;
  for (size_t group = 0; group < count; group++)
    sums->first[group] = sums->total[group] = sums->shapley[group] = 0;
  self->losses_needed = 0;
  if (count <= MOST_ENUMERATED) {
    sl_walk_subsets(&sampler, 1, sums);
    return;
  }
  const size_t rotations = sl_max(sl_min(ORDER_BUDGET / count, count), 1);
  memset(self->known, true, count * sizeof *self->known);
  sl_walk_totals(&sampler, 1, sums);
  memset(self->known, false, count * sizeof *self->known);
  sl_walk_orders(&sampler, (sl_rotations){self->request.order, 0, rotations}, 1, sums);
}

/* Makes an input known, or unknown again. The gaps are swept as further rows of the matrix. */
static void sweep_input(copula_job *self, size_t input) {
  sl_sweep_operator(self->width, self->matrix, input);
  const double *slopes = self->matrix + input * self->width;
  double *gap = self->gaps + input * self->rows;
  for (size_t other = 0; other < self->width; other++)
    if (other != input && slopes[other] != 0) {
      sl_vector_add_scaled(self->rows, -slopes[other], gap, self->gaps + other * self->rows);
      self->stale[other] = true;
    }
  sl_vector_affine(self->rows, 0, -slopes[input], gap, gap);
  self->swept[input] = !self->swept[input];
}

/* One block of one input: at first the rows' own values, and later their draws. */
static sl_status fill_values(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  (void)scratch, (void)error;
  const copula_job *self = context;
  const bool own = self->result.runs == 0;
  const size_t input = unit % self->width, first = unit / self->width * BLOCK;
  if (!own && (self->swept[input] || !self->stale[input]))
    return SL_OK;
  const size_t count = sl_min(BLOCK, self->rows - first), offset = input * self->rows + first;
  const double *scores = self->request.scores.columns[input] + first;
  double *values = (own ? self->own_values : self->drawn_values) + offset;
  for (size_t i = 0; i < count; i++) {
    const double score = own ? scores[i] : scores[i] + self->gaps[offset + i];
    values[i] = fmin(fmax(gsl_cdf_ugaussian_P(score), 0x1p-53), 1 - 0x1p-53);
  }
  sl_dist_quantiles(self->request.inputs->laws[input], count, values);
  return SL_OK;
}

static sl_status fill_all_values(copula_job *self, sl_error *error) {
  return sl_parallel(&self->job, self->width * sl_blocks(self->rows, BLOCK), fill_values, self,
                     error);
}

/* Points the columns at the rows' own values where `next_known`, and at draws elsewhere. */
static sl_status draw(copula_job *self, sl_error *error) {
  for (size_t input = 0; input < self->width && !sl_job_cancelled(&self->job); input++)
    if (self->swept[input] != self->next_known[self->request.groups.of_input[input]])
      sweep_input(self, input);
  const sl_status status = fill_all_values(self, error);
  for (size_t input = 0; input < self->width; input++) {
    const double *values = self->swept[input] ? self->own_values : self->drawn_values;
    self->columns[input] = values + input * self->rows;
    if (!self->swept[input])
      self->stale[input] = false;
  }
  return status;
}

/* Starts with no input known. */
static void prepare(copula_job *self) {
  const size_t width = self->width;
  const double *cholesky = self->request.inputs->cholesky;
  for (size_t input = 0; input < width; input++) {
    self->matrix[input * width + input] = 1;
    for (size_t other = 0; cholesky && other < input; other++)
      self->matrix[input * width + other] =
          sl_vector_dot(other + 1, cholesky + input * width, cholesky + other * width);
    double *gap = self->gaps + input * self->rows;
    memcpy(gap, self->request.scores.columns[width + input], self->rows * sizeof *gap);
    sl_vector_add_scaled(self->rows, -1, self->request.scores.columns[input], gap);
    self->columns[input] = self->own_values + input * self->rows;
    self->stale[input] = true;
  }
  sl_mirror_lower(width, self->matrix, width);
}

/* The first outputs are the rows' own, and each later set gives a loss. */
static void take_outputs(copula_job *self) {
  double *outputs = self->job.outputs;
  if (self->result.runs == self->rows) {
    memcpy(self->own_outputs, outputs, self->rows * sizeof *outputs);
    self->result.mean = sl_vector_mean(self->rows, outputs);
    return;
  }
  sl_vector_add_scaled(self->rows, -1, self->own_outputs, outputs);
  self->losses[self->losses_measured++] =
      sl_vector_dot(self->rows, outputs, outputs) / (double)(2 * self->rows);
  self->job.progress = (double)self->losses_measured / (double)self->losses_needed;
}

static sl_status step(sl_job *job, sl_error *error) {
  copula_job *self = (copula_job *)job;
  sl_status status;
  if (self->result.runs == 0) {
    prepare(self);
    status = fill_all_values(self, error);
  } else {
    take_outputs(self);
    repeat_walk(self);
    if (self->losses_measured == self->losses_needed)
      return SL_DONE;
    status = draw(self, error);
  }
  self->result.runs += self->rows;
  return status == SL_OK ? SL_NEEDS_OUTPUTS : status;
}

sl_job *sl_copula_start(const sl_copula_request *request, sl_error *error) {
  copula_job *self = sl_job_new(sizeof *self, step, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->job.object.pool;
  const size_t groups = request->groups.count;
  const size_t rows = self->rows = request->scores.count;
  const size_t width = self->width = request->inputs->count;
  self->request = *request;
  self->matrix = sl_pool_alloc(pool, width, width * sizeof(double));
  self->gaps = sl_pool_alloc(pool, width, rows * sizeof(double));
  self->own_values = sl_pool_alloc(pool, width, rows * sizeof(double));
  self->drawn_values = sl_pool_alloc(pool, width, rows * sizeof(double));
  self->own_outputs = SL_ALLOC(pool, double, rows);
  self->columns = SL_ALLOC(pool, const double *, width);
  self->swept = SL_ALLOC(pool, bool, width);
  self->stale = SL_ALLOC(pool, bool, width);
  self->known = SL_ALLOC(pool, bool, groups);
  self->next_known = SL_ALLOC(pool, bool, groups);
  self->result.group_count = groups;
  self->result.parts = sl_variance_parts_new(groups, pool);
  self->job.wanted = (sl_rows){rows, width, self->columns};
  self->job.outputs = SL_ALLOC(pool, double, rows);
  if (!pool->failed) {
    repeat_walk(self); /* counts the losses */
    self->losses = SL_ALLOC(pool, double, self->losses_needed);
  }
  return sl_object_checked(self, error);
}

const sl_copula_result *sl_copula_found(const sl_job *job) {
  return &((const copula_job *)job)->result;
}
