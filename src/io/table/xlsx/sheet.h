/* The cells of one sheet. */
#ifndef SL_SHEET_H
#define SL_SHEET_H

#include "io/table/xlsx/part.h"

/* What the cells of any sheet refer to. */
typedef struct {
  sl_feed *feed;
  sl_buffer strings, string_starts; /* the shared strings, and the size_t where each starts */
  sl_buffer styles;
  bool from_1904;
  bool awaits_computing; /* its writer, a program, left the formulas to a spreadsheet */
} sl_book;

/* Writes the sheet as the feed's grid, with row n on line n. */
sl_status sl_sheet_write(const sl_book *book, const char *path, sl_error *error);

typedef enum { SL_SHEET_EMPTY, SL_SHEET_REMARKS, SL_SHEET_TABLE } sl_sheet_content;

/* Reads only as far as it must. A table has numbers in three rows or more. */
sl_status sl_sheet_survey(const sl_book *book, const char *path, sl_sheet_content *content,
                          sl_error *error);

#endif
