/* The hyperparameters of the posterior, as one vector, and their prior. The latent output has the
   covariance

     constant + amplitude prod (1 - w_j + w_j c_j) + sum a_j c_j + noise + cluster [same cluster]

   where c_j is a mixture of the kernels of gp/axis.h. An input's relevance is the variance of its
   main effect, which its `joining` splits between the product and the sum. Each input's numbers are
   drawn about centres that all share, so that many weak inputs support each other. */
#ifndef SL_POSTERIOR_PRIOR_H
#define SL_POSTERIOR_PRIOR_H

#include "core/base/random.h"
#include "core/models/posterior/warp.h"

/* Of each input, as logarithms or log odds, but for the bends. */
enum { SL_OWN_RELEVANCE, SL_OWN_JOINING, SL_OWN_RATE, SL_OWN_ROUGHNESS, SL_OWN_BEND };
enum { SL_OWN_BENDS = 2, SL_OWN_SIZE = SL_OWN_BEND + SL_OWN_BENDS };

/* Those that come before the inputs', likewise. */
enum {
  SL_ALL_RELEVANCE, /* three centres */
  SL_ALL_JOINING,
  SL_ALL_RATE,
  SL_ALL_SPREAD, /* of the relevances */
  SL_ALL_MATERN5,
  SL_ALL_MATERN3,
  SL_ALL_MATERN1,
  SL_ALL_AMPLITUDE,
  SL_ALL_NOISE,
  SL_ALL_CLUSTER,
  SL_ALL_WARP,
  SL_ALL_SIZE = SL_ALL_WARP + SL_WARP_SIZE
};

typedef struct {
  size_t width;
  double noise; /* as a share of the output's variance, where it is known; otherwise NaN */
} sl_prior;

static inline size_t sl_prior_size(const sl_prior *prior) {
  return SL_ALL_SIZE + prior->width * SL_OWN_SIZE;
}

/* A point to start from, either wiggly with little noise or smooth with much, and each number's
 * scale under the prior. */
void sl_prior_start(const sl_prior *prior, bool wiggly, sl_random *stream, double *theta,
                    double *scales);

/* Returns minus the log density, and adds its gradient. */
double sl_prior_cost(const sl_prior *prior, const double *theta, double *gradient);

#endif
