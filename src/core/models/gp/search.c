#include "core/models/gp/search.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"

#include <string.h>

/* A number is normal about a value that all axes share, which is normal about `centre`. */
typedef struct {
  double centre, shared, own;
  double least, most, longest_step;
} prior;

static const prior TRAIT_PRIORS[] = {
    [SL_SHARE] = {-1, 3, 2.5, -25, 8, 2},           [SL_RATE] = {0.7, 1, 0.7, -4, 4, 1},
    [SL_MATERN5] = {-1.5, 4, 1.5, -25, 8, 2},       [SL_MATERN3] = {-2.5, 4, 1.5, -25, 8, 2},
    [SL_MATERN1] = {-9, 4, 1.5, -30, 8, 2},         [SL_FIRST_BEND] = {0, 0, 0.3, -4, 4, 0.4},
    [SL_FIRST_BEND + 1] = {0, 0, 0.15, -4, 4, 0.4}, [SL_FIRST_BEND + 2] = {0, 0, 0.15, -4, 4, 0.4}};
static const prior AMPLITUDE = {0, 0, 3, -25, 8, 2}, NOISE = {-7, 0, 6, -30, 8, 2};

enum {
  MOST_TRIES = 5,     /* at one step, with more damping each time */
  SETTLING_STEPS = 3, /* before any axis is judged */
  FEW_AXES = 20,      /* so few are kept until all the runs have been heard */
  FEW_VALUES = 5,     /* of an input; too few to show its smoothness or its warp */
  MOST_DETAILED = 40  /* axes that learn all their traits */
};

static const double LEAST_DAMPING = 0.02, MARQUARDT_SHARE = 0.02;

/* Bounds on an axis's activity and influence; see `role`. */
static const double IDLE = 0.05, BUSY = 1, STRONG = 40, INFLUENCE_PER_LOG_ODDS = 3.5;

void sl_gp_axis_guess(sl_gp_axis *axis, double explained, size_t axis_count) {
  for (size_t trait = 0; trait < SL_TRAITS; trait++)
    axis->traits[trait] = TRAIT_PRIORS[trait].centre;
  axis->traits[SL_SHARE] = log(explained + 2 / (double)axis_count);
  if (axis->learnt == SL_RATE) { /* the gentlest curve through its few values */
    axis->traits[SL_RATE] = -0.5;
    axis->traits[SL_MATERN5] = axis->traits[SL_MATERN3] = TRAIT_PRIORS[SL_MATERN1].centre;
  }
}

/* The prior of each learnt number in turn, and where the process keeps it. */
typedef struct {
  double *value;
  prior law;
} unknown;

static void list_unknowns(sl_process *process, unknown *list) {
  for (sl_gp_axis *axis = process->axes; axis < process->axes + process->axis_count; axis++)
    for (size_t trait = 0; trait < axis->learnt; trait++)
      *list++ = (unknown){&axis->traits[trait], TRAIT_PRIORS[trait]};
  for (size_t part = 0; part < process->part_count; part++)
    *list++ = (unknown){&process->amplitudes[part], AMPLITUDE};
  *list = (unknown){&process->noise, NOISE};
}

/* Minus the log prior. Given a gradient and a Hessian, this adds its own to them. */
static double prior_cost(const sl_process *process, double *gradient, double *hessian) {
  const size_t size = sl_process_size(process), parts = process->part_count;
  double cost = 0;
  for (size_t part = 0, i = size - 1 - parts; i < size; part++, i++) {
    const prior law = part < parts ? AMPLITUDE : NOISE;
    const double z =
        ((part < parts ? process->amplitudes[part] : process->noise) - law.centre) / law.own;
    cost += z * z / 2;
    if (gradient) {
      gradient[i] += z / law.own;
      hessian[i * size + i] += 1 / (law.own * law.own);
    }
  }
  const sl_gp_axis *axes = process->axes, *end = axes + process->axis_count;
  for (size_t trait = 0; trait < SL_TRAITS; trait++) {
    const prior law = TRAIT_PRIORS[trait];
    double count = 0, sum = 0;
    for (const sl_gp_axis *axis = axes; axis < end; axis++) {
      count += trait < axis->learnt;
      sum += trait < axis->learnt ? axis->traits[trait] - law.centre : 0;
    }
    /* The precision matrix is own * (I - pooling * 1 1'). */
    const double own = 1 / (law.own * law.own), shared = law.shared * law.shared * own;
    const double pooling = shared / (1 + count * shared);
    size_t i = trait;
    for (const sl_gp_axis *axis = axes; axis < end; i += axis++->learnt) {
      if (trait >= axis->learnt)
        continue;
      const double offset = axis->traits[trait] - law.centre;
      cost += offset * own * (offset - pooling * sum) / 2;
      if (!gradient)
        continue;
      gradient[i] += own * (offset - pooling * sum);
      size_t j = trait;
      for (const sl_gp_axis *other = axes; other <= axis; j += other++->learnt)
        if (trait < other->learnt)
          hessian[i * size + j] += own * ((i == j) - pooling);
    }
  }
  return cost;
}

double sl_gp_search_cost(const sl_gp_search *search) {
  return search->fit->cost + prior_cost(search->process, NULL, NULL) +
         (double)search->process->axis_count;
}

/* The cost near the point that a step starts from. */
typedef struct {
  size_t size;
  unknown *unknowns;
  double *from, *gradient, *hessian, *factor, *step;
} quadratic;

/* Moves the unknowns by the damped Newton step. Returns the fall in cost that it promises. */
static double propose(const quadratic *local, double damping) {
  const size_t size = local->size;
  memcpy(local->factor, local->hessian, size * size * sizeof(double));
  for (size_t i = 0; i < size; i++)
    local->factor[i * size + i] += damping * (pow(local->unknowns[i].law.longest_step / 2, -2) +
                                              MARQUARDT_SHARE * local->hessian[i * size + i]);
  if (!sl_cholesky(size, local->factor, size))
    return NAN;
  sl_vector_affine(size, 0, -1, local->gradient, local->step);
  sl_cholesky_solve(size, local->factor, size, 1, local->step);
  for (size_t i = 0; i < size; i++) {
    const prior law = local->unknowns[i].law;
    const double step = fmin(fmax(local->step[i], -law.longest_step), law.longest_step);
    *local->unknowns[i].value = fmin(fmax(local->from[i] + step, law.least), law.most);
  }
  return -sl_vector_dot(size, local->gradient, local->step) / 2;
}

static sl_status descend(sl_gp_search *search, const quadratic *local, double cost, double *gain,
                         sl_error *error) {
  sl_process *process = search->process;
  sl_posterior *fit = search->fit;
  for (size_t tries = 0; tries < MOST_TRIES; tries++, search->damping = 4 * search->damping + 0.5) {
    const double promised = propose(local, search->damping);
    if (isnan(promised))
      continue;
    if (sl_condition(process, fit->count, fit, error) != SL_OK)
      return error->status;
    const double fall = cost - fit->cost - prior_cost(process, NULL, NULL);
    if (fall > 0) {
      const double change = fall > 0.6 * promised ? 0.3 : fall > 0.25 * promised ? 1 : 2.5;
      search->damping = fmax(change * search->damping, LEAST_DAMPING);
      *gain = fmax(fall, promised / 4);
      return SL_OK;
    }
  }
  *gain = 0;
  search->damping = 1;
  for (size_t i = 0; i < local->size; i++)
    *local->unknowns[i].value = local->from[i];
  return sl_condition(process, fit->count, fit, error);
}

/* What an axis does for the fit. */
typedef struct {
  double activity;  /* the likelihood's information on it: about half its degrees of freedom */
  double influence; /* like a chi-squared statistic for dropping it */
} role;

/* A share near 1 has little information, like one near 0, so that must not pass for idleness. */
static void find_roles(const sl_process *process, sl_slopes slopes, role *roles) {
  const size_t size = sl_process_size(process);
  for (size_t axis = 0, i = 0; axis < process->axis_count; i += process->axes[axis++].learnt) {
    const double constant = sl_gp_axis_mixture(&process->axes[axis]).constant;
    const double *diagonal = slopes.information + i * size + i;
    roles[axis] =
        (role){*diagonal / (constant * constant), slopes.influence[i] / (constant * constant)};
    if (process->axes[axis].learnt > SL_RATE)
      roles[axis].activity += diagonal[size + 1] / 4;
  }
}

/* The more inputs seem inert, the more of them show some influence by chance. */
static double least_influence(const sl_gp_search *search, const role *roles) {
  const sl_runs *runs = search->fit->runs;
  double strong = 1;
  for (size_t i = 0; i < search->process->axis_count; i++)
    strong += roles[i].influence > STRONG;
  const double odds = ((double)runs->data->x.width - strong) / strong;
  return odds > 1
             ? INFLUENCE_PER_LOG_ODDS * log(odds) * (double)search->fit->count / (double)runs->count
             : 0;
}

/* Whether this is the last axis of an input with an evident effect. */
static bool is_needed(const sl_gp_search *search, size_t kept, size_t which) {
  const sl_process *process = search->process;
  const size_t input = process->axes[which].input;
  for (size_t i = 0; i < process->axis_count; i++)
    if ((i < kept || i > which) && process->axes[i].input == input)
      return false;
  return search->evident[input];
}

static sl_status revise_axes(sl_gp_search *search, const role *roles, bool all_runs, double *gain,
                             sl_error *error) {
  sl_process *process = search->process;
  const size_t count = process->axis_count;
  const bool may_drop = search->steps > SETTLING_STEPS && (all_runs || count > FEW_AXES);
  const double least = least_influence(search, roles);
  size_t kept = 0, detailed = 0;
  for (size_t i = 0; i < count; i++)
    detailed += process->axes[i].learnt == SL_TRAITS;
  for (size_t i = 0; i < count; i++) {
    sl_gp_axis axis = process->axes[i];
    const bool idle = roles[i].activity < IDLE || roles[i].influence < least;
    if (may_drop && idle && !is_needed(search, kept, i))
      continue;
    const bool busy = !idle && roles[i].activity > BUSY;
    if (search->steps >= SETTLING_STEPS && busy && axis.learnt == SL_MATERN5 &&
        detailed < MOST_DETAILED && search->fit->runs->extents[axis.input].distinct > FEW_VALUES) {
      axis.learnt = SL_TRAITS;
      detailed++;
      *gain += 1; /* the search is not over */
    }
    process->axes[kept++] = axis;
  }
  process->axis_count = kept;
  sl_process_close_gaps(process);
  return kept < count ? sl_condition(process, search->fit->count, search->fit, error) : SL_OK;
}

static sl_status take_step(sl_gp_search *search, bool all_runs, double *gain, sl_pool *scratch,
                           sl_error *error) {
  sl_process *process = search->process;
  const size_t size = sl_process_size(process);
  const quadratic local = {size,
                           SL_ALLOC(scratch, unknown, size),
                           SL_ALLOC(scratch, double, size),
                           SL_ALLOC(scratch, double, size),
                           SL_ALLOC(scratch, double, size *size),
                           SL_ALLOC(scratch, double, size *size),
                           SL_ALLOC(scratch, double, size)};
  const sl_slopes slopes = {local.gradient, local.hessian, SL_ALLOC(scratch, double, size)};
  role *roles = SL_ALLOC(scratch, role, process->axis_count);
  if (scratch->failed)
    return sl_out_of_memory(error);
  list_unknowns(process, local.unknowns);
  for (size_t i = 0; i < size; i++)
    local.from[i] = *local.unknowns[i].value;
  if (sl_posterior_slopes(process, search->fit, slopes, error) != SL_OK)
    return error->status;
  find_roles(process, slopes, roles);
  const double cost = search->fit->cost + prior_cost(process, local.gradient, local.hessian);
  if (descend(search, &local, cost, gain, error) != SL_OK)
    return error->status;
  search->steps++;
  return revise_axes(search, roles, all_runs, gain, error);
}

sl_status sl_gp_search_step(sl_gp_search *search, bool all_runs, double *gain, sl_error *error) {
  sl_pool scratch = {0};
  const sl_status status = take_step(search, all_runs, gain, &scratch, error);
  sl_pool_free(&scratch);
  return status;
}
