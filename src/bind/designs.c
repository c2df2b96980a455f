/* Recognising designs, and laying out Saltelli's. */
#include "bind/bind.h"
#include "core/base/vector.h"
#include "core/designs/structure.h"

#include <math.h>

typedef struct {
  sl_job job;
  sl_rows rows;
  sl_structure found;
  sl_column *block, *positions;
} recognition;

/* Numbers the blocks in the order of their first rows. A stray row is a block of its own. */
static void number_blocks(const recognition *self, size_t *numbers) {
  for (size_t row = 0, count = 0; row < self->rows.count; row++) {
    const size_t block = self->found.block[row];
    if (block == 0 || numbers[block] == 0)
      numbers[block] = ++count;
    self->block->values[row] = (double)numbers[block];
  }
}

/* In the order that sl_freeze_table_start takes: A, B, and then the rest. */
static void list_positions(const recognition *self) {
  const sl_structure *found = &self->found;
  const size_t last = sl_block_size(found) - 1;
  sl_vector_fill(self->positions->count, NAN, self->positions->values);
  for (size_t row = 0; row < self->rows.count; row++) {
    const size_t slot = found->slot[row], section = slot == 0 ? 0 : slot == last ? 1 : slot + 1;
    if (found->block[row] > 0)
      self->positions->values[section * found->blocks + found->block[row] - 1] = (double)row + 1;
  }
}

static sl_status step_recognise(sl_job *job, sl_error *error) {
  recognition *self = (recognition *)job;
  sl_pool *pool = &job->object.pool;
  const sl_status status = sl_recognise(self->rows, job, pool, &self->found, error);
  if (status != SL_OK || self->found.layout == SL_ORDINARY_ROWS)
    return status == SL_OK ? SL_DONE : status;
  size_t *numbers = SL_ALLOC(pool, size_t, self->found.blocks + 1);
  self->block = sl_pool_adopt(pool, sl_column_new(self->rows.count, error));
  if (self->found.layout != SL_TRAJECTORIES)
    self->positions =
        sl_pool_adopt(pool, sl_column_new(self->found.blocks * sl_block_size(&self->found), error));
  if (pool->failed)
    return sl_out_of_memory(error);
  number_blocks(self, numbers);
  if (self->positions)
    list_positions(self);
  return SL_DONE;
}

static int push_structure(lua_State *L, const sl_job *job) {
  static const char *const layouts[] = {NULL, "interleaved", "stacked", "trajectories"};
  const recognition *self = (const recognition *)job;
  const sl_structure *found = &self->found;
  if (!self->block)
    return 0;
  lua_newtable(L);
  lua_pushstring(L, layouts[found->layout]);
  lua_setfield(L, -2, "layout");
  lua_pushboolean(L, found->second);
  lua_setfield(L, -2, "second");
  sl_set_integer(L, "blocks", found->blocks);
  sl_set_integer(L, "block_size", sl_block_size(found));
  sl_set_integer(L, "strays", self->rows.count - found->placed);
  sl_push_object(L, SL_ARRAY, self->block);
  lua_setfield(L, -2, "block");
  if (self->positions) {
    sl_push_object(L, SL_ARRAY, self->positions);
    lua_setfield(L, -2, "positions");
  }
  lua_newtable(L);
  for (size_t input = 0; input < self->rows.width; input++) {
    const size_t group = found->of_input[input];
    lua_pushinteger(L, group == SL_NO_GROUP ? 0 : (lua_Integer)group + 1);
    lua_rawseti(L, -2, (lua_Integer)input + 1);
  }
  return 2;
}

/* recognise(columns): a job that gives the structure and each input's group, or nothing. */
static int recognise(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  recognition *self = sl_push_new_job(L, sizeof *self, step_recognise, push_structure);
  self->rows = sl_check_rows(L, 1, lua_rawlen(L, 1), &self->job.object.pool);
  lua_settop(L, 2);
  return 1;
}

/* interleave(a, b, group, group_count, second): the column of a Saltelli design for an input of
   `group`, from its values in the two samples. */
static int interleave(lua_State *L) {
  const sl_column *a = sl_check_object(L, 1, SL_ARRAY), *b = sl_check_object(L, 2, SL_ARRAY);
  const size_t group = sl_check_size(L, 3);
  const sl_structure shape = {
      .layout = SL_INTERLEAVED, .group_count = sl_check_size(L, 4), .second = lua_toboolean(L, 5)};
  const size_t size = sl_block_size(&shape);
  luaL_argcheck(L, b->count == a->count, 2, "samples of one length expected");
  luaL_argcheck(L, group >= 1 && group <= shape.group_count && shape.group_count < INT_MAX, 3,
                "no such group");
  sl_column *column = sl_push_array(L, a->count * size);
  for (size_t row = 0; row < a->count; row++) {
    double *block = column->values + row * size;
    for (size_t slot = 0; slot < size; slot++)
      block[slot] = (slot <= shape.group_count ? a : b)->values[row];
    block[group] = b->values[row];
    if (shape.second)
      block[shape.group_count + group] = a->values[row];
  }
  sl_column_share_levels(column, a);
  sl_check_pool(L, &column->object.pool);
  return 1;
}

SL_MODULE(designs) {
  static const luaL_Reg functions[] = {
      {"recognise", recognise}, {"interleave", interleave}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
