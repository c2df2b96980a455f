#include "core/models/gp/split.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"

enum { PROBES = 64 };

static const double MOST_MEMBERS = 0.6;

/* Averaging a term over input j multiplies it by E[k_j] / k_j. So at a point, the effects that hold
   both i and j sum to that of term * (1 - E[k_i] / k_i) * (1 - E[k_j] / k_j) over the terms. */
static void add_probe(const sl_process *process, const sl_posterior *fit, size_t probe,
                      const double *averages, double *work, double *strengths) {
  const size_t axes = process->axis_count, count = fit->count;
  double *shares = work, *weighted = shares + axes * count, *terms = weighted + axes * count;
  double *effects = terms + count;
  sl_vector_affine(count, 0, exp(process->amplitudes[0]), fit->coefficients, terms);
  sl_vector_fill(axes * count, 1, shares);
  for (size_t axis = 0; axis < axes; axis++) {
    const sl_places places = sl_places_of(sl_posterior_places(fit), axis);
    double *k = shares + axis * count;
    sl_gp_axis_multiply(&process->axes[axis], 1, sl_places_from(places, probe), count, places, k,
                        count);
    sl_vector_multiply(count, k, terms, terms);
    for (size_t run = 0; run < count; run++)
      k[run] = 1 - averages[axis * count + run] / k[run];
  }
  for (size_t axis = 0; axis < axes; axis++)
    sl_vector_multiply(count, terms, shares + axis * count, weighted + axis * count);
  sl_vector_fill(axes * axes, 0, effects);
  sl_add_product(axes, axes, count, 1, (sl_matrix){shares, count, false},
                 (sl_matrix){weighted, count, true}, effects, axes);
  sl_vector_multiply(axes * axes, effects, effects, effects);
  sl_vector_add_scaled(axes * axes, 1 / (double)sl_min(PROBES, count), effects, strengths);
}

sl_status sl_find_interactions(const sl_process *process, const sl_posterior *fit, sl_pool *pool,
                               sl_interactions *found, sl_error *error) {
  const size_t axes = process->axis_count, count = fit->count, probes = sl_min(PROBES, count);
  *found =
      (sl_interactions){axes, SL_ALLOC(pool, double, axes *axes), SL_ALLOC(pool, double, axes)};
  double *averages = SL_ALLOC(pool, double, axes *count);
  double *work = SL_ALLOC(pool, double, (2 * axes + probes) * count + axes * axes);
  if (pool->failed)
    return sl_out_of_memory(error);
  for (size_t axis = 0; axis < axes; axis++) {
    const sl_places places = sl_places_of(sl_posterior_places(fit), axis);
    sl_vector_fill(probes * count, 1, work);
    sl_gp_axis_multiply(&process->axes[axis], probes, places, count, places, work, count);
    for (size_t probe = 0; probe < probes; probe++)
      sl_vector_add_scaled(count, 1 / (double)probes, work + probe * count,
                           averages + axis * count);
    found->means[axis] = sl_vector_mean(count, averages + axis * count);
  }
  for (size_t probe = 0; probe < probes; probe++)
    add_probe(process, fit, probe, averages, work, found->strengths);
  return SL_OK;
}

typedef struct {
  const sl_interactions *graph;
  double least;
  bool *covered; /* of each pair; and on the diagonal, of each axis */
  bool *members; /* of the part being made */
} cover;

static bool start_clique(const cover *all) {
  const size_t count = all->graph->count;
  const double *strengths = all->graph->strengths;
  size_t best = 0;
  for (size_t i = 0; i < count; i++)
    for (size_t pair = i * count; pair < i * count + i; pair++)
      if (!all->covered[pair] && strengths[pair] > (best ? strengths[best] : all->least))
        best = pair;
  for (size_t i = 0; i < count; i++)
    all->members[i] = best && (i == best / count || i == best % count);
  return best > 0;
}

/* Adds the axis that is tied to most of the members, and most strongly. */
static bool grow_clique(const cover *all) {
  const size_t count = all->graph->count;
  size_t best = count;
  double best_strength = 0;
  for (size_t i = 0; i < count; i++) {
    double ties = 0, size = 0, strength = 0;
    for (size_t j = 0; j < count; j++)
      if (all->members[j]) {
        size++;
        ties += all->graph->strengths[i * count + j] > all->least;
        strength += all->graph->strengths[i * count + j];
      }
    if (!all->members[i] && ties > MOST_MEMBERS * size && strength > best_strength) {
      best = i;
      best_strength = strength;
    }
  }
  if (best < count)
    all->members[best] = true;
  return best < count;
}

/* The part starts as the whole kernel, averaged over the other axes. */
static bool add_part(const sl_process *process, const cover *all, size_t room, sl_process *split) {
  const size_t count = process->axis_count;
  double amplitude = process->amplitudes[0];
  for (size_t i = 0; i < count; i++) {
    if (!all->members[i]) {
      amplitude += log(all->graph->means[i]);
      continue;
    }
    if (split->axis_count == room || split->part_count == SL_MOST_PARTS)
      return false;
    split->axes[split->axis_count] = process->axes[i];
    split->axes[split->axis_count++].part = split->part_count;
    for (size_t j = 0; j < count; j++)
      all->covered[i * count + j] |= all->members[j];
  }
  split->amplitudes[split->part_count++] = amplitude;
  return true;
}

sl_status sl_split_process(const sl_process *process, const sl_interactions *graph, double least,
                           size_t room, sl_process *split, sl_error *error) {
  const size_t count = graph->count;
  sl_pool scratch = {0};
  bool *flags = SL_ALLOC(&scratch, bool, count *(count + 1));
  if (!flags)
    return sl_out_of_memory(error);
  const cover all = {graph, least, flags, flags + count * count};
  *split = (sl_process){
      .axes = split->axes, .noise = process->noise, .least_nugget = process->least_nugget};
  bool fits = true, any_alone = false;
  while (fits && start_clique(&all)) {
    while (grow_clique(&all)) {
    }
    fits = add_part(process, &all, room, split);
  }
  for (size_t i = 0; i < count; i++)
    any_alone |= all.members[i] = !all.covered[i * count + i];
  if (!fits || (any_alone && !add_part(process, &all, room, split)) || split->part_count == 1)
    split->part_count = split->axis_count = 0;
  sl_pool_free(&scratch);
  return SL_OK;
}
