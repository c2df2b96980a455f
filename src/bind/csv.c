/* Columns as CSV text. */
#include "bind/bind.h"
#include "io/table/cell.h"
#include "io/table/decimal.h"

#include <csv.h>
#include <math.h>
#include <string.h>

static void add_text(luaL_Buffer *out, const char *text, bool may_guard) {
  const size_t length = strlen(text);
  const bool guarded = may_guard && sl_cell_needs_guard((sl_cell){text, length, false});
  const bool plain = !strpbrk(text, ",;|\"#%\t\r\n") && (length == 0 || text[length - 1] != ' ');
  const size_t room = 2 * length + 3;
  char *place = luaL_prepbuffsize(out, room);
  if (plain) {
    place[0] = '\'';
    memcpy(place + guarded, text, length + 1);
    luaL_addsize(out, guarded + length);
    return;
  }
  const size_t written = csv_write(place + guarded, room - guarded, text, length);
  if (guarded) {
    place[0] = '"';
    place[1] = '\'';
  }
  luaL_addsize(out, guarded + written);
}

static void add_cell(luaL_Buffer *out, const sl_column *column, size_t row) {
  const double value = column->values[row];
  char digits[SL_DECIMAL_ROOM];
  if (value >= 0 && value < (double)column->level_count)
    add_text(out, column->levels[(size_t)value], true);
  else if (isfinite(value))
    luaL_addlstring(out, digits, sl_decimal_write(value, digits));
  else if (isinf(value))
    luaL_addstring(out, value > 0 ? "inf" : "-inf");
}

/* rows(columns, first, count, separator): those lines, from row 1. */
static int rows(lua_State *L) {
  const size_t first = sl_check_size(L, 2) - 1, count = sl_check_size(L, 3);
  const char separator = *luaL_checkstring(L, 4);
  size_t width;
  const sl_column *const *columns = (const sl_column **)sl_check_objects(L, 1, SL_ARRAY, &width);
  for (size_t i = 0; i < width; i++)
    luaL_argcheck(L, first <= columns[i]->count && count <= columns[i]->count - first, 3,
                  "no such rows");
  luaL_Buffer out;
  luaL_buffinit(L, &out);
  for (size_t row = first; row < first + count; row++) {
    const size_t start = luaL_bufflen(&out);
    for (size_t i = 0; i < width; i++) {
      add_cell(&out, columns[i], row);
      if (i + 1 == width && luaL_bufflen(&out) == start + i) /* a blank line would be no row */
        luaL_addstring(&out, "NA");
      luaL_addchar(&out, i + 1 < width ? separator : '\n');
    }
  }
  luaL_pushresult(&out);
  return 1;
}

/* field(text, bare): a bare one never goes behind an apostrophe. */
static int field(lua_State *L) {
  const char *text = luaL_checkstring(L, 1);
  const bool bare = lua_toboolean(L, 2);
  luaL_Buffer out;
  luaL_buffinit(L, &out);
  add_text(&out, text, !bare);
  luaL_pushresult(&out);
  return 1;
}

SL_MODULE(csv) {
  static const luaL_Reg functions[] = {{"rows", rows}, {"field", field}, {NULL, NULL}};
  sl_decimal_setup();
  luaL_newlib(L, functions);
  return 1;
}
