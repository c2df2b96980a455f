#include "core/indices/estimators.h"

#include <math.h>
#include <string.h>

/* In the formulas: a = f(A), b = f(B), c = f(A[B]), d = f(B[A]), e = f(A[C]), g = f(C[B]). */

static double covariance(const sl_run_moments *m, sl_run_kind x, sl_run_kind y) {
  return m->product[x][y] - m->mean[x] * m->mean[y];
}

static double variance(const sl_run_moments *m) {
  return covariance(m, SL_A, SL_A);
}

static double correlation(const sl_run_moments *m, sl_run_kind x, sl_run_kind y) {
  return covariance(m, x, y) / sqrt(covariance(m, x, x) * covariance(m, y, y));
}

/* mean((w - x)(y - z)), bracketed so that it is exactly 0 when either difference is. */
static double differences(const sl_run_moments *m, sl_run_kind w, sl_run_kind x, sl_run_kind y,
                          sl_run_kind z) {
  return (m->product[w][y] - m->product[w][z]) - (m->product[x][y] - m->product[x][z]);
}

static double squared_gap(const sl_run_moments *m, sl_run_kind x, sl_run_kind y) {
  return fmax(differences(m, x, y, x, y), 0);
}

double sl_pooled_variance(const sl_run_moments *m, sl_run_kind x, sl_run_kind y) {
  const double mean = (m->mean[x] + m->mean[y]) / 2;
  return (m->product[x][x] + m->product[y][y]) / 2 - mean * mean;
}

/* Sobol' (1993): mean(a d) - mean(a)^2 */
static double sobol_first(const sl_run_moments *m) {
  return (m->product[SL_A][SL_BA] - m->mean[SL_A] * m->mean[SL_A]) / variance(m);
}

/* Saltelli (2002), and Sobol' et al. (2007): mean(b (c - a)) */
static double sobol2002_first(const sl_run_moments *m) {
  return (m->product[SL_B][SL_AB] - m->product[SL_B][SL_A]) / variance(m);
}

/* V - mean(a c) + mean(a)^2 */
static double sobol2002_total(const sl_run_moments *m) {
  return 1 - (m->product[SL_A][SL_AB] - m->mean[SL_A] * m->mean[SL_A]) / variance(m);
}

/* mean(a (a - c)) */
static double sobol2007_total(const sl_run_moments *m) {
  return (m->product[SL_A][SL_A] - m->product[SL_A][SL_AB]) / variance(m);
}

/* Jansen (1999): V - mean((b - c)^2) / 2, and mean((a - c)^2) / 2 */
static double jansen_first(const sl_run_moments *m) {
  return 1 - squared_gap(m, SL_B, SL_AB) / (2 * variance(m));
}

static double jansen_total(const sl_run_moments *m) {
  return squared_gap(m, SL_A, SL_AB) / (2 * variance(m));
}

/* Martinez (2011) */
static double martinez_first(const sl_run_moments *m) {
  return correlation(m, SL_B, SL_AB);
}

static double martinez_total(const sl_run_moments *m) {
  return 1 - correlation(m, SL_A, SL_AB);
}

/* Janon et al. (2014): the mean and the variance are pooled over a and d. */
static double janon_first(const sl_run_moments *m) {
  return 1 - squared_gap(m, SL_A, SL_BA) / (2 * sl_pooled_variance(m, SL_A, SL_BA));
}

/* Owen (2013): mean((a - e)(d - b)), and V - mean((b - g)(d - a)) */
static double owen_first(const sl_run_moments *m) {
  return differences(m, SL_A, SL_AC, SL_BA, SL_B) / variance(m);
}

static double owen_total(const sl_run_moments *m) {
  return 1 - differences(m, SL_B, SL_CB, SL_BA, SL_A) / variance(m);
}

/* Saltelli et al. (2010), with the variance pooled over a and b as in SALib. */
static double saltelli_first(const sl_run_moments *m) {
  return (m->product[SL_B][SL_AB] - m->product[SL_B][SL_A]) / sl_pooled_variance(m, SL_A, SL_B);
}

static double saltelli_total(const sl_run_moments *m) {
  return squared_gap(m, SL_A, SL_AB) / (2 * sl_pooled_variance(m, SL_A, SL_B));
}

/* Azzini, Mara and Rosati (2021): 2 mean((a - c)(d - b)) and mean((a - c)^2 + (b - d)^2), over
   mean((a - b)^2 + (c - d)^2). So S <= T in every sample, with equality for an additive input. */
static double azzini_scale(const sl_run_moments *m) {
  return squared_gap(m, SL_A, SL_B) + squared_gap(m, SL_AB, SL_BA);
}

static double azzini_first(const sl_run_moments *m) {
  return 2 * differences(m, SL_A, SL_AB, SL_BA, SL_B) / azzini_scale(m);
}

static double azzini_total(const sl_run_moments *m) {
  return (squared_gap(m, SL_A, SL_AB) + squared_gap(m, SL_B, SL_BA)) / azzini_scale(m);
}

enum {
  ONE_WAY = SL_RUN(SL_A) | SL_RUN(SL_B) | SL_RUN(SL_AB),
  BOTH_WAYS = ONE_WAY | SL_RUN(SL_BA),
  FROZEN = SL_RUN(SL_A) | SL_RUN(SL_BA),
  THREE_SAMPLES = FROZEN | SL_RUN(SL_B) | SL_RUN(SL_AC) | SL_RUN(SL_CB)
};

const sl_estimator sl_estimators[] = {
    {"sobol", FROZEN, .first = sobol_first},
    {"sobol2002", ONE_WAY, .first = sobol2002_first, .total = sobol2002_total},
    {"sobol2007", ONE_WAY, .first = sobol2002_first, .total = sobol2007_total},
    {"jansen", ONE_WAY, .first = jansen_first, .total = jansen_total},
    {"martinez", ONE_WAY, .first = martinez_first, .total = martinez_total},
    {"eff", FROZEN, .first = janon_first},
    {"owen", THREE_SAMPLES, .first = owen_first, .total = owen_total},
    {"mara", FROZEN | SL_RUN(SL_B), .first = sobol_first, .permutes = true},
    {"saltelli", ONE_WAY, .first = saltelli_first, .total = saltelli_total, .salib_pairs = true},
    {"azzini", BOTH_WAYS, .first = azzini_first, .total = azzini_total},
    {0}};

const sl_estimator *sl_estimator_named(const char *name) {
  for (const sl_estimator *estimator = sl_estimators; estimator->name; estimator++)
    if (strcmp(estimator->name, name) == 0)
      return estimator;
  return NULL;
}
