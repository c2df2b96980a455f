#include "bind/bind.h"
#include "core/inputs/design.h"

/* new(names, distributions, [correlation, by rows in one list]) */
static int new_inputs(lua_State *L) {
  lua_settop(L, 3);
  size_t count, law_count, entries = 0;
  const char **names = sl_check_strings(L, 1, &count);
  const sl_dist **laws = (const sl_dist **)sl_check_objects(L, 2, SL_DIST, &law_count);
  const double *correlation = lua_isnil(L, 3) ? NULL : sl_check_numbers(L, 3, &entries);
  luaL_argcheck(L, law_count == count, 2, "one distribution a name expected");
  luaL_argcheck(L, !correlation || entries == count * count, 3, "a square matrix expected");
  sl_box *box = sl_push_box(L, SL_INPUTS);
  sl_fill_box(L, box, sl_inputs_new(count, names, laws, correlation, &box->error));
  return 1;
}

enum { SAMPLE_BLOCK = 1024 };

typedef struct {
  sl_job job;
  const sl_inputs *inputs;
  sl_design_kind kind;
  uint64_t seed;
  size_t first, count;
  const sl_design *design;
  sl_column **columns;
} sample_job;

static sl_status sample_block(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const sample_job *self = context;
  const size_t from = unit * SAMPLE_BLOCK, count = sl_min(SAMPLE_BLOCK, self->count - from);
  double **block = SL_ALLOC(scratch, double *, self->inputs->count);
  if (!block)
    return sl_out_of_memory(error);
  for (size_t input = 0; input < self->inputs->count; input++) {
    block[input] = self->columns[input]->values + from;
    sl_design_fill(self->design, input, self->first + from, count, block[input]);
  }
  sl_inputs_from_unit(self->inputs, count, block);
  return SL_OK;
}

static sl_status step_sample(sl_job *job, sl_error *error) {
  sample_job *self = (sample_job *)job;
  sl_design *design = sl_design_new(self->kind, self->inputs->count, self->first + self->count,
                                    self->seed, job, error);
  if (!design)
    return error->status;
  self->design = design;
  const sl_status status =
      sl_parallel(job, sl_blocks(self->count, SAMPLE_BLOCK), sample_block, self, error);
  sl_release(design);
  return status == SL_OK ? SL_DONE : status;
}

static int push_sample(lua_State *L, const sl_job *job) {
  const sample_job *self = (const sample_job *)job;
  sl_push_columns(L, self->inputs->count, self->columns);
  return 1;
}

/* sample(inputs, count, design, {seed, skip}): a job that draws one array an input. */
static int sample(lua_State *L) {
  sample_job *self = sl_push_new_job(L, sizeof *self, step_sample, push_sample);
  sl_pool *pool = &self->job.object.pool;
  self->inputs = sl_pool_hold(pool, sl_check_object(L, 1, SL_INPUTS));
  self->count = sl_check_size(L, 2);
  self->kind = (sl_design_kind)luaL_checkoption(L, 3, NULL, sl_design_names);
  self->seed = sl_seed_field(L, 4);
  self->first = sl_size_field(L, 4, "skip", 0);
  self->columns = sl_new_columns(L, pool, self->inputs->count, self->count);
  for (size_t input = 0; input < self->inputs->count; input++) {
    const sl_dist *law = self->inputs->laws[input];
    sl_error error;
    if (law->level_count > 0)
      sl_check_status(
          L, sl_column_set_levels(self->columns[input], law->level_count, law->levels, &error),
          &error);
    self->job.seconds +=
        (double)(self->first + self->count) * (sl_family_is_uniform(law->family) ? 2e-9 : 1e-7);
  }
  return 1;
}

SL_MODULE(inputs) {
  static const luaL_Reg functions[] = {{"new", new_inputs}, {"sample", sample}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
