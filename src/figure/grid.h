/* A canvas of terminal cells. Each cell holds a character, or two by four dots. */
#ifndef SL_GRID_H
#define SL_GRID_H

#include "figure/canvas.h"

#include <wchar.h>

/* The type of its box in Lua. */
#define SL_GRID "grid"

typedef enum { SL_BRAILLE, SL_BLOCKS, SL_ASCII } sl_glyphs;

typedef struct {
  wchar_t character;         /* 0 under the right half of a wide character */
  wchar_t accent;            /* a combining character, or 0 */
  int16_t color, background; /* of xterm's 256, or SL_DEFAULT_COLOR */
  uint8_t attributes;
  uint8_t dots;  /* as braille numbers them */
  uint8_t layer; /* dots hide those of a lower layer */
} sl_cell;

typedef struct {
  sl_canvas canvas;
  int width, height;
  sl_glyphs glyphs;
  sl_cell *cells; /* row by row */
} sl_grid;

sl_grid *sl_grid_new(int width, int height, sl_glyphs glyphs, sl_error *error);

/* Writes text in the locale's encoding, within the clip, and returns the column after it. A
   character that cannot be printed becomes a question mark. */
int sl_grid_write(sl_grid *grid, int x, int y, const char *text, const sl_pen *pen);

#endif
