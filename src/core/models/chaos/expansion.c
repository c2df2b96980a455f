#include "core/models/chaos/expansion.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/models/chaos/polynomials.h"
#include "core/models/sweep.h"

#include <math.h>
#include <string.h>

typedef struct {
  sl_chaos_space *space;
  size_t degree;
  bool may_curve;
} construction;

static sl_status make_basis(void *context, size_t input, sl_pool *scratch, sl_error *error) {
  (void)scratch;
  const construction *all = context;
  const sl_runs *runs = all->space->runs;
  const sl_dist *law = runs->data->inputs->laws[input];
  const sl_extent extent = runs->extents[input];
  if (!extent.usable)
    return SL_OK;
  const sl_basis **basis = &all->space->bases[input];
  if (law->level_count > 0) {
    *basis = sl_contrasts_of(law, error);
  } else {
    const sl_scale scale = sl_scale_of(law, runs->count, extent.least, extent.most, all->may_curve);
    *basis = sl_polynomials_of(law, &scale, sl_min(all->degree, extent.distinct - 1), error);
  }
  return *basis ? SL_OK : error->status;
}

sl_status sl_chaos_space_of(const sl_runs *runs, size_t degree, bool may_curve, const sl_job *job,
                            sl_pool *pool, sl_chaos_space *space, sl_error *error) {
  const size_t width = runs->data->x.width;
  const sl_basis **bases = SL_ALLOC(pool, const sl_basis *, width);
  if (!bases)
    return sl_out_of_memory(error);
  *space = (sl_chaos_space){runs, job, runs->count, width, bases, false};
  construction all = {space, degree, may_curve};
  const sl_status status = sl_parallel(job, width, make_basis, &all, error);
  for (size_t input = 0; input < width; input++)
    if (bases[input]) {
      space->curved |= sl_is_polynomial(bases[input]) && sl_polynomial_scale(bases[input])->curved;
      sl_pool_adopt(pool, (sl_basis *)bases[input]);
    }
  return status == SL_OK && pool->failed ? sl_out_of_memory(error) : status;
}

size_t *sl_factor_starts(const sl_chaos_space *space, size_t count, const sl_chaos_term *terms,
                         sl_pool *pool) {
  size_t *starts = SL_ALLOC(pool, size_t, space->width + 1);
  if (!starts)
    return NULL;
  for (const sl_chaos_term *term = terms; term < terms + count; term++)
    for (const sl_power *power = term->powers; power < term->powers + term->length; power++) {
      const sl_basis *basis = space->bases[power->input];
      starts[power->input + 1] = sl_is_polynomial(basis)
                                     ? sl_max(starts[power->input + 1], power->degree)
                                     : basis->factor_count;
    }
  for (size_t input = 0; input < space->width; input++)
    starts[input + 1] += starts[input];
  return starts;
}

/* One pass over the runs. Its work space holds the factors, then the terms, then the rest. */
typedef struct {
  const sl_chaos_space *space;
  size_t count;
  const sl_chaos_term *terms;
  const size_t *starts;
  const sl_expansion *fit;
  const double *given;
  double *residuals, *predictions;
} pass;

static void fill_roots(const sl_runs *runs, size_t first, size_t rows, double *roots) {
  for (size_t i = 0; i < rows; i++)
    roots[i] = sqrt(runs->weights[first + i]);
}

/* Returns each term's values in turn, multiplied by `by`. */
static double *fill_terms(const pass *all, size_t first, size_t rows, const double *by,
                          double *factors) {
  const sl_chaos_space *space = all->space;
  for (size_t input = 0; input < space->width; input++) {
    const size_t degree = all->starts[input + 1] - all->starts[input];
    if (degree == 0)
      continue;
    const sl_basis *basis = space->bases[input];
    double x[SL_SWEEP_BLOCK], *out = factors + all->starts[input] * rows;
    sl_runs_gather(space->runs, input, first, rows, x);
    if (sl_is_polynomial(basis))
      sl_polynomial_values(basis, degree, rows, x, out);
    else
      basis->type->values(basis, rows, x, out);
  }
  double *columns = factors + all->starts[space->width] * rows, *column = columns;
  for (const sl_chaos_term *term = all->terms; term < all->terms + all->count;
       term++, column += rows) {
    if (term->length == 0)
      memcpy(column, by, rows * sizeof *column);
    for (size_t k = 0; k < term->length; k++) {
      const size_t factor = all->starts[term->powers[k].input] + term->powers[k].degree - 1;
      sl_vector_multiply(rows, k == 0 ? by : column, factors + factor * rows, column);
    }
  }
  return columns;
}

static sl_status run_pass(pass *all, sl_sweep sweep, double *sums, sl_error *error) {
  sl_pool scratch = {0};
  if (!all->starts)
    all->starts = sl_factor_starts(all->space, all->count, all->terms, &scratch);
  if (!all->starts)
    return sl_out_of_memory(error);
  sweep.context = all;
  sweep.work_size += (all->starts[all->space->width] + all->count + 1) * SL_SWEEP_BLOCK;
  const sl_status status = sl_sweep_rows(&sweep, 0, all->space->rows, all->space->job, sums, error);
  sl_pool_free(&scratch);
  return status;
}

static void add_products(const void *context, size_t first, size_t rows, double *work,
                         double *sums) {
  const pass *all = context;
  double roots[SL_SWEEP_BLOCK];
  fill_roots(all->space->runs, first, rows, roots);
  double *columns = fill_terms(all, first, rows, roots, work);
  sl_vector_multiply(rows, roots, all->space->runs->y + first, columns + all->count * rows);
  sl_add_row_products(all->count + 1, rows, 1, columns, rows, sums, all->count + 1);
}

sl_status sl_term_products(const sl_chaos_space *space, size_t count, const sl_chaos_term *terms,
                           double *products, sl_error *error) {
  pass all = {.space = space, .count = count, .terms = terms};
  return run_pass(&all, (sl_sweep){.add = add_products, .sum_count = (count + 1) * (count + 1)},
                  products, error);
}

/* Leaving a run out divides its residual by 1 - h, where h = row' inverse row. */
static void find_residuals(const void *context, size_t first, size_t rows, double *work,
                           double *sums) { // NOLINT(readability-non-const-parameter)
  (void)sums;
  const pass *all = context;
  const double *y = all->space->runs->y + first;
  double roots[SL_SWEEP_BLOCK], free_share[SL_SWEEP_BLOCK], *residuals = all->residuals + first;
  fill_roots(all->space->runs, first, rows, roots);
  double *columns = fill_terms(all, first, rows, roots, work);
  sl_vector_multiply(rows, roots, y, residuals);
  sl_add_matrix_vector(rows, all->count, -1, (sl_matrix){columns, rows, true},
                       all->fit->coefficients, residuals);
  if (!all->predictions)
    return;
  double *solved = columns + all->count * rows;
  sl_vector_fill(all->count * rows, 0, solved);
  sl_add_product(all->count, rows, all->count, 1, (sl_matrix){all->fit->inverse, all->count, false},
                 (sl_matrix){columns, rows, false}, solved, rows);
  sl_vector_multiply(all->count * rows, columns, solved, solved);
  sl_vector_fill(rows, 1, free_share);
  for (size_t term = 0; term < all->count; term++)
    sl_vector_add_scaled(rows, -1, solved + term * rows, free_share);
  /* A run that alone settles a coefficient cannot be predicted better than by the mean. */
  for (size_t i = 0; i < rows; i++)
    all->predictions[first + i] =
        free_share[i] > 1e-8 ? y[i] - residuals[i] / (roots[i] * free_share[i]) : 0;
}

sl_status sl_expansion_residuals(const sl_chaos_space *space, const sl_expansion *fit,
                                 double *residuals, double *predictions, sl_error *error) {
  pass all = {.space = space, .count = fit->count, .terms = fit->terms, .fit = fit};
  all.residuals = residuals;
  all.predictions = predictions;
  return run_pass(&all, (sl_sweep){.add = find_residuals, .work_size = fit->count * SL_SWEEP_BLOCK},
                  NULL, error);
}

static void add_scores(const void *context, size_t first, size_t rows, double *work, double *sums) {
  const pass *all = context;
  const size_t factors = all->starts[all->space->width];
  double weighted[SL_SWEEP_BLOCK];
  fill_roots(all->space->runs, first, rows, weighted);
  sl_vector_multiply(rows, weighted, all->given + first, weighted);
  const double *columns = fill_terms(all, first, rows, weighted, work);
  sl_add_product(all->count, factors, rows, 1, (sl_matrix){columns, rows, false},
                 (sl_matrix){work, rows, true}, sums, factors);
}

sl_status sl_score_products(const sl_chaos_space *space, size_t count, const sl_chaos_term *stems,
                            const size_t *starts, const double *residuals, double *scores,
                            sl_error *error) {
  pass all = {.space = space, .count = count, .terms = stems, .starts = starts, .given = residuals};
  return run_pass(&all, (sl_sweep){.add = add_scores, .sum_count = count * starts[space->width]},
                  scores, error);
}
