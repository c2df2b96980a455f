/* The runs that a surrogate is fitted to: finite inputs and one finite output. Immutable. */
#ifndef SL_DATA_H
#define SL_DATA_H

#include "core/inputs/inputs.h"

#include <stdint.h>

/* An input is categorical when its law has levels; its values are then their positions. */
typedef struct {
  sl_object object;
  const sl_inputs *inputs;
  sl_rows x;
  const double *y;
} sl_data;

/* Shares the columns, one for each input. */
sl_data *sl_data_new(const sl_inputs *inputs, const sl_column *const *x, const sl_column *y,
                     sl_error *error);

/* A new reference to `data` if it has at most `most` rows, or else that many of them, at random. */
sl_data *sl_data_subsample(const sl_data *data, size_t most, uint64_t seed, sl_error *error);

#endif
