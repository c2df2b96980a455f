#include "core/models/posterior/functions.h"

#include "core/base/linalg.h"
#include "core/base/vector.h"
#include "core/models/gp/terms.h"
#include "core/models/products/grid.h"
#include "core/models/products/levels.h"

#include <string.h>

/* An input's prior basis has a factor for each product, then a path of c for each pair. */
enum { PRODUCTS = 24, PAIRS = SL_PATHS_A_STATE / 2, PRIOR_FACTORS = PRODUCTS + PAIRS };
enum { KNOTS = SL_GRID_KNOTS, SIZE = KNOTS + 1 };

static double random_sign(sl_random *stream) {
  return sl_random_bits(stream) >> 63 ? 1 : -1;
}

/* Adds `count` paths of the kernel 1 - weight + weight c, at the knots. Their first component is
   the mean over the knots. With signs in place of normal numbers, every path then has about the
   same size, and so no one product of many dwarfs the rest. */
static void add_knot_paths(const double *c, double weight, bool signs, size_t count,
                           sl_random *stream, double *out) {
  double factor[SIZE * SIZE] = {0}, numbers[PRODUCTS * SIZE];
  for (size_t i = 0; i < KNOTS; i++) {
    double *row = factor + (i + 1) * SIZE;
    sl_vector_affine(KNOTS, 1 - weight, weight, c + i * KNOTS, row + 1);
    row[0] = sl_vector_mean(KNOTS, row + 1);
    row[i + 1] += 1e-12;
    factor[0] += row[0] / KNOTS;
  }
  factor[0] += 1e-12;
  if (!sl_cholesky(SIZE, factor, SIZE))
    return;
  for (size_t i = 0; i < SIZE; i++)
    sl_vector_fill(SIZE - i - 1, 0, factor + i * SIZE + i + 1);
  for (size_t k = 0; k < count * SIZE; k++)
    numbers[k] = signs ? random_sign(stream) : sl_random_normal(stream);
  sl_add_product(count, KNOTS, SIZE, 1, (sl_matrix){numbers, SIZE, false},
                 (sl_matrix){factor + SIZE, SIZE, true}, out, KNOTS);
}

static sl_basis *numeric_prior(const sl_input_kernel *kernel, sl_random *stream, sl_pool *scratch,
                               sl_error *error) {
  const double *knots = sl_scale_breaks(&kernel->axis.scale, KNOTS - 1, scratch);
  if (!knots)
    return NULL;
  double room[SL_PLACE_ROWS * KNOTS], c[KNOTS * KNOTS];
  double parameters[SL_SCALE_SIZE + PRIOR_FACTORS * KNOTS] = {0};
  const sl_places places = {memcpy(room, knots, KNOTS * sizeof *knots), KNOTS};
  sl_gp_axis varying = kernel->axis;
  varying.traits[SL_SHARE] = SL_NO_CONSTANT;
  sl_gp_axis_place(&varying, KNOTS, places);
  sl_vector_fill((size_t)KNOTS * KNOTS, 1, c);
  sl_gp_axis_multiply(&varying, KNOTS, places, KNOTS, places, c, KNOTS);
  memcpy(parameters, &varying.scale, sizeof varying.scale);
  double *paths = parameters + SL_SCALE_SIZE;
  add_knot_paths(c, kernel->weight, true, PRODUCTS, stream, paths);
  add_knot_paths(c, 1, false, PAIRS, stream, paths + (size_t)PRODUCTS * KNOTS);
  return sl_basis_new(&sl_grid_basis, sizeof parameters / sizeof *parameters, parameters, error);
}

static sl_basis *level_prior(const sl_input_kernel *kernel, size_t levels, sl_random *stream,
                             sl_pool *scratch, sl_error *error) {
  double *parameters = SL_ALLOC(scratch, double, 1 + PRIOR_FACTORS * levels);
  if (!parameters)
    return NULL;
  parameters[0] = (double)levels;
  for (size_t k = 0; k < PRIOR_FACTORS * levels; k++)
    parameters[1 + k] = k < PRODUCTS * levels
                            ? sqrt(1 - kernel->weight) + sqrt(kernel->weight) * random_sign(stream)
                            : sl_random_normal(stream);
  return sl_basis_new(&sl_levels_basis, 1 + PRIOR_FACTORS * levels, parameters, error);
}

/* Terms under assembly. Basis k is the kernel of axis k, and basis width + k its prior. */
typedef struct {
  const sl_conditioned *fit;
  size_t width, basis_count, term_count;
  const sl_basis **bases;
  size_t *inputs, *starts;
  sl_factor *factors;
  double *coefficients;
} assembly;

/* Appends a term with one factor from each of `count` bases: a row's kernel, or a prior path. */
static void add_term(assembly *self, size_t first_basis, size_t count, size_t index) {
  size_t used = self->starts[self->term_count];
  for (size_t b = first_basis; b < first_basis + count; b++) {
    const bool is_level = b < self->width && self->fit->kernels[b].axis.categorical;
    const double *x = self->fit->evidence->data->x.columns[self->inputs[b]];
    self->factors[used++] =
        (sl_factor){(uint32_t)b, is_level ? (uint32_t)x[index] : (uint32_t)index};
  }
  self->starts[++self->term_count] = used;
}

static void add_bases(assembly *self, sl_random *stream, sl_pool *scratch, sl_error *error) {
  const sl_data *data = self->fit->evidence->data;
  for (size_t b = 0; b < self->basis_count && !scratch->failed; b++) {
    const sl_input_kernel *kernel = &self->fit->kernels[b % self->width];
    const size_t input = self->inputs[b] = kernel->axis.input;
    const size_t levels = data->inputs->laws[input]->level_count;
    sl_basis *basis;
    if (b < self->width)
      basis = levels > 0
                  ? sl_gp_level_basis(&kernel->axis, levels, scratch, error)
                  : sl_gp_axis_basis(&kernel->axis, data->x.count, data->x.columns[input], error);
    else
      basis = levels > 0 ? level_prior(kernel, levels, stream, scratch, error)
                         : numeric_prior(kernel, stream, scratch, error);
    self->bases[b] = sl_pool_adopt(scratch, basis);
  }
}

/* The kernel's product at each row, then each axis's factor at each row. With a stream, the prior's
   products follow, and then each axis's own paths. */
static assembly assemble(const sl_conditioned *fit, sl_random *stream, sl_pool *scratch,
                         sl_error *error) {
  const size_t width = fit->evidence->prior.width, rows = fit->count;
  const size_t most = 2 * width * (rows + PRIOR_FACTORS);
  assembly self = {fit,
                   width,
                   stream ? 2 * width : width,
                   .bases = SL_ALLOC(scratch, const sl_basis *, 2 * width),
                   .inputs = SL_ALLOC(scratch, size_t, 2 * width),
                   .starts = SL_ALLOC(scratch, size_t, most + 1),
                   .factors = SL_ALLOC(scratch, sl_factor, most),
                   .coefficients = SL_ALLOC(scratch, double, most)};
  sl_out_of_memory(error); /* unless a basis says otherwise */
  add_bases(&self, stream, scratch, error);
  if (scratch->failed)
    return self;
  for (size_t row = 0; row < rows; row++)
    add_term(&self, 0, width, row);
  for (size_t k = 0; k < width * rows; k++)
    add_term(&self, k / rows, 1, k % rows);
  for (size_t k = 0; stream && k < PRODUCTS; k++)
    add_term(&self, width, width, k);
  for (size_t k = 0; stream && k < width * PAIRS; k++)
    add_term(&self, width + k / PAIRS, 1, PRODUCTS + k % PAIRS);
  return self;
}

static sl_products *finish(const assembly *self, double intercept, sl_error *error) {
  const sl_terms terms = {intercept,        self->basis_count,  self->bases,  self->inputs,
                          self->term_count, self->coefficients, self->starts, self->factors};
  return sl_products_new(self->fit->evidence->data->inputs, &terms, error);
}

/* Writes the coefficients of the sum of alpha K(x, row), `stride` apart, and returns its constant.
   In terms of an axis's factor k, a c = (a / w) (k - 1 + w). */
static double expand(const sl_conditioned *fit, const double *alpha, double *out, size_t stride) {
  double constant = SL_MEAN_VARIANCE;
  for (size_t part = 0; part <= fit->evidence->prior.width; part++) {
    double scale = fit->amplitude;
    if (part > 0) {
      const sl_input_kernel *kernel = &fit->kernels[part - 1];
      scale = kernel->alone / kernel->weight;
      constant -= scale * (1 - kernel->weight);
    }
    for (size_t row = 0; row < fit->count; row++, out += stride)
      *out = scale * alpha[row];
  }
  return constant * (double)fit->count * sl_vector_mean(fit->count, alpha);
}

sl_products *sl_latent_mean(const sl_conditioned *fit, sl_error *error) {
  sl_pool scratch = {0};
  const assembly self = assemble(fit, NULL, &scratch, error);
  sl_products *model =
      scratch.failed ? NULL : finish(&self, expand(fit, fit->alpha, self.coefficients, 1), error);
  sl_pool_free(&scratch);
  return model;
}

static void draw_prior(const sl_conditioned *fit, sl_random *stream, double *intercepts,
                       double *coefficients) {
  const size_t width = fit->evidence->prior.width;
  coefficients += (width + 1) * fit->count * SL_PATHS_A_STATE;
  for (size_t pair = 0; pair < PAIRS; pair++) {
    intercepts[2 * pair] = sqrt(SL_MEAN_VARIANCE) * sl_random_normal(stream);
    intercepts[2 * pair + 1] = -intercepts[2 * pair];
    for (size_t k = 0; k < PRODUCTS + width; k++) {
      const size_t term = k < PRODUCTS ? k : PRODUCTS + (k - PRODUCTS) * PAIRS + pair;
      double *both = coefficients + term * SL_PATHS_A_STATE + 2 * pair;
      both[0] = k < PRODUCTS ? sqrt(fit->amplitude / PRODUCTS) * sl_random_normal(stream)
                             : sqrt(fit->kernels[k - PRODUCTS].alone);
      both[1] = -both[0];
    }
  }
}

/* Turns a prior path's values at the rows into K^-1 (those + a draw of the noise). */
static void solve_misfit(const sl_conditioned *fit, sl_random *stream, double *values) {
  const double *clusters = fit->evidence->clusters;
  const uint64_t seed = sl_random_bits(stream);
  for (size_t row = 0; row < fit->count; row++) {
    sl_random shared = sl_random_stream(seed, clusters ? (uint64_t)clusters[row] : 0);
    values[row] += sqrt(sl_row_noise(fit, row)) * sl_random_normal(stream) +
                   sqrt(fit->cluster) * sl_random_normal(&shared);
  }
  sl_cholesky_solve(fit->count, fit->matrix, fit->stride, 1, values);
}

static sl_paths *draw_paths(const sl_conditioned *fit, const sl_link *link, sl_random *stream,
                            sl_pool *scratch, sl_error *error) {
  const size_t rows = fit->count;
  const assembly self = assemble(fit, stream, scratch, error);
  double *coefficients = SL_ALLOC(scratch, double, self.term_count *SL_PATHS_A_STATE);
  double *values = SL_ALLOC(scratch, double, rows *SL_PATHS_A_STATE), intercepts[SL_PATHS_A_STATE];
  const sl_products *terms =
      scratch->failed ? NULL : sl_pool_adopt(scratch, finish(&self, 0, error));
  if (scratch->failed)
    return NULL;
  draw_prior(fit, stream, intercepts, coefficients);
  const sl_paths prior = {.model = &terms->model,
                          .products = terms,
                          .count = SL_PATHS_A_STATE,
                          .intercepts = intercepts,
                          .coefficients = coefficients};
  if (sl_paths_predict(&prior, fit->evidence->data->x, values, error) != SL_OK)
    return NULL;
  for (size_t path = 0; path < SL_PATHS_A_STATE; path++) {
    double *misfit = values + (path - path % 2) * rows;
    if (path % 2 == 0)
      solve_misfit(fit, stream, misfit);
    memcpy(fit->work, fit->alpha, rows * sizeof(double));
    sl_vector_add_scaled(rows, path % 2 ? 1 : -1, misfit, fit->work);
    intercepts[path] += expand(fit, fit->work, coefficients + path, SL_PATHS_A_STATE);
  }
  return sl_paths_new(terms, SL_PATHS_A_STATE, intercepts, coefficients, link, error);
}

sl_paths *sl_draw_paths(const sl_conditioned *fit, const sl_link *link, sl_random *stream,
                        sl_error *error) {
  sl_pool scratch = {0};
  sl_paths *paths = draw_paths(fit, link, stream, &scratch, error);
  sl_pool_free(&scratch);
  return paths;
}
