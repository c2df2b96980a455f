/* The slopes of a compiled model that knows them. */
#include "bind/bind.h"

#include <string.h>

enum { BLOCK = 256 };

typedef struct {
  sl_job job;
  const sl_model *model;
  sl_rows rows;
  sl_column **slopes;
} gradient_job;

static sl_status slopes_of_block(void *context, size_t unit, sl_pool *scratch, sl_error *error) {
  const gradient_job *self = context;
  const size_t first = unit * BLOCK, count = sl_min(BLOCK, self->rows.count - first);
  const size_t width = self->rows.width;
  const double **columns = SL_ALLOC(scratch, const double *, width);
  double *slopes = sl_pool_alloc(scratch, width, count * sizeof(double));
  if (scratch->failed)
    return sl_out_of_memory(error);
  for (size_t input = 0; input < width; input++)
    columns[input] = self->rows.columns[input] + first;
  const sl_status status =
      self->model->type->gradient(self->model, (sl_rows){count, width, columns}, slopes, error);
  for (size_t input = 0; input < width; input++)
    memcpy(self->slopes[input]->values + first, slopes + input * count, count * sizeof(double));
  return status;
}

static sl_status step_gradient(sl_job *job, sl_error *error) {
  const size_t blocks = sl_blocks(((gradient_job *)job)->rows.count, BLOCK);
  const sl_status status = sl_parallel(job, blocks, slopes_of_block, job, error);
  return status == SL_OK ? SL_DONE : status;
}

static int push_slopes(lua_State *L, const sl_job *job) {
  const gradient_job *self = (const gradient_job *)job;
  sl_push_columns(L, self->rows.width, self->slopes);
  return 1;
}

static int is_known(lua_State *L) {
  const sl_model *model = sl_test_object(L, 1, SL_MODEL);
  lua_pushboolean(L, model && model->type->gradient);
  return 1;
}

/* at(model, columns): a job that gives one array an input. */
static int at(lua_State *L) {
  lua_settop(L, 2);
  gradient_job *self = sl_push_new_job(L, sizeof *self, step_gradient, push_slopes);
  sl_pool *pool = &self->job.object.pool;
  self->model = sl_pool_hold(pool, sl_check_object(L, 1, SL_MODEL));
  luaL_argcheck(L, self->model->type->gradient, 1, "a model with a gradient expected");
  self->rows = sl_check_rows(L, 2, self->model->inputs->count, pool);
  self->slopes = sl_new_columns(L, pool, self->rows.width, self->rows.count);
  self->job.seconds = self->model->row_seconds * (double)(self->rows.count * self->rows.width);
  lua_settop(L, 3);
  return 1;
}

SL_MODULE(gradient) {
  static const luaL_Reg functions[] = {{"is_known", is_known}, {"at", at}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
