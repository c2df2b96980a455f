/* The process of prior.h at one value of its hyperparameters, conditioned on the rows. */
#ifndef SL_POSTERIOR_LIKELIHOOD_H
#define SL_POSTERIOR_LIKELIHOOD_H

#include "core/models/data.h"
#include "core/models/gp/axis.h"
#include "core/models/posterior/prior.h"

/* The variance of the unknown mean. */
#define SL_MEAN_VARIANCE 10.0

/* The value of an axis's SL_SHARE that leaves c alone. */
#define SL_NO_CONSTANT 40.0

/* What all the chains share. */
typedef struct {
  const sl_job *job;
  const sl_data *data;
  const double *clusters; /* of each row, from 1; NULL if each row is its own */
  const sl_gp_axis *axes; /* one for each input that varies, with no traits yet */
  sl_prior prior;
  sl_warp warp;
} sl_evidence;

/* One input's part of the covariance. */
typedef struct {
  sl_gp_axis axis;      /* whose kernel is the factor 1 - w + w c */
  sl_mixture mixture;   /* of c */
  double weight, alone; /* w and a */
  double joined, reach; /* the share of its relevance that is in the product; the mean of 1 - c */
} sl_input_kernel;

typedef struct {
  const sl_evidence *evidence;
  size_t count, stride;
  sl_input_kernel *kernels;
  double amplitude, noise, cluster, jitter;
  double *excess; /* of each censored row's latent value over its threshold; the caller's to set */
  double *z, *alpha; /* the latent values, and K^-1 z */
  double log_jacobian;
  double *matrix; /* L, where K = L L'; after inverting, K^-1 */
  double *product, *places, *work;
} sl_conditioned;

/* The pool may fail. */
sl_conditioned sl_conditioned_room(const sl_evidence *evidence, sl_pool *pool);

/* Returns minus the log likelihood, which is infinite if K is singular or the job is cancelled. */
double sl_condition_at(sl_conditioned *fit, const double *theta);

/* The variance that a row has on its own. */
double sl_row_noise(const sl_conditioned *fit, size_t row);

/* Turns `matrix` into K^-1, in both triangles. */
void sl_conditioned_invert(sl_conditioned *fit);

/* After inverting: Gibbs steps on the censored rows' latent values. */
void sl_redraw_censored(sl_conditioned *fit, sl_random *stream);

/* After inverting: the gradient of minus the log likelihood. This uses up `matrix`. */
void sl_likelihood_gradient(sl_conditioned *fit, const double *theta, double *gradient);

#endif
