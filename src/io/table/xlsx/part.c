#include "io/table/xlsx/part.h"

#include "io/table/zip.h"

#include <expat.h>
#include <stdlib.h>
#include <strings.h>

enum { DEEPEST = 100, MOST_KEPT_GIGABYTES = 1 };

sl_status sl_buffer_add(sl_buffer *buffer, const void *bytes, size_t count, sl_error *error) {
  if (buffer->length + count >= buffer->room) { /* a byte stays spare, to end a string */
    const size_t room = 2 * (buffer->length + count) + 64;
    char *larger = realloc(buffer->bytes, room);
    if (!larger)
      return sl_out_of_memory(error);
    *buffer = (sl_buffer){larger, buffer->length, room};
  }
  memcpy(buffer->bytes + buffer->length, bytes, count);
  buffer->length += count;
  return SL_OK;
}

static const char *local_name(const char *name) {
  for (const char *at = name; *at; at++)
    if (*at == ':')
      return at + 1;
  return name;
}

const char *sl_attribute(const char **attributes, const char *name) {
  for (; *attributes; attributes += 2)
    if (sl_is(local_name(attributes[0]), name))
      return attributes[1];
  return "";
}

/* A workbook spells a control character, or an underscore that would mislead, like _x000D_. */
const char *sl_part_text(sl_part *part) {
  char *const text = part->text.bytes, *to = text;
  if (!text)
    return "";
  text[part->text.length] = '\0';
  part->text.length = 0;
  for (const char *at = text; *at; at++) {
    unsigned char byte = (unsigned char)*at;
    if (byte == '_' && strncmp(at, "_x00", 4) == 0 && at[4] < '8' &&
        strspn(at + 4, "0123456789ABCDEFabcdef") == 2 && at[6] == '_') {
      byte = (unsigned char)strtoul(at + 4, NULL, 16);
      at += 6;
    }
    *to++ = (char)(byte < ' ' ? ' ' : byte);
  }
  *to = '\0';
  return text;
}

typedef struct {
  sl_part *part;
  XML_Parser parser;
  sl_status status;
  sl_error *error;
  size_t depth;
  bool in_text, in_phonetic; /* the latter is a guide to pronouncing the text, and no part of it */
  size_t unparsed;           /* bytes since anything was found */
} reading;

static void settle(reading *self, sl_status status) {
  self->unparsed = 0;
  self->status = status;
  if (status != SL_OK)
    XML_StopParser(self->parser, XML_FALSE);
}

static sl_status too_long(const sl_feed *feed, sl_error *error) {
  return sl_fail(error, SL_INVALID, "%s has a cell or a tag of over %d MB, the limit", feed->name,
                 SL_MOST_LINE_MEGABYTES);
}

static void on_start(void *context, const char *name, const char **attributes) {
  reading *self = context;
  const char *tag = local_name(name);
  self->in_phonetic |= sl_is(tag, "rPh");
  self->in_text = !self->in_phonetic && (sl_is(tag, "v") || sl_is(tag, "t"));
  if (self->status != SL_OK)
    return;
  sl_part *part = self->part;
  if (++self->depth > DEEPEST)
    settle(self, sl_feed_damaged(part->feed, "its tags nest too deeply", self->error));
  else
    settle(self, part->start ? part->start(part, tag, attributes, self->error) : SL_OK);
}

static void on_end(void *context, const char *name) {
  reading *self = context;
  const char *tag = local_name(name);
  self->in_phonetic &= !sl_is(tag, "rPh");
  self->in_text = false;
  self->depth--;
  if (self->status == SL_OK && self->part->end)
    settle(self, self->part->end(self->part, tag, self->error));
}

static void on_text(void *context, const char *text, int length) {
  reading *self = context;
  sl_buffer *kept = &self->part->text;
  if (self->status == SL_OK && self->in_text && self->part->end)
    settle(self, kept->length >> 20 >= SL_MOST_LINE_MEGABYTES
                     ? too_long(self->part->feed, self->error)
                     : sl_buffer_add(kept, text, (size_t)length, self->error));
}

/* No workbook has one, and its entities could expand without end. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset) {
  (void)name, (void)system, (void)public, (void)has_subset;
  reading *self = context;
  settle(self, sl_feed_damaged(self->part->feed, "it declares a document type", self->error));
}

static sl_status check_size(const sl_part *part, size_t bytes, sl_error *error) {
  const int most = part->is_sheet ? SL_MOST_FED_GIGABYTES : MOST_KEPT_GIGABYTES;
  if (bytes >> 30 < (size_t)most)
    return SL_OK;
  return sl_fail(error, SL_INVALID, "%s: %s over %d GB when unpacked, the limit; save it as CSV",
                 part->feed->name, part->is_sheet ? "a sheet is" : "its text is", most);
}

static sl_status parse(reading *self, struct archive *archive, char *block, sl_error *error) {
  const sl_feed *feed = self->part->feed;
  XML_SetUserData(self->parser, self);
  XML_SetElementHandler(self->parser, on_start, on_end);
  XML_SetCharacterDataHandler(self->parser, on_text);
  XML_SetStartDoctypeDeclHandler(self->parser, on_doctype);
  for (size_t count = 1, total = 0; count > 0;) {
    if (sl_job_cancelled(&feed->job))
      return SL_CANCELLED;
    if (sl_archive_read(feed, archive, block, &count, error) > SL_DONE ||
        check_size(self->part, total += count, error) != SL_OK)
      return error->status;
    if ((self->unparsed += count) >> 20 > SL_MOST_LINE_MEGABYTES)
      return too_long(feed, error);
    if (XML_Parse(self->parser, block, (int)count, count == 0) == XML_STATUS_OK)
      continue;
    if (self->status != SL_OK)
      return self->status == SL_DONE ? SL_OK : self->status;
    const enum XML_Error code = XML_GetErrorCode(self->parser);
    return code == XML_ERROR_NO_MEMORY ? sl_out_of_memory(error)
                                       : sl_feed_damaged(feed, XML_ErrorString(code), error);
  }
  return SL_OK;
}

static sl_status find_and_parse(reading *self, const char *path, sl_pool *pool, sl_error *error) {
  const sl_feed *feed = self->part->feed;
  char *block = SL_ALLOC(pool, char, SL_FEED_BLOCK);
  struct archive *archive = sl_archive_open(feed, true, pool, error);
  if (!archive)
    return error->status;
  const char *member;
  size_t size;
  sl_status status;
  while ((status = sl_archive_next(feed, archive, &member, &size, error)) == SL_OK)
    if (strcasecmp(member, path) == 0)
      return check_size(self->part, size, error) == SL_OK ? parse(self, archive, block, error)
                                                          : error->status;
  return status == SL_DONE ? sl_feed_damaged(feed, "a part is missing", error) : status;
}

sl_status sl_part_read(sl_part *part, const char *path, sl_error *error) {
  reading self = {.part = part, .parser = XML_ParserCreate(NULL), .error = error};
  sl_pool scratch = {0};
  const sl_status status =
      self.parser ? find_and_parse(&self, path, &scratch, error) : sl_out_of_memory(error);
  sl_pool_free(&scratch);
  XML_ParserFree(self.parser);
  free(part->text.bytes);
  part->text = (sl_buffer){0};
  return status;
}
