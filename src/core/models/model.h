/* A model maps a block of rows to outputs, and has a distribution for each input. Immutable. */
#ifndef SL_MODEL_H
#define SL_MODEL_H

#include "core/base/job.h"
#include "core/inputs/inputs.h"

typedef struct sl_model sl_model;

/* Both functions work on the calling thread alone, and several threads may call them at once. */
typedef struct {
  const char *name;
  sl_status (*predict)(const sl_model *model, sl_rows rows, double *outputs, sl_error *error);
  /* df/dx of every input, as one run of rows.count values an input. NULL if the model has none. */
  sl_status (*gradient)(const sl_model *model, sl_rows rows, double *slopes, sl_error *error);
} sl_model_type;

struct sl_model {
  sl_object object;
  const sl_model_type *type;
  const sl_inputs *inputs;
  double row_seconds; /* roughly what one prediction takes, to size blocks and jobs */
  size_t block_rows;  /* the rows that it likes to predict at once, or 0 for any number */
};

/* A zeroed struct of `size` bytes that starts with an sl_model. */
void *sl_model_new(size_t size, const sl_model_type *type, const sl_inputs *inputs,
                   sl_error *error);

/* Predicts on all threads. `job` is polled for cancelling, and may be NULL. */
sl_status sl_model_predict(const sl_model *model, sl_rows rows, double *outputs, const sl_job *job,
                           sl_error *error);

#endif
