/* Reading one XML part of a workbook with Expat, as it is unpacked. */
#ifndef SL_PART_H
#define SL_PART_H

#include "io/table/feed.h"

#include <string.h>

/* Bytes that grow. Starts as {0}; free `bytes`. */
typedef struct {
  char *bytes;
  size_t length, room;
} sl_buffer;

sl_status sl_buffer_add(sl_buffer *buffer, const void *bytes, size_t count, sl_error *error);

/* A reader of a part is a struct that starts with this. Its handlers get tags without their
   namespaces, and may return SL_DONE to read no further. Either may be NULL. */
typedef struct sl_part sl_part;
struct sl_part {
  sl_feed *feed;
  sl_status (*start)(sl_part *part, const char *tag, const char **attributes, sl_error *error);
  sl_status (*end)(sl_part *part, const char *tag, sl_error *error);
  bool is_sheet;  /* and so is not kept in memory, and may be larger */
  sl_buffer text; /* of the v and t elements since sl_part_text was last called */
};

sl_status sl_part_read(sl_part *part, const char *path, sl_error *error);

/* Takes that text, on one line and with its escapes undone. It lasts until the handler returns. */
const char *sl_part_text(sl_part *part);

/* An attribute's value, or "". */
const char *sl_attribute(const char **attributes, const char *name);

static inline bool sl_is(const char *text, const char *word) {
  return *text == *word && strcmp(text, word) == 0;
}

#endif
