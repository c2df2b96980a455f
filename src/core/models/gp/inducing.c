/* The coefficients minimise |y - mean - F b|^2 + nugget b' K b, where F holds the kernel between
   runs and centres. The sums are the products of F's columns, a column of ones, and y. */
#include "core/models/gp/inducing.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/models/sweep.h"

#include <float.h>

enum { MOST_RIDGES = 16 };

typedef struct {
  const sl_process *process;
  const sl_posterior *centres;
  const double *offsets;
} expansion;

size_t sl_inducing_size(const sl_posterior *centres) {
  return (centres->count + 2) * (centres->count + 2);
}

/* Each term's mean over the centres. Taking it off first saves the digits of small changes. */
static double *term_offsets(const sl_posterior *centres, sl_pool *pool) {
  const size_t count = centres->count;
  double *offsets = SL_ALLOC(pool, double, count);
  for (size_t row = 1; offsets && row < count; row++) {
    const double *below = centres->product + row * centres->stride;
    offsets[row] = sl_vector_mean(row, below) * (double)row / (double)(count - 1);
    sl_vector_add_scaled(row, 1 / (double)(count - 1), below, offsets);
  }
  return offsets;
}

static void add_block(const void *context, size_t first, size_t count, double *work, double *sums) {
  const expansion *all = context;
  const sl_runs *runs = all->centres->runs;
  const size_t terms = all->centres->count;
  double *columns = work, *roots = columns + terms * count, *spare = roots + 2 * count;
  const sl_places places = {spare + terms * count, SL_SWEEP_BLOCK};
  sl_place_runs(all->process, runs, first, count, places);
  sl_process_kernel(all->process,
                    (sl_pairs){terms, count, sl_posterior_places(all->centres), places}, spare,
                    columns, count);
  for (size_t i = 0; i < count; i++)
    roots[i] = sqrt(runs->weights[first + i]);
  for (size_t term = 0; term < terms; term++) {
    double *column = columns + term * count;
    sl_vector_affine(count, -all->offsets[term], 1, column, column);
    sl_vector_multiply(count, roots, column, column);
  }
  sl_vector_multiply(count, roots, runs->y + first, roots + count);
  sl_add_row_products(terms + 2, count, 1, columns, count, sums, terms + 2);
}

sl_status sl_inducing_add(const sl_process *process, const sl_posterior *centres, size_t first,
                          size_t count, double *sums, sl_error *error) {
  sl_pool scratch = {0};
  const expansion all = {process, centres, term_offsets(centres, &scratch)};
  const size_t work_rows = 2 * centres->count + 2 + process->axis_count * SL_PLACE_ROWS;
  const sl_sweep sweep = {add_block, &all, work_rows * SL_SWEEP_BLOCK, sl_inducing_size(centres)};
  const sl_status status = scratch.failed
                               ? sl_out_of_memory(error)
                               : sl_sweep_rows(&sweep, first, count, centres->job, sums, error);
  sl_pool_free(&scratch);
  return status;
}

/* The mean is eliminated, so that the equations fit the room of `factor`. */
static bool solve_with_ridge(const sl_process *process, sl_posterior *centres, const double *sums,
                             double ridge) {
  const double nugget = sl_process_nugget(process), diagonal = sl_process_diagonal(process);
  const size_t count = centres->count, size = count + 2;
  const double *totals = sums + count * size, *moments = totals + size, weight = totals[count];
  for (size_t row = 0; row < count; row++) {
    double *equation = centres->factor + row * centres->stride;
    sl_vector_affine(row + 1, 0, -totals[row] / weight, totals, equation);
    sl_vector_add_scaled(row + 1, 1, sums + row * size, equation);
    sl_vector_add_scaled(row, nugget, centres->product + row * centres->stride, equation);
    equation[row] += nugget * diagonal + ridge;
    centres->coefficients[row] = moments[row] - totals[row] * moments[count] / weight;
  }
  if (!sl_cholesky(count, centres->factor, centres->stride))
    return false;
  sl_cholesky_solve(count, centres->factor, centres->stride, 1, centres->coefficients);
  centres->mean = (moments[count] - sl_vector_dot(count, totals, centres->coefficients)) / weight;
  return true;
}

sl_status sl_inducing_solve(const sl_process *process, sl_posterior *centres, const double *sums,
                            double most_rounding, sl_error *error) {
  const size_t count = centres->count;
  const double nugget = sl_process_nugget(process);
  double ridge = 0;
  for (size_t row = 0; row < count; row++)
    ridge += 10 * DBL_EPSILON * (sums[row * (count + 3)] + nugget);
  for (size_t tries = 0; tries < MOST_RIDGES; tries++, ridge *= 10) {
    if (sl_job_cancelled(centres->job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    if (!solve_with_ridge(process, centres, sums, ridge) ||
        !(sl_posterior_rounding(centres) <= most_rounding))
      continue;
    sl_pool scratch = {0};
    const double *offsets = term_offsets(centres, &scratch);
    if (!offsets)
      return sl_out_of_memory(error);
    centres->mean -= sl_vector_dot(count, offsets, centres->coefficients);
    sl_pool_free(&scratch);
    return SL_OK;
  }
  return sl_fail(error, SL_NUMERIC, "the process's equations cannot be solved");
}
