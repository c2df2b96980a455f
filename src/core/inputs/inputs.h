/* The inputs of a model: a name and a distribution each. Immutable. */
#ifndef SL_INPUTS_H
#define SL_INPUTS_H

#include "core/inputs/dist.h"

typedef struct {
  sl_object object;
  size_t count;
  const char *const *names;
  const sl_dist *const *laws;
  const double *cholesky; /* of the normal scores' correlation, by rows; NULL if independent */
} sl_inputs;

/* A partition of the inputs. Indices are reported for groups; by default each input is one. */
typedef struct {
  size_t count;
  const size_t *of_input; /* each input's group, from 0 */
} sl_groups;

/* `correlation` is count x count, that of a Gaussian copula, or NULL. */
sl_inputs *sl_inputs_new(size_t count, const char *const *names, const sl_dist *const *laws,
                         const double *correlation, sl_error *error);

sl_status sl_find_input(const sl_inputs *inputs, const char *name, size_t *position,
                        sl_error *error);

/* Turns `count` points of the open unit cube, one column an input, into input values. */
void sl_inputs_from_unit(const sl_inputs *inputs, size_t count, double *const *columns);

#endif
