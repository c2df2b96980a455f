#include "core/models/posterior/prior.h"

#include <math.h>

typedef struct {
  double centre, scale;
} normal;

static const normal SHARED[SL_ALL_SIZE] = {
    [SL_ALL_RELEVANCE] = {-0.5, 2}, /* times the number of inputs */
    [SL_ALL_JOINING] = {2, 2},
    [SL_ALL_RATE] = {0.8, 0.7},
    [SL_ALL_SPREAD] = {0.4, 0.5},
    [SL_ALL_MATERN5] = {-1.5, 3},
    [SL_ALL_MATERN3] = {-3.5, 3.5},
    [SL_ALL_MATERN1] = {-8, 4},
    [SL_ALL_AMPLITUDE] = {1, 1.5},
    [SL_ALL_NOISE] = {-8, 5},
    [SL_ALL_CLUSTER] = {-5, 5},
    [SL_ALL_WARP + SL_WARP_NEAR] = {0, 3},
    [SL_ALL_WARP + SL_WARP_POWER] = {0, 0.5},
    [SL_ALL_WARP + SL_WARP_FAR] = {2.5, 2.5},
    [SL_ALL_WARP + SL_WARP_WIDTH] = {1.5, 1.5}};

/* The scales of an input's numbers. The relevance has Student's t instead of a normal. */
static const double OWN[SL_OWN_SIZE] = {1.5, 2, 0.5, 1.5, 0.3, 0.15};
static const double FREEDOM = 4;

static const normal NO_NOISE = {-14, 4};
static const double KNOWN_NOISE_SCALE = 0.7;

static normal shared_prior(const sl_prior *prior, size_t k) {
  if (k == SL_ALL_RELEVANCE)
    return (normal){SHARED[k].centre - log((double)prior->width), SHARED[k].scale};
  if (k != SL_ALL_NOISE || isnan(prior->noise))
    return SHARED[k];
  return prior->noise > 0 ? (normal){log(prior->noise), KNOWN_NOISE_SCALE} : NO_NOISE;
}

void sl_prior_start(const sl_prior *prior, bool wiggly, sl_random *stream, double *theta,
                    double *scales) {
  for (size_t k = 0; k < SL_ALL_SIZE; k++) {
    const normal law = shared_prior(prior, k);
    theta[k] = law.centre + 0.3 * fmin(law.scale, 1) * sl_random_normal(stream);
    scales[k] = law.scale;
  }
  theta[SL_ALL_RATE] += wiggly ? 1 : 0;
  if (isnan(prior->noise))
    theta[SL_ALL_NOISE] = wiggly ? -6 : -3;
  theta[SL_ALL_CLUSTER] = -3;
  for (size_t k = SL_ALL_SIZE; k < sl_prior_size(prior); k++) {
    const size_t own = (k - SL_ALL_SIZE) % SL_OWN_SIZE;
    scales[k] = OWN[own];
    theta[k] = (own <= SL_OWN_RATE ? theta[own] : 0) + 0.3 * OWN[own] * sl_random_normal(stream);
  }
}

double sl_prior_cost(const sl_prior *prior, const double *theta, double *gradient) {
  double cost = 0;
  for (size_t k = 0; k < SL_ALL_SIZE; k++) {
    const normal law = shared_prior(prior, k);
    const double z = (theta[k] - law.centre) / law.scale;
    cost += z * z / 2;
    gradient[k] += z / law.scale;
  }
  const double spread = exp(theta[SL_ALL_SPREAD]);
  for (size_t k = SL_ALL_SIZE; k < sl_prior_size(prior); k++) {
    const size_t own = (k - SL_ALL_SIZE) % SL_OWN_SIZE;
    const double scale = own == SL_OWN_RELEVANCE ? spread : OWN[own];
    const double z = (theta[k] - (own <= SL_OWN_RATE ? theta[own] : 0)) / scale;
    double slope = z;
    if (own == SL_OWN_RELEVANCE) {
      slope *= (FREEDOM + 1) / (FREEDOM + z * z);
      cost += (FREEDOM + 1) / 2 * log1p(z * z / FREEDOM) + theta[SL_ALL_SPREAD];
      gradient[SL_ALL_SPREAD] += 1 - slope * z;
    } else {
      cost += z * z / 2;
    }
    gradient[k] += slope / scale;
    if (own <= SL_OWN_RATE)
      gradient[own] -= slope / scale;
  }
  return cost;
}
