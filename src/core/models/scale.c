#include "core/models/scale.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* A law is summed up by its quantiles at evenly spaced normal scores. */
enum { POINTS = 29, WIDTHS = 24 };
static const double OUTER_SCORE = 2.8;

/* A tail is long if the outer quantile is this many standard deviations from the mean. */
static const double LONG_TAIL = 3.6;

/* The scale ends where 1 / (RARITY * rows) of the law is left, or this share of the data's range
   beyond them. */
static const double RARITY = 1000, REACH = 0.3;

typedef struct {
  double scores[POINTS], weights[POINTS], quantiles[POINTS];
} outline;

static double curve(const sl_scale *scale, double x) {
  const double t = (x - scale->pivot) / scale->width;
  return scale->curved ? asinh(t) : t;
}

static double uncurve(const sl_scale *scale, double t) {
  return scale->pivot + scale->width * (scale->curved ? sinh(t) : t);
}

static void standardise(const outline *law, const sl_scale *scale, double *t) {
  for (size_t i = 0; i < POINTS; i++)
    t[i] = curve(scale, law->quantiles[i]);
  const double mean = gsl_stats_wmean(law->weights, 1, t, 1, POINTS);
  const double deviation = gsl_stats_wsd_with_fixed_mean(law->weights, 1, t, 1, POINTS, mean);
  for (size_t i = 0; i < POINTS; i++)
    t[i] = (t[i] - mean) / deviation;
}

/* Proportional to the correlation of the scale with the normal scores. */
static double normality(const outline *law, const sl_scale *scale) {
  double t[POINTS], sum = 0;
  standardise(law, scale, t);
  for (size_t i = 0; i < POINTS; i++)
    sum += law->weights[i] * law->scores[i] * t[i];
  return sum;
}

/* Pivoted at one end, asinh is a shifted logarithm; in the middle, it draws in both tails. */
static sl_scale most_normal(const outline *law, sl_scale straight) {
  double t[POINTS];
  standardise(law, &straight, t);
  if (!(fmax(-t[0], t[POINTS - 1]) > LONG_TAIL))
    return straight;
  const double *q = law->quantiles, *last = q + POINTS - 1;
  const double below = q[POINTS / 2] - *q, above = *last - q[POINTS / 2];
  const double pivots[] = {q[POINTS / 2],       *q - 0.03 * below,   *q - 0.1 * below,
                           *q - 0.3 * below,    *q - below,          *last + 0.03 * above,
                           *last + 0.1 * above, *last + 0.3 * above, *last + above,
                           *q > 0 ? 0 : *q};
  sl_scale best = straight;
  double best_normality = normality(law, &straight);
  for (size_t i = 0; i < sizeof pivots / sizeof *pivots; i++)
    for (int halvings = 0; halvings < WIDTHS; halvings++) {
      const sl_scale tried = {
          .pivot = pivots[i], .width = ldexp(straight.width, -halvings), .curved = 1};
      const double reached = normality(law, &tried);
      if (reached > best_normality * (1 + 1e-5)) {
        best = tried;
        best_normality = reached;
      }
    }
  return best;
}

sl_scale sl_scale_of(const sl_dist *law, size_t rows, double least, double most, bool may_curve) {
  outline shape;
  for (size_t i = 0; i < POINTS; i++) {
    const double z = shape.scores[i] = OUTER_SCORE * (2.0 * (double)i / (POINTS - 1) - 1);
    shape.weights[i] = exp(-z * z / 2);
    shape.quantiles[i] = sl_dist_quantile(law, gsl_cdf_ugaussian_P(z));
  }
  const bool spread_out = shape.quantiles[0] < shape.quantiles[POINTS - 1];
  const double from = spread_out ? shape.quantiles[0] : least;
  const double to = spread_out ? shape.quantiles[POINTS - 1] : most;
  const sl_scale straight = {.pivot = from, .width = to - from};
  const sl_scale even = spread_out ? most_normal(&shape, straight) : straight;
  sl_scale scale = may_curve ? even : straight;
  scale.spread = (curve(&scale, to) - curve(&scale, from)) / 2;
  scale.centre = curve(&scale, from) + scale.spread;

  const double rare = 1 / (RARITY * (double)rows);
  const double first = curve(&even, least), last = curve(&even, most);
  const double lowest = isfinite(law->low) ? law->low : sl_dist_quantile(law, rare);
  const double highest = isfinite(law->high) ? law->high : sl_dist_upper_quantile(law, rare);
  scale.low = fmin(least, fmax(lowest, uncurve(&even, first - REACH * (last - first))));
  scale.high = fmax(most, fmin(highest, uncurve(&even, last + REACH * (last - first))));
  return scale;
}

double sl_variance_beyond(const sl_scale *scale, const sl_dist *law) {
  enum { SCORES = 161 }; /* from -8 to 8 */
  if (scale->low <= law->low && scale->high >= law->high)
    return 0;
  double weights[SCORES], straight[SCORES], held[SCORES];
  for (size_t i = 0; i < SCORES; i++) {
    const double z = (double)i / 10 - 8, tail = gsl_cdf_ugaussian_Q(fabs(z));
    const double x = z < 0 ? sl_dist_quantile(law, tail) : sl_dist_upper_quantile(law, tail);
    weights[i] = exp(-z * z / 2);
    straight[i] = (x - scale->pivot) / scale->width;
    held[i] = (fmin(fmax(x, scale->low), scale->high) - scale->pivot) / scale->width;
  }
  return gsl_stats_wvariance(weights, 1, straight, 1, SCORES) /
             gsl_stats_wvariance(weights, 1, held, 1, SCORES) -
         1;
}

bool sl_scale_read(size_t count, const double *parameters, sl_scale *scale) {
  if (count < SL_SCALE_SIZE)
    return false;
  memcpy(scale, parameters, sizeof *scale);
  return scale->low < scale->high && scale->width > 0 && scale->spread > 0 &&
         isfinite(curve(scale, scale->high) - curve(scale, scale->low));
}

void sl_scale_values(const sl_scale *scale, size_t count, const double *x, double *out) {
  const sl_scale own = *scale;
  for (size_t i = 0; i < count; i++) {
    const double held = x[i] < own.low ? own.low : x[i] > own.high ? own.high : x[i];
    out[i] = (curve(&own, held) - own.centre) / own.spread;
  }
}

void sl_scale_slopes(const sl_scale *scale, size_t count, const double *x, double *out) {
  for (size_t i = 0; i < count; i++) {
    const double run = scale->curved ? hypot(scale->width, x[i] - scale->pivot) : scale->width;
    out[i] = x[i] < scale->low || x[i] > scale->high ? 0 : 1 / (run * scale->spread);
  }
}

const double *sl_scale_breaks(const sl_scale *scale, size_t pieces, sl_pool *pool) {
  double *breaks = SL_ALLOC(pool, double, pieces + 1);
  if (!breaks)
    return NULL;
  const double first = curve(scale, scale->low), last = curve(scale, scale->high);
  breaks[0] = scale->low;
  for (size_t i = 1; i < pieces; i++) {
    const double x = uncurve(scale, first + (last - first) * (double)i / (double)pieces);
    breaks[i] = fmin(fmax(x, breaks[i - 1]), scale->high);
  }
  breaks[pieces] = scale->high;
  return breaks;
}
