/* A canvas that Cairo turns into the bytes of a file. Its unit is the point, 1/72 inch. */
#ifndef SL_PAGE_H
#define SL_PAGE_H

#include "figure/canvas.h"

typedef enum { SL_SVG, SL_PDF, SL_PNG } sl_page_format;
typedef struct sl_page sl_page; /* starts with its sl_canvas */

/* `resolution` is pixels to the point: of a PNG, and of a dense scatter in any format. */
sl_page *sl_page_new(sl_page_format format, double width, double height, double resolution,
                     sl_error *error);

/* The text is UTF-8, and the pen's size is that of the font. */
double sl_page_measure(sl_page *page, const char *text, const sl_pen *pen);

/* `start` is on the baseline. Upright text reads from the bottom up. */
void sl_page_write(sl_page *page, sl_point start, const char *text, bool upright,
                   const sl_pen *pen);

/* Ends the drawing. The bytes belong to the page. */
sl_status sl_page_finish(sl_page *page, const char **bytes, size_t *size, sl_error *error);

#endif
