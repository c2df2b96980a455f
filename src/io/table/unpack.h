/* Compressed files, and the members of zip archives. */
#ifndef SL_UNPACK_H
#define SL_UNPACK_H

#include "io/table/feed.h"

sl_feed *sl_gzip_feed(sl_feed_input input, sl_error *error);

/* For bzip2, xz and Zstandard. */
sl_feed *sl_compressed_feed(sl_feed_input input, sl_error *error);

/* Gives a zip archive's only file or, if it is a workbook, a sheet as sl_workbook_write does. */
sl_feed *sl_zip_feed(sl_feed_input input, const char *sheet, sl_error *error);

#endif
