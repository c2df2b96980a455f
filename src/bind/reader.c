/* Reading tables: samples of records from which Lua works out the layout, and then the columns. */
#include "bind/pool.h"
#include "io/table/parse.h"
#include "io/table/scanner.h"

#include <string.h>

#define SOURCE "table source"

enum { FEWEST_RECORDS = 12, ENOUGH_RECORDS = 200, ENOUGH_CELLS = 10000, MOST_RECORDS = 5000 };
enum { PLAIN_LENGTH = 30, RECORD_FIELDS = 4 };

static void set_flag(lua_State *L, const char *key, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, key);
}

static void push_grid(lua_State *L, const sl_cell_grid *grid) {
  lua_newtable(L);
  set_flag(L, "headerless", grid->headerless);
  sl_set_integer(L, "first_uncomputed", grid->first_uncomputed);
  sl_set_integer(L, "last_uncomputed", grid->last_uncomputed);
  lua_pushstring(L, grid->sheet);
  lua_setfield(L, -2, "sheet");
  lua_newtable(L);
  for (size_t i = 0; i < grid->sheet_count; i++) {
    lua_pushstring(L, grid->sheets[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_setfield(L, -2, "sheets");
}

static int push_source(lua_State *L, const sl_job *job) {
  const sl_source *source = (const sl_source *)job;
  lua_newtable(L);
  sl_push_object(L, SOURCE, source);
  lua_setfield(L, -2, "handle");
  sl_set_integer(L, "lines", source->lines);
  set_flag(L, "unfinished", source->unfinished);
  set_flag(L, "converted", source->feed_count > 0);
  lua_pushstring(L, source->options.not_utf8);
  lua_setfield(L, -2, "not_utf8");
  if (source->grid.width > 0) {
    push_grid(L, &source->grid);
    lua_setfield(L, -2, "grid");
  }
  return 1;
}

/* These read the table that is the second argument, and leave the value on the stack. */
static const char *string_field(lua_State *L, const char *key) {
  lua_getfield(L, 2, key);
  return luaL_checkstring(L, -1);
}

static const char *optional_field(lua_State *L, const char *key) {
  lua_getfield(L, 2, key);
  return luaL_optstring(L, -1, NULL);
}

/* open(path, {name, not_utf8, sheet, encoding}): the job that gives a Source. */
static int open_source(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  const sl_source_options options = {.name = string_field(L, "name"),
                                     .sheet = optional_field(L, "sheet"),
                                     .encoding = optional_field(L, "encoding"),
                                     .not_utf8 = string_field(L, "not_utf8")};
  sl_box *box = sl_push_job(L, push_source);
  sl_fill_box(L, box, sl_source_start(path, &options, &box->error));
  return 1;
}

static int close_source(lua_State *L) {
  lua_getfield(L, 1, "handle");
  return luaL_callmeta(L, -1, "__gc");
}

/* Whether the cell is like -12.3456, the commonest kind, which need not be read to be judged.
   Three digits after the point could be thousands. */
static bool is_plain_fraction(sl_cell cell) {
  const char *point = NULL, *end = cell.text + cell.length;
  if (cell.length < 3 || cell.length > PLAIN_LENGTH)
    return false;
  for (const char *at = cell.text + (*cell.text == '-'); at < end; at++) {
    if (*at == '.' && !point)
      point = at;
    else if (*at < '0' || *at > '9')
      return false;
  }
  return point && end - point > 1 && end - point != 4;
}

/* The letters are explained in sobolab.table.dialect. */
static char kind_letter(sl_cell cell) {
  if (is_plain_fraction(cell))
    return 'p';
  double point, comma;
  const sl_cell_kind kind = sl_cell_read(cell, '.', &point);
  const bool with_comma =
      sl_cell_read(cell, ',', &comma) == SL_CELL_NUMBER && cell.text[cell.length - 1] != ',';
  if (kind == SL_CELL_NUMBER)
    return !with_comma ? 'p' : point == comma ? 'n' : 'a';
  return with_comma ? 'c' : cell.length == 0 ? 'e' : kind == SL_CELL_WORD ? 'w' : 'm';
}

static void mark_quoted(lua_State *L, size_t position) {
  luaL_getsubtable(L, -1, "quoted");
  lua_pushboolean(L, true);
  lua_rawseti(L, -2, (lua_Integer)position);
  lua_pop(L, 1);
}

/* Pushes the cells as a list, with `kinds`, `line`, `last_line`, `raw` and perhaps `quoted`.
   Empty cells fill it up to `width`. */
static size_t push_record(lua_State *L, sl_scanner *scanner, char *kinds, size_t likely_count,
                          size_t width) {
  const char *start = scanner->at;
  size_t count = 0;
  lua_createtable(L, (int)likely_count, RECORD_FIELDS);
  sl_set_integer(L, "line", scanner->line);
  for (scanner->more = true; scanner->more && count <= SL_MOST_COLUMNS;) {
    const sl_cell cell = sl_scan_cell(scanner), plain = sl_cell_unguarded(cell);
    kinds[count] = kind_letter(cell);
    lua_pushlstring(L, plain.text, plain.length);
    lua_rawseti(L, -2, (lua_Integer)++count);
    if (cell.quoted)
      mark_quoted(L, count);
  }
  if (scanner->more)
    sl_scan_skip_line(scanner);
  while (count < width) {
    kinds[count] = 'e';
    lua_pushliteral(L, "");
    lua_rawseti(L, -2, (lua_Integer)++count);
  }
  sl_set_integer(L, "last_line", scanner->line - 1);
  lua_pushlstring(L, kinds, count);
  lua_setfield(L, -2, "kinds");
  lua_pushlstring(L, start, strcspn(start, "\r\n"));
  lua_setfield(L, -2, "raw");
  return count;
}

/* sample(source, separator, first_line, [most]): enough of the records from that line on to show
   their shape. Comments do not count towards enough, and empty lines are left out. */
static int sample(lua_State *L) {
  const sl_source *source = sl_check_object(L, 1, SOURCE);
  const char separator = *luaL_checkstring(L, 2);
  const size_t first_line = sl_check_size(L, 3);
  const size_t most = lua_isnoneornil(L, 4) ? MOST_RECORDS : sl_check_size(L, 4);
  char *kinds = sl_push_scratch(L, SL_MOST_COLUMNS + 1, 1);
  sl_pool *pool = sl_push_pool(L);
  lua_newtable(L);
  size_t pushed = 0, records = 0, cells = 0, count = 0;
  bool enough = false;
  for (size_t i = 0; i < source->chunk_count && !enough; i++) {
    const sl_chunk *chunk = &source->chunks[i];
    if (chunk->first_line + chunk->lines <= first_line)
      continue;
    sl_error error;
    sl_scanner *scanner = sl_scanner_new(source, chunk, separator, pool, &error);
    sl_check_status(L, scanner ? SL_OK : error.status, &error);
    while (scanner && scanner->at < scanner->end && !enough) {
      const char first = *sl_skip_padding(scanner, scanner->at);
      if (scanner->line < first_line || sl_is_line_end(first)) {
        sl_scan_skip_line(scanner);
        continue;
      }
      count = push_record(L, scanner, kinds, count, source->grid.width);
      lua_rawseti(L, -2, (lua_Integer)++pushed);
      records += first != '#';
      cells += first != '#' ? count : count / ENOUGH_RECORDS;
      enough = pushed >= most || records == ENOUGH_RECORDS ||
               (cells > ENOUGH_CELLS && (records >= FEWEST_RECORDS || count > SL_MOST_COLUMNS));
    }
    sl_pool_free(pool);
  }
  return 1;
}

/* number(text, mark): the value of a cell, or nothing. */
static int number(lua_State *L) {
  sl_cell cell = {0};
  cell.text = luaL_checklstring(L, 1, &cell.length);
  double value;
  const sl_cell_kind kind = sl_cell_read(cell, *luaL_checkstring(L, 2), &value);
  lua_pushnumber(L, value);
  return kind == SL_CELL_NUMBER;
}

/* level_count(array): unlike its list of levels, this costs nothing for a million row names. */
static int level_count(lua_State *L) {
  lua_pushinteger(L,
                  (lua_Integer)((const sl_column *)sl_check_object(L, 1, SL_ARRAY))->level_count);
  return 1;
}

static int push_columns(lua_State *L, const sl_job *job) {
  const sl_parse *parse = (const sl_parse *)job;
  sl_push_columns(L, parse->layout.width, parse->columns);
  lua_newtable(L);
  for (size_t column = 0; column < parse->layout.width; column++) {
    const sl_tally *tally = &parse->tallies[column];
    lua_createtable(L, 0, 7);
    sl_set_integer(L, "numbers", tally->numbers);
    sl_set_integer(L, "words", tally->words);
    sl_set_integer(L, "word_line", tally->word_line);
    sl_set_integer(L, "absent_line", tally->absent_line);
    sl_set_integer(L, "word_levels", tally->word_levels);
    sl_set_integer(L, "levels", parse->columns[column]->level_count);
    lua_pushstring(L, tally->word);
    lua_setfield(L, -2, "word");
    lua_rawseti(L, -2, (lua_Integer)column + 1);
  }
  return 2;
}

/* parse(source, layout): the job that gives the columns and their tallies. */
static int parse(lua_State *L) {
  const sl_source *source = sl_check_object(L, 1, SOURCE);
  sl_layout layout = {.separator = *string_field(L, "separator"),
                      .first_line = sl_size_field(L, 2, "first_line", 1),
                      .last_line = sl_size_field(L, 2, "last_line", source->lines),
                      .marks = string_field(L, "marks"),
                      .kinds = string_field(L, "kinds"),
                      .header = string_field(L, "header"),
                      .verbatim = sl_flag_field(L, 2, "verbatim")};
  lua_getfield(L, 2, "names");
  layout.names = sl_check_strings(L, -1, &layout.width);
  lua_getfield(L, 2, "missing");
  layout.missing = sl_check_strings(L, -1, &layout.missing_count);
  luaL_argcheck(L, strlen(layout.marks) == layout.width && strlen(layout.kinds) == layout.width, 2,
                "one mark and one kind a column expected");
  sl_box *box = sl_push_job(L, push_columns);
  sl_fill_box(L, box, sl_parse_start(source, &layout, &box->error));
  return 1;
}

SL_MODULE(reader) {
  static const luaL_Reg functions[] = {
      {"open", open_source}, {"close", close_source},      {"sample", sample}, {"number", number},
      {"parse", parse},      {"level_count", level_count}, {NULL, NULL}};
  sl_decimal_setup();
  luaL_newlib(L, functions);
  sl_set_integer(L, "most_columns", SL_MOST_COLUMNS);
  return 1;
}
