/* With P = K^-1 - K^-1 1 1' K^-1 / (1' K^-1 1), a = P y and the variance s = y' a / (n - 1):

     2 cost = (n - 1) log s + log det K + log (1' K^-1 1)
     2 d cost = trace (P dK) - a' dK a / s                                                      */
#include "core/models/gp/posterior.h"

#include "core/base/kernel.h"
#include "core/base/linalg.h"
#include "core/base/vector.h"

#include <float.h>
#include <string.h>

enum { LANES = 8, BAND = 16, MOST_RAISES = 40 };

static size_t whole_vectors(size_t count) {
  return LANES * sl_blocks(count, LANES);
}

/* An odd number of vectors, so that rows do not compete for the same cache lines. */
static size_t stride_for(size_t count) {
  return LANES * (sl_blocks(count, LANES) | 1);
}

sl_posterior sl_posterior_room(const sl_runs *runs, size_t count, size_t axis_count,
                               const sl_job *job, sl_pool *pool) {
  const size_t stride = stride_for(count);
  return (sl_posterior){.runs = runs,
                        .job = job,
                        .coefficients = SL_ALLOC(pool, double, stride),
                        .places = SL_ALLOC(pool, double, axis_count *SL_PLACE_ROWS *stride),
                        .product = SL_ALLOC(pool, double, count *stride),
                        .factor = SL_ALLOC(pool, double, count *stride),
                        .ones = SL_ALLOC(pool, double, stride),
                        .residuals = SL_ALLOC(pool, double, stride),
                        .work = SL_ALLOC(pool, double, 2 * stride)};
}

typedef struct {
  const sl_process *process;
  const sl_posterior *fit;
  bool whole;        /* whether the pass is over the whole kernel */
  size_t part;       /* or else over this part */
  size_t first_axis; /* of that part */
  double *images;    /* dK a, for each learnt number */
  double *traces;    /* trace (P dK) */
} pass;

static sl_status fill_band(void *context, size_t band, sl_pool *scratch, sl_error *error) {
  const pass *all = context;
  const sl_posterior *fit = all->fit;
  const size_t first = band * BAND, end = sl_min(first + BAND, fit->count);
  const size_t width = whole_vectors(end);
  const sl_places places = sl_posterior_places(fit);
  const sl_pairs pairs = {end - first, width, sl_places_from(places, first), places};
  double *out = fit->product + first * fit->stride;
  if (all->whole && all->process->part_count != 1) {
    double *work = SL_ALLOC(scratch, double, BAND *width);
    if (!work)
      return sl_out_of_memory(error);
    sl_process_kernel(all->process, pairs, work, out, fit->stride);
  } else {
    sl_part_kernel(all->process, all->part, pairs, out, fit->stride);
  }
  for (size_t row = first; row < end; row++)
    sl_vector_fill(width - row, 0, fit->product + row * fit->stride + row);
  return SL_OK;
}

static void factorise(const sl_process *process, sl_posterior *fit) {
  const size_t count = fit->count, stride = fit->stride;
  const double nugget = sl_process_nugget(process), diagonal = sl_process_diagonal(process);
  for (size_t row = 0; row < count; row++) {
    memcpy(fit->factor + row * stride, fit->product + row * stride,
           whole_vectors(row + 1) * sizeof(double));
    fit->factor[row * stride + row] = diagonal + nugget / fit->runs->weights[row];
  }
  fit->cost = INFINITY;
  if (!sl_cholesky(count, fit->factor, stride))
    return;
  sl_vector_fill(count, 1, fit->ones);
  memcpy(fit->residuals, fit->runs->y, count * sizeof(double));
  sl_solve_lower(count, fit->factor, stride, 1, fit->ones);
  sl_solve_lower(count, fit->factor, stride, 1, fit->residuals);
  const double precision = sl_vector_dot(count, fit->ones, fit->ones);
  fit->mean = sl_vector_dot(count, fit->ones, fit->residuals) / precision;
  sl_vector_add_scaled(count, -fit->mean, fit->ones, fit->residuals);
  const double freedom = fmax((double)count - 1, 1);
  fit->variance = fmax(sl_vector_dot(count, fit->residuals, fit->residuals) / freedom, 1e-30);
  memcpy(fit->coefficients, fit->residuals, count * sizeof(double));
  sl_solve_upper(count, fit->factor, stride, 1, fit->coefficients);
  fit->cost = (freedom * log(fit->variance) + sl_cholesky_log_det(count, fit->factor, stride) +
               log(precision)) /
              2;
}

sl_status sl_condition(const sl_process *process, size_t count, sl_posterior *fit,
                       sl_error *error) {
  fit->count = count;
  fit->stride = stride_for(count);
  memset(fit->places, 0, process->axis_count * SL_PLACE_ROWS * fit->stride * sizeof(double));
  sl_place_runs(process, fit->runs, 0, count, sl_posterior_places(fit));
  pass all = {.process = process, .fit = fit, .whole = true};
  if (sl_parallel(fit->job, sl_blocks(count, BAND), fill_band, &all, error) != SL_OK)
    return error->status;
  factorise(process, fit);
  return SL_OK;
}

/* Sums (value - centre) and its square into each term's totals, for a row and its mirror image. */
SL_KERNEL(add_moments,
          (size_t row, const double *values, double centre, double *sums, double *squares),
          (row, values, centre, sums, squares)) {
  double sum = 0, square = 0;
#pragma omp simd reduction(+ : sum, square)
  for (size_t i = 0; i < row; i++) {
    const double offset = values[i] - centre;
    sums[i] += offset;
    squares[i] += offset * offset;
    sum += offset;
    square += offset * offset;
  }
  sums[row] = sum;
  squares[row] = square;
}

/* epsilon * (sum of |coefficient| * the deviation of its term)^2 */
double sl_posterior_rounding(const sl_posterior *fit) {
  double *sums = fit->work, *squares = sums + fit->count, total = 0;
  const double others = fmax((double)fit->count - 1, 1);
  const double centre = fit->count > 1 ? fit->product[fit->stride] : 0;
  for (size_t row = 0; row < fit->count; row++)
    add_moments(row, fit->product + row * fit->stride, centre, sums, squares);
  for (size_t row = 0; row < fit->count; row++)
    total += fabs(fit->coefficients[row]) *
             sqrt(fmax(squares[row] - sums[row] * sums[row] / others, 0) / others);
  return DBL_EPSILON * total * total;
}

/* The rounding falls about as the square of the nugget, or more slowly. */
sl_status sl_condition_stably(sl_process *process, size_t count, double most_rounding,
                              sl_posterior *fit, sl_error *error) {
  if (sl_condition(process, count, fit, error) != SL_OK)
    return error->status;
  for (size_t raises = 0; raises < MOST_RAISES; raises++) {
    if (sl_job_cancelled(fit->job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    const double excess = isfinite(fit->cost) ? sl_posterior_rounding(fit) / most_rounding : 1e4;
    if (excess <= 1)
      return SL_OK;
    process->least_nugget = sl_process_nugget(process) * fmin(1.3 * pow(excess, 0.7), 100);
    factorise(process, fit);
  }
  return sl_fail(error, SL_NUMERIC, "the process's equations cannot be solved");
}

/* Leaves K^-1 1 / sqrt(1' K^-1 1) in `out`: P is K^-1 less its outer square. */
static void mean_direction(const sl_posterior *fit, double *out) {
  sl_vector_affine(fit->count, 0, 1 / sqrt(sl_vector_dot(fit->count, fit->ones, fit->ones)),
                   fit->ones, out);
  sl_solve_upper(fit->count, fit->factor, fit->stride, 1, out);
}

/* Adds one row of the lower triangle of each dK, and its mirror image. */
SL_KERNEL(add_row,
          (const sl_posterior *fit, size_t row, size_t traits, const double *changes,
           double *images, double *traces),
          (fit, row, traits, changes, images, traces)) {
  const size_t width = whole_vectors(row);
  const double *projection = fit->factor + row * fit->stride, *a = fit->coefficients, own = a[row];
  for (size_t trait = 0; trait < traits; trait++, changes += fit->stride, images += fit->stride) {
    double trace[LANES] = {0}, image[LANES] = {0};
    for (size_t first = 0; first < width; first += LANES)
#pragma omp simd
      for (size_t lane = 0; lane < LANES; lane++) {
        const double change = changes[first + lane];
        trace[lane] += change * projection[first + lane];
        image[lane] += change * a[first + lane];
        images[first + lane] += change * own;
      }
    traces[trait] += 2 * (((trace[0] + trace[4]) + (trace[2] + trace[6])) +
                          ((trace[1] + trace[5]) + (trace[3] + trace[7])));
    images[row] += ((image[0] + image[4]) + (image[2] + image[6])) +
                   ((image[1] + image[5]) + (image[3] + image[7]));
  }
}

static sl_status differentiate_axis(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const pass *all = context;
  const sl_posterior *fit = all->fit;
  const size_t which = all->first_axis + unit;
  const sl_gp_axis *axis = &all->process->axes[which];
  double *changes = SL_ALLOC(scratch, double, SL_TRAITS * fit->stride);
  if (!changes)
    return sl_out_of_memory(error);
  size_t offset = 0;
  for (size_t before = 0; before < which; before++)
    offset += all->process->axes[before].learnt;
  const sl_mixture mixture = sl_gp_axis_mixture(axis);
  double traces[SL_TRAITS] = {0};
  for (size_t row = 1; row < fit->count; row++) {
    sl_gp_axis_differentiate(axis, &mixture, sl_places_of(sl_posterior_places(fit), which), row,
                             whole_vectors(row), fit->product + row * fit->stride, changes);
    add_row(fit, row, axis->learnt, changes, all->images + offset * fit->stride, traces);
  }
  memcpy(all->traces + offset, traces, axis->learnt * sizeof *traces);
  return SL_OK;
}

static sl_status differentiate_part(pass *all, sl_error *error) {
  const sl_process *process = all->process;
  const sl_posterior *fit = all->fit;
  size_t end = all->first_axis;
  while (end < process->axis_count && process->axes[end].part == all->part)
    end++;
  if ((process->part_count > 1 &&
       sl_parallel(fit->job, sl_blocks(fit->count, BAND), fill_band, all, error) != SL_OK) ||
      sl_parallel(fit->job, end - all->first_axis, differentiate_axis, all, error) != SL_OK)
    return error->status;
  all->first_axis = end;

  const size_t place = sl_process_size(process) - 1 - process->part_count + all->part;
  const double amplitude = exp(process->amplitudes[all->part]);
  double *image = all->images + place * fit->stride, *trace = all->traces + place;
  *trace = 0;
  for (size_t row = 0; row < fit->count; row++) {
    add_row(fit, row, 1, fit->product + row * fit->stride, image, trace);
    image[row] += amplitude * fit->coefficients[row];
    *trace += amplitude * fit->factor[row * fit->stride + row];
  }
  return SL_OK;
}

static sl_status find_slopes(pass *all, sl_pool *scratch, sl_slopes slopes, sl_error *error) {
  const sl_posterior *fit = all->fit;
  const size_t count = fit->count, stride = fit->stride, size = sl_process_size(all->process);
  all->images = SL_ALLOC(scratch, double, size *stride);
  double *direction = SL_ALLOC(scratch, double, count);
  double *projected = SL_ALLOC(scratch, double, size *count);
  double *along = SL_ALLOC(scratch, double, size);
  if (scratch->failed)
    return sl_out_of_memory(error);
  mean_direction(fit, direction);
  sl_cholesky_invert(count, fit->factor, stride);
  sl_add_column_products(count, 1, -1, direction, count, fit->factor, stride);
  for (all->part = 0; all->part < all->process->part_count; all->part++)
    if (differentiate_part(all, error) != SL_OK)
      return error->status;
  double *gradient = all->traces, *information = slopes.information, misses = DBL_MIN;
  gradient[size - 1] = 0;
  for (size_t row = 0; row < count; row++) {
    const double change = exp(all->process->noise) / fit->runs->weights[row];
    gradient[size - 1] += change * fit->factor[row * stride + row];
    all->images[(size - 1) * stride + row] = change * fit->coefficients[row];
    const double miss = fit->coefficients[row] / fit->factor[row * stride + row];
    misses += miss * miss / (double)count;
  }
  for (size_t i = 0; i < size; i++) {
    along[i] = sl_vector_dot(count, all->images + i * stride, fit->coefficients) / fit->variance;
    gradient[i] = (gradient[i] - along[i]) / 2;
    slopes.influence[i] =
        (double)count * sl_vector_variance(count, all->images + i * stride) / misses;
  }

  /* (dK a)' P (dK a) / 2 s, less the part that the variance takes up. */
  sl_add_symmetric_product(size, count, all->images, stride, fit->factor, stride, projected);
  sl_vector_fill(size * size, 0, information);
  sl_add_product(size, size, count, 0.5 / fit->variance, (sl_matrix){all->images, stride, false},
                 (sl_matrix){projected, count, true}, information, size);
  sl_add_column_products(size, 1, -0.5 / fmax((double)count - 1, 1), along, size, information,
                         size);
  return SL_OK;
}

sl_status sl_posterior_slopes(const sl_process *process, sl_posterior *fit, sl_slopes slopes,
                              sl_error *error) {
  pass all = {.process = process, .fit = fit, .traces = slopes.gradient};
  sl_pool scratch = {0};
  const sl_status status = find_slopes(&all, &scratch, slopes, error);
  sl_pool_free(&scratch);
  return status;
}

/* Dubrule (1983): the residual is a / diag P. */
void sl_posterior_leave_one_out(sl_posterior *fit, double *predictions) {
  double *diagonal = predictions;
  mean_direction(fit, diagonal);
  sl_invert_lower(fit->count, fit->factor, fit->stride);
  for (size_t row = 0; row < fit->count; row++) {
    const double *inverse = fit->factor + row * fit->stride;
    diagonal[row] *= -diagonal[row];
    for (size_t i = 0; i <= row; i++)
      diagonal[i] += inverse[i] * inverse[i];
  }
  for (size_t row = 0; row < fit->count; row++)
    predictions[row] =
        fit->runs->y[row] - (fit->count > 1 ? fit->coefficients[row] / diagonal[row] : 0);
}

double sl_posterior_freedom(const sl_process *process, sl_posterior *fit) {
  sl_invert_lower(fit->count, fit->factor, fit->stride);
  double trace = 0;
  for (size_t row = 0; row < fit->count; row++) {
    const double *inverse = fit->factor + row * fit->stride;
    for (size_t i = 0; i <= row; i++)
      trace += inverse[i] * inverse[i] / fit->runs->weights[i];
  }
  return (double)fit->count - sl_process_nugget(process) * trace;
}
