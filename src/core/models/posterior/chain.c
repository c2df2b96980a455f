#include "core/models/posterior/chain.h"

#include <math.h>
#include <string.h>

enum { MOST_CLIMBING = 40 };

static const double STEP = 0.5, PERSISTENCE = 0.85;
static const double CLIMB = 0.3, MEMORY = 0.95, LONGEST_MOVE = 1;

typedef struct {
  sl_conditioned fit;
  sl_random stream;
  size_t size;
  double *theta, *sound; /* the present point, and the last that had a finite cost */
  double *gradient, *momentum, *squares, *scales;
  double cost;
} chain;

/* At a point with no finite cost, or a far higher one, the chain turns back. */
static void evaluate(chain *self) {
  const sl_prior *prior = &self->fit.evidence->prior;
  const double cost = sl_condition_at(&self->fit, self->theta);
  if (!(cost < self->cost + 20 + (double)self->fit.count / 2)) {
    for (size_t k = 0; k < self->size; k++) {
      self->theta[k] = self->sound[k];
      self->momentum[k] *= -0.5;
    }
    return;
  }
  sl_conditioned_invert(&self->fit);
  sl_redraw_censored(&self->fit, &self->stream);
  sl_likelihood_gradient(&self->fit, self->theta, self->gradient);
  self->cost = cost + sl_prior_cost(prior, self->theta, self->gradient);
  memcpy(self->sound, self->theta, self->size * sizeof(double));
}

/* The spread of the relevances waits, since the joint mode has it at 0. */
static void climb(chain *self, size_t step) {
  for (size_t k = 0; k < self->size; k++) {
    const double slope = self->gradient[k], scale = self->scales[k];
    self->momentum[k] += (step > 0 ? 0.4 : 1) * (slope - self->momentum[k]);
    self->squares[k] += (step > 0 ? 0.2 : 1) * (slope * slope - self->squares[k]);
    if (k != SL_ALL_SPREAD)
      self->theta[k] -=
          CLIMB * fmin(scale, 2) * self->momentum[k] / sqrt(self->squares[k] + 1 / (scale * scale));
  }
}

/* The momentum is in units of the root of the mass. */
static void wander(chain *self) {
  for (size_t k = 0; k < self->size; k++) {
    const double slope = self->gradient[k], scale = self->scales[k];
    self->squares[k] += (1 - MEMORY) * (slope * slope - self->squares[k]);
    const double step = STEP / sqrt(self->squares[k] + 0.5 / (scale * scale));
    const double kicked = self->momentum[k] - step * slope;
    self->momentum[k] = PERSISTENCE * kicked +
                        sqrt(1 - PERSISTENCE * PERSISTENCE) * sl_random_normal(&self->stream);
    self->theta[k] +=
        fmin(fmax(step * (kicked + self->momentum[k]) / 2, -LONGEST_MOVE), LONGEST_MOVE);
  }
}

sl_status sl_run_chain(const sl_evidence *evidence, bool wiggly, size_t steps, sl_random stream,
                       size_t count, sl_chain_state *states, sl_pool *scratch, sl_error *error) {
  const size_t size = sl_prior_size(&evidence->prior), rows = evidence->warp.count;
  chain self = {sl_conditioned_room(evidence, scratch), stream, size, .cost = INFINITY};
  double **vectors[] = {&self.theta,    &self.sound,   &self.gradient,
                        &self.momentum, &self.squares, &self.scales};
  for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
    *vectors[k] = SL_ALLOC(scratch, double, size);
  if (scratch->failed)
    return sl_out_of_memory(error);
  sl_prior_start(&evidence->prior, wiggly, &self.stream, self.theta, self.scales);
  for (size_t row = 0; row < rows; row++)
    self.fit.excess[row] = 0.5 * evidence->warp.beyond[row];
  const size_t climbing = sl_min(steps / 3, MOST_CLIMBING), settled = climbing + steps / 6;
  for (size_t step = 0, kept = 0; step < steps; step++) {
    evaluate(&self);
    if (sl_job_cancelled(evidence->job))
      return sl_fail(error, SL_CANCELLED, "interrupted");
    if (!isfinite(self.cost))
      return sl_fail(error, SL_NUMERIC, "the rows have no finite likelihood");
    for (; kept < count && step + 1 >= settled + (kept + 1) * (steps - settled) / count; kept++) {
      memcpy(states[kept].theta, self.theta, size * sizeof(double));
      memcpy(states[kept].excess, self.fit.excess, rows * sizeof(double));
      states[kept].cost = self.cost;
    }
    for (size_t k = 0; step == climbing && k < size; k++)
      self.momentum[k] = sl_random_normal(&self.stream);
    if (step < climbing)
      climb(&self, step);
    else
      wander(&self);
  }
  return SL_OK;
}
