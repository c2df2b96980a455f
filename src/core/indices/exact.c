/* For a pair of terms and a group j, let e = E[h] E[h'], D = Cov(h, h') and C = e + D. Summed over
   all pairs, with the product of their coefficients:

     V            prod C - prod e             V S_u       prod D over u, prod e elsewhere
     V S_i        D_i prod e elsewhere        V R_k       the coefficient of t^k in prod (e + t D)
     V T_i        D_i prod C elsewhere        V Shapley   D_i integral of prod (e + t D) on [0, 1]
     E[f_i'^2]    E[slope slope'] prod C elsewhere

   D is 0 unless both terms hold the group, so a pair costs as many groups as it shares. */
#include "core/indices/exact.h"

#include "core/base/kernel.h"
#include "core/base/vector.h"
#include "core/indices/bundles.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { TILE = SL_LANES * SL_LANES, CHUNKS = 8 };

/* One number for each pair of terms from two bundles. */
typedef double tile[TILE];

#define EACH_PAIR _Pragma("omp simd") for (size_t i = 0; i < pairs; i++)
#define SUM_PAIRS(sum, summand)                                                                    \
  do {                                                                                             \
    double partial = 0;                                                                            \
    _Pragma("omp simd reduction(+ : partial)") for (size_t i = 0; i < pairs; i++) partial +=       \
        summand;                                                                                   \
    (sum) += partial;                                                                              \
  } while (0)

/* What two bundles share, and room to work in. */
typedef struct {
  size_t pairs, shared;
  size_t *groups;
  tile *e, *d, *slope_products, *work;
  tile *weight; /* the coefficients, times the means of the factors that are not shared */
} overlap;

enum { VARIANCE, MAGNITUDE, SET_PURE, SET_CLOSED, SET_TOTAL, SCALARS };

/* Where each quantity stands in a vector of sums. */
typedef struct {
  size_t first, total, shapley, orders, squared_slopes, pairs, size;
} layout;

typedef struct {
  const sl_exact_options *options;
  const sl_job *job;
  size_t bundle_count, longest_term, set_size, chunks;
  const sl_bundle *bundles;
  double unit;  /* multiplies the coefficients */
  sl_rule path; /* for Shapley's integral over t */
  layout at;
  double *sums; /* one vector a chunk */
} engine;

SL_INLINE void dot_tables(size_t node_count, const double *rows, const double *lanes, double *out) {
  double sums[SL_LANES][SL_LANES] = {{0}};
  for (size_t node = 0; node < node_count; node++, rows += SL_LANES, lanes += SL_LANES)
#pragma GCC unroll 8
    for (size_t row = 0; row < SL_LANES; row++)
#pragma GCC unroll 8
      for (size_t lane = 0; lane < SL_LANES; lane++)
        sums[row][lane] += rows[row] * lanes[lane];
  memcpy(out, sums, sizeof sums);
}

SL_INLINE void outer_product(size_t size, const double *rows, const double *lanes, double *out) {
  for (size_t row = 0; row < size; row++)
#pragma omp simd
    for (size_t lane = 0; lane < SL_LANES; lane++)
      out[row * SL_LANES + lane] = rows[row] * lanes[lane];
}

SL_INLINE void share_factor(const sl_bundle_factor *a, const sl_bundle_factor *b, overlap *both) {
  const size_t pairs = both->pairs, slot = both->shared;
  double *e = both->e[slot], *d = both->d[slot];
  outer_product(pairs / SL_LANES, a->means, b->means, e);
  dot_tables(a->node_count, a->spreads, b->spreads, d);
  if (a->slopes)
    dot_tables(a->node_count, a->slopes, b->slopes, both->slope_products[slot]);
  if (slot == 0 || both->groups[slot - 1] != a->group) {
    both->groups[both->shared++] = a->group;
    return;
  }
  /* A group's e and C are the products over its inputs. */
  double *group_e = both->e[slot - 1], *group_d = both->d[slot - 1];
  EACH_PAIR {
    group_d[i] = group_d[i] * (e[i] + d[i]) + group_e[i] * d[i];
    group_e[i] *= e[i];
  }
}

SL_INLINE bool precedes(const sl_bundle_factor *a, const sl_bundle_factor *b) {
  return a->group != b->group ? a->group < b->group : a->input < b->input;
}

SL_INLINE void find_overlap(const sl_bundle *a, const sl_bundle *b, double unit, overlap *both) {
  double rows[SL_LANES], lanes[SL_LANES];
  for (size_t lane = 0; lane < SL_LANES; lane++) {
    rows[lane] = a->coefficients[lane] * unit * (a == b ? 1 : 2);
    lanes[lane] = b->coefficients[lane] * unit;
  }
  both->pairs = a->size * SL_LANES;
  both->shared = 0;
  for (size_t i = 0, j = 0; i < a->factor_count || j < b->factor_count;) {
    const bool only_a =
        j == b->factor_count || (i < a->factor_count && precedes(&a->factors[i], &b->factors[j]));
    if (!only_a && i < a->factor_count && a->factors[i].input == b->factors[j].input) {
      share_factor(&a->factors[i++], &b->factors[j++], both);
      continue;
    }
    const double *means = only_a ? a->factors[i++].means : b->factors[j++].means;
    double *scale = only_a ? rows : lanes;
#pragma omp simd
    for (size_t lane = 0; lane < SL_LANES; lane++)
      scale[lane] *= means[lane];
  }
  if (both->shared > 0)
    outer_product(a->size, rows, lanes, *both->weight);
}

/* work[k] = prod (e + t D) over the groups after k. */
SL_INLINE void fill_suffixes(const overlap *both, double t) {
  const size_t pairs = both->pairs;
  double *last = both->work[both->shared - 1];
  EACH_PAIR last[i] = 1;
  for (size_t k = both->shared - 1; k > 0; k--) {
    const double *e = both->e[k], *d = both->d[k], *after = both->work[k];
    double *from = both->work[k - 1];
    EACH_PAIR from[i] = after[i] * (e[i] + t * d[i]);
  }
}

/* Adds scale * own_k * prod (e + t D) over the other groups, for each shared group k. */
SL_INLINE void add_leave_one_out(const overlap *both, tile *own, double t, double scale,
                                 double *sums) {
  const size_t pairs = both->pairs;
  const double *weight = *both->weight;
  fill_suffixes(both, t);
  tile before;
  EACH_PAIR before[i] = scale * weight[i];
  for (size_t k = 0; k < both->shared; k++) {
    const double *e = both->e[k], *d = both->d[k], *after = both->work[k], *factor = own[k];
    SUM_PAIRS(sums[both->groups[k]], before[i] * factor[i] * after[i]);
    EACH_PAIR before[i] *= e[i] + t * d[i];
  }
}

SL_INLINE void add_pairs(const overlap *both, size_t group_count, double *sums) {
  const size_t pairs = both->pairs;
  fill_suffixes(both, 0);
  tile before, between;
  memcpy(before, both->weight, pairs * sizeof *before);
  for (size_t k = 0; k + 1 < both->shared; k++) {
    EACH_PAIR {
      between[i] = before[i] * both->d[k][i];
      before[i] *= both->e[k][i];
    }
    for (size_t l = k + 1; l < both->shared; l++) {
      const double *e = both->e[l], *d = both->d[l], *after = both->work[l];
      SUM_PAIRS(sums[both->groups[k] * group_count + both->groups[l]],
                between[i] * d[i] * after[i]);
      EACH_PAIR between[i] *= e[i];
    }
  }
}

SL_INLINE void add_orders(const overlap *both, double *sums) {
  const size_t pairs = both->pairs;
  tile *power = both->work;
  memcpy(power[0], both->weight, pairs * sizeof **power);
  for (size_t k = 0; k < both->shared; k++) {
    const double *e = both->e[k], *d = both->d[k];
    EACH_PAIR power[k + 1][i] = power[k][i] * d[i];
    for (size_t order = k; order > 0; order--) {
      EACH_PAIR power[order][i] = power[order][i] * e[i] + power[order - 1][i] * d[i];
    }
    EACH_PAIR power[0][i] *= e[i];
  }
  for (size_t order = 1; order <= both->shared; order++)
    SUM_PAIRS(sums[order - 1], power[order][i]);
}

/* weight * (prod C - prod e) over the groups in `set`, or over all, without subtracting. */
SL_INLINE void excess_over(const overlap *both, const bool *set, double *excess) {
  const size_t pairs = both->pairs;
  tile means;
  memcpy(means, both->weight, pairs * sizeof *means);
  EACH_PAIR excess[i] = 0;
  for (size_t k = 0; k < both->shared; k++) {
    const double *e = both->e[k], *d = both->d[k];
    if (!set || set[both->groups[k]]) {
      EACH_PAIR {
        excess[i] = excess[i] * (e[i] + d[i]) + means[i] * d[i];
        means[i] *= e[i];
      }
    }
  }
}

SL_INLINE void add_set(const overlap *both, const bool *set, size_t set_size, double *sums) {
  const size_t pairs = both->pairs;
  tile pure, closed, total;
  excess_over(both, set, closed);
  memcpy(total, closed, pairs * sizeof *total);
  memcpy(pure, both->weight, pairs * sizeof *pure);
  size_t held = 0;
  for (size_t k = 0; k < both->shared; k++) {
    const double *e = both->e[k], *d = both->d[k];
    const bool inside = set[both->groups[k]];
    held += inside;
    EACH_PAIR {
      pure[i] *= inside ? d[i] : e[i];
      closed[i] *= inside ? 1 : e[i];
      total[i] *= inside ? 1 : e[i] + d[i];
    }
  }
  if (held == set_size && held > 0)
    SUM_PAIRS(sums[SET_PURE], pure[i]);
  SUM_PAIRS(sums[SET_CLOSED], closed[i]);
  SUM_PAIRS(sums[SET_TOTAL], total[i]);
}

/* Adds the pairs of `bundle` with itself and with every later one. */
SL_KERNEL(add_bundle, (const engine *run, size_t bundle, overlap *both, double *sums),
          (run, bundle, both, sums)) {
  const sl_exact_options *options = run->options;
  for (size_t other = bundle; other < run->bundle_count; other++) {
    find_overlap(&run->bundles[bundle], &run->bundles[other], run->unit, both);
    if (both->shared == 0)
      continue;
    const size_t pairs = both->pairs;
    tile variance;
    excess_over(both, NULL, variance);
    SUM_PAIRS(sums[VARIANCE], variance[i]);
    SUM_PAIRS(sums[MAGNITUDE], fabs(variance[i]));
    add_leave_one_out(both, both->d, 0, 1, sums + run->at.first);
    add_leave_one_out(both, both->d, 1, 1, sums + run->at.total);
    for (size_t node = 0; node < run->path.count; node++)
      add_leave_one_out(both, both->d, run->path.nodes[node], run->path.weights[node],
                        sums + run->at.shapley);
    if (options->squared_slopes)
      add_leave_one_out(both, both->slope_products, 1, 1, sums + run->at.squared_slopes);
    if (options->orders)
      add_orders(both, sums + run->at.orders);
    if (options->pairs)
      add_pairs(both, options->groups.count, sums + run->at.pairs);
    if (options->set)
      add_set(both, options->set, run->set_size, sums);
  }
}

static sl_status add_chunk(void *context, size_t chunk, sl_pool *scratch, sl_error *error) {
  const engine *run = context;
  const size_t room = run->longest_term + 1;
  tile *tiles = SL_ALLOC(scratch, tile, 4 * room + 1);
  size_t *groups = SL_ALLOC(scratch, size_t, room);
  if (scratch->failed)
    return sl_out_of_memory(error);
  overlap both = {.groups = groups,
                  .e = tiles,
                  .d = tiles + room,
                  .slope_products = tiles + 2 * room,
                  .work = tiles + 3 * room,
                  .weight = tiles + 4 * room};
  for (size_t bundle = chunk; bundle < run->bundle_count; bundle += run->chunks) {
    if (sl_job_cancelled(run->job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    add_bundle(run, bundle, &both, run->sums + chunk * run->at.size);
  }
  return SL_OK;
}

static layout lay_out(const sl_exact_options *options) {
  const size_t count = options->groups.count;
  layout at = {.first = SCALARS};
  at.total = at.first + count;
  at.shapley = at.total + count;
  at.orders = at.shapley + count;
  at.squared_slopes = at.orders + count;
  at.pairs = at.squared_slopes + count;
  at.size = at.pairs + (options->pairs ? count * count : 0);
  return at;
}

/* Turns sums into shares, which rounding alone can take outside [0, 1]. */
static double *shares(double *sums, size_t count, double variance) {
  for (size_t i = 0; i < count; i++)
    sums[i] = variance > 0 ? fmin(fmax(sums[i] / variance, 0), 1) : 0;
  return sums;
}

static sl_status report(const engine *run, double *sums, sl_exact *indices, sl_error *error) {
  const sl_exact_options *options = run->options;
  const layout at = run->at;
  const double restore = 1 / (run->unit * run->unit), variance = fmax(sums[VARIANCE], 0);
  indices->variance = restore * variance;
  if (!isfinite(sums[MAGNITUDE]) || !isfinite(indices->variance))
    return sl_fail(error, SL_NUMERIC, "the model's variance is not finite under these inputs");
  const size_t count = options->groups.count;
  indices->rounding = sums[MAGNITUDE] > 0 ? DBL_EPSILON * sums[MAGNITUDE] / variance : 0;
  indices->first = shares(sums + at.first, count, variance);
  indices->total = shares(sums + at.total, count, variance);
  for (size_t group = 0; group < count; group++)
    indices->total[group] = fmax(indices->total[group], indices->first[group]);
  indices->shapley = options->shapley ? shares(sums + at.shapley, count, variance) : NULL;
  indices->orders = options->orders ? shares(sums + at.orders, count, variance) : NULL;
  indices->pairs = options->pairs ? shares(sums + at.pairs, count * count, variance) : NULL;
  sl_vector_affine(count, 0, restore, sums + at.squared_slopes, sums + at.squared_slopes);
  indices->squared_slopes = options->squared_slopes ? sums + at.squared_slopes : NULL;
  shares(sums + SET_PURE, SCALARS - SET_PURE, variance);
  indices->set_pure = sums[SET_PURE];
  indices->set_closed = sums[SET_CLOSED];
  indices->set_total = sums[SET_TOTAL];
  return SL_OK;
}

/* Huge coefficients that cancel would overflow in pairs, though the variance does not. */
static double unit_for(const sl_terms *terms) {
  for (size_t term = 0; term < terms->term_count; term++)
    if (fabs(terms->coefficients[term]) > 0x1p450)
      return 0x1p-100;
  return 1;
}

static sl_status sum_all_pairs(const sl_products *model, engine *run, sl_pool *scratch,
                               double *mean, double *sums, sl_error *error) {
  const sl_exact_options *options = run->options;
  if (options->squared_slopes && options->groups.count != model->model.inputs->count)
    return sl_fail(error, SL_INVALID, "a group of inputs has no derivative");
  sl_moments moments;
  if (sl_moments_of(model, options->squared_slopes, run->job, scratch, &moments, error) != SL_OK ||
      (options->shapley &&
       sl_legendre_rule(model->longest_term / 2 + 1, scratch, &run->path, error) != SL_OK))
    return error->status;
  *mean = sl_products_mean(model, &moments);
  for (size_t group = 0; options->set && group < options->groups.count; group++)
    run->set_size += options->set[group];
  run->unit = unit_for(&model->terms);
  run->bundles = sl_bundle_terms(model, &moments, options->groups, scratch, &run->bundle_count);
  run->chunks = sl_min(CHUNKS, sl_blocks(run->bundle_count, 8));
  run->sums = SL_ALLOC(scratch, double, run->chunks * run->at.size);
  if (scratch->failed || !sums)
    return sl_out_of_memory(error);
  const sl_status status = sl_parallel(run->job, run->chunks, add_chunk, run, error);
  for (size_t chunk = 0; chunk < run->chunks; chunk++)
    sl_vector_add_scaled(run->at.size, 1, run->sums + chunk * run->at.size, sums);
  return status;
}

sl_status sl_exact_indices(const sl_products *model, const sl_exact_options *options,
                           const sl_job *job, sl_pool *pool, sl_exact *indices, sl_error *error) {
  engine run = {
      .options = options, .job = job, .longest_term = model->longest_term, .at = lay_out(options)};
  double *sums = SL_ALLOC(pool, double, run.at.size);
  sl_pool scratch = {0};
  const sl_status status = sum_all_pairs(model, &run, &scratch, &indices->mean, sums, error);
  sl_pool_free(&scratch);
  return status == SL_OK ? report(&run, sums, indices, error) : status;
}
