/* Telling a file's format from its first bytes. */
#ifndef SL_FORMAT_H
#define SL_FORMAT_H

#include <stddef.h>

enum { SL_FORMAT_HEAD = 512 }; /* the bytes that settle it */

typedef enum {
  SL_FORMAT_TEXT,
  SL_FORMAT_GZIP,
  SL_FORMAT_COMPRESSED, /* bzip2, xz or Zstandard */
  SL_FORMAT_ZIP,        /* which may be a workbook */
  SL_FORMAT_NPY,
  SL_FORMAT_FOREIGN
} sl_format_kind;

typedef struct {
  sl_format_kind kind;
  const char *advice; /* for a foreign one: what it is, and how to get a table from it */
} sl_format;

sl_format sl_format_of(const char *head, size_t count);

#endif
