/* What questions to a model need of the core: its inputs at given probabilities, and its cost. */
#include "bind/draws.h"
#include "bind/pool.h"
#include "core/models/draws/draws.h"

#include <string.h>

enum { BLOCK = 512 };

typedef struct {
  sl_job job;
  const sl_inputs *inputs;
  sl_rows unit;
  sl_column **columns;
} quantile_job;

static sl_status convert_block(void *context, size_t block, sl_pool *scratch, sl_error *error) {
  const quantile_job *self = context;
  const size_t first = block * BLOCK, size = sl_min(BLOCK, self->unit.count - first);
  double **values = SL_ALLOC(scratch, double *, self->unit.width);
  if (!values)
    return sl_out_of_memory(error);
  for (size_t input = 0; input < self->unit.width; input++)
    values[input] = memcpy(self->columns[input]->values + first, self->unit.columns[input] + first,
                           size * sizeof(double));
  sl_inputs_from_unit(self->inputs, size, values);
  return SL_OK;
}

static sl_status step_quantiles(sl_job *job, sl_error *error) {
  const size_t blocks = sl_blocks(((const quantile_job *)job)->unit.count, BLOCK);
  const sl_status status = sl_parallel(job, blocks, convert_block, job, error);
  return status == SL_OK ? SL_DONE : status;
}

static int push_quantiles(lua_State *L, const sl_job *job) {
  const quantile_job *self = (const quantile_job *)job;
  sl_push_columns(L, self->unit.width, self->columns);
  return 1;
}

/* from_unit(inputs, columns): a job that gives the inputs at points of the open unit cube. */
static int from_unit(lua_State *L) {
  lua_settop(L, 2);
  quantile_job *self = sl_push_new_job(L, sizeof *self, step_quantiles, push_quantiles);
  sl_pool *pool = &self->job.object.pool;
  self->inputs = sl_pool_hold(pool, sl_check_object(L, 1, SL_INPUTS));
  sl_check_pool(L, pool);
  self->unit = sl_check_rows(L, 2, self->inputs->count, pool);
  self->columns = sl_new_columns(L, pool, self->unit.width, self->unit.count);
  self->job.seconds = 1e-7 * (double)(self->unit.width * self->unit.count);
  lua_settop(L, 3);
  return 1;
}

/* row_seconds(draws or model): roughly what one row takes; nil for a model that is not compiled. */
static int row_seconds(lua_State *L) {
  const sl_draws *draws = sl_test_object(L, 1, SL_DRAWS);
  const sl_model *model = sl_test_object(L, 1, SL_MODEL);
  if (!draws && !model)
    return 0;
  lua_pushnumber(L, draws ? draws->row_seconds : model->row_seconds);
  return 1;
}

SL_MODULE(emulator) {
  static const luaL_Reg functions[] = {
      {"from_unit", from_unit}, {"row_seconds", row_seconds}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
