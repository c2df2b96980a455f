#include "core/indices/morris.h"

#include "core/base/random.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

/* A short move would seldom change an input that has no more values than this. */
enum { FEW_ATOMS = 16 };

static double grid_step(size_t levels) {
  return (double)levels / (2 * ((double)levels - 1));
}

typedef struct {
  double from, to;
} segment;

/* Half the levels up or down. An unbounded or discrete input takes the midpoints of equal cells,
   since its quantiles at 0 and 1 are infinite or lopsided. */
static segment on_grid(const sl_dist *law, double levels, double u) {
  const double from = floor(u * levels), to = fmod(from + levels / 2, levels);
  if (law->family && isfinite(law->low) && isfinite(law->high))
    return (segment){from / (levels - 1), to / (levels - 1)};
  return (segment){(from + 0.5) / levels, (to + 0.5) / levels};
}

static segment off_grid(double length, double u, bool up) {
  const double low = u * (1 - length), high = fmin(low + length, 1 - 0x1p-53);
  return up ? (segment){low, high} : (segment){high, low};
}

typedef struct {
  const sl_morris_plan *plan;
  const sl_design *starts;
  const bool *coarse; /* whether each group has an input with few values */
  const double *sizes;
  size_t first;
  double *const *columns;
  sl_moves moves;
} drawing;

static sl_status draw_trajectory(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const drawing *all = context;
  const sl_morris_plan *plan = all->plan;
  const size_t count = plan->groups.count, top = unit * (count + 1);
  uint32_t *turn = SL_ALLOC(scratch, uint32_t, count);
  if (!turn)
    return sl_out_of_memory(error);
  sl_random stream = sl_random_stream(plan->seed, all->first + unit);
  sl_random_permutation(&stream, count, turn);
  for (size_t group = 0; group < count; group++) {
    const size_t row = top + 1 + turn[group];
    const double varied =
        plan->step * (0.5 + sl_random_unit(&stream)); /* so that nothing aliases */
    all->moves.group[row] = (double)group + 1;
    all->moves.length[row] = plan->levels         ? grid_step(plan->levels)
                             : all->coarse[group] ? 0.5
                                                  : varied;
  }
  for (size_t input = 0; input < plan->inputs->count; input++) {
    const sl_dist *law = plan->inputs->laws[input];
    const size_t group = plan->groups.of_input[input], row = top + 1 + turn[group];
    double u;
    sl_design_fill(all->starts, input, all->first + unit, 1, &u);
    const segment move = plan->levels
                             ? on_grid(law, (double)plan->levels, u)
                             : off_grid(all->moves.length[row], u, sl_random_bits(&stream) & 1);
    all->moves.sign[row] += (move.to > move.from ? 1 : -1) / all->sizes[group];
    const double from = sl_dist_quantile(law, move.from), to = sl_dist_quantile(law, move.to);
    for (size_t at = top; at <= top + count; at++)
      all->columns[input][at] = at < row ? from : to;
  }
  return SL_OK;
}

sl_status sl_morris_rows(const sl_morris_plan *plan, size_t first, size_t count,
                         double *const *columns, sl_moves moves, const sl_job *job,
                         sl_error *error) {
  const size_t width = plan->inputs->count;
  sl_pool pool = {0};
  const sl_design *starts = sl_pool_adopt(
      &pool, sl_design_new(width <= SL_SOBOL_DIMENSIONS ? SL_SOBOL_DESIGN : SL_RANDOM_DESIGN, width,
                           0, sl_mix(plan->seed), NULL, error));
  bool *coarse = SL_ALLOC(&pool, bool, plan->groups.count);
  double *sizes = SL_ALLOC(&pool, double, plan->groups.count);
  for (size_t input = 0; input < width && !pool.failed; input++) {
    const sl_dist *law = plan->inputs->laws[input];
    sizes[plan->groups.of_input[input]]++;
    if (!law->family && (law->atom_count <= FEW_ATOMS || law->level_count > 0))
      coarse[plan->groups.of_input[input]] = true;
  }
  drawing all = {plan, starts, coarse, sizes, first, columns, moves};
  const sl_status status =
      pool.failed ? sl_out_of_memory(error) : sl_parallel(job, count, draw_trajectory, &all, error);
  sl_pool_free(&pool);
  return status;
}

/* Marks the groups that change in `row`, and returns whether any does. */
static bool read_move(sl_rows rows, sl_groups groups, size_t row, sl_moves moves, bool *moved) {
  double changed = 0, length = 0, sign = 0;
  size_t group = 0;
  bool alone = true;
  for (size_t input = 0; input < rows.width; input++) {
    const double change = rows.columns[input][row] - rows.columns[input][row - 1];
    if (change == 0)
      continue;
    alone = alone && (changed == 0 || groups.of_input[input] == group);
    group = groups.of_input[input];
    moved[group] = true;
    changed++;
    length += fabs(change);
    sign += change > 0 ? 1 : -1;
  }
  if (changed > 0 && alone) {
    moves.group[row] = (double)group + 1;
    moves.length[row] = length / changed;
    moves.sign[row] = sign / changed;
  }
  return changed > 0;
}

/* A repeated row is the move of a discrete input that kept its value: an effect of 0, which goes
   to a group that the trajectory leaves as it was. */
static void read_trajectory(sl_rows rows, sl_groups groups, size_t start, size_t end,
                            sl_moves moves, bool *moved) {
  memset(moved, 0, groups.count);
  for (size_t row = start + 1; row < end; row++)
    if (!read_move(rows, groups, row, moves, moved))
      moves.length[row] = 1;
  for (size_t row = start + 1, group = 0; row < end; row++) {
    while (group < groups.count && moved[group])
      group++;
    if (group < groups.count && moves.group[row] == 0 && moves.length[row] > 0)
      moves.group[row] = (double)++group;
  }
}

sl_status sl_morris_moves(sl_rows rows, sl_groups groups, const double *block, sl_moves moves,
                          const sl_job *job, sl_error *error) {
  sl_pool pool = {0};
  bool *moved = SL_ALLOC(&pool, bool, groups.count);
  sl_status status = moved ? SL_OK : sl_out_of_memory(error);
  for (size_t start = 0, end = 0; start < rows.count && moved && status == SL_OK; start = end) {
    for (end = start + 1; end < rows.count && block[end] == block[start];)
      end++;
    read_trajectory(rows, groups, start, end, moves, moved);
    status = sl_job_cancelled(job) ? sl_fail(error, SL_CANCELLED, "interrupted") : SL_OK;
  }
  sl_pool_free(&pool);
  return status;
}

static void add_powers(double value, double *sums) {
  double power = 1;
  for (size_t order = 0; order < SL_EFFECT_POWERS; order++, power *= value)
    sums[order] += power;
}

void sl_morris_add(size_t count, const double *outputs, sl_moves moves, size_t group_count,
                   sl_effect_sums *sums) {
  for (size_t row = 1; row < count; row++) {
    const double slope = (outputs[row] - outputs[row - 1]) / moves.length[row];
    if (!(moves.group[row] >= 1 && moves.group[row] <= (double)group_count && isfinite(slope)))
      continue;
    sl_effect_sums *own = &sums[(size_t)moves.group[row] - 1];
    if (own->effects[0] == 0) {
      own->first_effect = slope * moves.sign[row];
      own->first_size = fabs(slope);
    }
    add_powers(slope * moves.sign[row] - own->first_effect, own->effects);
    add_powers(fabs(slope) - own->first_size, own->sizes);
  }
}

static double deviation(const double *sums) {
  return sums[0] > 1 ? sqrt(fmax(sums[2] - sums[1] * sums[1] / sums[0], 0) / (sums[0] - 1)) : NAN;
}

static sl_estimate mean(double origin, const double *sums, double quantile) {
  const double value = origin + sums[1] / sums[0];
  const double margin = quantile * deviation(sums) / sqrt(sums[0]);
  return (sl_estimate){value, value - margin, value + margin};
}

/* The variance of log(sigma) is (kurtosis - (n - 3) / (n - 1)) / (4 n). */
static sl_estimate spread(const double *sums, double quantile) {
  const double n = sums[0], m = sums[1] / n, sigma = deviation(sums);
  const double second = sums[2] / n - m * m;
  const double fourth = (sums[4] - 4 * m * sums[3] + 6 * m * m * sums[2]) / n - 3 * m * m * m * m;
  const double excess = fmax(fourth / (second * second), 1) - (n - 3) / (n - 1);
  const double factor = sigma > 0 ? exp(quantile * sqrt(excess / (4 * n))) : 1;
  return (sl_estimate){sigma, sigma / factor, sigma * factor};
}

sl_morris_measures sl_morris_measure(const sl_effect_sums *sums, double level) {
  const double count = sums->effects[0];
  const double quantile = count > 1 ? gsl_cdf_tdist_Qinv((1 - level) / 2, count - 1) : NAN;
  sl_morris_measures found = {mean(sums->first_effect, sums->effects, quantile),
                              mean(sums->first_size, sums->sizes, quantile),
                              spread(sums->effects, quantile)};
  found.mu_star.low = found.mu_star.low < 0 ? 0 : found.mu_star.low;
  return found;
}
