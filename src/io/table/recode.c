#include "io/table/recode.h"

#include "io/table/source.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <unistd.h>

typedef struct {
  sl_feed feed;
  const char *encoding;
  iconv_t converter;
  off_t offset;
  size_t lines;
  char from[SL_FEED_BLOCK], to[SL_FEED_BLOCK + 1];
} recoder;

/* A character that the block cuts in two starts the next block. */
static sl_status convert_block(sl_job *job, sl_error *error) {
  recoder *self = (recoder *)job;
  const ssize_t count = pread(self->feed.input, self->from, sizeof self->from, self->offset);
  if (count < 0)
    return sl_cannot_read(self->feed.name, error);
  char *from = self->from, *to = self->to;
  size_t left = (size_t)count, room = SL_FEED_BLOCK;
  iconv(self->converter, count > 0 ? &from : NULL, &left, &to, &room);
  if (count > 0 && from == self->from)
    return sl_fail(error, SL_INVALID, "%s, line %zu: this is not %s text; name its real encoding",
                   self->feed.name, self->lines + 1, self->encoding);
  *to = '\0';
  self->offset += from - self->from;
  self->lines += sl_count_lines(self->to, (size_t)(to - self->to));
  const sl_status status = sl_feed_write(&self->feed, self->to, (size_t)(to - self->to), error);
  return status == SL_OK && count == 0 ? SL_DONE : status;
}

static void close_converter(void *converter) {
  iconv_close(converter);
}

sl_feed *sl_recode_feed(sl_feed_input input, const char *encoding, sl_error *error) {
  recoder *self = sl_feed_new(sizeof *self, convert_block, input, error);
  if (!self)
    return NULL;
  self->encoding = encoding;
  self->converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)self->converter != -1) {
    sl_pool_defer(&self->feed.job.object.pool, close_converter, self->converter);
    return sl_object_checked(self, error);
  }
  if (errno == ENOMEM)
    sl_out_of_memory(error);
  else
    sl_fail(error, SL_INVALID,
            "there is no encoding called %s; `iconv -l` lists them, such as windows-1252, latin1 "
            "and UTF-16",
            encoding);
  sl_release(self);
  return NULL;
}
