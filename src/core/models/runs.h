/* Training data as the smooth surrogates take them: each distinct row of inputs once, with its
   mean output standardised, in random order so that the first few are a fair sample. */
#ifndef SL_RUNS_H
#define SL_RUNS_H

#include "core/base/job.h"
#include "core/models/data.h"

enum { SL_MANY_VALUES = 32, SL_MOST_LEVELS = 1000 };

typedef struct {
  double least, most;
  size_t distinct; /* counted up to SL_MANY_VALUES */
  bool usable;     /* neither constant, nor a label with over SL_MOST_LEVELS categories */
} sl_extent;

typedef struct {
  const sl_data *data;
  size_t count;
  uint32_t *rows;       /* a row of the data for each run */
  uint32_t *run_of_row; /* and the run of each row */
  double *y;            /* (output - mean) / deviation */
  double *weights;      /* how many outputs y is the mean of; mere copies count once */
  double mean, deviation;
  sl_extent *extents; /* of each input; none is usable if the output is constant */
} sl_runs;

/* Borrows `data`, and allocates from `pool`. */
sl_status sl_runs_of(const sl_data *data, uint64_t seed, const sl_job *job, sl_pool *pool,
                     sl_runs *runs, sl_error *error);

/* Makes each row a run of its own if every possible row of inputs is among the runs. Any new row
   is then a repeat, so repeats are fair evidence, and a few merged runs would be too little. */
void sl_runs_split_full_grid(sl_runs *runs, uint64_t seed);

/* One input's values in runs first .. first + count - 1. */
void sl_runs_gather(const sl_runs *runs, size_t input, size_t first, size_t count, double *out);

/* Turns a standardised prediction for each run into one of the output for each row. */
sl_column *sl_runs_to_rows(const sl_runs *runs, const double *predictions, sl_error *error);

#endif
