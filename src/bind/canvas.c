/* Grids and pages as Lua sees them. Rectangles are {x, y, width, height} and pens are tables. */
#include "bind/bind.h"
#include "figure/grid.h"
#include "figure/page.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

#define PAGE "page"

static sl_canvas *check_canvas(lua_State *L) {
  const void *grid = sl_test_object(L, 1, SL_GRID);
  return (sl_canvas *)(grid ? grid : sl_check_object(L, 1, PAGE));
}

static sl_pen check_pen(lua_State *L, int index) {
  if (lua_isnoneornil(L, index))
    return (sl_pen){SL_DEFAULT_COLOR, SL_DEFAULT_COLOR, .opacity = 1, .size = 1};
  luaL_checktype(L, index, LUA_TTABLE);
  return (sl_pen){.color = (int32_t)sl_number_field(L, index, "color", SL_DEFAULT_COLOR),
                  .background = (int32_t)sl_number_field(L, index, "background", SL_DEFAULT_COLOR),
                  .attributes = SL_BOLD * sl_flag_field(L, index, "bold") |
                                SL_FAINT * sl_flag_field(L, index, "faint") |
                                SL_REVERSE * sl_flag_field(L, index, "reverse"),
                  .opacity = sl_number_field(L, index, "opacity", 1),
                  .size = sl_number_field(L, index, "size", 1),
                  .dash = sl_size_field(L, index, "dash", 0) % SL_DASHES,
                  .marker = sl_size_field(L, index, "marker", 0) % SL_MARKERS};
}

static int set_clip(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  check_canvas(L)->clip =
      (sl_rectangle){sl_number_field(L, 2, "x", 0), sl_number_field(L, 2, "y", 0),
                     sl_number_field(L, 2, "width", 0), sl_number_field(L, 2, "height", 0)};
  return 0;
}

static sl_axis check_axis(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  return (sl_axis){sl_number_field(L, index, "low", 0), sl_number_field(L, index, "high", 1),
                   sl_number_field(L, index, "start", 0), sl_number_field(L, index, "finish", 1),
                   sl_flag_field(L, index, "log")};
}

static int set_axes(lua_State *L) {
  check_canvas(L)->x = check_axis(L, 2);
  check_canvas(L)->y = check_axis(L, 3);
  return 0;
}

/* place(axis, value): nothing if the axis cannot place it. */
static int place(lua_State *L) {
  const sl_axis axis = check_axis(L, 1);
  lua_pushnumber(L, sl_axis_place(&axis, luaL_checknumber(L, 2)));
  return !isnan(lua_tonumber(L, -1));
}

/* code(array, row): the number that an axis places, which for a category is its code. */
static int code(lua_State *L) {
  const sl_column *column = sl_check_object(L, 1, SL_ARRAY);
  const size_t row = sl_check_size(L, 2) - 1;
  lua_pushnumber(L, row < column->count ? column->values[row] : NAN);
  return 1;
}

static sl_series check_series(lua_State *L, int x_index, int y_index) {
  const sl_column *x = sl_check_object(L, x_index, SL_ARRAY);
  const sl_column *y = sl_check_object(L, y_index, SL_ARRAY);
  luaL_argcheck(L, x->count == y->count, y_index, "the arrays differ in length");
  return (sl_series){x->count, x->values, y->values};
}

static int end_drawing(lua_State *L, sl_pool *pool) {
  const sl_pool outcome = {.failed = pool->failed};
  sl_pool_free(pool);
  sl_check_pool(L, &outcome);
  return 0;
}

/* points(x, y, pen), and line likewise, take arrays in data units. */
static int draw_points(lua_State *L) {
  const sl_pen pen = check_pen(L, 4);
  sl_pool pool = {0};
  sl_draw_points(check_canvas(L), check_series(L, 2, 3), &pen, &pool);
  return end_drawing(L, &pool);
}

static int draw_line(lua_State *L) {
  const sl_pen pen = check_pen(L, 4);
  sl_pool pool = {0};
  sl_draw_line(check_canvas(L), check_series(L, 2, 3), &pen, &pool);
  return end_drawing(L, &pool);
}

/* band(x, low, high, pen) */
static int draw_band(lua_State *L) {
  const sl_pen pen = check_pen(L, 5);
  sl_pool pool = {0};
  sl_draw_band(check_canvas(L), check_series(L, 2, 3), check_series(L, 2, 4), &pen, &pool);
  return end_drawing(L, &pool);
}

/* spans(x, low, high, pen): a vertical segment at each x. */
static int draw_spans(lua_State *L) {
  const sl_pen pen = check_pen(L, 5);
  sl_draw_segments(check_canvas(L), check_series(L, 2, 3), check_series(L, 2, 4), &pen);
  return 0;
}

/* shape("stroke" | "fill" | "mark", {x1, y1, x2, y2, ...}, pen), in the canvas's units. */
static int draw_shape(lua_State *L) {
  static const char *const names[] = {"stroke", "fill", "mark", NULL};
  sl_canvas *canvas = check_canvas(L);
  sl_paint *const painters[] = {canvas->stroke, canvas->fill, canvas->mark};
  sl_paint *paint = painters[luaL_checkoption(L, 2, NULL, names)];
  const sl_pen pen = check_pen(L, 4);
  size_t count;
  const double *numbers = sl_check_numbers(L, 3, &count);
  sl_point *points = sl_push_scratch(L, count / 2, sizeof *points);
  for (size_t i = 0; i < count / 2; i++) {
    points[i] = (sl_point){numbers[2 * i], numbers[2 * i + 1]};
    luaL_argcheck(L, fabs(points[i].x) + fabs(points[i].y) < 1e6, 3, "a point is out of reach");
  }
  paint(canvas, count / 2, points, &pen);
  return 0;
}

static int check_cells(lua_State *L, int index) {
  const double cells = luaL_checknumber(L, index);
  luaL_argcheck(L, fabs(cells) < 1e6, index, "out of reach");
  return (int)floor(cells);
}

/* grid(width, height, glyphs) */
static int new_grid(lua_State *L) {
  static const char *const names[] = {"braille", "block", "ascii", NULL};
  const int width = check_cells(L, 1), height = check_cells(L, 2);
  const sl_glyphs glyphs = (sl_glyphs)luaL_checkoption(L, 3, NULL, names);
  luaL_argcheck(L, width > 0 && height > 0 && (double)width * height < 1e8, 1, "a bad size");
  sl_box *box = sl_push_box(L, SL_GRID);
  sl_fill_box(L, box, sl_grid_new(width, height, glyphs, &box->error));
  return 1;
}

/* write(x, y, text, pen) returns the column after the text. */
static int write_cells(lua_State *L) {
  const sl_pen pen = check_pen(L, 5);
  lua_pushinteger(L, sl_grid_write((sl_grid *)sl_check_object(L, 1, SL_GRID), check_cells(L, 2),
                                   check_cells(L, 3), luaL_checkstring(L, 4), &pen));
  return 1;
}

static void add_style(luaL_Buffer *buffer, const sl_cell *cell) {
  char escape[32];
  luaL_addstring(buffer, "\033[0");
  luaL_addstring(buffer, cell->attributes & SL_BOLD ? ";1" : "");
  luaL_addstring(buffer, cell->attributes & SL_FAINT ? ";2" : "");
  luaL_addstring(buffer, cell->attributes & SL_REVERSE ? ";7" : "");
  if (cell->color >= 0 && snprintf(escape, sizeof escape, ";38;5;%d", cell->color) > 0)
    luaL_addstring(buffer, escape);
  if (cell->background >= 0 && snprintf(escape, sizeof escape, ";48;5;%d", cell->background) > 0)
    luaL_addstring(buffer, escape);
  luaL_addchar(buffer, 'm');
}

static void add_character(luaL_Buffer *buffer, wchar_t character) {
  char bytes[MB_LEN_MAX];
  const size_t length = character ? wcrtomb(bytes, character, &(mbstate_t){0}) : 0;
  luaL_addlstring(buffer, bytes, length <= sizeof bytes ? length : 0);
}

static bool same_style(const sl_cell *a, const sl_cell *b) {
  return a->color == b->color && a->background == b->background && a->attributes == b->attributes;
}

/* lines(styled): the rows as text, with or without the escapes for colour. */
static int grid_lines(lua_State *L) {
  static const sl_cell plain = {.color = SL_DEFAULT_COLOR, .background = SL_DEFAULT_COLOR};
  const sl_grid *grid = sl_check_object(L, 1, SL_GRID);
  const bool styled = lua_toboolean(L, 2);
  lua_createtable(L, grid->height, 0);
  for (int row = 0; row < grid->height; row++) {
    const sl_cell *cell = grid->cells + row * grid->width, *end = cell + grid->width;
    const sl_cell *style = &plain;
    while (end > cell && end[-1].character == L' ' && (!styled || end[-1].background < 0))
      end--;
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    for (; cell < end; cell++) {
      if (styled && !same_style(cell, style))
        add_style(&buffer, style = cell);
      add_character(&buffer, cell->character);
      add_character(&buffer, cell->accent);
    }
    if (!same_style(style, &plain))
      add_style(&buffer, &plain);
    luaL_pushresult(&buffer);
    lua_rawseti(L, -2, row + 1);
  }
  return 1;
}

/* page(format, width, height, resolution) */
static int new_page(lua_State *L) {
  static const char *const names[] = {"svg", "pdf", "png", NULL};
  const sl_page_format format = (sl_page_format)luaL_checkoption(L, 1, NULL, names);
  const double width = luaL_checknumber(L, 2), height = luaL_checknumber(L, 3);
  const double resolution = luaL_checknumber(L, 4);
  sl_box *box = sl_push_box(L, PAGE);
  sl_fill_box(L, box, sl_page_new(format, width, height, resolution, &box->error));
  return 1;
}

static sl_page *check_page(lua_State *L) {
  return (sl_page *)sl_check_object(L, 1, PAGE);
}

/* measure(text, pen) */
static int measure(lua_State *L) {
  const sl_pen pen = check_pen(L, 3);
  lua_pushnumber(L, sl_page_measure(check_page(L), luaL_checkstring(L, 2), &pen));
  return 1;
}

/* write(x, y, text, pen, upright) */
static int write_page(lua_State *L) {
  const sl_pen pen = check_pen(L, 5);
  const sl_point start = {luaL_checknumber(L, 2), luaL_checknumber(L, 3)};
  sl_page_write(check_page(L), start, luaL_checkstring(L, 4), lua_toboolean(L, 6), &pen);
  return 0;
}

static int finish(lua_State *L) {
  const char *bytes = NULL;
  size_t size = 0;
  sl_error error;
  sl_check_status(L, sl_page_finish(check_page(L), &bytes, &size, &error), &error);
  lua_pushlstring(L, bytes, size);
  return 1;
}

static void define_methods(lua_State *L, const char *type, const luaL_Reg *own) {
  static const luaL_Reg shared[] = {
      {"clip", set_clip},  {"axes", set_axes},    {"points", draw_points}, {"line", draw_line},
      {"band", draw_band}, {"spans", draw_spans}, {"shape", draw_shape},   {NULL, NULL}};
  sl_push_metatable(L, type);
  lua_newtable(L);
  luaL_setfuncs(L, shared, 0);
  luaL_setfuncs(L, own, 0);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}

SL_MODULE(canvas) {
  static const luaL_Reg functions[] = {
      {"grid", new_grid}, {"page", new_page}, {"place", place}, {"code", code}, {NULL, NULL}};
  static const luaL_Reg of_grid[] = {{"write", write_cells}, {"lines", grid_lines}, {NULL, NULL}};
  static const luaL_Reg of_page[] = {
      {"write", write_page}, {"measure", measure}, {"finish", finish}, {NULL, NULL}};
  define_methods(L, SL_GRID, of_grid);
  define_methods(L, PAGE, of_page);
  luaL_newlib(L, functions);
  return 1;
}
