#include "core/indices/smoothing.h"

#include "core/base/sort.h"
#include "core/base/vector.h"

#include <math.h>

typedef struct {
  size_t rows;
  sl_units units;
  uint32_t *order;
  double *ranks, *centred, *shape, *fitted; /* all by rank */
  double *unit_sums;
  sl_smoothed sum;
} smoother;

static double *unit_sum(const smoother *self, size_t rank) {
  return &self->unit_sums[(size_t)self->units.of_row[self->order[rank]] - 1];
}

/* Adds the component of y along `shape`, on ranks [from, to). */
static void project(smoother *self, size_t from, size_t to) {
  const double *shape = self->shape;
  const double norm = sl_vector_dot(to - from, shape + from, shape + from);
  if (norm == 0)
    return;
  double total = 0, own = 0, own_squared = 0, coincident = 0;
  for (size_t rank = from; rank < to; rank++)
    *unit_sum(self, rank) += shape[rank] * self->centred[rank];
  for (size_t rank = from; rank < to; rank++) {
    const double sum = *unit_sum(self, rank);
    total += sum;
    own += sum * sum;
    own_squared += sum * sum * sum * sum;
    *unit_sum(self, rank) = 0;
  }
  /* The share of the norm's square that pairs within a unit make up. */
  for (size_t rank = from; rank < to; rank++)
    *unit_sum(self, rank) += shape[rank] * shape[rank] / norm;
  for (size_t rank = from; rank < to; rank++) {
    coincident += *unit_sum(self, rank) * *unit_sum(self, rank);
    *unit_sum(self, rank) = 0;
  }
  if (coincident > 1 - 1e-9)
    return;
  const double scale = 1 / (norm * (1 - coincident) * (double)self->rows);
  self->sum.variance += scale * (total * total - own);
  self->sum.null_error += 2 * scale * scale * fmax(own * own - own_squared, 0);
  sl_vector_add_scaled(to - from, total / norm, shape + from, self->fitted + from);
}

static void project_bin(smoother *self, size_t from, size_t to) {
  sl_vector_fill(to - from, 1, self->shape + from);
  project(self, from, to);
  const double middle = sl_vector_mean(to - from, self->ranks + from);
  sl_vector_affine(to - from, -middle, 1, self->ranks + from, self->shape + from);
  project(self, from, to);
}

/* The share's influence function is (2 m y - m^2 - S y^2) / V, with m = E[y | x] and y centred. */
static double share_error(const smoother *self) {
  const double variance = sl_vector_dot(self->rows, self->centred, self->centred);
  const double share = sl_vector_dot(self->rows, self->fitted, self->fitted) / variance;
  for (size_t rank = 0; rank < self->rows && variance > 0; rank++) {
    const double m = self->fitted[rank], y = self->centred[rank];
    *unit_sum(self, rank) += (2 * y - m) * m - share * y * y;
  }
  return sqrt(sl_vector_dot(self->units.count, self->unit_sums, self->unit_sums)) /
         (double)self->rows;
}

static void smooth(smoother *self, const double *x, bool categorical, const double *y) {
  const size_t rows = self->rows;
  const double mean = sl_vector_mean(rows, y);
  size_t distinct = 0;
  for (size_t from = 0, to = 0; from < rows; from = to, distinct++) {
    for (to++; to < rows && x[self->order[to]] == x[self->order[from]];)
      to++;
    for (size_t rank = from; rank < to; rank++) {
      self->ranks[rank] = (double)(from + to);
      self->centred[rank] = y[self->order[rank]] - mean;
    }
  }
  const size_t bins = (size_t)ceil(pow((double)self->units.count, 0.4));
  const size_t least = categorical || distinct <= 2 * bins ? 1 : sl_blocks(rows, bins);
  for (size_t from = 0, to = 0; from < rows; from = to) {
    to = rows - from < least + least / 2 ? rows : from + least;
    while (to < rows && self->ranks[to] == self->ranks[to - 1])
      to++;
    project_bin(self, from, to);
  }
  /* Centring y took the noise of one component out, which the sums above take out again. */
  sl_unit_sums(rows, self->units, y, self->unit_sums);
  for (size_t rank = 0; rank < rows; rank++)
    *unit_sum(self, rank) -= mean + self->fitted[rank];
  self->sum.variance += sl_vector_dot(self->units.count, self->unit_sums, self->unit_sums) /
                        ((double)rows * (double)rows);
  sl_vector_fill(self->units.count, 0, self->unit_sums);
  self->sum.null_error = sqrt(self->sum.null_error);
  self->sum.error = share_error(self);
}

sl_status sl_smooth_variance(size_t rows, const double *x, bool categorical, const double *y,
                             sl_units units, sl_smoothed *result, sl_error *error) {
  sl_pool scratch = {0};
  smoother self = {.rows = rows,
                   .units = units,
                   .order = SL_ALLOC(&scratch, uint32_t, rows),
                   .ranks = SL_ALLOC(&scratch, double, rows),
                   .centred = SL_ALLOC(&scratch, double, rows),
                   .shape = SL_ALLOC(&scratch, double, rows),
                   .fitted = SL_ALLOC(&scratch, double, rows),
                   .unit_sums = SL_ALLOC(&scratch, double, units.count)};
  const sl_status status =
      scratch.failed ? sl_out_of_memory(error) : sl_order(rows, x, self.order, error);
  if (status == SL_OK)
    smooth(&self, x, categorical, y);
  *result = self.sum;
  sl_pool_free(&scratch);
  return status;
}
