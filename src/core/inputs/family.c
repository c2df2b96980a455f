#include "core/inputs/family.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_log.h>
#include <math.h>
#include <string.h>

static bool ascending(const double *p) {
  return p[0] < p[1] && isfinite(p[1] - p[0]);
}

static bool first_positive(const double *p) {
  return p[0] > 0;
}

static bool second_positive(const double *p) {
  return p[1] > 0;
}

static bool both_positive(const double *p) {
  return p[0] > 0 && p[1] > 0;
}

/* uniform(low, high) */

static double uniform_tail(const double *p, double x, bool upper) {
  return (upper ? p[1] - x : x - p[0]) / (p[1] - p[0]);
}

static double uniform_quantile(const double *p, double probability, bool upper) {
  const double length = probability * (p[1] - p[0]);
  return upper ? p[1] - length : p[0] + length;
}

/* loguniform(low, high) */

static bool loguniform_valid(const double *p) {
  return p[0] > 0 && ascending(p) && isfinite(p[1] / p[0]);
}

static double loguniform_tail(const double *p, double x, bool upper) {
  return log(upper ? p[1] / x : x / p[0]) / log(p[1] / p[0]);
}

static double loguniform_quantile(const double *p, double probability, bool upper) {
  const double ratio = pow(p[1] / p[0], probability);
  return upper ? p[1] / ratio : p[0] * ratio;
}

/* normal(mean, sd), and lognormal(mean, sd) of ln x */

static double normal_tail(const double *p, double x, bool upper) {
  return erfc((upper ? x - p[0] : p[0] - x) / (p[1] * M_SQRT2)) / 2;
}

static double normal_quantile(const double *p, double probability, bool upper) {
  return p[0] + (upper ? -p[1] : p[1]) * gsl_cdf_ugaussian_Pinv(probability);
}

static double lognormal_tail(const double *p, double x, bool upper) {
  return normal_tail(p, log(x), upper);
}

static double lognormal_quantile(const double *p, double probability, bool upper) {
  return exp(normal_quantile(p, probability, upper));
}

/* triangular(low, mode, high). Its upper tail is the lower one of its mirror image. */

static bool triangular_valid(const double *p) {
  return p[0] <= p[1] && p[1] <= p[2] && p[0] < p[2];
}

static double triangular_tail(const double *p, double x, bool upper) {
  const double width = p[2] - p[0], mode = (upper ? p[2] - p[1] : p[1] - p[0]) / width;
  const double t = (upper ? p[2] - x : x - p[0]) / width;
  if (t <= 0 || t >= 1)
    return t >= 1;
  return t <= mode ? t * t / mode : (t * (2 - t) - mode) / (1 - mode);
}

static double triangular_quantile(const double *p, double probability, bool upper) {
  const double width = p[2] - p[0], mode = (upper ? p[2] - p[1] : p[1] - p[0]) / width;
  const double t =
      probability <= mode ? sqrt(probability * mode) : 1 - sqrt((1 - probability) * (1 - mode));
  return upper ? p[2] - t * width : p[0] + t * width;
}

/* GSL's beta and gamma quantiles fail for small shapes. On the logit or log scale t both laws have
   log-concave tails, so Newton's method on log(tail) converges from any start. */

typedef struct {
  double tail, log_density;
} scaled_point;

typedef scaled_point scaled_law(const double *p, double t, bool upper);

static double solve_tail(scaled_law *law, const double *p, double log_normaliser, double t,
                         double probability, bool upper) {
  if (probability > 0.5) {
    probability = 1 - probability;
    upper = !upper;
  }
  if (probability <= 1e-290)
    return upper ? INFINITY : -INFINITY;
  double step = 0;
  for (int iteration = 0; iteration < 200; iteration++) {
    const scaled_point at = law(p, t + step, upper);
    if (!(at.tail > 1e-300)) { /* overshot into underflow */
      step /= 2;
      continue;
    }
    t += step;
    step = log(probability / at.tail) * exp(log(at.tail) - at.log_density + log_normaliser);
    step = upper ? -step : step;
    if (fabs(log(probability / at.tail)) < 1e-8 || !isfinite(step))
      break;
  }
  return isfinite(step) ? t + step : t;
}

/* Past this shape GSL's series for the beta and gamma tails may not converge. The saddlepoint
   formula of Lugannani and Rice is good there to about shape^-1.5:
     P = Phi(z) + phi(z) (1/z - 1/w),
   where w is the standardised value, z^2 the deviance, and 1/z - 1/w tends to skewness / 6. */
static const double LARGE_SHAPE = 1e5;

static double saddlepoint_tail(double w, double deviance, double skewness, bool upper) {
  const double z = copysign(sqrt(deviance), w);
  const double shift = fabs(w) < 1e-5 ? skewness / 6 : 1 / z - 1 / w;
  const double correction = exp(-deviance / 2) / sqrt(2 * M_PI) * shift;
  return erfc((upper ? z : -z) / M_SQRT2) / 2 + (upper ? -correction : correction);
}

/* Of a count with this mean, at 1 + `excess` times it. */
static double deviance_at(double mean, double excess) {
  return excess > -1 ? -2 * mean * gsl_sf_log_1plusx_mx(excess) : INFINITY;
}

/* beta(alpha, beta, low, high) */

static double unit_beta_tail(double x, double a, double b, bool upper) {
  if (fmin(a, b) <= LARGE_SHAPE)
    return (upper ? gsl_cdf_beta_Q : gsl_cdf_beta_P)(x, a, b);
  const double mean = a / (a + b), rest = b / (a + b), gap = x - mean, spread = sqrt(a * rest);
  const double deviance = deviance_at(a, gap / mean) + deviance_at(b, -gap / rest);
  return saddlepoint_tail(gap * (a + b) / spread, deviance, 2 * (rest - mean) / spread, upper);
}

static bool beta_valid(const double *p) {
  return both_positive(p) && ascending(p + 2);
}

static double beta_tail(const double *p, double x, bool upper) {
  const double t = uniform_tail(p + 2, x, upper);
  return upper ? unit_beta_tail(t, p[1], p[0], false) : unit_beta_tail(t, p[0], p[1], false);
}

static scaled_point beta_on_logit_scale(const double *p, double t, bool upper) {
  const double x = 1 / (1 + exp(-t)), rest = 1 / (1 + exp(t));
  const double tail =
      t < 0 ? unit_beta_tail(x, p[0], p[1], upper) : unit_beta_tail(rest, p[1], p[0], !upper);
  return (scaled_point){tail, p[0] * log(x) + p[1] * log(rest)};
}

static double beta_quantile(const double *p, double probability, bool upper) {
  const double t = solve_tail(beta_on_logit_scale, p, gsl_sf_lnbeta(p[0], p[1]), log(p[0] / p[1]),
                              probability, upper);
  return uniform_quantile(p + 2, 1 / (1 + exp(fabs(t))), t > 0);
}

/* gamma(shape, scale) */

static double gamma_tail(const double *p, double x, bool upper) {
  if (p[0] > LARGE_SHAPE && isfinite(x)) {
    const double excess = x / (p[0] * p[1]) - 1, spread = sqrt(p[0]);
    return saddlepoint_tail(excess * spread, deviance_at(p[0], excess), 2 / spread, upper);
  }
  return upper ? gsl_cdf_gamma_Q(x, p[0], p[1]) : gsl_cdf_gamma_P(x, p[0], p[1]);
}

static scaled_point gamma_on_log_scale(const double *p, double t, bool upper) {
  const double x = exp(t), unit_scale[] = {p[0], 1};
  return (scaled_point){isfinite(x) ? gamma_tail(unit_scale, x, upper) : 0, p[0] * t - x};
}

static double gamma_quantile(const double *p, double probability, bool upper) {
  return p[1] * exp(solve_tail(gamma_on_log_scale, p, gsl_sf_lngamma(p[0]), log(p[0]), probability,
                               upper));
}

/* The standard exponential law, of which the last three are transforms. */

static double hazard_tail(double hazard, bool upper) {
  return upper ? exp(-hazard) : -expm1(-hazard);
}

static double hazard_quantile(double probability, bool upper) {
  return upper ? -log(probability) : -log1p(-probability);
}

/* exponential(rate) */

static double exponential_tail(const double *p, double x, bool upper) {
  return hazard_tail(p[0] * x, upper);
}

static double exponential_quantile(const double *p, double probability, bool upper) {
  return hazard_quantile(probability, upper) / p[0];
}

/* weibull(shape, scale) */

static double weibull_tail(const double *p, double x, bool upper) {
  return hazard_tail(pow(x / p[1], p[0]), upper);
}

static double weibull_quantile(const double *p, double probability, bool upper) {
  return p[1] * pow(hazard_quantile(probability, upper), 1 / p[0]);
}

/* gumbel(location, scale), the law of maxima */

static double gumbel_tail(const double *p, double x, bool upper) {
  return hazard_tail(exp((p[0] - x) / p[1]), !upper);
}

static double gumbel_quantile(const double *p, double probability, bool upper) {
  return p[0] - p[1] * log(hazard_quantile(probability, !upper));
}

static const sl_family families[] = {
    {"uniform", 2, "low < high", ascending, uniform_tail, uniform_quantile, -1},
    {"loguniform", 2, "0 < low < high", loguniform_valid, loguniform_tail, loguniform_quantile, -1},
    {"normal", 2, "sd > 0", second_positive, normal_tail, normal_quantile, -1},
    {"lognormal", 2, "sd > 0", second_positive, lognormal_tail, lognormal_quantile, -1},
    {"triangular", 3, "low <= mode <= high and low < high", triangular_valid, triangular_tail,
     triangular_quantile, 1},
    {"beta", 4, "positive shapes and low < high", beta_valid, beta_tail, beta_quantile, -1},
    {"gamma", 2, "a positive shape and scale", both_positive, gamma_tail, gamma_quantile, -1},
    {"exponential", 1, "rate > 0", first_positive, exponential_tail, exponential_quantile, -1},
    {"weibull", 2, "a positive shape and scale", both_positive, weibull_tail, weibull_quantile, -1},
    {"gumbel", 2, "scale > 0", second_positive, gumbel_tail, gumbel_quantile, -1},
};

const sl_family *sl_family_named(const char *name) {
  for (size_t i = 0; i < sizeof families / sizeof *families; i++)
    if (strcmp(families[i].name, name) == 0)
      return &families[i];
  return NULL;
}

bool sl_family_is_uniform(const sl_family *family) {
  return family == &families[0];
}
