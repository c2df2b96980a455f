#include "io/table/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { WAIT_MILLISECONDS = 20 };

sl_status sl_cannot_read(const char *name, sl_error *error) {
  return sl_fail(error, SL_SYSTEM, "cannot read %s: %s", name, strerror(errno));
}

sl_status sl_feed_damaged(const sl_feed *feed, const char *cause, sl_error *error) {
  return sl_fail(error, SL_INVALID, "%s is damaged or cut short (%s); save or copy it again",
                 feed->name, cause ? cause : "it cannot be unpacked");
}

static sl_status cannot_keep(const sl_feed *feed, sl_error *error) {
  return sl_fail(error, SL_SYSTEM, "cannot keep %s in a temporary file: %s", feed->name,
                 strerror(errno));
}

static void close_output(void *file) {
  fclose(file);
}

void *sl_feed_new(size_t size, sl_job_step *step, sl_feed_input input, sl_error *error) {
  sl_feed *feed = sl_job_new(size, step, error);
  if (!feed)
    return NULL;
  feed->job.parent = input.parent;
  feed->name = input.name;
  feed->input = input.descriptor;
  feed->output = tmpfile();
  if (!feed->output) {
    errno == ENOMEM ? sl_out_of_memory(error) : cannot_keep(feed, error);
    sl_release(feed);
    return NULL;
  }
  fcntl(fileno(feed->output), F_SETFD, FD_CLOEXEC);
  sl_pool_defer(&feed->job.object.pool, close_output, feed->output);
  return sl_object_checked(feed, error);
}

sl_status sl_feed_advance(sl_feed *feed, sl_error *error) {
  const sl_status status = feed->job.step(&feed->job, error);
  return status >= SL_CANCELLED || fflush(feed->output) == 0 ? status : cannot_keep(feed, error);
}

sl_status sl_feed_write(sl_feed *feed, const char *bytes, size_t count, sl_error *error) {
  feed->written += count;
  if (feed->written >> 30 >= SL_MOST_FED_GIGABYTES)
    return sl_fail(
        error, SL_INVALID,
        "%s gives over %d GB, the limit for all but a plain UTF-8 file; use one of those",
        feed->name, SL_MOST_FED_GIGABYTES);
  return fwrite_unlocked(bytes, 1, count, feed->output) == count ? SL_OK : cannot_keep(feed, error);
}

typedef struct {
  sl_feed feed;
  char block[SL_FEED_BLOCK];
} pipe_feed;

/* A silent pipe must not keep Ctrl-C waiting. */
static sl_status copy_block(sl_job *job, sl_error *error) {
  pipe_feed *self = (pipe_feed *)job;
  if (poll(&(struct pollfd){self->feed.input, POLLIN, 0}, 1, WAIT_MILLISECONDS) <= 0)
    return SL_OK;
  const ssize_t count = read(self->feed.input, self->block, sizeof self->block);
  if (count < 0)
    return errno == EINTR || errno == EAGAIN ? SL_OK : sl_cannot_read(self->feed.name, error);
  return count == 0 ? SL_DONE : sl_feed_write(&self->feed, self->block, (size_t)count, error);
}

sl_feed *sl_pipe_feed(sl_feed_input input, sl_error *error) {
  return sl_feed_new(sizeof(pipe_feed), copy_block, input, error);
}
