#include "io/table/zip.h"

#include <archive_entry.h>
#include <errno.h>
#include <unistd.h>

static sl_status failure_of(const sl_feed *feed, struct archive *archive, sl_error *error) {
  if (archive_errno(archive) == ENOMEM)
    return sl_out_of_memory(error);
  return sl_feed_damaged(feed, archive_error_string(archive), error);
}

static void free_archive(void *archive) {
  archive_read_free(archive);
}

struct archive *sl_archive_open(const sl_feed *feed, bool is_zip, sl_pool *pool, sl_error *error) {
  struct archive *archive = archive_read_new();
  if (archive)
    sl_pool_defer(pool, free_archive, archive);
  if (!archive || pool->failed) {
    sl_out_of_memory(error);
    return NULL;
  }
  if (is_zip) {
    archive_read_support_format_zip_seekable(archive);
  } else {
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
  }
  lseek(feed->input, 0, SEEK_SET);
  if (archive_read_open_fd(archive, feed->input, SL_FEED_BLOCK) == ARCHIVE_OK)
    return archive;
  failure_of(feed, archive, error);
  return NULL;
}

/* A warning here is of a name that the locale cannot spell. */
sl_status sl_archive_next(const sl_feed *feed, struct archive *archive, const char **path,
                          size_t *size, sl_error *error) {
  struct archive_entry *entry;
  do {
    if (sl_job_cancelled(&feed->job))
      return SL_CANCELLED;
    const int outcome = archive_read_next_header(archive, &entry);
    if (outcome == ARCHIVE_EOF)
      return SL_DONE;
    if (outcome != ARCHIVE_OK && outcome != ARCHIVE_WARN)
      return failure_of(feed, archive, error);
  } while (archive_entry_filetype(entry) != AE_IFREG);
  if (archive_entry_is_encrypted(entry))
    return sl_fail(error, SL_INVALID, "%s has a password; unpack it first", feed->name);
  *path = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
  *size = (size_t)archive_entry_size(entry);
  return SL_OK;
}

sl_status sl_archive_read(const sl_feed *feed, struct archive *archive, char *block, size_t *count,
                          sl_error *error) {
  const la_ssize_t got = archive_read_data(archive, block, SL_FEED_BLOCK);
  *count = got > 0 ? (size_t)got : 0;
  return got > 0 ? SL_OK : got == 0 ? SL_DONE : failure_of(feed, archive, error);
}
