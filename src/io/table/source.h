/* A text file, cut into chunks of whole records that threads can then read in any order. */
#ifndef SL_SOURCE_H
#define SL_SOURCE_H

#include "core/base/job.h"

#include <sys/types.h>

enum {
  SL_MOST_LINES = 100000000,
  SL_MOST_COLUMNS = 20000,
  SL_MOST_LINE_MEGABYTES = 16,
  SL_MOST_PIPED_GIGABYTES = 8
};

typedef struct {
  off_t offset;
  size_t bytes;
  size_t first_line; /* from 1 */
  size_t lines;
} sl_chunk;

/* The job that cuts the file. A pipe is copied to a temporary file on the way. */
typedef struct {
  sl_job job;
  const char *name; /* for messages */
  size_t chunk_count;
  sl_chunk *chunks;
  size_t lines;
  bool unfinished; /* the last line has no end */

  int input, stored; /* the same descriptor, unless the input is a pipe */
  off_t size, offset;
  char *pending; /* what follows the last chunk */
  size_t pending_bytes, pending_room, chunk_room;
} sl_source;

/* "-" is standard input. */
sl_source *sl_source_start(const char *path, const char *name, sl_error *error);

/* A chunk's text, followed by a line end and SL_DECIMAL_LOOKAHEAD zeros. */
const char *sl_source_load(const sl_source *source, const sl_chunk *chunk, sl_pool *pool,
                           sl_error *error);

/* Counts LF, CRLF and CR alike. Reads text[count] too. */
size_t sl_count_lines(const char *text, size_t count);

#endif
