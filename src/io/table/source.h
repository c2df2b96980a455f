/* A file as text, cut into chunks of whole records that threads can then read in any order. */
#ifndef SL_SOURCE_H
#define SL_SOURCE_H

#include "io/table/feed.h"

#include <sys/types.h>

typedef struct {
  off_t offset;
  size_t bytes;
  size_t first_line; /* from 1 */
  size_t lines;
} sl_chunk;

typedef struct {
  const char *name;     /* for messages */
  const char *sheet;    /* of a workbook, or NULL */
  const char *encoding; /* of text, or NULL for UTF-8 */
  const char *not_utf8; /* what to say of text that is not */
} sl_source_options;

/* The job that cuts the file. Any but a plain UTF-8 file goes through feeds on the way. */
typedef struct {
  sl_job job;
  sl_source_options options;
  size_t chunk_count;
  sl_chunk *chunks;
  size_t lines;
  bool unfinished; /* the last line has no end */
  sl_cell_grid grid;

  int input, stored; /* the file, and where its text is */
  sl_feed *feed;     /* while it is still writing there */
  size_t feed_count;
  off_t size, offset;
  char *pending; /* what follows the last chunk */
  size_t pending_bytes, pending_room, chunk_room;
} sl_source;

/* "-" is standard input. `options` is copied. */
sl_source *sl_source_start(const char *path, const sl_source_options *options, sl_error *error);

/* A chunk's text, followed by a line end and SL_DECIMAL_LOOKAHEAD zeros. */
const char *sl_source_load(const sl_source *source, const sl_chunk *chunk, sl_pool *pool,
                           sl_error *error);

/* Counts LF, CRLF and CR alike. Reads text[count] too. */
size_t sl_count_lines(const char *text, size_t count);

#endif
