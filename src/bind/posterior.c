#include "core/models/posterior/posterior.h"
#include "bind/draws.h"
#include "bind/link.h"
#include "bind/pool.h"
#include "core/models/posterior/functions.h"

#include <math.h>

static int push_posterior(lua_State *L, const sl_job *job) {
  const sl_posterior_result *found = sl_posterior_found(job);
  luaL_argcheck(L, found->model, 1, "the job has not ended");
  lua_newtable(L);
  sl_push_object(L, SL_MODEL, found->model);
  lua_setfield(L, -2, "handle");
  sl_push_object(L, SL_ARRAY, found->residuals);
  lua_setfield(L, -2, "residuals");
  sl_push_link(L, &found->link);
  lua_setfield(L, -2, "link");
  lua_newtable(L);
  for (size_t k = 0; k < found->count; k++) {
    lua_newtable(L);
    sl_push_object(L, SL_PATHS, found->states[k].paths);
    lua_setfield(L, -2, "paths");
    sl_set_number(L, "noise", found->states[k].noise);
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
  lua_setfield(L, -2, "states");
  return 1;
}

/* start(data, clusters, folds, {noise, chains, steps, states, seed}): a job that gives
   {handle, residuals, link, states = {{paths, noise}, ...}}. */
static int start(lua_State *L) {
  lua_settop(L, 4);
  const sl_data *data = sl_check_object(L, 1, SL_DATA);
  sl_pool *pool = sl_push_pool(L);
  const sl_posterior_request request = {.clusters = sl_check_units(L, 2, data->x.count, pool),
                                        .folds = sl_check_units(L, 3, data->x.count, pool),
                                        .noise = sl_number_field(L, 4, "noise", NAN),
                                        .chains = sl_size_field(L, 4, "chains", 1),
                                        .steps = sl_max(sl_size_field(L, 4, "steps", 1), 1),
                                        .states = sl_size_field(L, 4, "states", 1),
                                        .seed = sl_seed_field(L, 4)};
  sl_box *box = sl_push_job(L, push_posterior);
  sl_job *job = sl_fill_box(L, box, sl_posterior_start(data, &request, &box->error));
  sl_keep_pool(L, pool, &job->object.pool);
  return 1;
}

SL_MODULE(posterior) {
  static const luaL_Reg functions[] = {{"start", start}, {NULL, NULL}};
  luaL_newlib(L, functions);
  sl_set_integer(L, "PATHS", SL_PATHS_A_STATE);
  return 1;
}
