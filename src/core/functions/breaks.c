/* A piece is halved until the last Chebyshev coefficients on it, weighted by its probability, are
   negligible. That is asked of the slope and of every step of the formula, not of its value alone:
   the corner of |x - c| then leads the search to a window |x - c| < w that no node fell in. */
#include "core/functions/breaks.h"

#include "core/base/vector.h"

#include <float.h>
#include <math.h>

enum {
  NODES = SL_CURVE_ORDER + 1,
  TAILS = 3,
  FIRST_PIECES = 4,
  MOST_PIECES = 4096,
  DEEPEST = 200,
  MOST_ATOMS = 1 << 17,
  MOST_STEPS = 2000
};

static const double TOLERANCE = 1e-12, NEGLIGIBLE_MASS = 1e-14;

typedef struct {
  const sl_curve *curve;
  const sl_dist *law;
  size_t series_count; /* the steps, then the slope, then the value */
  double *series;      /* each at the nodes */
  double *spreads;     /* of each over the bulk of the distribution */
  double middle;       /* the value at the median */
  double places[NODES], tails[TAILS][NODES];
  size_t break_count;
  double *breaks;
} search;

static const double *values_of(const search *self) {
  return self->series + (self->series_count - 1) * NODES;
}

static void evaluate(const search *self, const double *x) {
  double *slopes = self->series + self->curve->value.step_count * NODES;
  sl_program_run(&self->curve->value, (sl_rows){NODES, 1, &x}, slopes + NODES, self->series);
  sl_program_run(&self->curve->slope, (sl_rows){NODES, 1, &x}, slopes, NULL);
}

static double range_of(const double *values) {
  double least = values[0], most = values[0];
  for (size_t i = 1; i < NODES; i++) {
    least = values[i] < least ? values[i] : least;
    most = values[i] > most ? values[i] : most;
  }
  return most - least;
}

/* The Chebyshev-Lobatto nodes of [0, 1], and the weights that give the last coefficients. */
static void prepare_nodes(search *self) {
  for (size_t i = 0; i < NODES; i++) {
    const double angle = M_PI * (double)i / SL_CURVE_ORDER, end = i % SL_CURVE_ORDER ? 1 : 0.5;
    self->places[i] = fmin(fmax((1 - cos(angle)) / 2, 1e-13), 1 - 1e-13);
    for (size_t k = 0; k < TAILS; k++)
      self->tails[k][i] = end * cos(angle * (double)(SL_CURVE_ORDER - k)) / SL_CURVE_ORDER;
  }
}

static void measure_spreads(search *self) {
  double x[NODES];
  for (size_t i = 0; i < NODES; i++) /* off any grid that a periodic curve could hide on */
    x[i] = sl_dist_quantile(self->law, ((double)i + 0.5 + 0.3 * sin((double)(i * i))) / NODES);
  evaluate(self, x);
  for (size_t k = 0; k < self->series_count; k++) {
    const double spread = range_of(self->series + k * NODES);
    self->spreads[k] = isfinite(spread) ? spread : 0;
  }
  self->middle = values_of(self)[NODES / 2];
}

/* `grain` is the rounding of x as a share of the piece: no series can be smoother than that. */
static bool is_resolved(const search *self, double mass, double grain) {
  for (size_t k = 0; k < self->series_count; k++) {
    const double *values = self->series + k * NODES;
    double tail = 0;
    for (size_t order = 0; order < TAILS; order++)
      tail += fabs(sl_vector_dot(NODES, self->tails[order], values));
    const double noise =
        32 * DBL_EPSILON * fabs(values[NODES / 2]) + (4 * grain + TOLERANCE) * range_of(values);
    if (tail > noise && mass * tail > TOLERANCE * self->spreads[k])
      return false;
  }
  return true;
}

/* Whether a piece of little probability may still carry a part of the variance. */
static bool is_heavy(const search *self, double mass) {
  const double spread = self->spreads[self->series_count - 1];
  const double far = spread * fmax(100, 1e-3 / sqrt(mass));
  for (size_t i = 0; i < NODES && spread > 0; i++)
    if (fabs(values_of(self)[i] - self->middle) > far)
      return true;
  return false;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST
static bool cover(search *self, double low, double high, size_t depth) {
  if (!(high > low))
    return true;
  double x[NODES];
  sl_vector_affine(NODES, low, high - low, self->places, x);
  evaluate(self, x);
  if (!isfinite(sl_vector_mean(NODES, values_of(self))) || self->break_count == MOST_PIECES)
    return false;
  const double below = sl_dist_cdf(self->law, high);
  const double mass = below < 0.5
                          ? below - sl_dist_cdf(self->law, low)
                          : sl_dist_survival(self->law, low) - sl_dist_survival(self->law, high);
  const double grain = DBL_EPSILON * fmax(fabs(low), fabs(high)) / (high - low);
  const bool indivisible = grain > 0.01 || depth == DEEPEST;
  const bool sliver = indivisible || mass < NEGLIGIBLE_MASS, heavy = sliver && is_heavy(self, mass);
  if (heavy && indivisible) /* a pole */
    return false;
  if ((sliver && !heavy) || is_resolved(self, heavy ? 1 : mass, grain)) {
    self->breaks[self->break_count++] = high;
    return true;
  }
  const double middle = low + (high - low) / 2;
  return cover(self, low, middle, depth + 1) && cover(self, middle, high, depth + 1);
}

/* Whether the curve is finite at `x`, and the probability `beyond` it carries no variance. */
static bool fades_out(const search *self, double x, double beyond) {
  double nodes[NODES];
  sl_vector_fill(NODES, x, nodes);
  evaluate(self, nodes);
  return isfinite(*values_of(self)) && !is_heavy(self, beyond);
}

/* Tails are followed as far as sl_dist_rule goes: to a normal score of 12, or 8.5 if bounded. */
static bool cover_continuous(search *self) {
  static const double tails[] = {1.7e-33, 9e-18, 1e-9, 1e-3};
  enum { TAIL_EDGES = sizeof tails / sizeof *tails };
  const sl_dist *law = self->law;
  const bool uniform = sl_family_is_uniform(law->family);
  const size_t lowest = isinf(law->low) ? 0 : 1, highest = isinf(law->high) ? 0 : 1;
  double edges[2 * TAIL_EDGES + FIRST_PIECES];
  size_t count = 0;
  for (size_t i = lowest; i < (uniform ? 2 : TAIL_EDGES); i++)
    edges[count++] = uniform ? law->low : sl_dist_quantile(law, tails[i]);
  for (size_t i = 1; i < FIRST_PIECES; i++)
    edges[count++] = sl_dist_quantile(law, (double)i / FIRST_PIECES);
  for (size_t i = uniform ? 2 : TAIL_EDGES; i-- > highest;)
    edges[count++] = uniform ? law->high : sl_dist_upper_quantile(law, tails[i]);
  prepare_nodes(self);
  measure_spreads(self);
  for (size_t i = 1; i < count; i++)
    if (!cover(self, edges[i - 1], edges[i], 0))
      return false;
  return uniform || (fades_out(self, edges[0], tails[lowest]) &&
                     fades_out(self, edges[count - 1], tails[highest]));
}

/* Quadrature keeps the atoms of a piece that has at most twice its order, and so is exact. */
static bool cover_atoms(search *self) {
  enum { PIECE = 2 * SL_CURVE_ORDER };
  if (self->law->atom_count > MOST_ATOMS)
    return false;
  for (size_t first = 0; first < self->law->atom_count; first += PIECE) {
    const size_t count = sl_min(PIECE, self->law->atom_count - first);
    const double *atoms = self->law->atoms + first;
    double values[PIECE];
    sl_program_run(&self->curve->value, (sl_rows){count, 1, &atoms}, values, NULL);
    if (!isfinite(sl_vector_mean(count, values)))
      return false;
    self->breaks[self->break_count++] = atoms[count - 1];
  }
  return true;
}

sl_status sl_find_breaks(const sl_curve *curve, const sl_dist *law, sl_pool *pool, sl_code *breaks,
                         sl_error *error) {
  const size_t series_count = curve->value.step_count + 2;
  search self = {.curve = curve,
                 .law = law,
                 .series_count = series_count,
                 .series = SL_ALLOC(pool, double, (series_count * NODES)),
                 .spreads = SL_ALLOC(pool, double, series_count),
                 .breaks = SL_ALLOC(pool, double, MOST_PIECES)};
  if (pool->failed)
    return sl_out_of_memory(error);
  if (series_count > MOST_STEPS || !(law->family ? cover_continuous : cover_atoms)(&self))
    return sl_fail(error, SL_NUMERIC, "a factor of the formula cannot be integrated");
  *breaks = (sl_code){self.break_count, self.breaks};
  return SL_OK;
}
