#include "core/models/chaos/model.h"

#include "core/base/vector.h"
#include "core/models/chaos/polynomials.h"

#include <math.h>

enum { PROBES = 24, SAFE_DEGREE = 2 };

/* Beyond the data, E[f^2 | x] may be this many times what a straight line would give. */
static const double SLACK = 2;

/* The fit as a function of one input. Terms that differ in that input alone share a stem. */
typedef struct {
  const sl_expansion *fit;
  const sl_basis *basis;
  uint32_t input;
  size_t degree;
  double median;
  size_t *stems; /* for each term, the first term with its stem */
  double *sums;
} profile;

static void find_stems(const profile *own, sl_chaos_term *stems) {
  for (size_t i = 0; i < own->fit->count; i++) {
    stems[i] = sl_term_with(&own->fit->terms[i], (sl_power){own->input, 0});
    for (own->stems[i] = 0; !sl_same_term(&stems[own->stems[i]], &stems[i]);)
      own->stems[i]++;
  }
}

/* E[f^2 | x], since the stems are orthonormal. */
static double mean_square(const profile *own, double x) {
  const sl_expansion *fit = own->fit;
  double values[1 + SL_HIGHEST_DEGREE] = {1};
  sl_polynomial_values(own->basis, own->degree, 1, &x, values + 1);
  sl_vector_fill(fit->count, 0, own->sums);
  for (size_t i = 0; i < fit->count; i++)
    own->sums[own->stems[i]] +=
        fit->coefficients[i] * values[sl_term_degree(&fit->terms[i], own->input)];
  return sl_vector_dot(fit->count, own->sums, own->sums);
}

/* How far to go from the edge of the data towards the end of the scale. */
static double reach(const profile *own, double edge, double end) {
  const double most = SLACK * fmax(mean_square(own, edge), 1);
  double reached = edge;
  for (size_t probe = 1; probe <= PROBES && edge != end; probe++) {
    const double share = (double)probe / PROBES, x = edge + share * share * (end - edge);
    const double growth = fmax((x - own->median) / (edge - own->median), 1);
    if (mean_square(own, x) > most * growth * growth)
      return reached;
    reached = x;
  }
  return end;
}

static sl_basis *trusted_polynomials(const sl_chaos_space *space, const sl_expansion *fit,
                                     uint32_t input, size_t degree, sl_error *error) {
  const sl_extent data = space->runs->extents[input];
  const double median = sl_dist_quantile(space->runs->data->inputs->laws[input], 0.5);
  sl_scale scale = *sl_polynomial_scale(space->bases[input]);
  if (degree <= SAFE_DEGREE)
    return sl_polynomials_up_to(space->bases[input], degree, &scale, error);
  sl_pool scratch = {0};
  const profile own = {fit,
                       space->bases[input],
                       input,
                       degree,
                       median,
                       SL_ALLOC(&scratch, size_t, fit->count),
                       SL_ALLOC(&scratch, double, fit->count)};
  sl_chaos_term *stems = SL_ALLOC(&scratch, sl_chaos_term, fit->count);
  sl_basis *basis = NULL;
  if (!scratch.failed) {
    find_stems(&own, stems);
    scale.low = reach(&own, data.least, scale.low);
    scale.high = reach(&own, data.most, scale.high);
    basis = sl_polynomials_up_to(own.basis, degree, &scale, error);
  }
  sl_pool_free(&scratch);
  return basis;
}

static sl_products *assemble(const sl_chaos_space *space, const sl_expansion *fit, sl_pool *scratch,
                             sl_error *error) {
  const size_t *used = sl_factor_starts(space, fit->count, fit->terms, scratch);
  const sl_basis **bases = SL_ALLOC(scratch, const sl_basis *, space->width);
  size_t *input_of_basis = SL_ALLOC(scratch, size_t, space->width);
  uint32_t *basis_of_input = SL_ALLOC(scratch, uint32_t, space->width), basis_count = 0;
  size_t *starts = SL_ALLOC(scratch, size_t, fit->count + 1);
  sl_factor *factors = SL_ALLOC(scratch, sl_factor, fit->count * SL_LONGEST_TERM);
  double *coefficients = SL_ALLOC(scratch, double, fit->count);
  for (uint32_t input = 0; input < space->width && !scratch->failed; input++) {
    const size_t degree = used[input + 1] - used[input];
    const sl_basis *whole = space->bases[input];
    if (degree == 0)
      continue;
    bases[basis_count] =
        sl_is_polynomial(whole)
            ? sl_pool_adopt(scratch, trusted_polynomials(space, fit, input, degree, error))
            : whole;
    input_of_basis[basis_count] = input;
    basis_of_input[input] = basis_count++;
  }
  if (scratch->failed) {
    sl_out_of_memory(error);
    return NULL;
  }
  for (size_t i = 0; i < fit->count; i++) {
    const sl_chaos_term *term = &fit->terms[i];
    for (size_t k = 0; k < term->length; k++)
      factors[starts[i] + k] =
          (sl_factor){basis_of_input[term->powers[k].input], term->powers[k].degree - 1};
    starts[i + 1] = starts[i] + term->length;
    coefficients[i] = space->runs->deviation * fit->coefficients[i];
  }
  const sl_terms terms = {space->runs->mean, basis_count,  bases,  input_of_basis,
                          fit->count,        coefficients, starts, factors};
  return sl_products_new(space->runs->data->inputs, &terms, error);
}

sl_products *sl_expansion_model(const sl_chaos_space *space, const sl_expansion *fit,
                                sl_error *error) {
  sl_pool scratch = {0};
  sl_products *model = assemble(space, fit, &scratch, error);
  sl_pool_free(&scratch);
  return model;
}
