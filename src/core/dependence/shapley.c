#include "core/dependence/shapley.h"

sl_variance_parts sl_variance_parts_new(size_t group_count, sl_pool *pool) {
  return (sl_variance_parts){.first = SL_ALLOC(pool, double, group_count),
                             .total = SL_ALLOC(pool, double, group_count),
                             .shapley = SL_ALLOC(pool, double, group_count)};
}

/* The loss with one group changed. */
static double loss_with(const sl_conditional_sampler *sampler, size_t group, bool known) {
  sampler->set_known(sampler->context, group, known);
  const double loss = sampler->loss(sampler->context);
  sampler->set_known(sampler->context, group, !known);
  return loss;
}

/* The share of orders in which a group follows a given set: size! (count - 1 - size)! / count! */
static double share_of_orders(size_t count, size_t size) {
  double share = 1 / (double)count;
  for (size_t k = 1; k <= size; k++)
    share *= (double)k / (double)(count - k);
  return share;
}

void sl_walk_subsets(const sl_conditional_sampler *sampler, double weight,
                     sl_variance_parts *sums) {
  const size_t count = sampler->group_count;
  const double variance = weight * sampler->loss(sampler->context);
  sums->variance += variance;
  /* In the Gray code each set differs from the last by one group, and the final one has only the
     last group. */
  for (uint64_t step = 0; step >> count == 0; step++) {
    const uint64_t set = step ^ (step >> 1);
    const size_t size = (size_t)__builtin_popcountll(set);
    double loss = variance;
    if (step > 0) {
      const size_t changed = (size_t)__builtin_ctzll(step);
      sampler->set_known(sampler->context, changed, (set >> changed) & 1);
      loss = size < count ? weight * sampler->loss(sampler->context) : 0;
    }
    for (size_t group = 0; group < count; group++)
      if ((set >> group) & 1) {
        sums->shapley[group] -= share_of_orders(count, size - 1) * loss;
        if (size == 1)
          sums->first[group] += variance - loss;
      } else {
        sums->shapley[group] += share_of_orders(count, size) * loss;
        if (size == count - 1)
          sums->total[group] += loss;
      }
  }
  sampler->set_known(sampler->context, count - 1, false);
}

void sl_walk_totals(const sl_conditional_sampler *sampler, double weight, sl_variance_parts *sums) {
  for (size_t group = 0; group < sampler->group_count; group++)
    sums->total[group] += weight * loss_with(sampler, group, false);
}

/* Learns the groups in one order and forgets them in the same, which is to learn them in the
   reverse order: exact for Shapley effects that come from pairs. */
static void walk_order(const sl_conditional_sampler *sampler, const uint32_t *order, size_t shift,
                       double variance, double weight, double *shapley) {
  const size_t count = sampler->group_count;
  double before = variance;
  for (size_t step = 0; step < 2 * count; step++) {
    const bool learning = step < count;
    const size_t group = order[(step + shift) % count];
    sampler->set_known(sampler->context, group, learning);
    double after = learning ? 0 : variance; /* with all groups known, or none */
    if ((step + 1) % count != 0)
      after = sampler->loss(sampler->context);
    shapley[group] += weight / 2 * (learning ? before - after : after - before);
    before = after;
  }
}

void sl_walk_orders(const sl_conditional_sampler *sampler, sl_rotations rotations, double weight,
                    sl_variance_parts *sums) {
  const size_t count = sampler->group_count;
  const double variance = sampler->loss(sampler->context);
  sums->variance += weight * variance;
  for (size_t group = 0; group < count; group++)
    sums->first[group] += weight * (variance - loss_with(sampler, group, true));
  for (size_t turn = 0; turn < rotations.count; turn++)
    walk_order(sampler, rotations.order, rotations.first_shift + turn * count / rotations.count,
               variance, weight / (double)rotations.count, sums->shapley);
}
