/* Links between columns, for telling inputs from outputs. */
#include "core/indices/links.h"
#include "bind/bind.h"

typedef struct {
  sl_job job;
  sl_rows ranks;
  sl_column **links;
} links_job;

static sl_status step(sl_job *job, sl_error *error) {
  const links_job *self = (links_job *)job;
  const sl_status status = sl_find_links(job, self->ranks, self->links, error);
  return status == SL_OK ? SL_DONE : status;
}

static int push_links(lua_State *L, const sl_job *job) {
  const links_job *self = (const links_job *)job;
  sl_push_columns(L, self->ranks.width, self->links);
  return 1;
}

/* find(ranks): the job that gives, for each column, an array of its links to all. */
static int find(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const size_t width = lua_rawlen(L, 1);
  links_job *self = sl_push_new_job(L, sizeof *self, step, push_links);
  self->ranks = sl_check_rows(L, 1, width, &self->job.object.pool);
  self->links = sl_new_columns(L, &self->job.object.pool, width, width);
  lua_pop(L, 1);
  return 1;
}

SL_MODULE(links) {
  static const luaL_Reg functions[] = {{"find", find}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
