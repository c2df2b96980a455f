#include "core/dependence/ties.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/dependence/pairs.h"

#include <math.h>
#include <string.h>

enum { FEWEST_ROWS = 2048, MOST_ROWS = 8192, MOST_CELLS = 1 << 19, MOST_REGRESSORS = 1000 };

/* The chances of a false alarm, over a whole table. */
static const double PAIR_ALARM = 0.007, RELATION_ALARM = 0.0005;
/* And that an input which is tied already gains a false partner. */
static const double PARTNER_ALARM = 0.005;

/* Too weak to matter: a correlation, and a share of an input's variance that all others explain. */
static const double LEAST_STRENGTH = 0.1, LEAST_EXPLAINED = 0.05;

typedef struct {
  sl_sample sample;
  sl_groups groups;
  sl_pair *pairs;
  bool *tied; /* for each input: has a test at the table's level said so? */
  double caution;
  size_t *set_of;
  sl_pool pool;
} search;

static void join(search *self, size_t a, size_t b) {
  const size_t one = self->set_of[self->groups.of_input[a]];
  const size_t other = self->set_of[self->groups.of_input[b]];
  for (size_t group = 0; one != other && group < self->groups.count; group++)
    if (self->set_of[group] == sl_max(one, other))
      self->set_of[group] = sl_min(one, other);
}

static bool may_tie(const search *self, size_t a, size_t b) {
  return self->groups.of_input[a] != self->groups.of_input[b] &&
         !self->pairs[a * self->sample.width + b].excused;
}

static void join_pairs(search *self, bool partners) {
  const size_t width = self->sample.width;
  const double alarm = partners ? PARTNER_ALARM / (double)width
                                : 2 * PAIR_ALARM / self->caution / (double)(width * (width - 1));
  for (size_t a = 0; a < width; a++)
    for (size_t b = 0; b < width; b++) {
      const sl_pair pair = self->pairs[a * width + b];
      if (may_tie(self, a, b) && pair.chance < alarm && (!partners || self->tied[a]) &&
          pair.strength >= (partners ? LEAST_STRENGTH / 2 : LEAST_STRENGTH)) {
        join(self, a, b);
        self->tied[a] = true;
      }
    }
}

/* The regression of each numeric input on all the others. */
typedef struct {
  size_t width;
  size_t *inputs;
  double *columns;   /* standardised, and orthogonal within a group */
  double *precision; /* the inverse of their correlation matrix */
  double *fit;
  bool raw; /* of the values, where only a nearly exact relation counts, and not of the scores */
} regression;

static void gather_columns(const search *self, regression *fit) {
  const size_t count = self->sample.count;
  fit->width = 0;
  for (size_t group = 0; group < self->groups.count; group++)
    for (size_t input = 0, first = fit->width; input < self->sample.width; input++) {
      const sl_variable *variable = &self->sample.variables[input];
      if (self->groups.of_input[input] != group ||
          (variable->categorical && variable->distinct > 2))
        continue;
      double *column = fit->columns + fit->width * count;
      memcpy(column, fit->raw ? variable->values : variable->scores, count * sizeof *column);
      fit->inputs[fit->width] = input;
      fit->width +=
          sl_orthonormalise(count, fit->width - first, fit->columns + first * count, column);
    }
}

static bool is_explained(const search *self, const regression *fit, size_t target) {
  const size_t count = self->sample.count, others = fit->width - 1;
  const double *row = fit->precision + target * fit->width, *own = fit->columns + target * count;
  const double explained = 1 - 1 / row[target];
  const double alarm = RELATION_ALARM / self->caution / (double)fit->width * (fit->raw ? 0.1 : 1);
  const double adjusted = 1 - (1 - explained) * (double)(count - 1) / (double)(count - 1 - others);
  if (self->sample.variables[fit->inputs[target]].in_sequence ||
      adjusted < (fit->raw ? 0.9 : LEAST_EXPLAINED) ||
      sl_regression_chance(count, others, explained, 1) >= alarm)
    return false;
  memcpy(fit->fit, own, count * sizeof *own);
  sl_add_matrix_vector(count, fit->width, -1 / row[target], (sl_matrix){fit->columns, count, true},
                       row, fit->fit);
  const double spikes = sl_mean_square_product(count, own, fit->fit) / explained;
  return sl_regression_chance(count, others, explained, spikes) < alarm;
}

/* Joins an input to those with which it has a clear partial correlation, or else to the nearest. */
static void join_regressors(search *self, const regression *fit, size_t target) {
  const size_t width = fit->width, a = fit->inputs[target];
  size_t nearest = a;
  double most = 0;
  for (size_t other = 0; other < width; other++) {
    const size_t b = fit->inputs[other];
    const double entry = fit->precision[target * width + other];
    const double partial =
        entry * entry / fit->precision[target * (width + 1)] / fit->precision[other * (width + 1)];
    if (!may_tie(self, a, b))
      continue;
    if (partial > (fit->raw ? 0.5 : LEAST_STRENGTH * LEAST_STRENGTH / 4) &&
        sl_regression_chance(self->sample.count - width + 2, 1, partial, 1) <
            PARTNER_ALARM / (double)width)
      join(self, a, b);
    nearest = partial > most ? b : nearest;
    most = fmax(most, partial);
  }
  if (!self->tied[a])
    join(self, a, nearest);
  self->tied[a] = true;
}

/* Many inputs may fix one, as fractions that sum to 1 do, while no two are much alike. */
static sl_status join_relations(search *self, const sl_job *job, sl_error *error) {
  const size_t count = self->sample.count, most = self->sample.width;
  regression fit = {.inputs = SL_ALLOC(&self->pool, size_t, most),
                    .columns = SL_ALLOC(&self->pool, double, most *count),
                    .precision = SL_ALLOC(&self->pool, double, most *most),
                    .fit = SL_ALLOC(&self->pool, double, count)};
  if (self->pool.failed)
    return sl_out_of_memory(error);
  for (int raw = 0; raw < 2; raw++) {
    fit.raw = raw;
    gather_columns(self, &fit);
    const size_t width = fit.width;
    if (width < 3 || count < width + 3)
      continue;
    for (size_t entry = 0; entry < width * width; entry++)
      fit.precision[entry] = entry % (width + 1) == 0 ? 1e-8 : 0;
    sl_add_row_products(width, count, 1 / (double)count, fit.columns, count, fit.precision, width);
    if (!sl_cholesky(width, fit.precision, width))
      continue;
    sl_cholesky_invert(width, fit.precision, width);
    sl_mirror_lower(width, fit.precision, width);
    for (size_t target = 0; target < width; target++) {
      if (sl_job_cancelled(job))
        return SL_CANCELLED;
      if (is_explained(self, &fit, target))
        join_regressors(self, &fit, target);
    }
  }
  return SL_OK;
}

static sl_status run_search(search *self, sl_rows x, const bool *categorical, sl_units units,
                            const sl_job *job, sl_error *error) {
  const size_t most = sl_min(sl_max(MOST_CELLS / x.width, FEWEST_ROWS), MOST_ROWS);
  sl_picked picked;
  sl_status status = sl_pick_rows(x.count, units, most, 1, &self->pool, &picked, error);
  if (status == SL_OK)
    status = sl_take_sample(x, categorical, picked.leaders, picked.rows, job, &self->pool,
                            &self->sample, error);
  if (status != SL_OK)
    return status;
  self->pairs = SL_ALLOC(&self->pool, sl_pair, x.width * x.width);
  self->tied = SL_ALLOC(&self->pool, bool, x.width);
  if (self->pool.failed)
    return sl_out_of_memory(error);
  status = sl_test_pairs(&self->sample, job, self->pairs, error);
  if (status != SL_OK)
    return status;
  join_pairs(self, false);
  status = x.width <= MOST_REGRESSORS ? join_relations(self, job, error) : SL_OK;
  join_pairs(self, true);
  return status;
}

sl_status sl_find_ties(sl_rows x, const bool *categorical, sl_groups groups, sl_units units,
                       double caution, const sl_job *job, size_t *set_of, sl_error *error) {
  for (size_t group = 0; group < groups.count; group++)
    set_of[group] = group;
  search self = {.groups = groups, .caution = caution, .set_of = set_of};
  const sl_status status =
      groups.count > 1 ? run_search(&self, x, categorical, units, job, error) : SL_OK;
  sl_pool_free(&self.pool);
  return status;
}
