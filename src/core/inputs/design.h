/* Points of the open unit cube. Any part of a design can be read from any thread. */
#ifndef SL_DESIGN_H
#define SL_DESIGN_H

#include "core/base/job.h"

#include <stdint.h>

typedef enum { SL_RANDOM_DESIGN, SL_LATIN_DESIGN, SL_SOBOL_DESIGN } sl_design_kind;

/* "random", "lhs", "sobol", NULL */
extern const char *const sl_design_names[];

enum { SL_SOBOL_DIMENSIONS = 4096 };

typedef struct sl_design sl_design;

/* Only a Latin hypercube needs `rows`. The others have 2^32 rows, so they can be extended. Each
   seed gives an independent scrambling of the Sobol' points. `job` may be NULL. */
sl_design *sl_design_new(sl_design_kind kind, size_t dimensions, size_t rows, uint64_t seed,
                         const sl_job *job, sl_error *error);

/* One coordinate of rows first .. first + count - 1. */
void sl_design_fill(const sl_design *design, size_t dimension, size_t first, size_t count,
                    double *out);

#endif
