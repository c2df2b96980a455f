/* A compiled formula: a list of elementwise operations that runs on a block of rows at a time. */
#ifndef SL_PROGRAM_H
#define SL_PROGRAM_H

#include "core/base/column.h"

enum { SL_MOST_REGISTERS = 1024 };

typedef struct {
  size_t input_count, output_count, constant_count, register_count, step_count;
  const double *constants;
  const struct sl_step *steps;
} sl_program;

/* Numbers that are read from the front. */
typedef struct {
  size_t count;
  const double *next;
} sl_code;

/* Takes a whole number under `limit`. False if the next is none. */
bool sl_code_take(sl_code *code, size_t limit, size_t *value);

/* Reads and checks one program: its five counts, its constants, and for each step an operation, a
   target and operands. Those are slots, numbered from 0 through the inputs, the outputs, the
   constants and the registers. The steps are allocated from `pool`. */
sl_status sl_program_read(sl_code *code, sl_pool *pool, sl_program *program, sl_error *error);

/* Writes output k at row i to out[k * rows.count + i]. `trace`, unless NULL, gets the result of
   every step in the same way. */
void sl_program_run(const sl_program *program, sl_rows rows, double *out, double *trace);

#endif
