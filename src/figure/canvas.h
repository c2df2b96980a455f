/* What a figure is drawn on: a grid of cells, or a page of Cairo's. The loops over a series'
   points are written once, here, and hand each kind of canvas only what it can resolve. */
#ifndef SL_CANVAS_H
#define SL_CANVAS_H

#include "core/base/object.h"

#include <stdint.h>

/* In the canvas's own units, cells or points, from its top left corner. */
typedef struct {
  double x, y;
} sl_point;

typedef struct {
  double x, y, width, height;
} sl_rectangle;

#define SL_DEFAULT_COLOR (-1)
enum { SL_BOLD = 1, SL_FAINT = 2, SL_REVERSE = 4 };
enum { SL_DASHES = 4, SL_MARKERS = 4 };

typedef struct {
  int32_t color, background; /* 0xRRGGBB */
  unsigned attributes;
  double opacity; /* below 1, a grid puts the ink behind any other */
  double size;    /* a line's width or a marker's radius, in points */
  size_t dash;    /* 0 is solid */
  size_t marker;
} sl_pen;

/* Maps data from `low` to `high` onto the canvas from `start` to `end`. */
typedef struct {
  double low, high, start, end;
  bool log;
} sl_axis;

typedef struct sl_canvas sl_canvas;
typedef void sl_paint(sl_canvas *canvas, size_t count, const sl_point *points, const sl_pen *pen);

struct sl_canvas {
  sl_object object;
  sl_paint *stroke; /* a line through the points */
  sl_paint *fill;   /* a polygon that any vertical line crosses twice at most */
  sl_paint *mark;   /* a marker at each point */
  double grain;     /* the least horizontal distance that shows */
  sl_rectangle clip;
  sl_axis x, y;
};

/* A series in data units. Points that an axis cannot place are gaps. */
typedef struct {
  size_t count;
  const double *x, *y;
} sl_series;

/* NaN for a value that the axis cannot place. */
double sl_axis_place(const sl_axis *axis, double value);

/* Each allocates from `pool`, which may fail. A band's edges have the same ascending x. */
void sl_draw_points(sl_canvas *canvas, sl_series series, const sl_pen *pen, sl_pool *pool);
void sl_draw_line(sl_canvas *canvas, sl_series series, const sl_pen *pen, sl_pool *pool);
void sl_draw_band(sl_canvas *canvas, sl_series low, sl_series high, const sl_pen *pen,
                  sl_pool *pool);
void sl_draw_segments(sl_canvas *canvas, sl_series from, sl_series to, const sl_pen *pen);

#endif
