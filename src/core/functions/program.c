#include "core/functions/program.h"

#include "core/functions/operations.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* The registers of a block of rows stay in the first-level cache, unless there are many. */
enum { BLOCK = 256, WORKSPACE = 8 * SL_MOST_REGISTERS };

typedef enum { INPUT, OUTPUT, CONSTANT, REGISTER, SLOT_KINDS } slot_kind;

typedef struct {
  slot_kind kind;
  size_t index;
} slot;

struct sl_step {
  const sl_operation *operation;
  slot target, operands[SL_MOST_OPERANDS];
};

bool sl_code_take(sl_code *code, size_t limit, size_t *value) {
  if (code->count == 0)
    return false;
  const double number = *code->next++;
  code->count--;
  if (!(number >= 0 && number < (double)limit && number == floor(number)))
    return false;
  *value = (size_t)number;
  return true;
}

static bool take_slot(sl_code *code, const sl_program *program, slot *found) {
  const size_t counts[SLOT_KINDS] = {program->input_count, program->output_count,
                                     program->constant_count, program->register_count};
  if (!sl_code_take(code, UINT32_MAX, &found->index))
    return false;
  for (found->kind = INPUT; found->kind < SLOT_KINDS; found->index -= counts[found->kind++])
    if (found->index < counts[found->kind])
      return true;
  return false;
}

static bool take_step(sl_code *code, const sl_program *program, struct sl_step *step) {
  size_t number;
  if (!sl_code_take(code, sl_operation_count, &number) || !take_slot(code, program, &step->target))
    return false;
  step->operation = &sl_operations[number];
  for (size_t k = 0; k < step->operation->arity; k++)
    if (!take_slot(code, program, &step->operands[k]))
      return false;
  return step->target.kind == OUTPUT || step->target.kind == REGISTER;
}

static sl_status malformed(sl_error *error) {
  return sl_fail(error, SL_INVALID, "the formula's code is malformed");
}

sl_status sl_program_read(sl_code *code, sl_pool *pool, sl_program *program, sl_error *error) {
  if (!sl_code_take(code, UINT32_MAX, &program->input_count) ||
      !sl_code_take(code, UINT32_MAX, &program->output_count) ||
      !sl_code_take(code, code->count, &program->constant_count) ||
      !sl_code_take(code, SL_MOST_REGISTERS + 1, &program->register_count) ||
      !sl_code_take(code, code->count, &program->step_count) ||
      program->constant_count > code->count || program->step_count == 0)
    return malformed(error);
  program->constants = sl_pool_copy(pool, code->next, program->constant_count, sizeof(double));
  code->next += program->constant_count;
  code->count -= program->constant_count;
  struct sl_step *steps = SL_ALLOC(pool, struct sl_step, program->step_count);
  if (pool->failed)
    return sl_out_of_memory(error);
  program->steps = steps;
  for (size_t k = 0; k < program->step_count; k++)
    if (!take_step(code, program, &steps[k]))
      return malformed(error);
  return SL_OK;
}

typedef struct {
  sl_rows rows;
  size_t first, block;
  double *out, *registers;
} frame;

static double *writable(const frame *at, slot place) {
  return place.kind == OUTPUT ? at->out + place.index * at->rows.count + at->first
                              : at->registers + place.index * at->block;
}

static sl_operand readable(const sl_program *program, const frame *at, slot place) {
  if (place.kind == CONSTANT)
    return (sl_operand){program->constants + place.index, true};
  return (sl_operand){
      place.kind == INPUT ? at->rows.columns[place.index] + at->first : writable(at, place), false};
}

void sl_program_run(const sl_program *program, sl_rows rows,
                    double *out, // NOLINT(readability-non-const-parameter): in `at`
                    double *trace) {
  _Alignas(64) double registers[WORKSPACE];
  const size_t block = sl_min(BLOCK, WORKSPACE / sl_max(program->register_count, 1) / 8 * 8);
  for (frame at = {rows, 0, block, out, registers}; at.first < rows.count; at.first += block) {
    const size_t count = sl_min(block, rows.count - at.first);
    for (size_t k = 0; k < program->step_count; k++) {
      const struct sl_step *step = &program->steps[k];
      sl_operand operands[SL_MOST_OPERANDS];
      for (size_t position = 0; position < step->operation->arity; position++)
        operands[position] = readable(program, &at, step->operands[position]);
      double *target = writable(&at, step->target);
      sl_operate(step->operation, count, operands, target);
      if (trace)
        memcpy(trace + k * rows.count + at.first, target, count * sizeof *target);
    }
  }
}
