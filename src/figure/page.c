#include "figure/page.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable() // NOLINT(bugprone-reserved-identifier)
#define __lsan_enable()  // NOLINT(bugprone-reserved-identifier)
#endif

enum { MOST_MARKERS = 3000 }; /* more go in as one image, which keeps the file small */
enum { LONGEST_PATH = 2000 }; /* Cairo's time grows with the square of a path's crossings */

struct sl_page {
  sl_canvas canvas;
  sl_page_format format;
  double resolution;
  cairo_t *cairo;
  FILE *stream;
  char *bytes;
  size_t size;
};

static void use_color(cairo_t *cairo, const sl_pen *pen) {
  const int32_t rgb = pen->color == SL_DEFAULT_COLOR ? 0x222222 : pen->color;
  cairo_set_source_rgba(cairo, (rgb >> 16 & 255) / 255.0, (rgb >> 8 & 255) / 255.0,
                        (rgb & 255) / 255.0, pen->opacity);
}

static bool within(sl_rectangle clip, size_t count, const sl_point *points) {
  for (size_t i = 0; i < count; i++)
    if (points[i].x < clip.x - 1 || points[i].x > clip.x + clip.width + 1 ||
        points[i].y < clip.y - 1 || points[i].y > clip.y + clip.height + 1)
      return false;
  return true;
}

/* To be ended by cairo_restore. Each clip lengthens an SVG, so only what overflows gets one. */
static cairo_t *begin(sl_canvas *canvas, size_t count, const sl_point *points, const sl_pen *pen) {
  cairo_t *cairo = ((sl_page *)canvas)->cairo;
  cairo_save(cairo);
  if (!within(canvas->clip, count, points)) {
    cairo_rectangle(cairo, canvas->clip.x, canvas->clip.y, canvas->clip.width, canvas->clip.height);
    cairo_clip(cairo);
  }
  use_color(cairo, pen);
  return cairo;
}

static void stroke(sl_canvas *canvas, size_t count, const sl_point *points, const sl_pen *pen) {
  static const double dashes[SL_DASHES][4] = {{0}, {5, 3, 5, 3}, {1.2, 2, 1.2, 2}, {6, 2, 1.2, 2}};
  cairo_t *cairo = begin(canvas, count, points, pen);
  cairo_set_line_width(cairo, pen->size);
  cairo_set_dash(cairo, dashes[pen->dash], pen->dash ? 4 : 0, 0);
  for (size_t i = 0; i < count; i++) {
    cairo_line_to(cairo, points[i].x, points[i].y);
    if (i % LONGEST_PATH == LONGEST_PATH - 1) {
      cairo_stroke(cairo);
      cairo_move_to(cairo, points[i].x, points[i].y);
    }
  }
  cairo_stroke(cairo);
  cairo_restore(cairo);
}

static void fill(sl_canvas *canvas, size_t count, const sl_point *points, const sl_pen *pen) {
  cairo_t *cairo = begin(canvas, count, points, pen);
  for (size_t i = 0; i < count; i++)
    cairo_line_to(cairo, points[i].x, points[i].y);
  cairo_fill(cairo);
  cairo_restore(cairo);
}

/* A disc, a square, a triangle or a diamond, of about equal areas. */
static void outline_marker(cairo_t *cairo, sl_point centre, const sl_pen *pen) {
  const int corners = pen->marker == 2 ? 3 : 4;
  const double radius = pen->size * (corners == 3 ? 1.45 : 1.25);
  if (pen->marker == 0)
    cairo_arc(cairo, centre.x, centre.y, pen->size, 0, 2 * M_PI);
  for (int corner = 0; pen->marker > 0 && corner < corners; corner++) {
    const double angle = 2 * M_PI * (corner + (pen->marker == 1 ? 0.5 : 0)) / corners;
    cairo_line_to(cairo, centre.x + radius * sin(angle), centre.y - radius * cos(angle));
  }
}

/* Each point darkens a few pixels of a mask, so that density shows. */
static void paint_cloud(sl_page *page, size_t count, const sl_point *points) {
  const sl_rectangle clip = page->canvas.clip;
  const double scale = page->resolution;
  const int side = (int)fmax(1, round(scale * (count < 30000 ? 1.4 : 0.8)));
  const int width = (int)(clip.width * scale), height = (int)(clip.height * scale);
  cairo_surface_t *mask = cairo_image_surface_create(CAIRO_FORMAT_A8, width + side, height + side);
  unsigned char *pixels = cairo_image_surface_get_data(mask);
  const int stride = cairo_image_surface_get_stride(mask);
  for (size_t i = 0; pixels && i < count; i++) {
    const int left = (int)((points[i].x - clip.x) * scale);
    const int top = (int)((points[i].y - clip.y) * scale);
    if (left < 0 || left > width || top < 0 || top > height)
      continue;
    for (int row = top; row < top + side; row++)
      for (unsigned char *at = pixels + row * stride + left, *end = at + side; at < end; at++)
        *at = *at == 0 ? 110 : *at + (255 - *at) / 8;
  }
  cairo_surface_mark_dirty(mask);
  cairo_translate(page->cairo, clip.x, clip.y);
  cairo_scale(page->cairo, 1 / scale, 1 / scale);
  cairo_mask_surface(page->cairo, mask, -side / 2.0, -side / 2.0);
  cairo_surface_destroy(mask);
}

static void mark(sl_canvas *canvas, size_t count, const sl_point *points, const sl_pen *pen) {
  sl_pen ink = *pen;
  ink.opacity = count > MOST_MARKERS ? 1 : pen->opacity;
  cairo_t *cairo = begin(canvas, count, points, &ink);
  if (count > MOST_MARKERS)
    paint_cloud((sl_page *)canvas, count, points);
  for (size_t i = 0; count <= MOST_MARKERS && i < count; i++) {
    outline_marker(cairo, points[i], pen);
    cairo_fill(cairo);
  }
  cairo_restore(cairo);
}

static cairo_status_t append(void *page, const unsigned char *bytes, unsigned size) {
  const bool written = fwrite(bytes, 1, size, ((sl_page *)page)->stream) == size;
  return written ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_NO_MEMORY;
}

static void close_page(void *resource) {
  sl_page *page = resource;
  cairo_destroy(page->cairo);
  if (page->stream)
    fclose(page->stream);
  free(page->bytes);
}

static cairo_surface_t *new_surface(sl_page *page, double width, double height) {
  if (page->format == SL_SVG)
    return cairo_svg_surface_create_for_stream(append, page, width, height);
  if (page->format == SL_PDF)
    return cairo_pdf_surface_create_for_stream(append, page, width, height);
  cairo_surface_t *image = cairo_image_surface_create(
      CAIRO_FORMAT_RGB24, (int)(width * page->resolution), (int)(height * page->resolution));
  cairo_surface_set_device_scale(image, page->resolution, page->resolution);
  return image;
}

sl_page *sl_page_new(sl_page_format format, double width, double height, double resolution,
                     sl_error *error) {
  sl_page *page = sl_object_new(sizeof *page, error);
  if (!page)
    return NULL;
  sl_canvas *canvas = &page->canvas;
  canvas->stroke = stroke;
  canvas->fill = fill;
  canvas->mark = mark;
  canvas->grain = 0.25;
  canvas->clip = (sl_rectangle){0, 0, width, height};
  page->format = format;
  page->resolution = resolution;
  page->stream = open_memstream(&page->bytes, &page->size);
  canvas->object.pool.failed = !page->stream;
  if (page->stream) {
    cairo_surface_t *surface = new_surface(page, width, height);
    page->cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_set_source_rgb(page->cairo, 1, 1, 1);
    cairo_paint(page->cairo);
    cairo_set_line_join(page->cairo, CAIRO_LINE_JOIN_ROUND);
    /* Unhinted, text takes the same room in every format. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(page->cairo, options);
    cairo_font_options_destroy(options);
    sl_pool_defer(&canvas->object.pool, close_page, page);
  }
  return sl_object_checked(page, error);
}

/* Cairo caches each font. Fontconfig links it by offsets, which LeakSanitizer cannot follow. */
static void use_font(cairo_t *cairo, const sl_pen *pen) {
  __lsan_disable();
  cairo_select_font_face(cairo, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL,
                         pen->attributes & SL_BOLD ? CAIRO_FONT_WEIGHT_BOLD
                                                   : CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo, pen->size);
  cairo_get_scaled_font(cairo);
  __lsan_enable();
}

double sl_page_measure(sl_page *page, const char *text, const sl_pen *pen) {
  cairo_text_extents_t extents;
  use_font(page->cairo, pen);
  cairo_text_extents(page->cairo, text, &extents);
  return extents.x_advance;
}

void sl_page_write(sl_page *page, sl_point start, const char *text, bool upright,
                   const sl_pen *pen) {
  cairo_t *cairo = begin(&page->canvas, 1, &start, pen);
  use_font(cairo, pen);
  cairo_move_to(cairo, start.x, start.y);
  cairo_rotate(cairo, upright ? -M_PI / 2 : 0);
  cairo_show_text(cairo, text);
  cairo_new_path(cairo);
  cairo_restore(cairo);
}

sl_status sl_page_finish(sl_page *page, const char **bytes, size_t *size, sl_error *error) {
  cairo_surface_t *surface = cairo_get_target(page->cairo);
  cairo_status_t status = cairo_status(page->cairo);
  if (!status && page->format == SL_PNG)
    status = cairo_surface_write_to_png_stream(surface, append, page);
  cairo_surface_finish(surface);
  status = status ? status : cairo_surface_status(surface);
  if (status)
    return sl_fail(error, SL_SYSTEM, "cannot draw the figure: %s", cairo_status_to_string(status));
  if (fflush(page->stream) != 0)
    return sl_out_of_memory(error);
  *bytes = page->bytes;
  *size = page->size;
  return SL_OK;
}
