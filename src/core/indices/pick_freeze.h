/* Jobs that fill a tally: by sampling a model, or from runs that were made before. */
#ifndef SL_PICK_FREEZE_H
#define SL_PICK_FREEZE_H

#include "core/indices/tally.h"
#include "core/inputs/design.h"
#include "core/models/model.h"

/* Sets of inputs: pick i has members[starts[i]] .. members[starts[i + 1] - 1]. */
typedef struct {
  size_t count;
  const size_t *starts, *members;
} sl_picks;

typedef struct {
  const sl_estimator *estimator;
  bool second;
  double level;
  size_t rows, batches; /* base rows in all, and how many independent batches share them */
  sl_design_kind design;
  uint64_t seed;
  const sl_model *guide; /* a second model to run on the same rows, or NULL */
} sl_freeze_options;

/* What both jobs start with. */
typedef struct {
  sl_job job;
  sl_freeze_options options;
  sl_tally tally, guide_tally;
  size_t rows_done, runs_done;
} sl_freeze_job;

/* Memory does not grow with the rows, unless the estimator permutes them. With no `model`, the job
   asks for outputs. With one, it asks only for a row whose output was not finite, so that the
   caller can report it. */
sl_freeze_job *sl_freeze_start(const sl_inputs *inputs, const sl_model *model, sl_picks picks,
                               const sl_freeze_options *options, sl_error *error);

/* `positions` has the row of `outputs`, from 1, or NaN, for each of options->rows base rows: those
   of a, then of b, of each pick's f(A[B]) and, if it is long enough, of each pick's f(B[A]). */
sl_freeze_job *sl_freeze_table_start(const sl_column *outputs, const sl_column *positions,
                                     size_t picks, const sl_freeze_options *options,
                                     sl_error *error);

#endif
