/* An .xlsx workbook: finding its parts, and choosing a sheet. */
#ifndef SL_WORKBOOK_H
#define SL_WORKBOOK_H

#include "io/table/feed.h"

/* Writes the sheet of that name or number, and returns SL_DONE. For NULL it is the visible sheet
   that holds a table. Where there is no such one sheet, the feed's grid lists those to choose from.
 */
sl_status sl_workbook_write(sl_feed *feed, const char *sheet, sl_error *error);

#endif
