/* What every compiled model can do, and the training data that surrogates are fitted to. */
#include "bind/bind.h"
#include "core/models/mixture.h"
#include "core/models/products/blend.h"

typedef struct {
  sl_job job;
  const sl_model *model;
  sl_rows rows;
  sl_column *outputs;
} predict_job;

static sl_status step_predict(sl_job *job, sl_error *error) {
  const predict_job *self = (predict_job *)job;
  const sl_status status =
      sl_model_predict(self->model, self->rows, self->outputs->values, job, error);
  return status == SL_OK ? SL_DONE : status;
}

static int push_outputs(lua_State *L, const sl_job *job) {
  sl_push_object(L, SL_ARRAY, ((const predict_job *)job)->outputs);
  return 1;
}

/* predict(model, columns): a job that gives an array. */
static int predict(lua_State *L) {
  lua_settop(L, 2);
  predict_job *self = sl_push_new_job(L, sizeof *self, step_predict, push_outputs);
  sl_pool *pool = &self->job.object.pool;
  self->model = sl_pool_hold(pool, sl_check_object(L, 1, SL_MODEL));
  self->rows = sl_check_rows(L, 2, self->model->inputs->count, pool);
  self->outputs = *sl_new_columns(L, pool, 1, self->rows.count);
  self->job.seconds = self->model->row_seconds * (double)self->rows.count;
  lua_settop(L, 3);
  return 1;
}

/* data(inputs, columns, output) */
static int new_data(lua_State *L) {
  const sl_inputs *inputs = sl_check_object(L, 1, SL_INPUTS);
  const sl_column *y = sl_check_object(L, 3, SL_ARRAY);
  size_t count;
  const sl_column **x = (const sl_column **)sl_check_objects(L, 2, SL_ARRAY, &count);
  luaL_argcheck(L, count == inputs->count, 2, "one column an input expected");
  sl_box *box = sl_push_box(L, SL_DATA);
  sl_fill_box(L, box, sl_data_new(inputs, x, y, &box->error));
  return 1;
}

static int is_products(lua_State *L) {
  const sl_model *model = sl_test_object(L, 1, SL_MODEL);
  lua_pushboolean(L, model && sl_as_products(model));
  return 1;
}

/* blend(inputs, intercept, models, weights, shared): a sum of products if all the models are. That
   copies their terms; with `shared` it only refers to them. */
static int blend(lua_State *L) {
  const sl_inputs *inputs = sl_check_object(L, 1, SL_INPUTS);
  const double intercept = luaL_checknumber(L, 2);
  luaL_checktype(L, 4, LUA_TTABLE);
  bool products = !lua_toboolean(L, 5);
  size_t count, weight_count;
  const void **parts = sl_check_objects(L, 3, SL_MODEL, &count);
  const double *weights = sl_check_numbers(L, 4, &weight_count);
  luaL_argcheck(L, weight_count == count, 4, "one weight a model expected");
  for (size_t part = 0; part < count; part++)
    products = products && sl_as_products(parts[part]);
  sl_box *box = sl_push_box(L, SL_MODEL);
  if (products)
    sl_fill_box(
        L, box,
        sl_blend(inputs, intercept, count, (const sl_products **)parts, weights, &box->error));
  else
    sl_fill_box(
        L, box,
        sl_mixture_new(inputs, intercept, count, (const sl_model **)parts, weights, &box->error));
  return 1;
}

SL_MODULE(model) {
  static const luaL_Reg functions[] = {{"predict", predict},
                                       {"data", new_data},
                                       {"is_products", is_products},
                                       {"blend", blend},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
