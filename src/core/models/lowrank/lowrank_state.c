#include "core/models/lowrank/lowrank_state.h"

#include "core/base/vector.h"

#include <math.h>
#include <string.h>

/* With an offset this large the logarithm is linear, and the fit additive. */
static const double GREATEST_OFFSET = 1e3;

void sl_lowrank_state_new(const sl_lowrank_table *table, size_t rank, sl_pool *pool,
                          sl_lowrank_state *state) {
  *state = (sl_lowrank_state){.splines = SL_ALLOC(pool, sl_spline, rank * table->width),
                              .residuals = SL_ALLOC(pool, double, table->rows),
                              .score = INFINITY};
  for (size_t k = 0; k < rank * table->width && !pool->failed; k++) {
    state->splines[k].coefficients = SL_ALLOC(pool, double, table->largest_space);
    state->splines[k].values = SL_ALLOC(pool, double, table->rows);
  }
}

void sl_lowrank_copy(const sl_lowrank_table *table, const sl_lowrank_state *from,
                     sl_lowrank_state *to) {
  const sl_lowrank_state storage = *to;
  *to = *from;
  to->splines = storage.splines;
  to->residuals = memcpy(storage.residuals, from->residuals, table->rows * sizeof(double));
  for (size_t k = 0; k < from->rank * table->width; k++) {
    const sl_spline own = to->splines[k], *other = &from->splines[k];
    to->splines[k] = (sl_spline){
        other->space, other->smoothing, other->freedom,
        memcpy(own.coefficients, other->coefficients, table->largest_space * sizeof(double)),
        memcpy(own.values, other->values, table->rows * sizeof(double))};
  }
}

static void flatten(const sl_lowrank_table *table, double value, sl_spline *splines) {
  for (sl_spline *spline = splines; spline < splines + table->width; spline++) {
    *spline = (sl_spline){.coefficients = spline->coefficients, .values = spline->values};
    spline->coefficients[0] = value;
    sl_vector_fill(table->rows, value, spline->values);
  }
}

static void transform(const sl_lowrank_table *table, const sl_spline *spline, double offset,
                      double scale) {
  sl_vector_affine(table->rows, offset, scale, spline->values, spline->values);
  sl_vector_affine(table->largest_space, offset, scale, spline->coefficients, spline->coefficients);
}

static double spare_rows(const sl_lowrank_table *table, const sl_lowrank_state *state) {
  double freedom = 1 + (double)state->rank;
  for (size_t k = 0; k < state->rank * table->width; k++)
    freedom += state->splines[k].freedom;
  return (double)table->rows - SL_FREEDOM_COST * freedom;
}

static void refit(const sl_lowrank_table *table, const sl_lowrank_state *state, size_t k,
                  bool search, double *shift) { // NOLINT(readability-non-const-parameter)
  sl_spline *spline = &state->splines[k];
  const double spare = search ? spare_rows(table, state) + SL_FREEDOM_COST * spline->freedom : 0;
  const sl_spline_problem problem = {table->target, table->others, spare, search, shift};
  if (!sl_job_cancelled(table->job))
    sl_spline_fit(&table->inputs[k % table->width], &problem, table->work, spline);
}

/* Sets the residuals of z = log(y + offset) about its line on `fitted`, which has mean 0. Returns
   the log of their variance on the scale of y, which is the profile likelihood of the offset. */
static double regress_logs(const sl_lowrank_table *table, double offset, const double *fitted,
                           sl_lowrank_state *state, double *slope) {
  const size_t rows = table->rows;
  double *z = state->residuals;
  sl_vector_affine(rows, offset, 1, table->y, z);
  sl_vector_log(rows, z, z);
  state->intercept = -offset;
  state->scales[0] = sl_vector_mean(rows, z);
  sl_vector_affine(rows, -state->scales[0], 1, z, z);
  *slope = sl_vector_dot(rows, z, fitted) / fmax(sl_vector_dot(rows, fitted, fitted), 1e-300);
  sl_vector_add_scaled(rows, -*slope, fitted, z);
  return log(fmax(sl_vector_dot(rows, z, z), 1e-300)) + 2 * state->scales[0];
}

/* A compass search on the log of the offset, in steps that shrink from `step`. */
static void fit_offset(const sl_lowrank_table *table, double step, sl_lowrank_state *state) {
  double *fitted = table->product, slope, best = -state->intercept;
  sl_vector_fill(table->rows, 0, fitted);
  for (size_t input = 0; input < table->width; input++)
    sl_vector_add_scaled(table->rows, 1, state->splines[input].values, fitted);
  double least = regress_logs(table, best, fitted, state, &slope);
  for (int tries = 0; tries < 60 && fabs(step) > 2e-3; tries++) {
    const double offset = fmin(fmax(best * exp(step), table->least_offset), GREATEST_OFFSET);
    const double score = regress_logs(table, offset, fitted, state, &slope);
    best = score < least ? offset : best;
    step *= score < least ? 1 : -0.5;
    least = fmin(score, least);
  }
  regress_logs(table, best, fitted, state, &slope);
  for (size_t input = 0; input < table->width; input++)
    transform(table, &state->splines[input], 0, slope);
}

void sl_lowrank_begin_log(const sl_lowrank_table *table, sl_lowrank_state *state) {
  state->logarithmic = true;
  state->rank = 1;
  state->intercept = -1;
  flatten(table, 0, state->splines);
  fit_offset(table, -1, state);
}

static void sweep_logs(const sl_lowrank_table *table, bool search, sl_lowrank_state *state) {
  const size_t rows = table->rows;
  sl_vector_fill(rows, 1, table->others);
  for (size_t input = 0; input < table->width; input++) {
    const sl_spline *spline = &state->splines[input];
    memcpy(table->target, state->residuals, rows * sizeof(double));
    sl_vector_add_scaled(rows, 1, spline->values, table->target);
    refit(table, state, input, search, NULL);
    /* Constants that cancel between splines would grow with each slope, until exp overflows. */
    transform(table, spline, -sl_vector_mean(rows, spline->values), 1);
    memcpy(state->residuals, table->target, rows * sizeof(double));
    sl_vector_add_scaled(rows, -1, spline->values, state->residuals);
  }
  fit_offset(table, search ? 1 : 0.1, state);
}

void sl_lowrank_exponentiate(const sl_lowrank_table *table, sl_lowrank_state *state) {
  state->logarithmic = false;
  state->scales[0] = exp(state->scales[0]);
  sl_vector_fill(table->rows, state->scales[0], table->product);
  for (size_t input = 0; input < table->width; input++) {
    double *values = state->splines[input].values;
    sl_vector_exp(table->rows, values, values);
    sl_vector_multiply(table->rows, values, table->product, table->product);
  }
  sl_vector_affine(table->rows, -state->intercept, 1, table->y, state->residuals);
  sl_vector_add_scaled(table->rows, -1, table->product, state->residuals);
}

/* The Legendre polynomial of degree 1 or 2 in an input's rank, with a mean square of 1. */
static void probe(const sl_lowrank_table *table, size_t input, int degree, double *values) {
  for (size_t rank = 0; rank < table->rows; rank++) {
    const double t = (2.0 * (double)rank + 1) / (double)table->rows - 1;
    values[table->inputs[input].order[rank]] =
        degree == 1 ? sqrt(3) * t : sqrt(1.25) * (3 * t * t - 1);
  }
}

/* Residuals have no main effects left, so a flat term could not move. It starts from one side of
   their strongest pair interaction instead, and the sweep meets the other side first. */
static void seed_interaction(const sl_lowrank_table *table, const double *residuals,
                             sl_spline *splines) {
  const size_t rows = table->rows;
  size_t best_input = 0;
  int best_degree = 0;
  double strongest = 0;
  for (int earlier = 1; earlier <= 2; earlier++)
    for (size_t input = 0; input < table->width; input++) {
      for (int degree = 1; degree <= 2; degree++) {
        probe(table, input, degree, table->target);
        sl_vector_multiply(rows, residuals, table->target, table->target);
        for (size_t other = 0; other < input; other++) {
          const double strength =
              fabs(sl_vector_dot(rows, table->target, table->suffixes + other * rows));
          best_input = strength > strongest ? input : best_input;
          best_degree = strength > strongest ? degree : best_degree;
          strongest = fmax(strength, strongest);
        }
      }
      probe(table, input, earlier, table->suffixes + input * rows);
    }
  if (best_degree > 0)
    probe(table, best_input, best_degree, splines[best_input].values);
}

void sl_lowrank_add_term(const sl_lowrank_table *table, sl_lowrank_state *state) {
  if (state->rank == 0) {
    state->logarithmic = false;
    state->intercept = 0;
    memcpy(state->residuals, table->y, table->rows * sizeof(double));
  }
  state->scales[state->rank] = 0;
  sl_spline *splines = state->splines + state->rank * table->width;
  flatten(table, 1, splines);
  if (state->rank++ > 0)
    seed_interaction(table, state->residuals, splines);
}

/* Returns how much more the term's mean square is under independent inputs, which is its scale
   squared, than the rows can account for. */
static double sweep_term(const sl_lowrank_table *table, size_t term, bool search,
                         sl_lowrank_state *state) {
  const size_t rows = table->rows, width = table->width;
  const sl_spline *splines = state->splines + term * width;
  double *before = table->product, *after = table->suffixes; /* products of the other splines */
  sl_vector_fill(rows, 1, after + width * rows);
  for (size_t input = width; input-- > 0;)
    sl_vector_multiply(rows, after + (input + 1) * rows, splines[input].values,
                       after + input * rows);
  memcpy(table->target, state->residuals, rows * sizeof(double));
  sl_vector_add_scaled(rows, state->scales[term], after, table->target);
  sl_vector_fill(rows, 1, before);
  for (size_t input = 0; input < width; input++) {
    const sl_spline *spline = &splines[input];
    if (spline->space == 0 && !search)
      continue;
    double shift = 0;
    sl_vector_multiply(rows, before, after + (input + 1) * rows, table->others);
    refit(table, state, term * width + input, search, &shift);
    state->intercept += shift;
    sl_vector_affine(rows, -shift, 1, table->target, table->target);
    /* Each spline keeps a mean square of 1, and a flat one the value 1. */
    const double size = sqrt(sl_vector_dot(rows, spline->values, spline->values) / (double)rows);
    const double scale = state->scales[term] = spline->space == 0 ? spline->values[0] : size;
    transform(table, spline, scale == 0, scale == 0 ? 0 : 1 / scale);
    sl_vector_multiply(rows, before, spline->values, before);
  }
  memcpy(state->residuals, table->target, rows * sizeof(double));
  sl_vector_add_scaled(rows, -state->scales[term], before, state->residuals);
  const double seen = sl_vector_dot(rows, before, before) / (double)rows;
  return state->scales[term] * state->scales[term] * fmax(1 - 4 * seen, 0);
}

void sl_lowrank_sweep(const sl_lowrank_table *table, bool search, sl_lowrank_state *state) {
  if (state->logarithmic)
    sweep_logs(table, search, state);
  double unseen = 0;
  for (size_t term = 0; term < state->rank && !state->logarithmic; term++)
    unseen += sweep_term(table, term, search, state);
  const double spare = fmax(spare_rows(table, state), 1);
  state->score = sl_vector_dot(table->rows, state->residuals, state->residuals) *
                 (double)table->rows / (spare * spare) *
                 (state->logarithmic ? exp(2 * state->scales[0]) : 1);
  /* Several products can cancel at the rows and spike in the corners between them. */
  state->score += state->rank > 1 ? unseen : 0;
}
