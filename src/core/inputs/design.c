#include "core/inputs/design.h"

#include "core/base/kernel.h"
#include "core/base/random.h"
#include "core/inputs/sobol_points.h"

const char *const sl_design_names[] = {"random", "lhs", "sobol", NULL};

struct sl_design {
  sl_object object;
  sl_design_kind kind;
  size_t rows;
  uint64_t seed;
  uint32_t *strata;           /* Latin hypercube: a permutation of the rows for each dimension */
  sl_sobol_coordinate *sobol; /* one for each dimension */
};

sl_design *sl_design_new(sl_design_kind kind, size_t dimensions, size_t rows, uint64_t seed,
                         const sl_job *job, sl_error *error) {
  if (kind == SL_SOBOL_DESIGN && dimensions > SL_SOBOL_DIMENSIONS) {
    sl_fail(error, SL_INVALID,
            "Sobol' points have %d dimensions, and this needs %zu: use \"random\"",
            SL_SOBOL_DIMENSIONS, dimensions);
    return NULL;
  }
  if (rows > UINT32_MAX) {
    sl_fail(error, SL_INVALID, "a design has at most %u rows", UINT32_MAX);
    return NULL;
  }
  sl_design *design = sl_object_new(sizeof *design, error);
  if (!design)
    return NULL;
  design->kind = kind;
  design->rows = rows;
  design->seed = seed;
  if (kind == SL_LATIN_DESIGN)
    design->strata = sl_pool_alloc(&design->object.pool, dimensions, rows * sizeof(uint32_t));
  if (kind == SL_SOBOL_DESIGN)
    design->sobol = SL_ALLOC(&design->object.pool, sl_sobol_coordinate, dimensions);
  for (size_t dimension = 0; dimension < dimensions; dimension++) {
    if (sl_job_cancelled(job)) {
      sl_release(design);
      sl_fail(error, SL_CANCELLED, "interrupted");
      return NULL;
    }
    sl_random stream = sl_random_stream(~seed, dimension);
    if (design->strata)
      sl_random_permutation(&stream, rows, design->strata + dimension * rows);
    if (design->sobol)
      sl_sobol_scramble(dimension, &stream, &design->sobol[dimension]);
  }
  return sl_object_checked(design, error);
}

SL_KERNEL(fill_random, (sl_random stream, size_t count, double *out), (stream, count, out)) {
  const uint64_t start = stream.key + (stream.counter + 1) * SL_GOLDEN_GAMMA;
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    out[i] = sl_unit_from_bits(sl_mix(start + i * SL_GOLDEN_GAMMA));
}

void sl_design_fill(const sl_design *design, size_t dimension, size_t first, size_t count,
                    double *out) {
  if (design->kind == SL_SOBOL_DESIGN) {
    sl_sobol_fill(&design->sobol[dimension], first, count, out);
    return;
  }
  fill_random((sl_random){sl_subseed(design->seed, dimension), first}, count, out);
  if (design->kind == SL_LATIN_DESIGN) {
    const uint32_t *strata = design->strata + dimension * design->rows + first;
    for (size_t i = 0; i < count; i++) {
      const double u = (strata[i] + out[i]) / (double)design->rows;
      out[i] = u < 1 ? u : 1 - 0x1p-53;
    }
  }
}
