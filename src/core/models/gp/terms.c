#include "core/models/gp/terms.h"

#include "core/base/vector.h"
#include "core/models/products/levels.h"

sl_basis *sl_gp_level_basis(const sl_gp_axis *axis, size_t levels, sl_pool *scratch,
                            sl_error *error) {
  double *parameters = SL_ALLOC(scratch, double, 1 + levels * levels);
  if (!parameters)
    return NULL;
  parameters[0] = (double)levels;
  sl_vector_fill(levels * levels, sl_gp_axis_mixture(axis).constant, parameters + 1);
  for (size_t level = 0; level < levels; level++)
    parameters[1 + level * levels + level] = 1;
  return sl_basis_new(&sl_levels_basis, 1 + levels * levels, parameters, error);
}

static sl_products *assemble(const sl_process *process, const sl_posterior *fit, sl_pool *scratch,
                             sl_error *error) {
  const sl_runs *runs = fit->runs;
  const sl_inputs *inputs = runs->data->inputs;
  const size_t count = fit->count, width = count > 0 ? process->axis_count : 0;
  const sl_basis **bases = SL_ALLOC(scratch, const sl_basis *, width);
  size_t *input_of_basis = SL_ALLOC(scratch, size_t, width);
  size_t *starts = SL_ALLOC(scratch, size_t, process->part_count * count + 1);
  sl_factor *factors = SL_ALLOC(scratch, sl_factor, count * width);
  double *coefficients = SL_ALLOC(scratch, double, process->part_count *count);
  double *centres = SL_ALLOC(scratch, double, count *width);
  sl_out_of_memory(error); /* unless a basis says otherwise */
  for (size_t b = 0; b < width && !scratch->failed; b++) {
    const sl_gp_axis *axis = &process->axes[b];
    input_of_basis[b] = axis->input;
    sl_runs_gather(runs, axis->input, 0, count, centres + b * count);
    bases[b] = sl_pool_adopt(
        scratch, axis->categorical ? sl_gp_level_basis(axis, inputs->laws[axis->input]->level_count,
                                                       scratch, error)
                                   : sl_gp_axis_basis(axis, count, centres + b * count, error));
  }
  if (scratch->failed)
    return NULL;
  size_t term = 0, used = 0;
  for (size_t part = 0; part < process->part_count; part++)
    for (uint32_t run = 0; run < count; run++) {
      for (uint32_t b = 0; b < width; b++)
        if (process->axes[b].part == part)
          factors[used++] = (sl_factor){
              b, process->axes[b].categorical ? (uint32_t)centres[b * count + run] : run};
      coefficients[term] =
          runs->deviation * exp(process->amplitudes[part]) * fit->coefficients[run];
      starts[++term] = used;
    }
  const double intercept = runs->mean + runs->deviation * fit->mean;
  const sl_terms terms = {intercept, width,        bases,  input_of_basis,
                          term,      coefficients, starts, factors};
  return sl_products_new(inputs, &terms, error);
}

sl_products *sl_posterior_model(const sl_process *process, const sl_posterior *fit,
                                sl_error *error) {
  sl_pool scratch = {0};
  sl_products *model = assemble(process, fit, &scratch, error);
  sl_pool_free(&scratch);
  return model;
}
