/* Jobs as Lua sees them. sobolab.job drives these methods; nothing else should need to. */
#include "bind/bind.h"
#include "io/worker.h"

#include <limits.h>
#include <string.h>

#define JOB "job"

typedef struct {
  sl_box box;
  sl_push_result *push_result;
  sl_turn turn;
} job_box;

static job_box *check_job(lua_State *L) {
  sl_check_object(L, 1, JOB);
  return luaL_checkudata(L, 1, JOB);
}

static job_box *check_resting(lua_State *L) {
  job_box *self = check_job(L);
  if (self->turn.running)
    luaL_error(L, "the job is running");
  return self;
}

/* submit(seconds, [sharing]) */
static int submit(lua_State *L) {
  job_box *self = check_resting(L);
  luaL_argcheck(L, self->turn.status == SL_OK, 1, "the job cannot go on");
  self->turn.job = self->box.object;
  self->turn.seconds = luaL_checknumber(L, 2);
  const lua_Integer sharing = luaL_optinteger(L, 3, 1);
  luaL_argcheck(L, sharing >= 1 && sharing <= INT_MAX, 3, "at least 1 expected");
  self->turn.sharing = (int)sharing;
  sl_worker_submit(&self->turn);
  return 0;
}

/* Raises the job's error, if it has failed. */
static int state(lua_State *L) {
  static const char *const names[] = {"ready", "done", "hungry", "cancelled"};
  const job_box *self = check_job(L);
  const bool running = self->turn.running;
  if (!running && self->turn.status != SL_CANCELLED)
    sl_check_status(L, self->turn.status, &self->turn.error);
  lua_pushstring(L, running ? "running" : names[self->turn.status]);
  return 1;
}

static int progress(lua_State *L) {
  lua_pushnumber(L, ((sl_job *)check_job(L)->box.object)->progress);
  return 1;
}

static const sl_job *check_hungry(lua_State *L) {
  const job_box *self = check_resting(L);
  luaL_argcheck(L, self->turn.status == SL_NEEDS_OUTPUTS, 1, "the job wants no outputs");
  return self->box.object;
}

static int wanted(lua_State *L) {
  const sl_rows rows = check_hungry(L)->wanted;
  lua_createtable(L, (int)rows.width, 0);
  for (size_t input = 0; input < rows.width; input++) {
    memcpy(sl_push_array(L, rows.count)->values, rows.columns[input], rows.count * sizeof(double));
    lua_rawseti(L, -2, (lua_Integer)input + 1);
  }
  return 1;
}

static int supply(lua_State *L) {
  const sl_job *job = check_hungry(L);
  const sl_column *outputs = sl_check_object(L, 2, SL_ARRAY);
  luaL_argcheck(L, outputs->count == job->wanted.count, 2, "one output a row expected");
  memcpy(job->outputs, outputs->values, outputs->count * sizeof(double));
  check_job(L)->turn.status = SL_OK;
  return 0;
}

static int result(lua_State *L) {
  const job_box *self = check_resting(L);
  return self->push_result ? self->push_result(L, self->box.object) : 0;
}

static int stop(lua_State *L) {
  sl_worker_stop(&((job_box *)luaL_checkudata(L, 1, JOB))->turn);
  return 0;
}

static int free_job(lua_State *L) {
  job_box *self = luaL_checkudata(L, 1, JOB);
  sl_worker_stop(&self->turn);
  sl_release(self->box.object);
  self->box.object = NULL;
  return 0;
}

sl_box *sl_push_job(lua_State *L, sl_push_result *push_result) {
  static const luaL_Reg methods[] = {{"submit", submit}, {"state", state},   {"progress", progress},
                                     {"wanted", wanted}, {"supply", supply}, {"result", result},
                                     {"stop", stop},     {"__gc", free_job}, {"__close", free_job},
                                     {NULL, NULL}};
  job_box *self = sl_push_scratch(L, 1, sizeof *self);
  self->push_result = push_result;
  if (luaL_newmetatable(L, JOB)) {
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
  }
  lua_setmetatable(L, -2);
  return &self->box;
}

void *sl_push_new_job(lua_State *L, size_t size, sl_job_step *step, sl_push_result *push_result) {
  sl_box *box = sl_push_job(L, push_result);
  return sl_fill_box(L, box, sl_job_new(size, step, &box->error));
}

static int batch(lua_State *L) {
  size_t count;
  sl_job *const *members = (sl_job *const *)sl_check_objects(L, 1, JOB, &count);
  sl_box *box = sl_push_job(L, NULL);
  sl_fill_box(L, box, sl_batch_start(count, members, &box->error));
  return 1;
}

/* threads([count]) sets the number of threads, and returns the number before. */
static int threads(lua_State *L) {
  const lua_Integer before = sl_worker_threads(), count = luaL_optinteger(L, 1, before);
  luaL_argcheck(L, count >= 1 && count <= 1024, 1, "from 1 to 1024 expected");
  sl_worker_set_threads((int)count);
  lua_pushinteger(L, before);
  return 1;
}

SL_MODULE(job) {
  static const luaL_Reg functions[] = {{"batch", batch}, {"threads", threads}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
