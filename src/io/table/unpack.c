#include "io/table/unpack.h"

#include "io/table/xlsx/workbook.h"
#include "io/table/zip.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <zlib.h>

typedef struct {
  sl_feed feed;
  gzFile gzip;
  struct archive *archive;
  const char *sheet;
  char block[SL_FEED_BLOCK];
} unpacker;

/* zlib tests gzip's checksum, which libarchive skips; a flipped bit would be a wrong number. */
static sl_status inflate_block(sl_job *job, sl_error *error) {
  unpacker *self = (unpacker *)job;
  const int count = gzread(self->gzip, self->block, sizeof self->block);
  int code;
  gzerror(self->gzip, &code);
  if (code != Z_OK)
    return code == Z_MEM_ERROR ? sl_out_of_memory(error)
                               : sl_feed_damaged(&self->feed, NULL, error);
  return count <= 0 ? SL_DONE : sl_feed_write(&self->feed, self->block, (size_t)count, error);
}

static void close_gzip(void *file) {
  gzclose_r(file);
}

static sl_status open_gzip(sl_job *job, sl_error *error) {
  unpacker *self = (unpacker *)job;
  const int copy = fcntl(self->feed.input, F_DUPFD_CLOEXEC, 0);
  if (copy < 0)
    return sl_cannot_read(self->feed.name, error);
  lseek(copy, 0, SEEK_SET);
  self->gzip = gzdopen(copy, "rb");
  if (self->gzip)
    sl_pool_defer(&job->object.pool, close_gzip, self->gzip);
  else
    close(copy);
  job->step = inflate_block;
  return self->gzip && !job->object.pool.failed ? SL_OK : sl_out_of_memory(error);
}

static sl_status unpack_block(sl_job *job, sl_error *error) {
  unpacker *self = (unpacker *)job;
  size_t count;
  const sl_status status = sl_archive_read(&self->feed, self->archive, self->block, &count, error);
  return status == SL_OK ? sl_feed_write(&self->feed, self->block, count, error) : status;
}

/* macOS adds these to the archives that it makes. */
static bool is_litter(const char *path) {
  return strncmp(path, "__MACOSX/", 9) == 0 || strstr(path, ".DS_Store");
}

static sl_status open_first_file(unpacker *self, bool is_zip, sl_error *error) {
  self->archive = sl_archive_open(&self->feed, is_zip, &self->feed.job.object.pool, error);
  if (!self->archive)
    return error->status;
  self->feed.job.step = unpack_block;
  const char *path;
  size_t size;
  sl_status status;
  do
    status = sl_archive_next(&self->feed, self->archive, &path, &size, error);
  while (status == SL_OK && is_litter(path));
  return status;
}

static sl_status open_compressed(sl_job *job, sl_error *error) {
  return open_first_file((unpacker *)job, false, error);
}

typedef struct {
  size_t files;
  bool is_package; /* of Office Open XML */
  const char *advice;
} zip_contents;

static sl_status list_zip(const sl_feed *feed, zip_contents *found, sl_pool *scratch,
                          sl_error *error) {
  struct archive *archive = sl_archive_open(feed, true, scratch, error);
  if (!archive)
    return error->status;
  const char *path;
  size_t size;
  sl_status status;
  while ((status = sl_archive_next(feed, archive, &path, &size, error)) == SL_OK) {
    found->files += !is_litter(path);
    found->is_package |= strcasecmp(path, "_rels/.rels") == 0;
    if (strcmp(path, "content.xml") == 0)
      found->advice = "an OpenDocument file (.ods); save it as .xlsx or as CSV UTF-8";
    if (strcmp(path, "xl/workbook.bin") == 0)
      found->advice = "a binary Excel workbook (.xlsb); save it as .xlsx or as CSV UTF-8";
  }
  return status == SL_DONE ? SL_OK : status;
}

static sl_status open_zip(sl_job *job, sl_error *error) {
  unpacker *self = (unpacker *)job;
  zip_contents found = {0};
  sl_pool scratch = {0};
  const sl_status status = list_zip(&self->feed, &found, &scratch, error);
  sl_pool_free(&scratch);
  if (status != SL_OK)
    return status;
  if (found.advice)
    return sl_fail(error, SL_INVALID, "%s is %s", self->feed.name, found.advice);
  if (found.is_package)
    return sl_workbook_write(&self->feed, self->sheet, error);
  if (found.files != 1)
    return sl_fail(error, SL_INVALID,
                   "%s is an archive of %zu files; unpack it, and name the table", self->feed.name,
                   found.files);
  return open_first_file(self, true, error);
}

sl_feed *sl_gzip_feed(sl_feed_input input, sl_error *error) {
  return sl_feed_new(sizeof(unpacker), open_gzip, input, error);
}

sl_feed *sl_compressed_feed(sl_feed_input input, sl_error *error) {
  return sl_feed_new(sizeof(unpacker), open_compressed, input, error);
}

sl_feed *sl_zip_feed(sl_feed_input input, const char *sheet, sl_error *error) {
  unpacker *self = sl_feed_new(sizeof *self, open_zip, input, error);
  if (self)
    self->sheet = sheet;
  return (sl_feed *)self;
}
