#include "io/table/source.h"

#include "core/base/kernel.h"
#include "io/table/decimal.h"
#include "io/table/format.h"
#include "io/table/npy.h"
#include "io/table/recode.h"
#include "io/table/unpack.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 1 << 18, LANES = 128, MOST_FEEDS = 4 };

SL_KERNEL(count_line_ends, (const char *text, size_t blocks, size_t *total),
          (text, blocks, total)) {
  for (size_t block = 0; block < blocks; block++, text += LANES) {
    uint8_t ends = 0;
#pragma omp simd reduction(+ : ends)
    for (size_t i = 0; i < LANES; i++)
      ends += (text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n'));
    *total += ends;
  }
}

size_t sl_count_lines(const char *text, size_t count) {
  size_t total = 0;
  count_line_ends(text, count / LANES, &total);
  for (size_t i = count - count % LANES; i < count; i++)
    total += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
  return total;
}

/* Just past the last line end from `from` to `to`, or else `otherwise`. */
static const char *after_last_line(const char *from, const char *to, const char *otherwise) {
  for (; to > from; to--)
    if (to[-1] == '\n' || (to[-1] == '\r' && *to != '\n' && *to != '\0'))
      return to;
  return otherwise;
}

/* How many pending bytes make whole records. The separator is not known yet, so a quote is taken to
   open a field after any that there could be. */
static size_t whole_records(const char *text, size_t count) {
  const char *const end = text + count, *boundary = text, *stretch = text;
  for (const char *at = text; (at = memchr(at, '"', (size_t)(end - at))); at++) {
    if (at > text && !strchr(",;|\t \r\n", at[-1]))
      continue;
    boundary = after_last_line(stretch, at, boundary);
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1))) && at[1] == '"')
      at++;
    if (!at)
      return (size_t)(boundary - text);
    stretch = at;
  }
  return (size_t)(after_last_line(stretch, end, boundary) - text);
}

static void drop_pending(sl_source *source, size_t bytes) {
  source->offset += (off_t)bytes;
  source->pending_bytes -= bytes;
  memmove(source->pending, source->pending + bytes, source->pending_bytes + 1);
}

static sl_status add_chunk(sl_source *source, size_t bytes, sl_error *error) {
  if (source->chunk_count == source->chunk_room) {
    source->chunk_room = 2 * source->chunk_room + 16;
    sl_chunk *larger = SL_ALLOC(&source->job.object.pool, sl_chunk, source->chunk_room);
    if (!larger)
      return sl_out_of_memory(error);
    if (source->chunks)
      memcpy(larger, source->chunks, source->chunk_count * sizeof *larger);
    source->chunks = larger;
  }
  source->unfinished = !strchr("\r\n", source->pending[bytes - 1]);
  const size_t lines = sl_count_lines(source->pending, bytes) + source->unfinished;
  source->chunks[source->chunk_count++] =
      (sl_chunk){source->offset, bytes, source->lines + 1, lines};
  source->lines += lines;
  drop_pending(source, bytes);
  if (source->lines > SL_MOST_LINES)
    return sl_fail(error, SL_INVALID,
                   "%s has over %d million lines, the limit; use a sample of them",
                   source->options.name, SL_MOST_LINES / 1000000);
  return SL_OK;
}

static sl_status advance_feed(sl_source *source, sl_error *error) {
  const sl_status status = sl_feed_advance(source->feed, error);
  source->grid = source->feed->grid;
  if (status == SL_DONE)
    source->feed = NULL;
  return status == SL_DONE ? SL_OK : status;
}

/* Returns SL_DONE at the end of the text. */
static sl_status read_more(sl_source *source, sl_error *error) {
  char *place = source->pending + source->pending_bytes;
  const ssize_t count = pread(source->stored, place, source->pending_room - source->pending_bytes,
                              source->offset + (off_t)source->pending_bytes);
  if (count < 0)
    return sl_cannot_read(source->options.name, error);
  if (count == 0)
    return source->feed ? advance_feed(source, error) : SL_DONE;
  source->pending_bytes += (size_t)count;
  place[count] = '\0';
  const size_t text_bytes = (size_t)(place - source->pending) + strlen(place);
  if (text_bytes < source->pending_bytes)
    return sl_fail(error, SL_INVALID, "%s, line %zu: %s", source->options.name,
                   source->lines + 1 + sl_count_lines(source->pending, text_bytes),
                   source->options.not_utf8);
  return SL_OK;
}

static sl_status make_room(sl_source *source, sl_error *error) {
  if (source->pending_room >> 20 >= SL_MOST_LINE_MEGABYTES)
    return sl_fail(error, SL_INVALID, "%s, line %zu: the line is over %d MB, the limit%s",
                   source->options.name, source->lines + 1, SL_MOST_LINE_MEGABYTES,
                   strchr(source->pending, '"') ? "; is a quote left open?" : "");
  char *larger = realloc(source->pending, 2 * source->pending_room + 1);
  if (!larger)
    return sl_out_of_memory(error);
  source->pending = larger;
  source->pending_room *= 2;
  return SL_OK;
}

static sl_status step_cut(sl_job *job, sl_error *error) {
  sl_source *source = (sl_source *)job;
  const sl_status status = read_more(source, error);
  if (status == SL_OK ? source->pending_bytes < source->pending_room : status != SL_DONE)
    return status;
  if (source->lines == 0 && strncmp(source->pending, "\ufeff", 3) == 0)
    drop_pending(source, 3);
  job->progress = source->size > 0 ? (double)source->offset / (double)source->size : 0;
  const size_t bytes = status == SL_DONE ? source->pending_bytes
                                         : whole_records(source->pending, source->pending_bytes);
  if (bytes == 0)
    return status == SL_DONE ? SL_DONE : make_room(source, error);
  return add_chunk(source, bytes, error) == SL_OK ? status : error->status;
}

static sl_feed_input stored_input(const sl_source *source) {
  return (sl_feed_input){&source->job, source->options.name, source->stored};
}

/* Takes over `feed`, and reads from it from now on. */
static sl_status follow(sl_source *source, sl_feed *feed, sl_error *error) {
  if (!feed)
    return error->status;
  sl_pool_adopt(&source->job.object.pool, feed);
  if (source->job.object.pool.failed)
    return sl_out_of_memory(error);
  source->feed = feed;
  source->feed_count++;
  source->stored = fileno(feed->output);
  source->size = 0;
  return SL_OK;
}

static sl_feed *feed_for(const sl_source *source, sl_format_kind kind, sl_error *error) {
  const sl_feed_input input = stored_input(source);
  switch (kind) {
  case SL_FORMAT_GZIP:
    return sl_gzip_feed(input, error);
  case SL_FORMAT_COMPRESSED:
    return sl_compressed_feed(input, error);
  case SL_FORMAT_ZIP:
    return sl_zip_feed(input, source->options.sheet, error);
  case SL_FORMAT_NPY:
    return sl_npy_feed(input, error);
  default:
    return sl_recode_feed(input, source->options.encoding, error);
  }
}

static sl_format stored_format(const sl_source *source) {
  char head[SL_FORMAT_HEAD];
  const ssize_t count = pread(source->stored, head, sizeof head, 0);
  return sl_format_of(head, count > 0 ? (size_t)count : 0);
}

/* Text is cut as it arrives. Anything else must be whole before the next feed starts on it. */
static sl_status step_identify(sl_job *job, sl_error *error) {
  sl_source *source = (sl_source *)job;
  if (source->feed && source->feed->written < SL_FORMAT_HEAD)
    return advance_feed(source, error);
  const sl_format format = stored_format(source);
  if (source->grid.width > 0 || (format.kind == SL_FORMAT_TEXT && !source->options.encoding)) {
    job->step = step_cut;
    return SL_OK;
  }
  if (format.kind == SL_FORMAT_FOREIGN)
    return sl_fail(error, SL_INVALID, "%s is %s", source->options.name, format.advice);
  if (source->feed_count == MOST_FEEDS)
    return sl_fail(error, SL_INVALID, "%s is packed many times over; unpack it",
                   source->options.name);
  if (source->feed)
    return advance_feed(source, error);
  job->step = format.kind == SL_FORMAT_TEXT ? step_cut : step_identify;
  return follow(source, feed_for(source, format.kind, error), error);
}

static void close_source(void *resource) {
  sl_source *source = resource;
  if (source->input >= 0)
    close(source->input);
  free(source->pending);
}

static sl_status open_input(sl_source *source, const char *path, sl_error *error) {
  source->input = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat about;
  if (source->input < 0 || fstat(source->input, &about) != 0)
    return sl_cannot_read(source->options.name, error);
  source->stored = source->input;
  source->pending_room = CHUNK;
  source->pending = calloc(CHUNK + 1, 1);
  if (!source->pending)
    return sl_out_of_memory(error);
  if (!S_ISREG(about.st_mode) || lseek(source->input, 0, SEEK_CUR) != 0)
    return follow(source, sl_pipe_feed(stored_input(source), error), error);
  source->size = about.st_size;
  if (stored_format(source).kind == SL_FORMAT_TEXT) /* a packed file's size forecasts nothing */
    source->job.seconds = 1e-9 * (double)source->size;
  return SL_OK;
}

sl_source *sl_source_start(const char *path, const sl_source_options *options, sl_error *error) {
  sl_source *source = sl_job_new(sizeof *source, step_identify, error);
  if (!source)
    return NULL;
  sl_pool *pool = &source->job.object.pool;
  source->input = -1;
  source->options = (sl_source_options){
      .name = sl_pool_string(pool, options->name),
      .sheet = options->sheet ? sl_pool_string(pool, options->sheet) : NULL,
      .encoding = options->encoding ? sl_pool_string(pool, options->encoding) : NULL,
      .not_utf8 = sl_pool_string(pool, options->not_utf8)};
  sl_pool_defer(pool, close_source, source);
  if (!sl_object_checked(source, error))
    return NULL;
  if (open_input(source, path, error) == SL_OK)
    return source;
  sl_release(source);
  return NULL;
}

const char *sl_source_load(const sl_source *source, const sl_chunk *chunk, sl_pool *pool,
                           sl_error *error) {
  char *text = SL_ALLOC(pool, char, chunk->bytes + 1 + SL_DECIMAL_LOOKAHEAD);
  if (!text) {
    sl_out_of_memory(error);
    return NULL;
  }
  if (pread(source->stored, text, chunk->bytes, chunk->offset) != (ssize_t)chunk->bytes ||
      strlen(text) != chunk->bytes) {
    sl_fail(error, SL_SYSTEM, "%s changed while it was being read", source->options.name);
    return NULL;
  }
  text[chunk->bytes] = '\n';
  return text;
}
