/* A 64-bit digest, to notice that something has changed. It is no defence against forgery. */
#include "bind/bind.h"

#include <string.h>

/* Each word goes through SplitMix64's finaliser, which is a bijection. Records hold these digests,
   and studies draw their seeds from them, so this must never change. */
static uint64_t absorb(uint64_t state, uint64_t word) {
  state = (state ^ word) + 0x9e3779b97f4a7c15;
  state = (state ^ state >> 30) * 0xbf58476d1ce4e5b9;
  state = (state ^ state >> 27) * 0x94d049bb133111eb;
  return state ^ state >> 31;
}

static uint64_t add_bytes(uint64_t state, const void *bytes, size_t length) {
  for (size_t done = 0; done < length; done += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + done, sl_min(sizeof word, length - done));
    state = absorb(state, word);
  }
  return absorb(state, length);
}

static uint64_t add_numbers(uint64_t state, const double *values, size_t count) {
  return add_bytes(state, values, values ? count * sizeof *values : 0);
}

/* add(state, value): the next state, after a string, an array's numbers or a distribution's atoms.
 */
static int add(lua_State *L) {
  uint64_t state = (uint64_t)luaL_checkinteger(L, 1);
  luaL_checkany(L, 2);
  const sl_column *column = sl_test_object(L, 2, SL_ARRAY);
  const sl_dist *law = sl_test_object(L, 2, SL_DIST);
  if (column) {
    state = add_numbers(state, column->values, column->count);
  } else if (law) {
    state = add_numbers(state, law->atoms, law->atom_count);
    state = add_numbers(state, law->cumulative, law->atom_count);
  } else {
    size_t length;
    const char *bytes = luaL_checklstring(L, 2, &length);
    state = add_bytes(state, bytes, length);
  }
  lua_pushinteger(L, (lua_Integer)state);
  return 1;
}

SL_MODULE(digest) {
  static const luaL_Reg functions[] = {{"add", add}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
