#include "core/inputs/rule.h"

#include "core/base/sort.h"
#include "core/base/vector.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_integration.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

/* Golub and Welsch: the nodes are the eigenvalues of the matrix of recurrence coefficients, and the
   weights the squared first components of its eigenvectors. */
static sl_status gauss_from_recurrence(size_t order, const double *diagonal, const double *beside,
                                       double *nodes, double *weights, sl_error *error) {
  double entries[SL_HIGHEST_ORDER * SL_HIGHEST_ORDER], vectors[SL_HIGHEST_ORDER * SL_HIGHEST_ORDER];
  sl_vector_fill(order * order, 0, entries);
  for (size_t k = 0; k < order; k++) {
    entries[k * order + k] = diagonal[k];
    if (k > 0)
      entries[k * order + k - 1] = beside[k - 1];
  }
  gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(order);
  if (!workspace)
    return sl_out_of_memory(error);
  gsl_matrix_view matrix = gsl_matrix_view_array(entries, order, order);
  gsl_matrix_view eigenvectors = gsl_matrix_view_array(vectors, order, order);
  gsl_vector_view eigenvalues = gsl_vector_view_array(nodes, order);
  gsl_eigen_symmv(&matrix.matrix, &eigenvalues.vector, &eigenvectors.matrix, workspace);
  gsl_eigen_symmv_free(workspace);
  sl_vector_multiply(order, vectors, vectors, weights);
  gsl_sort2(nodes, 1, weights, 1, order);
  return SL_OK;
}

sl_status sl_legendre_rule(size_t order, sl_pool *pool, sl_rule *rule, sl_error *error) {
  *rule = (sl_rule){order, SL_ALLOC(pool, double, order), SL_ALLOC(pool, double, order)};
  gsl_integration_fixed_workspace *legendre =
      pool->failed ? NULL
                   : gsl_integration_fixed_alloc(gsl_integration_fixed_legendre, order, 0, 1, 0, 0);
  if (!legendre)
    return sl_out_of_memory(error);
  sl_vector_affine(order, 0, 1, gsl_integration_fixed_nodes(legendre), rule->nodes);
  sl_vector_affine(order, 0, 1, gsl_integration_fixed_weights(legendre), rule->weights);
  gsl_integration_fixed_free(legendre);
  return SL_OK;
}

/* Appends the Gauss rule of atoms [first, first + count), from the Lanczos recurrence. */
static sl_status append_atoms_rule(const sl_dist *law, size_t first, size_t count, size_t order,
                                   double *work, sl_rule *rule, sl_error *error) {
  const double low = law->atoms[first], high = law->atoms[first + count - 1];
  double *x = work, *current = x + count, *previous = current + count, *next = previous + count;
  double mass = 0;
  for (size_t i = 0; i < count; i++) {
    x[i] = (law->atoms[first + i] - low) / (high - low);
    mass += current[i] = sl_dist_atom_weight(law, first + i);
    previous[i] = 0;
  }
  for (size_t i = 0; i < count; i++)
    current[i] = sqrt(current[i] / mass);

  double diagonal[SL_HIGHEST_ORDER] = {0}, beside[SL_HIGHEST_ORDER] = {0};
  size_t size = 0;
  for (double last = 0; size < order && (size == 0 || last > 0); size++) {
    sl_vector_multiply(count, x, current, next);
    sl_vector_add_scaled(count, -last, previous, next);
    diagonal[size] = sl_vector_dot(count, current, next);
    sl_vector_add_scaled(count, -diagonal[size], current, next);
    last = beside[size] = sqrt(sl_vector_dot(count, next, next));
    sl_vector_affine(count, 0, 1 / last, next, previous);
    double *const newest = previous;
    previous = current;
    current = newest;
  }
  double *nodes = rule->nodes + rule->count, *weights = rule->weights + rule->count;
  const sl_status status = gauss_from_recurrence(size, diagonal, beside, nodes, weights, error);
  for (size_t k = 0; k < size && status == SL_OK; k++) {
    nodes[k] = fmin(fmax(low + (high - low) * nodes[k], low), high);
    weights[k] *= mass;
  }
  rule->count += size;
  return status;
}

static sl_status atoms_rule(const sl_dist *law, size_t break_count, const double *breaks,
                            size_t order, sl_pool *pool, sl_pool *scratch, sl_rule *rule,
                            sl_error *error) {
  const size_t most_kept = law->level_count > 0 ? law->atom_count : 2 * order;
  const size_t room = sl_min(law->atom_count, (break_count + 1) * most_kept);
  *rule = (sl_rule){0, SL_ALLOC(pool, double, room), SL_ALLOC(pool, double, room)};
  double *work = SL_ALLOC(scratch, double, 4 * law->atom_count);
  if (pool->failed || scratch->failed)
    return sl_out_of_memory(error);
  sl_status status = SL_OK;
  for (size_t piece = 0, first = 0; piece <= break_count && status == SL_OK; piece++) {
    const size_t end = piece < break_count
                           ? sl_count_at_most(law->atom_count, law->atoms, breaks[piece])
                           : law->atom_count;
    if (end > first + most_kept) {
      status = append_atoms_rule(law, first, end - first, order, work, rule, error);
      first = end;
    }
    for (; first < end; first++) {
      rule->nodes[rule->count] = law->atoms[first];
      rule->weights[rule->count++] = sl_dist_atom_weight(law, first);
    }
  }
  return status;
}

/* Gauss-Legendre between each pair of `edges`, which get sorted. */
static sl_status piecewise_rule(size_t count, double *edges, size_t order, sl_pool *pool,
                                sl_pool *scratch, sl_rule *rule, sl_error *error) {
  sl_rule unit;
  if (sl_legendre_rule(order, scratch, &unit, error) != SL_OK)
    return error->status;
  *rule = (sl_rule){0, SL_ALLOC(pool, double, count *order), SL_ALLOC(pool, double, count *order)};
  if (pool->failed)
    return sl_out_of_memory(error);
  gsl_sort(edges, 1, count);
  for (size_t piece = 1; piece < count; piece++) {
    const double width = edges[piece] - edges[piece - 1];
    if (width == 0)
      continue;
    sl_vector_affine(order, edges[piece - 1], width, unit.nodes, rule->nodes + rule->count);
    sl_vector_affine(order, 0, width, unit.weights, rule->weights + rule->count);
    rule->count += order;
  }
  return SL_OK;
}

static double normal_score(const sl_dist *law, double x) {
  const double below = sl_dist_cdf(law, x);
  return below < 0.5 ? gsl_cdf_ugaussian_Pinv(below)
                     : -gsl_cdf_ugaussian_Pinv(sl_dist_survival(law, x));
}

/* Any law but the uniform is integrated over its normal score z, in which long tails and densities
   with poles are smooth. Beyond 12 lies a probability of 2e-33. */
static sl_status continuous_rule(const sl_dist *law, size_t break_count, const double *breaks,
                                 size_t order, sl_pool *pool, sl_pool *scratch, sl_rule *rule,
                                 sl_error *error) {
  static const double scores[] = {0, 0.6, 1.2, 2, 3, 4.2, 5.6, 7, 8.5, 10, 12};
  enum { SCORES = sizeof scores / sizeof *scores, EXTRA_ORDER = 7 };
  double *edges = SL_ALLOC(scratch, double, break_count + 2 * (size_t)SCORES + 1);
  if (!edges)
    return sl_out_of_memory(error);
  const bool uniform = sl_family_is_uniform(law->family);
  const double from = uniform ? law->low : isinf(law->low) ? -12 : -8.5;
  const double to = uniform ? law->high : isinf(law->high) ? 12 : 8.5;
  size_t count = 0;
  for (size_t i = 0; i < break_count; i++)
    edges[count++] = uniform ? breaks[i] : normal_score(law, breaks[i]);
  for (size_t i = 0; i < (uniform ? 1 : SCORES); i++) {
    edges[count++] = uniform ? from : -scores[i];
    edges[count++] = uniform ? to : scores[i];
  }
  if (law->family->kink >= 0)
    edges[count++] = normal_score(law, law->parameters[law->family->kink]);
  for (size_t i = 0; i < count; i++)
    edges[i] = fmin(fmax(edges[i], from), to);

  if (piecewise_rule(count, edges, order + (uniform ? 0 : EXTRA_ORDER), pool, scratch, rule,
                     error) != SL_OK)
    return error->status;
  double total = 0;
  for (size_t i = 0; i < rule->count; i++) {
    if (!uniform) {
      const double z = rule->nodes[i], beyond = gsl_cdf_ugaussian_Q(fabs(z));
      rule->nodes[i] = z < 0 ? sl_dist_quantile(law, beyond) : sl_dist_upper_quantile(law, beyond);
      rule->weights[i] *= exp(-z * z / 2);
    }
    total += rule->weights[i];
  }
  sl_vector_affine(rule->count, 0, 1 / total, rule->weights, rule->weights);
  return SL_OK;
}

sl_status sl_dist_rule(const sl_dist *law, size_t break_count, const double *breaks, size_t order,
                       sl_pool *pool, sl_rule *rule, sl_error *error) {
  if (order < 1 || order > SL_HIGHEST_ORDER)
    return sl_fail(error, SL_INVALID, "a rule's order must be from 1 to %d", SL_HIGHEST_ORDER);
  sl_pool scratch = {0};
  const sl_status status = (law->family ? continuous_rule : atoms_rule)(
      law, break_count, breaks, order, pool, &scratch, rule, error);
  sl_pool_free(&scratch);
  return status;
}

sl_status sl_dist_moments(const sl_dist *law, double *mean, double *variance, sl_error *error) {
  sl_pool scratch = {0};
  sl_rule rule = {0};
  const sl_status status = sl_dist_rule(law, 0, NULL, 8, &scratch, &rule, error);
  if (status == SL_OK) {
    *mean = sl_vector_dot(rule.count, rule.nodes, rule.weights);
    *variance = 0;
    for (size_t i = 0; i < rule.count; i++)
      *variance += rule.weights[i] * (rule.nodes[i] - *mean) * (rule.nodes[i] - *mean);
  }
  sl_pool_free(&scratch);
  return status;
}
