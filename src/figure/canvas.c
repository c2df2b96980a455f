#include "figure/canvas.h"

#include <math.h>

#define FAR 1e5        /* off any canvas, and within Cairo's fixed-point range */
#define TANGLED 100000 /* a line with more visible turns than this is only a cloud of points */
#define SEGMENTS 20000 /* more error bars than this cannot be told apart */

double sl_axis_place(const sl_axis *axis, double value) {
  if (!isfinite(value) || (axis->log && value <= 0))
    return NAN;
  const double share = axis->log ? log(value / axis->low) / log(axis->high / axis->low)
                                 : (value - axis->low) / (axis->high - axis->low);
  const double place = axis->start + share * (axis->end - axis->start);
  return place > FAR ? FAR : place < -FAR ? -FAR : place;
}

static sl_point place(const sl_canvas *canvas, sl_series series, size_t i) {
  return (sl_point){sl_axis_place(&canvas->x, series.x[i]), sl_axis_place(&canvas->y, series.y[i])};
}

static bool is_gap(sl_point point) {
  return isnan(point.x) || isnan(point.y);
}

/* Of each run of points within one grain, keeps the first, the extremes and the last, which
   cover the same pixels. Works in place, and returns how many are kept. */
static size_t thin(size_t count, sl_point *points, double grain) {
  size_t kept = 0;
  for (size_t first = 0, end; first < count; first = end) {
    size_t top = first, bottom = first;
    for (end = first + 1; end < count && fabs(points[end].x - points[first].x) < grain; end++) {
      top = points[end].y < points[top].y ? end : top;
      bottom = points[end].y > points[bottom].y ? end : bottom;
    }
    const size_t chosen[] = {first, top < bottom ? top : bottom, top < bottom ? bottom : top,
                             end - 1};
    for (size_t i = 0; i < 4; i++)
      if (i == 0 || chosen[i] != chosen[i - 1])
        points[kept++] = points[chosen[i]];
  }
  return kept;
}

void sl_draw_points(sl_canvas *canvas, sl_series series, const sl_pen *pen, sl_pool *pool) {
  sl_point *points = SL_ALLOC(pool, sl_point, series.count);
  if (pool->failed)
    return;
  const sl_rectangle clip = canvas->clip;
  size_t count = 0;
  for (size_t i = 0; i < series.count; i++) {
    const sl_point point = points[count] = place(canvas, series, i);
    count += point.x >= clip.x && point.x <= clip.x + clip.width && point.y >= clip.y &&
             point.y <= clip.y + clip.height;
  }
  canvas->mark(canvas, count, points, pen);
}

void sl_draw_line(sl_canvas *canvas, sl_series series, const sl_pen *pen, sl_pool *pool) {
  sl_point *points = SL_ALLOC(pool, sl_point, series.count);
  for (size_t next = 0, drawn = 0; next < series.count && !pool->failed; next++) {
    size_t count = 0;
    for (; next < series.count; next++, count++) {
      points[count] = place(canvas, series, next);
      if (is_gap(points[count]))
        break;
    }
    count = thin(count, points, canvas->grain);
    drawn += count;
    if (drawn > TANGLED) {
      sl_draw_points(canvas, series, pen, pool);
      return;
    }
    if (count > 0)
      (count == 1 ? canvas->mark : canvas->stroke)(canvas, count, points, pen);
  }
}

/* A band's edge may be unbounded, or below a log axis: it then runs off the canvas. */
static sl_point place_edge(const sl_canvas *canvas, sl_series series, size_t i) {
  sl_point point = place(canvas, series, i);
  if (isnan(point.y) && !isnan(series.y[i]))
    point.y = series.y[i] > 0 ? -FAR : FAR;
  return point;
}

void sl_draw_band(sl_canvas *canvas, sl_series low, sl_series high, const sl_pen *pen,
                  sl_pool *pool) {
  sl_point *outline = SL_ALLOC(pool, sl_point, 2 * low.count);
  sl_point *back = SL_ALLOC(pool, sl_point, low.count);
  for (size_t next = 0; next < low.count && !pool->failed; next++) {
    size_t count = 0;
    for (; next < low.count; next++, count++) {
      outline[count] = place_edge(canvas, low, next);
      back[count] = place_edge(canvas, high, next);
      if (is_gap(outline[count]) || is_gap(back[count]))
        break;
    }
    size_t corners = thin(count, outline, canvas->grain);
    for (size_t i = thin(count, back, canvas->grain); i > 0; i--)
      outline[corners++] = back[i - 1];
    if (corners > 2)
      canvas->fill(canvas, corners, outline, pen);
  }
}

void sl_draw_segments(sl_canvas *canvas, sl_series from, sl_series to, const sl_pen *pen) {
  for (size_t i = 0; i < from.count; i += 1 + from.count / SEGMENTS) {
    const sl_point ends[] = {place_edge(canvas, from, i), place_edge(canvas, to, i)};
    if (!is_gap(ends[0]) && !is_gap(ends[1]))
      canvas->stroke(canvas, 2, ends, pen);
  }
}
