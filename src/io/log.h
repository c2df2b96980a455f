/* A file of lines that several processes append to at once, on one machine or on many. It
   needs a file system with locks. */
#ifndef SL_LOG_H
#define SL_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Appends `line`, which ends in a newline, first ending any line that a killed writer left torn.
   With `sync`, waits for the disk. Returns false and sets errno on failure. */
bool sl_log_append(int descriptor, const char *line, size_t length, bool sync);

/* As pread, but sure to see what other machines have appended. */
ssize_t sl_log_read(int descriptor, char *bytes, size_t room, off_t offset);

/* Sets room aside for `length` more bytes, where the file system can. False sets errno. */
bool sl_log_reserve(int descriptor, size_t length);

#endif
