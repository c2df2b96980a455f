#include "io/table/source.h"

#include "core/base/kernel.h"
#include "io/table/decimal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 1 << 18, WAIT_MILLISECONDS = 20, LANES = 128 };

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

static sl_status cannot_read(const sl_source *source, sl_error *error) {
  return sl_fail(error, SL_SYSTEM, "cannot read %s: %s", source->name, strerror(errno));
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
                   "%s has over %d million lines, the limit; use a sample of them", source->name,
                   SL_MOST_LINES / 1000000);
  return SL_OK;
}

static sl_status store(const sl_source *source, const char *bytes, size_t count, sl_error *error) {
  if (source->offset >> 30 >= SL_MOST_PIPED_GIGABYTES)
    return sl_fail(error, SL_INVALID, "%s is over %d GB, the limit for a pipe; use a file",
                   source->name, SL_MOST_PIPED_GIGABYTES);
  errno = ENOSPC; /* what a short write means */
  if (write(source->stored, bytes, count) != (ssize_t)count)
    return sl_fail(error, SL_SYSTEM, "cannot keep %s in a temporary file: %s", source->name,
                   strerror(errno));
  return SL_OK;
}

/* Returns SL_DONE at the end of the input. A silent pipe must not keep Ctrl-C waiting. */
static sl_status read_more(sl_source *source, sl_error *error) {
  if (poll(&(struct pollfd){source->input, POLLIN, 0}, 1, WAIT_MILLISECONDS) <= 0)
    return SL_OK;
  char *place = source->pending + source->pending_bytes;
  const ssize_t count = read(source->input, place, source->pending_room - source->pending_bytes);
  if (count < 0)
    return errno == EINTR || errno == EAGAIN ? SL_OK : cannot_read(source, error);
  source->pending_bytes += (size_t)count;
  place[count] = '\0';
  const size_t text_bytes = (size_t)(place - source->pending) + strlen(place);
  if (text_bytes < source->pending_bytes)
    return sl_fail(error, SL_INVALID,
                   "%s, line %zu: this is not UTF-8 text; unpack it if it is compressed, or save "
                   "it as CSV UTF-8",
                   source->name, source->lines + 1 + sl_count_lines(source->pending, text_bytes));
  if (count == 0)
    return SL_DONE;
  return source->stored == source->input ? SL_OK : store(source, place, (size_t)count, error);
}

static sl_status make_room(sl_source *source, sl_error *error) {
  if (source->pending_room >> 20 >= SL_MOST_LINE_MEGABYTES)
    return sl_fail(error, SL_INVALID, "%s, line %zu: the line is over %d MB, the limit%s",
                   source->name, source->lines + 1, SL_MOST_LINE_MEGABYTES,
                   strchr(source->pending, '"') ? "; is a quote left open?" : "");
  char *larger = realloc(source->pending, 2 * source->pending_room + 1);
  if (!larger)
    return sl_out_of_memory(error);
  source->pending = larger;
  source->pending_room *= 2;
  return SL_OK;
}

static sl_status step(sl_job *job, sl_error *error) {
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

static void close_source(void *resource) {
  sl_source *source = resource;
  if (source->stored >= 0 && source->stored != source->input)
    close(source->stored);
  if (source->input >= 0)
    close(source->input);
  free(source->pending);
}

static int open_temporary(void) {
  FILE *file = tmpfile();
  if (!file)
    return -1;
  const int descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
  fclose(file);
  return descriptor;
}

static sl_status open_input(sl_source *source, const char *path, sl_error *error) {
  source->input = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat about;
  if (source->input < 0 || fstat(source->input, &about) != 0)
    return cannot_read(source, error);
  const bool regular = S_ISREG(about.st_mode);
  source->stored = regular ? source->input : open_temporary();
  source->size = regular ? about.st_size : 0;
  source->offset = regular ? lseek(source->input, 0, SEEK_CUR) : 0;
  source->job.seconds = 1e-9 * (double)source->size;
  if (source->stored < 0)
    return cannot_read(source, error);
  source->pending_room = CHUNK;
  source->pending = calloc(CHUNK + 1, 1);
  return source->pending ? SL_OK : sl_out_of_memory(error);
}

sl_source *sl_source_start(const char *path, const char *name, sl_error *error) {
  sl_source *source = sl_job_new(sizeof *source, step, error);
  if (!source)
    return NULL;
  source->input = source->stored = -1;
  source->name = sl_pool_string(&source->job.object.pool, name);
  sl_pool_defer(&source->job.object.pool, close_source, source);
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
    sl_fail(error, SL_SYSTEM, "%s changed while it was being read", source->name);
    return NULL;
  }
  text[chunk->bytes] = '\n';
  return text;
}
