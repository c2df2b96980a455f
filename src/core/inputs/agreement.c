#include "core/inputs/agreement.h"

#include "core/base/sort.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { MOST_PROBES = 4096, MOST_BINS = 64, SPACING_RUN = 6 };

sl_agreement sl_compare_laws(const sl_dist *column, const sl_dist *declared) {
  sl_agreement found = {.outside = sl_dist_cdf(declared, nextafter(column->low, -INFINITY)) +
                                   sl_dist_survival(declared, column->high)};
  const size_t stride = sl_blocks(column->atom_count, MOST_PROBES);
  for (size_t atom = 0; atom < column->atom_count; atom += stride) {
    const double x = column->atoms[atom], own = sl_dist_cdf(column, x);
    const double below = sl_dist_cdf(declared, nextafter(x, -INFINITY));
    found.distance = fmax(found.distance, fabs(own - sl_dist_cdf(declared, x)));
    found.distance = fmax(found.distance, fabs(own - sl_dist_atom_weight(column, atom) - below));
    if (atom >= stride)
      found.gap = fmax(found.gap, below - sl_dist_cdf(declared, column->atoms[atom - stride]));
  }
  return found;
}

/* Halfway from the greatest value at most `x` to the next. */
static double edge_after(const sl_dist *column, double x) {
  const size_t next = sl_count_at_most(column->atom_count, column->atoms, x);
  return next < column->atom_count ? (column->atoms[next - 1] + column->atoms[next]) / 2 : INFINITY;
}

void sl_density_ratios(const sl_dist *column, const sl_dist *declared, size_t bins, size_t count,
                       const double *values, double *ratios) {
  const bool each_value = column->atom_count <= MOST_BINS;
  bins = each_value ? column->atom_count : sl_min(sl_max(bins, 1), MOST_BINS);
  double edges[MOST_BINS], of_bin[MOST_BINS], own_below = 0, declared_below = 0;
  for (size_t bin = 0; bin < bins; bin++) {
    edges[bin] =
        edge_after(column, each_value ? column->atoms[bin]
                                      : sl_dist_quantile(column, (bin + 1.0) / (double)bins));
    const double own = sl_dist_cdf(column, edges[bin]), wanted = sl_dist_cdf(declared, edges[bin]);
    of_bin[bin] = own > own_below ? (wanted - declared_below) / (own - own_below) : 0;
    own_below = own;
    declared_below = wanted;
  }
  for (size_t i = 0; i < count; i++)
    ratios[i] = of_bin[sl_count_at_most(bins - 1, edges, values[i])];
}

/* Pearson's statistic against equal counts is too small to be chance. */
static bool counts_are_even(const sl_dist *column) {
  const double levels = (double)column->atom_count;
  double statistic = 0;
  for (size_t atom = 0; atom < column->atom_count; atom++)
    statistic += pow(sl_dist_atom_weight(column, atom) * levels - 1, 2) / levels;
  return gsl_cdf_chisq_P(statistic * (double)column->sample_size, levels - 1) < 0.002;
}

/* In a random sample of any smooth law, the log of the ratio of two neighbouring runs of m
   spacings has variance 2 / m or more. */
static bool spacings_are_even(const sl_dist *column) {
  const size_t runs = (column->atom_count - 1) / SPACING_RUN, pairs = runs / 2;
  const double *x = column->atoms + (column->atom_count - 1 - 2 * pairs * SPACING_RUN) / 2;
  double statistic = 0;
  for (size_t pair = 0; pair < pairs; pair++, x += 2 * (size_t)SPACING_RUN) {
    const double ratio = (x[2 * (size_t)SPACING_RUN] - x[SPACING_RUN]) / (x[SPACING_RUN] - x[0]);
    statistic += pow(log(ratio), 2) * SPACING_RUN / 2;
  }
  return statistic < 0.4 * (double)pairs && gsl_cdf_chisq_P(statistic, (double)pairs) < 0.002;
}

bool sl_is_stratified(const sl_dist *column) {
  if (column->atom_count < 2)
    return true;
  if (2 * column->atom_count <= column->sample_size)
    return column->atom_count <= MOST_BINS && counts_are_even(column);
  return !column->cumulative && spacings_are_even(column);
}
