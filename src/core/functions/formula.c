#include "core/functions/formula.h"

#include "core/functions/breaks.h"

#include <string.h>

static sl_status read_shaped(sl_code *code, size_t inputs, size_t outputs, sl_pool *pool,
                             sl_program *program, sl_error *error) {
  if (sl_program_read(code, pool, program, error) != SL_OK)
    return error->status;
  if (program->input_count != inputs || program->output_count != outputs)
    return sl_fail(error, SL_INVALID, "the formula's code is for other inputs");
  return SL_OK;
}

typedef struct {
  sl_model model;
  sl_program value, gradient;
} formula;

static sl_status predict(const sl_model *model, sl_rows rows, double *outputs, sl_error *error) {
  (void)error;
  sl_program_run(&((const formula *)model)->value, rows, outputs, NULL);
  return SL_OK;
}

static sl_status gradient(const sl_model *model, sl_rows rows, double *slopes, sl_error *error) {
  (void)error;
  sl_program_run(&((const formula *)model)->gradient, rows, slopes, NULL);
  return SL_OK;
}

static const sl_model_type with_gradient = {"formula", predict, gradient};
static const sl_model_type without_gradient = {"formula", predict, NULL};

sl_model *sl_formula_new(const sl_inputs *inputs, sl_code code, sl_error *error) {
  formula *self = sl_model_new(sizeof *self, &without_gradient, inputs, error);
  if (!self)
    return NULL;
  sl_pool *pool = &self->model.object.pool;
  sl_status status = read_shaped(&code, inputs->count, 1, pool, &self->value, error);
  if (status == SL_OK && code.count > 0) {
    self->model.type = &with_gradient;
    status = read_shaped(&code, inputs->count, inputs->count, pool, &self->gradient, error);
  }
  if (status != SL_OK) {
    sl_release(self);
    return NULL;
  }
  self->model.row_seconds = 1e-9 * (double)self->value.step_count;
  return &self->model;
}

static sl_status read_curve(sl_code *code, sl_pool *pool, sl_curve *curve, sl_error *error) {
  if (read_shaped(code, 1, 1, pool, &curve->value, error) != SL_OK)
    return error->status;
  return read_shaped(code, 1, 1, pool, &curve->slope, error);
}

static sl_status prepare(sl_basis *basis, sl_error *error) {
  sl_code code = {basis->parameter_count, basis->parameters};
  sl_curve *curve = SL_ALLOC(&basis->object.pool, sl_curve, 1);
  if (!curve)
    return sl_out_of_memory(error);
  if (read_curve(&code, &basis->object.pool, curve, error) != SL_OK)
    return error->status;
  for (size_t i = 1; i < code.count; i++)
    if (code.next[i] < code.next[i - 1])
      return sl_fail(error, SL_INVALID, "the formula's breaks are out of order");
  basis->prepared = curve;
  basis->factor_count = 1;
  basis->break_count = code.count;
  basis->breaks = code.next;
  basis->order = SL_CURVE_ORDER;
  return SL_OK;
}

static void values(const sl_basis *basis, size_t count, const double *x, double *out) {
  sl_program_run(&((const sl_curve *)basis->prepared)->value, (sl_rows){count, 1, &x}, out, NULL);
}

static void slopes(const sl_basis *basis, size_t count, const double *x, double *out) {
  sl_program_run(&((const sl_curve *)basis->prepared)->slope, (sl_rows){count, 1, &x}, out, NULL);
}

const sl_basis_type sl_formula_basis = {"formula", prepare, values, slopes};

static sl_basis *make_factor(const sl_dist *law, sl_code code, sl_pool *scratch, sl_error *error) {
  sl_curve curve;
  sl_code rest = code, breaks;
  if (read_curve(&rest, scratch, &curve, error) != SL_OK ||
      sl_find_breaks(&curve, law, scratch, &breaks, error) != SL_OK)
    return NULL;
  double *parameters = SL_ALLOC(scratch, double, code.count + breaks.count);
  if (!parameters) {
    sl_out_of_memory(error);
    return NULL;
  }
  memcpy(parameters, code.next, code.count * sizeof *parameters);
  memcpy(parameters + code.count, breaks.next, breaks.count * sizeof *parameters);
  return sl_basis_new(&sl_formula_basis, code.count + breaks.count, parameters, error);
}

sl_basis *sl_formula_factor(const sl_dist *law, sl_code code, sl_error *error) {
  sl_pool scratch = {0};
  sl_basis *factor = make_factor(law, code, &scratch, error);
  sl_pool_free(&scratch);
  return factor;
}
