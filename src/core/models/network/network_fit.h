/* Fitting a network: Adam's steps (Kingma and Ba, 2015) on small batches of rows, towards the mode
   of a posterior whose noise is the mean square of the latest residuals. */
#ifndef SL_NETWORK_FIT_H
#define SL_NETWORK_FIT_H

#include "core/models/data.h"
#include "core/models/network/network.h"

typedef struct {
  size_t steps; /* 0 chooses by the table's size */
  uint64_t seed;
} sl_network_options;

sl_job *sl_network_start(const sl_data *data, const sl_network_options *options, sl_error *error);

/* The model so far. */
sl_network *sl_network_result(const sl_job *job, sl_error *error);

#endif
