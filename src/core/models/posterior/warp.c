#include "core/models/posterior/warp.h"

#include "core/base/sort.h"
#include "core/base/vector.h"

#include <math.h>

enum { KNOTS = 257, FEWEST_CENSORED = 3 };

/* On the latent scale: how far beyond the rows the link follows its curve, and has knots. */
static const double CURVED_REACH = 0.5, REACH = 2;

static void censor(sl_warp *warp, const double *y, const uint32_t *order) {
  const size_t count = warp->count;
  size_t tied[2] = {0}, distinct = 1;
  for (size_t rank = 0; rank < count; rank++) {
    tied[0] += y[rank] == y[order[0]];
    tied[1] += y[rank] == y[order[count - 1]];
    distinct += rank > 0 && y[order[rank]] != y[order[rank - 1]];
  }
  warp->yes_no = distinct == 2;
  size_t free_rows = count;
  for (size_t end = 0; end < 2; end++) {
    /* An end is special only if it is tied far more often than the values between. */
    const size_t others = count - tied[0] - tied[1], usual = others / sl_max(distinct - 2, 1);
    warp->censored[end] = warp->yes_no || tied[end] >= FEWEST_CENSORED * usual;
    free_rows -= warp->censored[end] ? tied[end] : 0;
    for (size_t k = 0; warp->censored[end] && k < tied[end]; k++)
      warp->beyond[order[end ? count - 1 - k : k]] = end ? 1 : -1;
  }
  warp->straight = 2 * distinct < free_rows || distinct < 8;
}

sl_status sl_warp_of(size_t count, const double *y, sl_pool *pool, sl_warp *warp, sl_error *error) {
  uint32_t *order = SL_ALLOC(pool, uint32_t, count);
  *warp = (sl_warp){.count = count,
                    .t = SL_ALLOC(pool, double, count),
                    .beyond = SL_ALLOC(pool, signed char, count)};
  if (pool->failed)
    return sl_out_of_memory(error);
  if (sl_order(count, y, order, error) != SL_OK)
    return error->status;
  const double low = y[order[0]], high = y[order[count - 1]];
  if (!(low < high))
    return sl_fail(error, SL_INVALID, "the output is constant");
  const bool rising = sl_vector_mean(count, y) - low <= (high - low) / 2;
  warp->origin = rising ? low : high;
  warp->span = rising ? high - low : low - high;
  warp->median = order[count / 2];
  for (size_t row = 0; row < count; row++)
    warp->t[row] = (y[row] - warp->origin) / warp->span;
  censor(warp, y, order);
  return SL_OK;
}

typedef struct {
  double near, power, far, width;
  double near_start, near_span, far_span; /* what rescales the first two steps */
  double median, mean, deviation;         /* before and after the third */
} curve;

static double box_cox(double power, double logarithm) {
  return expm1(power * logarithm) / power;
}

static double log_jacobian(const sl_warp *warp, const double *logarithms, double times,
                           double plus) {
  double sum = 0;
  for (size_t row = 0; row < warp->count; row++)
    sum += warp->beyond[row] ? 0 : times * logarithms[row] + plus;
  return sum;
}

static double bend(const sl_warp *warp, const double *settings, curve *own, double *z,
                   double *work) {
  const size_t count = warp->count;
  own->near = exp(settings[SL_WARP_NEAR]);
  own->power = fmax(settings[SL_WARP_POWER] * settings[SL_WARP_POWER], 1e-4);
  own->far = exp(settings[SL_WARP_FAR]);
  own->width = exp(settings[SL_WARP_WIDTH]);
  own->near_start = pow(own->near, own->power);
  own->near_span = own->near_start * own->power * box_cox(own->power, log1p(1 / own->near));
  own->far_span = log1p(1 / own->far);

  sl_vector_affine(count, own->near, 1, warp->t, z);
  sl_vector_log(count, z, z);
  double jacobian = log_jacobian(warp, z, own->power - 1, log(own->power / own->near_span));
  sl_vector_affine(count, 0, own->power, z, z);
  sl_vector_exp(count, z, z);

  for (size_t row = 0; row < count; row++)
    z[row] = own->far + fmax(1 - (z[row] - own->near_start) / own->near_span, 0);
  sl_vector_log(count, z, z);
  jacobian += log_jacobian(warp, z, -1, -log(own->far_span));
  sl_vector_affine(count, log1p(own->far) / own->far_span, -1 / own->far_span, z, z);

  own->median = z[warp->median];
  for (size_t row = 0; row < count; row++) {
    const double x = (z[row] - own->median) / own->width;
    work[row] = sqrt(1 + x * x);
    z[row] = x > 0 ? work[row] + x : 1 / (work[row] - x);
  }
  sl_vector_log(count, z, z);
  sl_vector_log(count, work, work);
  return jacobian + log_jacobian(warp, work, -1, -log(own->width));
}

static double transform(const sl_warp *warp, const double *settings, curve *own, double *z,
                        double *work) {
  const size_t count = warp->count;
  if (warp->yes_no) {
    sl_vector_fill(count, 0, z);
    return 0;
  }
  sl_vector_affine(count, 0, 1, warp->t, z);
  const double jacobian = warp->straight ? 0 : bend(warp, settings, own, z, work);
  own->mean = sl_vector_mean(count, z);
  own->deviation = copysign(sqrt(sl_vector_variance(count, z)), warp->span);
  sl_vector_affine(count, -own->mean / own->deviation, 1 / own->deviation, z, z);
  return jacobian + log_jacobian(warp, z, 0, -log(fabs(own->deviation)));
}

double sl_warp_values(const sl_warp *warp, const double *settings, double *z, double *work) {
  curve own;
  return transform(warp, settings, &own, z, work);
}

static double t_of(const sl_warp *warp, const curve *own, double z) {
  if (warp->yes_no)
    return (z > 0) == (warp->span > 0);
  double t = own->mean + own->deviation * z;
  if (!warp->straight) {
    t = own->median + own->width * sinh(t);
    t = -(1 + own->far) * expm1(-own->far_span * fmax(t, -1));
    t = pow(fmax(own->near_start + own->near_span * t, 0), 1 / own->power) - own->near;
  }
  const bool rising = warp->span > 0;
  t = warp->censored[!rising] ? fmax(t, 0) : t;
  return warp->censored[rising] ? fmin(t, 1) : t;
}

sl_link sl_warp_link(const sl_warp *warp, const double *settings, sl_pool *pool) {
  double *values = SL_ALLOC(pool, double, KNOTS), *z = SL_ALLOC(pool, double, 2 * warp->count);
  if (pool->failed)
    return (sl_link){0};
  curve own = {0};
  transform(warp, settings, &own, z, z + warp->count);
  double low = z[0], high = z[0];
  for (size_t row = 0; row < warp->count; row++) {
    low = fmin(low, z[row]);
    high = fmax(high, z[row]);
  }
  const double reach = warp->yes_no ? 4 * REACH : REACH;
  const double step = (high - low + 2 * reach) / (KNOTS - 1);
  for (size_t k = 0; k < KNOTS; k++) {
    const double latent = low - reach + step * (double)k;
    const double held = fmin(fmax(latent, low - CURVED_REACH), high + CURVED_REACH);
    double t = t_of(warp, &own, held);
    if (held != latent)
      t += (t - t_of(warp, &own, held - copysign(step, latent))) * fabs(latent - held) / step;
    values[k] = warp->origin + warp->span * t;
    values[k] = k > 0 ? fmax(values[k], values[k - 1]) : values[k];
  }
  return (sl_link){low - reach, high + reach, KNOTS, values};
}
