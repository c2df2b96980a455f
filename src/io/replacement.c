#include "io/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_ATTEMPTS = 1000 };

struct sl_replacement {
  sl_object object;
  const char *path;
  int descriptor;
  char target[PATH_MAX];         /* `path` with its links followed */
  char temporary[PATH_MAX + 64]; /* empty when writing directly */
};

static sl_status fail(const sl_replacement *file, sl_error *error) {
  return sl_fail(error, SL_SYSTEM, "cannot write %s: %s", file->path, strerror(errno));
}

static void abandon(void *resource) {
  const sl_replacement *file = resource;
  if (file->descriptor >= 0)
    close(file->descriptor);
  if (file->temporary[0])
    unlink(file->temporary);
}

static size_t folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool find_target(sl_replacement *file) {
  char next[PATH_MAX];
  const char *name = file->path;
  ssize_t length = (ssize_t)strlen(name);
  for (int links = 0; length >= 0; links++) {
    const size_t kept = name[0] == '/' ? 0 : folder_length(file->target);
    if (links > MOST_LINKS || kept + (size_t)length >= PATH_MAX) {
      errno = links > MOST_LINKS ? ELOOP : ENAMETOOLONG;
      return false;
    }
    memcpy(file->target + kept, name, (size_t)length);
    file->target[kept + (size_t)length] = '\0';
    length = readlink(file->target, next, sizeof next);
    name = next;
  }
  return true;
}

static int open_temporary(sl_replacement *file, const struct stat *old) {
  if (!find_target(file) || (old && access(file->target, W_OK) != 0))
    return -1;
  int descriptor = -1;
  errno = EEXIST;
  for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
    snprintf(file->temporary, sizeof file->temporary, "%.*s.sobolab-%d-%d",
             (int)folder_length(file->target), file->target, (int)getpid(), attempt);
    descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
  }
  if (descriptor < 0) {
    file->temporary[0] = '\0';
  } else if (old) {
    /* If the group cannot be kept, its rights must not pass to another. */
    const bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                            fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(descriptor, old->st_mode & (same_group ? 0777 : 0707));
  }
  return descriptor;
}

static int share(FILE *stream) {
  fflush(stream);
  return fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0);
}

static bool writes_to(FILE *stream, const struct stat *file) {
  struct stat own;
  return fstat(fileno(stream), &own) == 0 && own.st_dev == file->st_dev &&
         own.st_ino == file->st_ino;
}

static int open_descriptor(sl_replacement *file) {
  struct stat old;
  if (strcmp(file->path, "-") == 0)
    return share(stdout);
  if (stat(file->path, &old) != 0)
    return open_temporary(file, NULL);
  if (writes_to(stdout, &old) || writes_to(stderr, &old))
    return share(writes_to(stdout, &old) ? stdout : stderr);
  return S_ISREG(old.st_mode) ? open_temporary(file, &old) : open(file->path, O_WRONLY | O_CLOEXEC);
}

sl_replacement *sl_replacement_open(const char *path, sl_error *error) {
  sl_replacement *file = sl_object_new(sizeof *file, error);
  if (!file)
    return NULL;
  file->descriptor = -1;
  file->path = sl_pool_string(&file->object.pool, path);
  sl_pool_defer(&file->object.pool, abandon, file);
  if (!sl_object_checked(file, error))
    return NULL;
  file->descriptor = open_descriptor(file);
  if (file->descriptor >= 0)
    return file;
  fail(file, error);
  sl_release(file);
  return NULL;
}

sl_status sl_replacement_write(sl_replacement *file, const char *bytes, size_t count,
                               sl_error *error) {
  for (size_t done = 0; done < count;) {
    const ssize_t written = write(file->descriptor, bytes + done, count - done);
    if (written < 0 && errno != EINTR)
      return fail(file, error);
    done += written > 0 ? (size_t)written : 0;
  }
  return SL_OK;
}

const char *sl_replacement_draft(const sl_replacement *file) {
  return file->temporary[0] ? file->temporary : NULL;
}

bool sl_replacement_is_terminal(const sl_replacement *file) {
  return isatty(file->descriptor);
}

sl_status sl_replacement_commit(sl_replacement *file, sl_error *error) {
  if (file->temporary[0] &&
      (fsync(file->descriptor) != 0 || rename(file->temporary, file->target) != 0))
    return fail(file, error);
  file->temporary[0] = '\0';
  return SL_OK;
}
