#include "io/log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* nfs(5): taking a lock on a file drops what is cached of it, and a write is sent by the time the
   lock is released. Nothing else shows one node what another has added to a file that is open. */
static bool lock(int descriptor, short type) {
  struct flock whole = {.l_type = type, .l_whence = SEEK_SET};
  while (fcntl(descriptor, F_SETLKW, &whole) != 0)
    if (errno != EINTR)
      return false;
  return true;
}

static void unlock(int descriptor) {
  const int saved = errno;
  lock(descriptor, F_UNLCK);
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
  if (!lock(descriptor, F_WRLCK))
    return false;
  const bool written = (!is_torn(descriptor) || write_all(descriptor, "\n", 1)) &&
                       write_all(descriptor, line, length);
  unlock(descriptor);
  return written && (!sync || fdatasync(descriptor) == 0);
}

ssize_t sl_log_read(int descriptor, char *bytes, size_t room, off_t offset) {
  if (!lock(descriptor, F_RDLCK))
    return -1;
  const ssize_t count = pread(descriptor, bytes, room, offset);
  unlock(descriptor);
  return count;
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
