/* Replacing a file atomically: the new content goes to a file beside it, which takes its name only
   once it is whole. A device, a pipe or this program's own output is written directly. */
#ifndef SL_REPLACEMENT_H
#define SL_REPLACEMENT_H

#include "core/base/object.h"

typedef struct sl_replacement sl_replacement;

/* Follows symbolic links, and keeps the old file's permissions. "-" is standard output. Releasing
   the object before its commit leaves the old file as it was. */
sl_replacement *sl_replacement_open(const char *path, sl_error *error);

sl_status sl_replacement_write(sl_replacement *file, const char *bytes, size_t count,
                               sl_error *error);

/* The file that holds the new content until the commit; NULL when writing directly. */
const char *sl_replacement_draft(const sl_replacement *file);

bool sl_replacement_is_terminal(const sl_replacement *file);

sl_status sl_replacement_commit(sl_replacement *file, sl_error *error);

#endif
