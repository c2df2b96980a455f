#include "figure/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ACROSS = 2, DOWN = 4 }; /* dots in a cell */
enum { EMPTY, SHADE, GUIDE, CLOUD, LINE, TEXT };
enum { FEW_POINTS = 60 }; /* up to here, each gets a character of its own */

static const uint8_t dot_bits[DOWN][ACROSS] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};

/* xterm's colours 16 to 231 are a cube with sides 0, 95, 135, ... 255; 232 to 255 are greys. */
static int16_t nearest_color(int32_t rgb) {
  if (rgb == SL_DEFAULT_COLOR)
    return SL_DEFAULT_COLOR;
  const int channels[] = {rgb >> 16 & 255, rgb >> 8 & 255, rgb & 255};
  if (channels[0] == channels[1] && channels[1] == channels[2])
    return (int16_t)(232 + fmin(channels[0] / 10.5, 23));
  int index = 0;
  for (size_t i = 0; i < 3; i++)
    index = 6 * index + (channels[i] < 48 ? 0 : channels[i] < 115 ? 1 : (channels[i] - 35) / 40);
  return (int16_t)(16 + index);
}

static sl_cell inked(const sl_pen *pen, uint8_t layer) {
  return (sl_cell){.color = nearest_color(pen->color),
                   .background = nearest_color(pen->background),
                   .attributes = (uint8_t)pen->attributes,
                   .layer = layer};
}

static sl_cell *cell_at(const sl_grid *grid, int x, int y) {
  const sl_rectangle clip = grid->canvas.clip;
  const bool inside = x >= 0 && x < grid->width && y >= 0 && y < grid->height && x >= clip.x &&
                      x < clip.x + clip.width && y >= clip.y && y < clip.y + clip.height;
  return inside ? &grid->cells[y * grid->width + x] : NULL;
}

/* Overwriting either half of a wide character blanks the other. */
static void replace(sl_grid *grid, sl_cell *cell, sl_cell content) {
  if (cell->character == 0)
    cell[-1].character = L' ';
  if (cell + 1 < grid->cells + grid->width * grid->height && cell[1].character == 0)
    cell[1].character = L' ';
  *cell = content;
}

static wchar_t ascii_for(uint8_t dots, uint8_t layer, size_t series) {
  const bool top = dots & 0x09, middle = dots & 0x36, bottom = dots & 0xc0;
  if (layer == SHADE)
    return L'.';
  if (layer == CLOUD)
    return __builtin_popcount(dots) > 2 ? L"#x%@"[series] : L".+~,"[series];
  if (top && bottom)
    return (dots & 0x81) == 0x81 ? L'\\' : (dots & 0x48) == 0x48 ? L'/' : L'|';
  return middle ? L'-' : top ? L'\'' : L'_';
}

static wchar_t character_for(sl_glyphs glyphs, uint8_t dots, uint8_t layer, size_t series) {
  const bool upper = dots & 0x1b, lower = dots & 0xe4;
  if (glyphs == SL_BRAILLE)
    return 0x2800 + dots;
  if (glyphs == SL_ASCII)
    return ascii_for(dots, layer, series);
  if (layer == SHADE || (layer == CLOUD && __builtin_popcount(dots) <= 2))
    return layer == SHADE ? L'░' : L'·';
  return upper && lower ? L'█' : upper ? L'▀' : L'▄';
}

static void set_dot(sl_grid *grid, double x, double y, sl_cell ink, const sl_pen *pen) {
  const int column = (int)floor(x * ACROSS), row = (int)floor(y * DOWN);
  sl_cell *cell = column < 0 || row < 0 ? NULL : cell_at(grid, column / ACROSS, row / DOWN);
  if (!cell || cell->layer > ink.layer)
    return;
  ink.dots = (cell->layer == ink.layer ? cell->dots : 0) | dot_bits[row % DOWN][column % ACROSS];
  ink.character = character_for(grid->glyphs, ink.dots, ink.layer, pen->marker);
  replace(grid, cell, ink);
}

/* Narrows [*from, *to] to where start + t * step lies between low and low + size. */
static void clip_steps(double start, double step, double low, double size, double *from,
                       double *to) {
  if (step != 0) {
    const double a = (low - start) / step, b = (low + size - start) / step;
    *from = fmax(*from, floor(fmin(a, b)));
    *to = fmin(*to, ceil(fmax(a, b)));
  }
}

static void stroke(sl_canvas *canvas, size_t count, const sl_point *points, const sl_pen *pen) {
  static const unsigned dashes[SL_DASHES] = {0xfff, 0x3cf, 0x249, 0x27f}; /* twelve dots each */
  const sl_cell ink = inked(pen, pen->opacity < 1 ? GUIDE : LINE);
  const sl_rectangle clip = canvas->clip;
  size_t travelled = 0;
  for (size_t i = 1, last = 0; i < count; i++) {
    const sl_point start = points[last], end = points[i];
    /* Steps of less than a dot would turn each diagonal into a staircase. */
    if (i + 1 < count && fabs(end.x - start.x) * ACROSS < 1 && fabs(end.y - start.y) * DOWN < 1)
      continue;
    const double dots = fmax(fabs(floor(end.x * ACROSS) - floor(start.x * ACROSS)),
                             fabs(floor(end.y * DOWN) - floor(start.y * DOWN)));
    const sl_point step = {(end.x - start.x) / fmax(dots, 1), (end.y - start.y) / fmax(dots, 1)};
    double from = last > 0, to = dots;
    last = i;
    clip_steps(start.x, step.x, clip.x, clip.width, &from, &to);
    clip_steps(start.y, step.y, clip.y, clip.height, &from, &to);
    for (long t = (long)fmin(from, dots + 1); t <= (long)fmax(to, -1); t++)
      if (dashes[pen->dash] >> travelled++ % 12 & 1)
        set_dot((sl_grid *)canvas, start.x + (double)t * step.x, start.y + (double)t * step.y, ink,
                pen);
  }
}

/* Translucent ink is a stipple. */
static void fill(sl_canvas *canvas, size_t count, const sl_point *points, const sl_pen *pen) {
  sl_grid *grid = (sl_grid *)canvas;
  const bool solid = pen->opacity >= 1;
  sl_cell ink = inked(pen, solid ? LINE : SHADE);
  ink.attributes |= solid ? 0 : SL_FAINT;
  for (int column = 0; column < grid->width * ACROSS; column++) {
    const double x = (column + 0.5) / ACROSS;
    double top = INFINITY, bottom = -INFINITY;
    for (size_t i = 0; i < count; i++) {
      const sl_point a = points[i], b = points[(i + 1) % count];
      if ((a.x <= x) != (b.x <= x)) {
        const double y = a.y + (x - a.x) / (b.x - a.x) * (b.y - a.y);
        top = fmin(top, y);
        bottom = fmax(bottom, y);
      }
    }
    if (top > bottom)
      continue;
    const int last = (int)(fmin(bottom, grid->height) * DOWN);
    for (int row = (int)fmax(top * DOWN, 0); row <= last; row++)
      if (solid || (row + 2 * column) % 4 == 1)
        set_dot(grid, x, (row + 0.5) / DOWN, ink, pen);
  }
}

static void mark(sl_canvas *canvas, size_t count, const sl_point *points, const sl_pen *pen) {
  sl_grid *grid = (sl_grid *)canvas;
  const bool few = count <= FEW_POINTS && pen->opacity >= 1;
  sl_cell ink = inked(pen, few ? TEXT : CLOUD);
  ink.character = (grid->glyphs == SL_ASCII ? L"ox+*" : L"●■▲◆")[pen->marker];
  for (size_t i = 0; i < count; i++) {
    sl_cell *cell = few ? cell_at(grid, (int)floor(points[i].x), (int)floor(points[i].y)) : NULL;
    if (cell)
      replace(grid, cell, ink);
    else
      set_dot(grid, points[i].x, points[i].y, ink, pen);
  }
}

sl_grid *sl_grid_new(int width, int height, sl_glyphs glyphs, sl_error *error) {
  sl_grid *grid = sl_object_new(sizeof *grid, error);
  if (!grid)
    return NULL;
  sl_canvas *canvas = &grid->canvas;
  canvas->stroke = stroke;
  canvas->fill = fill;
  canvas->mark = mark;
  canvas->grain = 0.5 / ACROSS;
  canvas->clip = (sl_rectangle){0, 0, width, height};
  grid->width = width;
  grid->height = height;
  grid->glyphs = glyphs;
  grid->cells = SL_ALLOC(&canvas->object.pool, sl_cell, (size_t)width * (size_t)height);
  for (int i = 0; grid->cells && i < width * height; i++)
    grid->cells[i] =
        (sl_cell){.character = L' ', .color = SL_DEFAULT_COLOR, .background = SL_DEFAULT_COLOR};
  return sl_object_checked(grid, error);
}

/* Moves `*text` past its first character. */
static wchar_t next_character(const char **text) {
  wchar_t character;
  const size_t length = mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
  if (length <= 4) {
    *text += length;
    return wcwidth(character) < 0 ? L'?' : character;
  }
  while ((*++*text & 0xc0) == 0x80)
    continue;
  return L'?';
}

int sl_grid_write(sl_grid *grid, int x, int y, const char *text, const sl_pen *pen) {
  sl_cell ink = inked(pen, TEXT), *last = NULL;
  while (*text) {
    ink.character = next_character(&text);
    const int width = wcwidth(ink.character);
    if (width == 0) {
      if (last)
        last->accent = ink.character;
      continue;
    }
    ink.layer = ink.character == L' ' ? EMPTY : TEXT;
    last = cell_at(grid, x + width - 1, y) ? cell_at(grid, x, y) : NULL;
    if (last)
      replace(grid, last, ink);
    if (last && width == 2) {
      replace(grid, last + 1, ink);
      last[1].character = 0;
    }
    x += width;
  }
  return x;
}
