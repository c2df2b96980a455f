/* Once a set of terms is swept, the matrix holds minus their inverse, their coefficients in y's
   row, and the products of what they leave of the other terms and of y. */
#include "core/models/chaos/stepwise.h"

#include "core/base/kernel.h"
#include "core/base/vector.h"

#include <math.h>

/* What is left of a term, against its variance under the inputs' law, before it may enter. */
static const double LEAST_TO_KEEP = 1e-7, LEAST_TO_ENTER = 0.05;

/* A term leaves only when well under its bar, so that none goes in and out for ever. */
static const double LEAVING_MERIT = 0.8;
static const double EXACT = 1e-13; /* a residual variance that is all rounding */

typedef struct {
  size_t size; /* the terms and y */
  double *lower, *column;
  bool *inside;
  size_t inside_count;
  double rows, weight;
} tableau;

static double *entry(const tableau *all, size_t i, size_t j) {
  return all->lower + sl_max(i, j) * all->size + sl_min(i, j);
}

SL_KERNEL(subtract_outer, (size_t size, double scale, const double *column, double *lower),
          (size, scale, column, lower)) {
  for (size_t i = 0; i < size; i++, lower += size) {
    const double multiple = scale * column[i];
#pragma omp simd
    for (size_t j = 0; j <= i; j++)
      lower[j] -= multiple * column[j];
  }
}

/* Moves term k in or out. */
static void sweep(tableau *all, size_t k) {
  for (size_t i = 0; i < all->size; i++)
    all->column[i] = *entry(all, i, k);
  const double pivot = all->column[k];
  subtract_outer(all->size, 1 / pivot, all->column, all->lower);
  for (size_t i = 0; i < all->size; i++)
    *entry(all, i, k) = all->column[i] / fabs(pivot);
  *entry(all, k, k) = -1 / pivot;
  all->inside[k] = !all->inside[k];
  all->inside_count = all->inside[k] ? all->inside_count + 1 : all->inside_count - 1;
}

/* The term's squared t statistic over its bar. The bar rises for a term whose variance the runs
   hardly see, since its coefficient would be extrapolated. */
static double merit(const tableau *all, size_t k, double bar) {
  const size_t y = all->size - 1;
  const double pivot = fabs(*entry(all, k, k)), moment = *entry(all, y, k);
  const double freedom = fmax(all->rows - (double)all->inside_count, 1);
  const double seen = (all->inside[k] ? 1 / pivot : pivot) / (all->weight * freedom / all->rows);
  if (!all->inside[k] && !(seen > LEAST_TO_ENTER))
    return 0;
  const double variance = fmax(*entry(all, y, y), EXACT * all->weight) / freedom;
  const double surcharge = seen < 1 ? 2 * (1 / sqrt(seen) - 1) : 0;
  return moment * moment / (pivot * variance * (bar + surcharge));
}

/* The best term outside, or the worst inside, if its merit says that it should move; else 0. */
static size_t next_move(const tableau *all, const double *bars, bool inside) {
  size_t found = 0;
  double extreme = inside ? LEAVING_MERIT : 1;
  for (size_t k = 1; k + 1 < all->size; k++) {
    if (all->inside[k] != inside)
      continue;
    const double own = merit(all, k, bars[k]);
    if (inside ? own < extreme : own > extreme) {
      extreme = own;
      found = k;
    }
  }
  return found;
}

static sl_status step_through(tableau *all, const sl_stepwise *plan, const sl_job *job,
                              sl_error *error) {
  for (size_t k = 0; k < plan->starting && !sl_job_cancelled(job); k++)
    if (*entry(all, k, k) > LEAST_TO_KEEP * all->weight)
      sweep(all, k);
  for (size_t moves = 0; plan->bars && moves < 2 * plan->count && !sl_job_cancelled(job); moves++) {
    size_t k = all->inside_count < plan->most ? next_move(all, plan->bars, false) : 0;
    if (k == 0)
      k = next_move(all, plan->bars, true);
    if (k == 0)
      break;
    sweep(all, k);
  }
  return sl_job_cancelled(job) ? sl_fail(error, SL_CANCELLED, "interrupted") : SL_OK;
}

static void read_fit(const tableau *all, const sl_stepwise *plan, size_t *places,
                     sl_expansion *chosen) {
  size_t count = 0;
  for (size_t k = 0; k < plan->count; k++)
    if (all->inside[k])
      chosen->terms[count++] = plan->terms[k];
  chosen->count = sl_sort_terms(count, chosen->terms);
  for (size_t i = 0; i < chosen->count; i++) {
    while (!sl_same_term(&plan->terms[places[i]], &chosen->terms[i]))
      places[i]++;
    chosen->coefficients[i] = *entry(all, plan->count, places[i]);
  }
  for (size_t i = 0; i < chosen->count; i++)
    for (size_t j = 0; j < chosen->count; j++)
      chosen->inverse[i * chosen->count + j] = -*entry(all, places[i], places[j]);
}

sl_status sl_choose_terms(const sl_chaos_space *space, const sl_stepwise *plan,
                          sl_expansion *chosen, sl_error *error) {
  sl_pool scratch = {0};
  const size_t size = plan->count + 1;
  tableau all = {.size = size,
                 .lower = SL_ALLOC(&scratch, double, size *size),
                 .column = SL_ALLOC(&scratch, double, size),
                 .inside = SL_ALLOC(&scratch, bool, size),
                 .rows = (double)space->rows};
  size_t *places = SL_ALLOC(&scratch, size_t, size);
  sl_status status = scratch.failed
                         ? sl_out_of_memory(error)
                         : sl_term_products(space, plan->count, plan->terms, all.lower, error);
  if (status == SL_OK) {
    all.weight = all.lower[0];
    status = step_through(&all, plan, space->job, error);
  }
  if (status == SL_OK)
    read_fit(&all, plan, places, chosen);
  sl_pool_free(&scratch);
  return status;
}
