#include "core/models/gp/axis.h"

#include "core/base/vector.h"
#include "core/models/gp/pair.h"

#include <math.h>
#include <string.h>

/* exp(-|a - b|) is the lesser of exp(a) exp(-b) and exp(-a) exp(b), which takes the exponential
   out of the loop over pairs. Holding warped values to this keeps those products finite. */
static const double FARTHEST = 300;

sl_mixture sl_gp_axis_mixture(const sl_gp_axis *axis) {
  const double *traits = axis->traits;
  const double smooth = exp(traits[SL_SHARE]), rough = axis->categorical ? 0 : smooth;
  const double matern5 = rough * exp(traits[SL_MATERN5]), matern3 = rough * exp(traits[SL_MATERN3]),
               matern1 = rough * exp(traits[SL_MATERN1]);
  const double total = 1 + smooth + matern5 + matern3 + matern1;
  return (sl_mixture){1 / total, smooth / total, matern5 / total, matern3 / total, matern1 / total};
}

/* Near 0 the smooth kernel is exp(-r^2 / 6). */
double sl_gp_axis_length(const sl_gp_axis *axis) {
  const sl_scale *scale = &axis->scale;
  const double unit = scale->width * scale->spread * (scale->curved ? cosh(scale->centre) : 1);
  return sqrt(3) * unit / exp(axis->traits[SL_RATE]);
}

/* The shape of bend b is cos(f u + b pi / 2) / f, with this frequency f. On a curved scale the
   first is instead what would make the scale straight again. */
static double frequency(size_t bend) {
  return M_PI / 2 * (double)(bend + 1);
}

static double straight_spread(const sl_scale *scale) {
  return cosh(scale->centre) * sinh(scale->spread);
}

static void fill_shape(const sl_scale *scale, size_t bend, size_t count, const double *u,
                       double *shape) {
  if (bend == 0 && scale->curved) {
    const double spread = straight_spread(scale), middle = sinh(scale->centre);
    for (size_t i = 0; i < count; i++)
      shape[i] = (sinh(scale->centre + scale->spread * u[i]) - middle) / spread - u[i];
    return;
  }
  sl_vector_affine(count, M_PI / 2 * (double)bend, frequency(bend), u, shape);
  sl_vector_cos(count, shape, shape);
  sl_vector_affine(count, 0, 1 / frequency(bend), shape, shape);
}

static double shape_slope(const sl_scale *scale, size_t bend, double u) {
  if (bend == 0 && scale->curved)
    return scale->spread * cosh(scale->centre + scale->spread * u) / straight_spread(scale) - 1;
  return -sin(M_PI / 2 * (double)bend + frequency(bend) * u);
}

void sl_gp_axis_place(const sl_gp_axis *axis, size_t count, sl_places places) {
  if (axis->categorical)
    return;
  double *warped = sl_place_row(places, SL_WARPED), *u = sl_place_row(places, SL_GROWTH);
  const double rate = exp(axis->traits[SL_RATE]);
  sl_scale_values(&axis->scale, count, warped, u);
  sl_vector_affine(count, 0, rate, u, warped);
  for (size_t bend = 0; bend < SL_BENDS; bend++) {
    double *shape = sl_place_row(places, SL_FIRST_SHAPE + bend);
    fill_shape(&axis->scale, bend, count, u, shape);
    sl_vector_affine(count, 0, rate, shape, shape);
    sl_vector_add_scaled(count, axis->traits[SL_FIRST_BEND + bend], shape, warped);
  }
  double *growth = u, *decay = sl_place_row(places, SL_DECAY);
  for (size_t i = 0; i < count; i++) {
    warped[i] = fabs(warped[i]) > FARTHEST ? copysign(FARTHEST, warped[i]) : warped[i];
    decay[i] = -warped[i];
  }
  sl_vector_exp(count, warped, growth);
  sl_vector_exp(count, decay, decay);
}

SL_KERNEL(multiply,
          (sl_mixture mix, bool categorical, size_t a_count, sl_places a, size_t b_count,
           sl_places b, double *out, size_t stride),
          (mix, categorical, a_count, a, b_count, b, out, stride)) {
  for (size_t i = 0; i < a_count; i++, out += stride) {
    double room[SL_PLACE_ROWS];
    const sl_places own = sl_single_place(a, i, room);
    if (categorical) {
#pragma omp simd
      for (size_t j = 0; j < b_count; j++)
        out[j] *= room[SL_WARPED] == b.values[j] ? 1 : mix.constant;
    } else {
#pragma omp simd
      for (size_t j = 0; j < b_count; j++)
        out[j] *= sl_compare(mix, own, 0, b, j).value;
    }
  }
}

void sl_gp_axis_multiply(const sl_gp_axis *axis, size_t a_count, sl_places a, size_t b_count,
                         sl_places b, double *out, size_t stride) {
  multiply(sl_gp_axis_mixture(axis), axis->categorical, a_count, a, b_count, b, out, stride);
}

SL_INLINE void differentiate_pair(sl_mixture mix, sl_places own, sl_places places, size_t j,
                                  double product, bool all_traits, double *out) {
  const sl_kernel_pair k = sl_compare(mix, own, 0, places, j);
  const double others = product / k.value, slope = others * k.slope;
  const size_t stride = places.stride;
  out[SL_SHARE * stride + j] = mix.constant * (product - others);
  out[SL_RATE * stride + j] = slope * k.gap;
  if (!all_traits)
    return;
  out[SL_MATERN5 * stride + j] = others * k.matern5 - product * mix.matern5;
  out[SL_MATERN3 * stride + j] = others * k.matern3 - product * mix.matern3;
  out[SL_MATERN1 * stride + j] = others * k.matern1 - product * mix.matern1;
#pragma GCC unroll 16
  for (size_t bend = 0; bend < SL_BENDS; bend++)
    out[(SL_FIRST_BEND + bend) * stride + j] =
        slope *
        (own.values[SL_FIRST_SHAPE + bend] - sl_place_row(places, SL_FIRST_SHAPE + bend)[j]);
}

SL_KERNEL(differentiate,
          (const sl_gp_axis *axis, const sl_mixture *mixture, sl_places places, size_t row,
           size_t count, const double *product, double *out),
          (axis, mixture, places, row, count, product, out)) {
  const sl_mixture mix = *mixture;
  double room[SL_PLACE_ROWS];
  const sl_places own = sl_single_place(places, row, room);
  if (axis->categorical) {
#pragma omp simd
    for (size_t j = 0; j < count; j++)
      out[j] = product[j] * (room[SL_WARPED] == places.values[j] ? 0 : -mix.smooth);
    return;
  }
  /* Two loops, so that neither tests which traits are learnt. */
  if (axis->learnt > SL_MATERN5) {
#pragma omp simd
    for (size_t j = 0; j < count; j++)
      differentiate_pair(mix, own, places, j, product[j], true, out);
    return;
  }
#pragma omp simd
  for (size_t j = 0; j < count; j++)
    differentiate_pair(mix, own, places, j, product[j], false, out);
}

void sl_gp_axis_differentiate(const sl_gp_axis *axis, const sl_mixture *mixture, sl_places places,
                              size_t row, size_t count, const double *product, double *out) {
  differentiate(axis, mixture, places, row, count, product, out);
}

enum { HEAD = SL_SCALE_SIZE + SL_TRAITS, BLOCK = 128, ORDER = 5, FEW_PIECES = 8, MANY_PIECES = 40 };

typedef struct {
  sl_gp_axis axis;
  sl_places centres;
} kernel_factors;

static sl_status prepare(sl_basis *basis, sl_error *error) {
  sl_gp_axis axis = {0};
  if (basis->parameter_count <= HEAD || !sl_scale_read(HEAD, basis->parameters, &axis.scale))
    return sl_fail(error, SL_INVALID, "a kernel factor needs a scale, its traits and a centre");
  memcpy(axis.traits, basis->parameters + SL_SCALE_SIZE, sizeof axis.traits);
  sl_pool *pool = &basis->object.pool;
  const size_t count = basis->factor_count = basis->parameter_count - HEAD;
  const kernel_factors own = {axis, {SL_ALLOC(pool, double, SL_PLACE_ROWS *count), count}};
  const double pieces = fmin(FEW_PIECES + 2 * exp(axis.traits[SL_RATE]), MANY_PIECES);
  basis->prepared = sl_pool_copy(pool, &own, 1, sizeof own);
  basis->breaks = sl_scale_breaks(&axis.scale, (size_t)pieces, pool);
  basis->break_count = (size_t)pieces + 1;
  basis->order = ORDER;
  if (pool->failed)
    return sl_out_of_memory(error);
  memcpy(own.centres.values, basis->parameters + HEAD, count * sizeof(double));
  sl_gp_axis_place(&axis, count, own.centres);
  return SL_OK;
}

static void values(const sl_basis *basis, size_t count, const double *x, double *out) {
  const kernel_factors *own = basis->prepared;
  double room[SL_PLACE_ROWS * BLOCK];
  const sl_places places = {room, BLOCK};
  sl_vector_fill(basis->factor_count * count, 1, out);
  for (size_t first = 0; first < count; first += BLOCK) {
    const size_t size = sl_min(BLOCK, count - first);
    memcpy(room, x + first, size * sizeof *x);
    sl_gp_axis_place(&own->axis, size, places);
    sl_gp_axis_multiply(&own->axis, basis->factor_count, own->centres, size, places, out + first,
                        count);
  }
}

static double warp_slope(const sl_gp_axis *axis, double x) {
  double u, du, slope = 1;
  sl_scale_values(&axis->scale, 1, &x, &u);
  sl_scale_slopes(&axis->scale, 1, &x, &du);
  for (size_t bend = 0; bend < SL_BENDS; bend++)
    slope += axis->traits[SL_FIRST_BEND + bend] * shape_slope(&axis->scale, bend, u);
  return exp(axis->traits[SL_RATE]) * slope * du;
}

static void slopes(const sl_basis *basis, size_t count, const double *x, double *out) {
  const kernel_factors *own = basis->prepared;
  const sl_mixture mix = sl_gp_axis_mixture(&own->axis);
  for (size_t i = 0; i < count; i++) {
    double room[SL_PLACE_ROWS] = {x[i]};
    const sl_places place = {room, 1};
    sl_gp_axis_place(&own->axis, 1, place);
    const double stretch = warp_slope(&own->axis, x[i]);
    for (size_t k = 0; k < basis->factor_count; k++)
      out[k * count + i] = stretch * sl_compare(mix, place, 0, own->centres, k).slope;
  }
}

const sl_basis_type sl_kernel_basis = {"kernel", prepare, values, slopes};

sl_basis *sl_gp_axis_basis(const sl_gp_axis *axis, size_t count, const double *centres,
                           sl_error *error) {
  sl_pool scratch = {0};
  double *parameters = SL_ALLOC(&scratch, double, HEAD + count);
  if (!parameters) {
    sl_out_of_memory(error);
    return NULL;
  }
  memcpy(parameters, &axis->scale, sizeof axis->scale);
  memcpy(parameters + SL_SCALE_SIZE, axis->traits, sizeof axis->traits);
  memcpy(parameters + HEAD, centres, count * sizeof *centres);
  sl_basis *basis = sl_basis_new(&sl_kernel_basis, HEAD + count, parameters, error);
  sl_pool_free(&scratch);
  return basis;
}
