#include "core/indices/tally.h"

#include "core/base/kernel.h"
#include "core/base/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* A batch's sums are: those of all its runs; those of each pick; those of each pair. Each set
   starts with its count. After the last batch come the totals. */
enum { COUNT, LINEAR, QUADRATIC, QUARTIC, RUN_SUMS, PAIR_SUMS = QUARTIC };
enum { PRODUCTS = LINEAR + SL_RUN_KINDS, PICK_SUMS = PRODUCTS + SL_RUN_KINDS * SL_RUN_KINDS };

static size_t pick_offset(size_t pick) {
  return RUN_SUMS + pick * PICK_SUMS;
}

static size_t pair_offset(const sl_tally *tally, size_t pair) {
  return pick_offset(tally->picks) + pair * PAIR_SUMS;
}

static double *batch_sums(const sl_tally *tally, size_t batch) {
  return tally->sums + batch * tally->width;
}

sl_status sl_tally_start(sl_tally *tally, const sl_estimator *estimator, size_t picks,
                         size_t batches, bool second, sl_pool *pool, sl_error *error) {
  *tally = (sl_tally){.estimator = estimator, .picks = picks, .batches = batches, .second = second};
  tally->runs = estimator->runs | (second ? SL_RUN(SL_B) | SL_RUN(SL_AB) | SL_RUN(SL_BA) : 0);
  for (sl_run_kind kind = 0; kind < SL_RUN_KINDS; kind++) {
    tally->first_slot[kind] = tally->slots;
    if (tally->runs & SL_RUN(kind))
      tally->slots += kind > SL_B ? picks : 1;
  }
  tally->pairs = second ? picks * (picks - 1) / 2 : 0;
  tally->width = pair_offset(tally, tally->pairs);
  tally->sums = sl_pool_alloc(pool, batches + 1, tally->width * sizeof(double));
  return tally->sums ? SL_OK : sl_out_of_memory(error);
}

/* Adds the count of the finite values, and their powers 1, 2 and 4. */
SL_KERNEL(add_finite, (size_t count, const double *y, double *sums), (count, y, sums)) {
  double finite = 0, linear = 0, quadratic = 0, quartic = 0;
#pragma omp simd reduction(+ : finite, linear, quadratic, quartic)
  for (size_t i = 0; i < count; i++) {
    const bool usable = fabs(y[i]) < INFINITY;
    const double value = usable ? y[i] : 0;
    finite += usable ? 1 : 0;
    linear += value;
    quadratic += value * value;
    quartic += (value * value) * (value * value);
  }
  sums[QUARTIC] += quartic;
  sums[COUNT] += finite;
  sums[LINEAR] += linear;
  sums[QUADRATIC] += quadratic;
}

typedef struct {
  const double *a, *b, *c_j, *d_j, *c_k, *d_k;
} pair_runs;

/* (d_j - b)(c_k - a) has mean V_jk, and so has its mirror image; their average is exactly 0 when
   either input is inert. SALib's term, d_j c_k - a b - b (c_j - a) - b (c_k - a), changes with the
   centre of y, at the rate that goes into the linear sum. */
SL_KERNEL(add_pair, (size_t count, pair_runs y, bool salib, double *sums),
          (count, y, salib, sums)) {
  double finite = 0, linear = 0, quadratic = 0;
#pragma omp simd reduction(+ : finite, linear, quadratic)
  for (size_t i = 0; i < count; i++) {
    const double a = y.a[i], b = y.b[i], c_j = y.c_j[i], d_j = y.d_j[i], c_k = y.c_k[i];
    const double term = salib ? d_j * c_k + b * (a - c_j - c_k)
                              : ((d_j - b) * (c_k - a) + (y.d_k[i] - b) * (c_j - a)) / 2;
    const bool usable = fabs(term) < INFINITY;
    finite += usable ? 1 : 0;
    linear += usable && salib ? (d_j - b) + (a - c_j) : 0;
    quadratic += usable ? term : 0;
  }
  sums[COUNT] += finite;
  sums[LINEAR] += linear;
  sums[QUADRATIC] += quadratic;
}

/* Copies the rows in which every run is finite to `spare`, points `y` there, and counts them. */
static size_t keep_complete(size_t count, const double **y, double *spare) {
  size_t kept = 0;
  for (size_t row = 0; row < count; row++) {
    bool complete = true;
    for (sl_run_kind kind = 0; kind < SL_RUN_KINDS; kind++)
      if (y[kind]) {
        spare[kind * count + kept] = y[kind][row];
        complete = complete && isfinite(y[kind][row]);
      }
    kept += complete;
  }
  for (sl_run_kind kind = 0; kind < SL_RUN_KINDS; kind++)
    y[kind] = y[kind] ? spare + kind * count : NULL;
  return kept;
}

static void add_pick(size_t count, const double *const *y, const double *ones, double *sums) {
  sums[COUNT] += (double)count;
  for (size_t x = 0; x < SL_RUN_KINDS; x++) {
    if (!y[x])
      continue;
    sums[LINEAR + x] += sl_vector_dot(count, y[x], ones);
    for (size_t z = 0; z <= x; z++)
      if (y[z])
        sums[PRODUCTS + x * SL_RUN_KINDS + z] += sl_vector_dot(count, y[x], y[z]);
  }
}

typedef struct {
  const sl_tally *tally;
  const size_t *starts;
  double *outputs;
} addition;

static double *slot_rows(const addition *all, size_t batch, size_t slot) {
  return all->outputs + slot * all->starts[all->tally->batches] + all->starts[batch];
}

static const double *runs_of(const addition *all, size_t batch, sl_run_kind kind, size_t pick) {
  return slot_rows(all, batch, sl_tally_slot(all->tally, kind, pick));
}

static void add_pairs(const addition *all, size_t batch, size_t count) {
  const sl_tally *tally = all->tally;
  double *sums = batch_sums(tally, batch) + pair_offset(tally, 0);
  for (size_t j = 0; j < tally->picks; j++)
    for (size_t k = j + 1; k < tally->picks; k++, sums += PAIR_SUMS) {
      const pair_runs y = {runs_of(all, batch, SL_A, 0),  runs_of(all, batch, SL_B, 0),
                           runs_of(all, batch, SL_AB, j), runs_of(all, batch, SL_BA, j),
                           runs_of(all, batch, SL_AB, k), runs_of(all, batch, SL_BA, k)};
      add_pair(count, y, tally->estimator->salib_pairs, sums);
    }
}

static sl_status add_batch(void *context, size_t batch, sl_pool *scratch, sl_error *error) {
  const addition *all = context;
  const sl_tally *tally = all->tally;
  const size_t count = all->starts[batch + 1] - all->starts[batch];
  double *sums = batch_sums(tally, batch);
  const double if_all_finite = sums[COUNT] + (double)(count * tally->slots);
  for (size_t slot = 0; slot < tally->slots; slot++) {
    double *y = slot_rows(all, batch, slot);
    sl_vector_affine(count, -tally->shift / tally->unit, 1 / tally->unit, y, y);
    add_finite(count, y, sums);
  }
  double *ones = SL_ALLOC(scratch, double, count);
  double *spare =
      sums[COUNT] < if_all_finite ? SL_ALLOC(scratch, double, count *SL_RUN_KINDS) : NULL;
  if (scratch->failed)
    return sl_out_of_memory(error);
  sl_vector_fill(count, 1, ones);
  for (size_t pick = 0; pick < tally->picks; pick++) {
    const double *y[SL_RUN_KINDS] = {0};
    for (sl_run_kind kind = 0; kind < SL_RUN_KINDS; kind++)
      if (tally->estimator->runs & SL_RUN(kind))
        y[kind] = runs_of(all, batch, kind, pick);
    add_pick(spare ? keep_complete(count, y, spare) : count, y, ones, sums + pick_offset(pick));
  }
  if (tally->second)
    add_pairs(all, batch, count);
  return SL_OK;
}

/* Sums of products keep their digits, and stay in range, about the first outputs' centre and in
   units of their spread. The unit is a power of 2, so that dividing by it is exact. */
static void choose_scale(sl_tally *tally, size_t count, const double *outputs) {
  double seen = 0, spread = 0;
  for (size_t i = 0; i < count && seen < 1024; i++)
    if (isfinite(outputs[i])) {
      spread = seen > 0 ? fmax(spread, fabs(outputs[i] - tally->shift)) : 0;
      tally->shift += (outputs[i] - tally->shift) / ++seen;
    }
  tally->unit = isnormal(spread) ? ldexp(1, ilogb(spread)) : 1;
}

sl_status sl_tally_add(sl_tally *tally, const size_t *starts, double *outputs, sl_error *error) {
  if (tally->unit == 0)
    choose_scale(tally, starts[tally->batches] * tally->slots, outputs);
  addition all = {tally, starts, outputs};
  const sl_status status = sl_parallel(NULL, tally->batches, add_batch, &all, error);
  if (status != SL_OK)
    return status;
  double *totals = batch_sums(tally, tally->batches);
  sl_vector_fill(tally->width, 0, totals);
  for (size_t batch = 0; batch < tally->batches; batch++)
    sl_vector_add_scaled(tally->width, 1, batch_sums(tally, batch), totals);
  return SL_OK;
}

/* The mean behind the sum at `offset + entry`, without one batch or, given `batches`, with all. */
static double mean_without(const sl_tally *tally, size_t batch, size_t offset, size_t entry) {
  const double *all = batch_sums(tally, tally->batches) + offset;
  const double *own = batch_sums(tally, batch) + offset;
  return own == all ? all[entry] / all[COUNT]
                    : (all[entry] - own[entry]) / (all[COUNT] - own[COUNT]);
}

static double centre(const sl_tally *tally) {
  return mean_without(tally, tally->batches, 0, LINEAR);
}

static sl_run_moments moments_without(const sl_tally *tally, size_t batch, size_t pick) {
  const size_t offset = pick_offset(pick);
  const double middle = centre(tally);
  const unsigned runs = tally->estimator->runs;
  sl_run_moments m = {0};
  for (size_t x = 0; x < SL_RUN_KINDS; x++) {
    m.mean[x] = mean_without(tally, batch, offset, LINEAR + x) - middle;
    for (size_t z = 0; z <= x && runs & SL_RUN(x); z++)
      if (runs & SL_RUN(z))
        m.product[x][z] = m.product[z][x] =
            mean_without(tally, batch, offset, PRODUCTS + x * SL_RUN_KINDS + z) -
            middle * (m.mean[x] + m.mean[z] + middle);
  }
  return m;
}

/* The jackknife for batches of unequal size: the variance is the sum, over the batches, of the
   squared change on leaving one out, times the fraction of the rows that stay. The estimate from
   all rows comes first, as batch `batches`; `margin` holds the variance until the end. */
static void jackknife(const sl_tally *tally, size_t batch, size_t offset, double estimate,
                      sl_share *share) {
  const double rows = batch_sums(tally, tally->batches)[offset + COUNT];
  const double change = estimate - share->value;
  if (batch == tally->batches)
    *share = (sl_share){estimate, 0};
  else
    share->margin += change * change * (1 - batch_sums(tally, batch)[offset + COUNT] / rows);
}

static double pair_share(const sl_tally *tally, size_t batch, size_t pair,
                         const sl_run_moments *m) {
  const size_t offset = pair_offset(tally, pair);
  const double part = mean_without(tally, batch, offset, QUADRATIC) -
                      centre(tally) * mean_without(tally, batch, offset, LINEAR);
  return part / sl_pooled_variance(m, SL_A, tally->estimator->runs & SL_RUN(SL_B) ? SL_B : SL_A);
}

static void to_margins(size_t count, double quantile, sl_share *shares) {
  for (size_t i = 0; i < count; i++)
    shares[i].margin = quantile * sqrt(shares[i].margin);
}

void sl_tally_shares(const sl_tally *tally, const sl_tally *baseline, double level, sl_share *first,
                     sl_share *total, sl_share *second) {
  const sl_estimator *estimator = tally->estimator;
  for (size_t batch = tally->batches + 1; batch-- > 0;)
    for (size_t pick = 0, pair = 0; pick < tally->picks; pick++) {
      const sl_run_moments m = moments_without(tally, batch, pick);
      const sl_run_moments base = baseline ? moments_without(baseline, batch, pick) : m;
      jackknife(tally, batch, pick_offset(pick),
                estimator->first(&m) - (baseline ? estimator->first(&base) : 0), &first[pick]);
      if (estimator->total)
        jackknife(tally, batch, pick_offset(pick),
                  estimator->total(&m) - (baseline ? estimator->total(&base) : 0), &total[pick]);
      for (size_t other = pick + 1; tally->second && other < tally->picks; other++, pair++)
        jackknife(tally, batch, pair_offset(tally, pair),
                  pair_share(tally, batch, pair, &m) -
                      (baseline ? pair_share(baseline, batch, pair, &base) : 0),
                  &second[pair]);
    }
  const double quantile =
      tally->batches > 1 ? gsl_cdf_tdist_Qinv((1 - level) / 2, (double)tally->batches - 1) : NAN;
  to_margins(tally->picks, quantile, first);
  to_margins(estimator->total ? tally->picks : 0, quantile, total);
  to_margins(tally->pairs, quantile, second);
}

sl_output_summary sl_tally_summary(const sl_tally *tally) {
  const double middle = centre(tally), square = mean_without(tally, tally->batches, 0, QUADRATIC);
  return (sl_output_summary){tally->shift + tally->unit * middle,
                             tally->unit * sqrt(fmax(square - middle * middle, 0)),
                             mean_without(tally, tally->batches, 0, QUARTIC) / (square * square)};
}
