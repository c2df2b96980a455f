/* A workbook stores a date or a time as a number of days, and only the cell's style tells. */
#ifndef SL_DATES_H
#define SL_DATES_H

#include "io/table/xlsx/part.h"

typedef enum { SL_STYLE_NUMBER, SL_STYLE_DATE, SL_STYLE_TIME } sl_style;

enum { SL_DATE_ROOM = 48 };

/* Adds one byte to `styles`, an sl_style, for each of the styles that cells refer to. */
sl_status sl_styles_read(sl_feed *feed, const char *path, sl_buffer *styles, sl_error *error);

/* Writes 2024-03-01, 2024-03-01 13:05:00 or 13:05:00. False if the value is to stay a number. */
bool sl_date_write(double days, sl_style style, bool from_1904, char *text);

#endif
