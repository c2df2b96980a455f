#include "core/inputs/dist.h"

#include "core/base/sort.h"
#include "core/base/vector.h"

#include <math.h>
#include <string.h>

sl_dist *sl_dist_new(const char *family_name, size_t count, const double *parameters,
                     sl_error *error) {
  const sl_family *family = sl_family_named(family_name);
  if (!family || count != family->parameter_count) {
    sl_fail(error, SL_INVALID, "there is no %s distribution of %zu parameters", family_name, count);
    return NULL;
  }
  bool valid = family->valid(parameters);
  for (size_t i = 0; i < count; i++)
    valid = valid && isfinite(parameters[i]);
  if (!valid) {
    sl_fail(error, SL_INVALID, "the %s distribution needs %s", family_name, family->requirement);
    return NULL;
  }
  sl_dist *law = sl_object_new(sizeof *law, error);
  if (!law)
    return NULL;
  law->family = family;
  memcpy(law->parameters, parameters, count * sizeof *parameters);
  law->low = family->quantile(parameters, 0, false);
  law->high = family->quantile(parameters, 0, true);
  law->kept = 1;
  return law;
}

/* Takes `count` distinct ascending atoms and their positive weights. */
static sl_dist *new_atoms(size_t count, const double *atoms, const double *weights,
                          sl_error *error) {
  if (count == 0) {
    sl_fail(error, SL_INVALID, "a distribution needs at least one value");
    return NULL;
  }
  sl_dist *law = sl_object_new(sizeof *law, error);
  if (!law)
    return NULL;
  law->atom_count = count;
  law->atoms = sl_pool_copy(&law->object.pool, atoms, count, sizeof *atoms);
  law->low = atoms[0];
  law->high = atoms[count - 1];
  size_t alike = 1;
  while (alike < count && weights[alike] == weights[0])
    alike++;
  double *cumulative = alike < count ? SL_ALLOC(&law->object.pool, double, count) : NULL;
  if (cumulative) {
    double total = 0;
    for (size_t atom = 0; atom < count; atom++)
      cumulative[atom] = total += weights[atom];
    for (size_t atom = 0; atom < count; atom++)
      cumulative[atom] /= total;
    law->cumulative = cumulative;
  }
  return sl_object_checked(law, error);
}

/* Merges runs of neighbours among very many atoms into their mean, and returns how many are left.
   Runs shorten towards both ends, so that the tails stay as they are. */
static size_t thin(size_t count, double *atoms, double *masses) {
  enum { MANY = 200000, KEPT = 32768, TAIL = 256 };
  if (count <= MANY)
    return count;
  size_t left = 0;
  for (size_t first = 0, run; first < count; first += run, left++) {
    run = 1 + sl_min(sl_min(first, count - 1 - first) / TAIL, count / KEPT);
    double mass = 0, offset = 0;
    for (size_t atom = first; atom < first + run; atom++) {
      mass += masses[atom];
      offset += masses[atom] * (atoms[atom] - atoms[first]);
    }
    atoms[left] = fmin(atoms[first] + offset / mass, atoms[first + run - 1]);
    masses[left] = mass;
  }
  return left;
}

static sl_dist *tally(const sl_column *column, const double *weights, sl_pool *scratch,
                      sl_error *error) {
  uint32_t *order = SL_ALLOC(scratch, uint32_t, column->count);
  double *atoms = SL_ALLOC(scratch, double, column->count);
  double *masses = SL_ALLOC(scratch, double, column->count);
  if (scratch->failed) {
    sl_out_of_memory(error);
    return NULL;
  }
  if (sl_order(column->count, column->values, order, error) != SL_OK)
    return NULL;
  size_t count = 0, rows = 0;
  for (; rows < column->count && !isnan(column->values[order[rows]]); rows++) {
    const double value = column->values[order[rows]], weight = weights ? weights[order[rows]] : 1;
    if (!isfinite(value) || !isfinite(weight) || weight < 0) {
      sl_fail(error, SL_INVALID, "a distribution needs finite values, and weights of 0 or more");
      return NULL;
    }
    if (weight == 0)
      continue;
    if (count == 0 || atoms[count - 1] != value)
      atoms[count++] = value;
    masses[count - 1] += weight;
  }
  sl_dist *law = new_atoms(weights ? count : thin(count, atoms, masses), atoms, masses, error);
  if (law && !weights)
    law->sample_size = rows;
  return law;
}

sl_dist *sl_dist_of_column(const sl_column *column, const double *weights, sl_error *error) {
  sl_pool scratch = {0};
  sl_dist *law = tally(column, weights, &scratch, error);
  sl_pool_free(&scratch);
  if (law && column->level_count > 0) {
    sl_pool_hold(&law->object.pool, column);
    law->level_count = column->level_count;
    law->levels = column->levels;
  }
  return sl_object_checked(law, error);
}

static sl_dist *truncate_atoms(const sl_dist *law, double low, double high, sl_error *error) {
  const size_t first = sl_count_at_most(law->atom_count, law->atoms, nextafter(low, -INFINITY));
  const size_t count = sl_count_at_most(law->atom_count, law->atoms, high) - first;
  sl_pool scratch = {0};
  double *weights = SL_ALLOC(&scratch, double, count);
  if (!weights) {
    sl_out_of_memory(error);
    return NULL;
  }
  double kept = 0;
  for (size_t atom = 0; atom < count; atom++)
    kept += weights[atom] = sl_dist_atom_weight(law, first + atom);
  sl_dist *cut = new_atoms(count, law->atoms + first, weights, error);
  if (cut)
    cut->sample_size = (size_t)round(kept * (double)law->sample_size);
  sl_pool_free(&scratch);
  return cut;
}

/* The family's probability of [from, to], from whichever tail keeps more digits. */
static double family_mass(const sl_dist *law, double from, double to, double below_from,
                          double above_to) {
  if (below_from < above_to)
    return law->family->tail(law->parameters, to, false) - below_from;
  return law->family->tail(law->parameters, from, true) - above_to;
}

sl_dist *sl_dist_truncate(const sl_dist *law, double low, double high, sl_error *error) {
  if (law->level_count > 0) {
    sl_fail(error, SL_INVALID, "categories have no order, so they cannot be truncated");
    return NULL;
  }
  if (!(low <= high && low <= law->high && high >= law->low)) {
    sl_fail(error, SL_INVALID, "the distribution has nothing between %g and %g", low, high);
    return NULL;
  }
  if (!law->family)
    return truncate_atoms(law, low, high, error);
  sl_dist *cut =
      sl_dist_new(law->family->name, law->family->parameter_count, law->parameters, error);
  if (!cut)
    return NULL;
  cut->low = fmax(low, law->low);
  cut->high = fmin(high, law->high);
  cut->cut_below = low > law->low ? law->family->tail(law->parameters, low, false) : law->cut_below;
  cut->cut_above =
      high < law->high ? law->family->tail(law->parameters, high, true) : law->cut_above;
  if (cut->cut_below > 0 || cut->cut_above > 0)
    cut->kept = family_mass(cut, cut->low, cut->high, cut->cut_below, cut->cut_above);
  if (cut->low < cut->high && cut->kept > 1e-250)
    return cut;
  sl_release(cut);
  sl_fail(error, SL_INVALID, "the distribution has nothing between %g and %g", low, high);
  return NULL;
}

/* The probability of the first `count` atoms. */
static double atoms_mass(const sl_dist *law, size_t count) {
  if (count > 0 && law->cumulative)
    return law->cumulative[count - 1];
  return (double)count / (double)law->atom_count;
}

double sl_dist_atom_weight(const sl_dist *law, size_t atom) {
  if (!law->cumulative)
    return 1 / (double)law->atom_count;
  return atoms_mass(law, atom + 1) - atoms_mass(law, atom);
}

static double tail(const sl_dist *law, double x, bool upper) {
  if (x < law->low || x >= law->high)
    return (x < law->low) == upper;
  if (!law->family) {
    const double below = atoms_mass(law, sl_count_at_most(law->atom_count, law->atoms, x));
    return upper ? 1 - below : below;
  }
  const double near = upper ? law->cut_above : law->cut_below;
  const double far = upper ? law->cut_below : law->cut_above;
  const double mass = near < 0.5 ? law->family->tail(law->parameters, x, upper) - near
                                 : far + law->kept - law->family->tail(law->parameters, x, !upper);
  return fmin(fmax(mass / law->kept, 0), 1);
}

double sl_dist_cdf(const sl_dist *law, double x) {
  return isnan(x) ? x : tail(law, x, false);
}

double sl_dist_survival(const sl_dist *law, double x) {
  return isnan(x) ? x : tail(law, x, true);
}

static double atom_quantile(const sl_dist *law, double below) {
  const size_t atom = law->cumulative
                          ? sl_count_at_most(law->atom_count, law->cumulative, nextafter(below, 0))
                          : (size_t)fmax(ceil(below * (double)law->atom_count) - 1, 0);
  return law->atoms[sl_min(atom, law->atom_count - 1)];
}

static double quantile(const sl_dist *law, double probability, bool upper) {
  if (!(probability >= 0 && probability <= 1))
    return NAN;
  if (!law->family)
    return atom_quantile(law, upper ? 1 - probability : probability);
  const double from_near = (upper ? law->cut_above : law->cut_below) + law->kept * probability;
  const double from_far = (upper ? law->cut_below : law->cut_above) + law->kept * (1 - probability);
  const double x = from_near <= from_far ? law->family->quantile(law->parameters, from_near, upper)
                                         : law->family->quantile(law->parameters, from_far, !upper);
  return x < law->low ? law->low : x > law->high ? law->high : x;
}

double sl_dist_quantile(const sl_dist *law, double below) {
  return quantile(law, below, false);
}

double sl_dist_upper_quantile(const sl_dist *law, double above) {
  return quantile(law, above, true);
}

void sl_dist_quantiles(const sl_dist *law, size_t count, double *values) {
  if (sl_family_is_uniform(law->family)) {
    if (law->low != 0 || law->high != 1)
      sl_vector_affine(count, law->low, law->high - law->low, values, values);
    return;
  }
  for (size_t i = 0; i < count; i++)
    values[i] = quantile(law, values[i], false);
}
