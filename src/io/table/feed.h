/* A feed is a job that writes what another file holds to a temporary one, which can be read as it
   grows. Feeds follow each other until there is UTF-8 text, so that one reader serves all files. */
#ifndef SL_FEED_H
#define SL_FEED_H

#include "core/base/job.h"

#include <stdio.h>

enum {
  SL_MOST_LINES = 100000000,
  SL_MOST_COLUMNS = 20000,
  SL_MOST_LINE_MEGABYTES = 16,
  SL_MOST_FED_GIGABYTES = 8,
  SL_FEED_BLOCK = 1 << 18
};

/* What is known of text that stands for an array or a sheet. It has commas between its cells, and a
   row may end early. A number's decimal mark is a point, unless the cell is quoted. */
typedef struct {
  size_t width; /* 0 for any other text */
  bool headerless;
  size_t first_uncomputed, last_uncomputed; /* lines with a formula that has no value, or 0 */
  const char *sheet;                        /* NULL if the user has to choose one */
  size_t sheet_count;
  const char **sheets; /* those to choose from; or else the others that hold something */
} sl_cell_grid;

typedef struct {
  sl_job job;
  const char *name; /* for messages */
  int input;
  FILE *output;
  size_t written;
  sl_cell_grid grid;
} sl_feed;

/* What a feed reads, and for whom. All of it must outlast the feed. */
typedef struct {
  const sl_job *parent;
  const char *name;
  int descriptor;
} sl_feed_input;

/* A zeroed struct of `size` bytes that starts with an sl_feed. */
void *sl_feed_new(size_t size, sl_job_step *step, sl_feed_input input, sl_error *error);

/* One step, after which all that the feed has written can be read. */
sl_status sl_feed_advance(sl_feed *feed, sl_error *error);

sl_status sl_feed_write(sl_feed *feed, const char *bytes, size_t count, sl_error *error);

/* The failures that any feed may have. The first gives errno's cause. */
sl_status sl_cannot_read(const char *name, sl_error *error);
sl_status sl_feed_damaged(const sl_feed *feed, const char *cause, sl_error *error);

/* Copies a pipe. Every other feed needs a regular file. */
sl_feed *sl_pipe_feed(sl_feed_input input, sl_error *error);

#endif
