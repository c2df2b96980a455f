/* A first look at each input alone, by the output's means over a few bins of it. */
#ifndef SL_GP_SCREEN_H
#define SL_GP_SCREEN_H

#include "core/models/runs.h"

typedef struct {
  size_t count;
  size_t *inputs;    /* the usable ones that explain most, in ascending order */
  double *explained; /* for every input, its share of the output's variance */
  bool *evident;     /* and whether that is far beyond chance */
} sl_screening;

/* Keeps at most `most` inputs, and allocates from `pool`. */
sl_status sl_screen(const sl_runs *runs, size_t most, const sl_job *job, sl_pool *pool,
                    sl_screening *screening, sl_error *error);

#endif
