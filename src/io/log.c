#include "io/log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* NFS needs the lock. A file system that has no locks is left to O_APPEND alone. */
static void set_lock(int descriptor, short type) {
  const int saved = errno;
  struct flock whole = {.l_type = type, .l_whence = SEEK_SET};
  while (fcntl(descriptor, F_SETLKW, &whole) != 0 && errno == EINTR)
    continue;
  errno = saved;
}

static bool write_all(int descriptor, const char *bytes, size_t length) {
  while (length > 0) {
    const ssize_t written = write(descriptor, bytes, length);
    if (written < 0 && errno != EINTR)
      return false;
    bytes += written > 0 ? written : 0;
    length -= written > 0 ? (size_t)written : 0;
  }
  return true;
}

static bool is_torn(int descriptor) {
  struct stat file;
  char last;
  return fstat(descriptor, &file) == 0 && file.st_size > 0 &&
         pread(descriptor, &last, 1, file.st_size - 1) == 1 && last != '\n';
}

bool sl_log_append(int descriptor, const char *line, size_t length, bool sync) {
  set_lock(descriptor, F_WRLCK);
  const bool written = (!is_torn(descriptor) || write_all(descriptor, "\n", 1)) &&
                       write_all(descriptor, line, length);
  set_lock(descriptor, F_UNLCK);
  return written && (!sync || fdatasync(descriptor) == 0);
}

bool sl_log_reserve(int descriptor, size_t length) {
  struct stat file;
  struct rlimit limit;
  if (fstat(descriptor, &file) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0)
    return false;
  if ((rlim_t)file.st_size + length > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  return fallocate(descriptor, FALLOC_FL_KEEP_SIZE, file.st_size, (off_t)length) == 0 ||
         (errno != ENOSPC && errno != EDQUOT);
}
