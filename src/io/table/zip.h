/* Reading the input of a feed with libarchive. One reader at a time. */
#ifndef SL_ZIP_H
#define SL_ZIP_H

#include "io/table/feed.h"

#include <archive.h>

/* Stands before the first member, and belongs to `pool`. Unless `is_zip`, the input is one
   compressed file, which counts as its only member. */
struct archive *sl_archive_open(const sl_feed *feed, bool is_zip, sl_pool *pool, sl_error *error);

/* Goes to the next file, and gives its path and unpacked size. SL_DONE when there is none. */
sl_status sl_archive_next(const sl_feed *feed, struct archive *archive, const char **path,
                          size_t *size, sl_error *error);

/* Unpacks up to SL_FEED_BLOCK more bytes of that file. SL_DONE at its end. */
sl_status sl_archive_read(const sl_feed *feed, struct archive *archive, char *block, size_t *count,
                          sl_error *error);

#endif
