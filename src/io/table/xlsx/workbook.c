#include "io/table/xlsx/workbook.h"

#include "io/table/xlsx/dates.h"
#include "io/table/xlsx/sheet.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_SHEETS = 1000 };

typedef struct {
  const char *name, *id;
  const char *path; /* NULL for a chart */
  bool hidden;
  sl_sheet_content content;
} sheet_entry;

typedef struct {
  sl_part part;
  sl_book book;
  const char *folder; /* what paths are relative to */
  const char *main_path, *strings_path, *styles_path;
  size_t sheet_count;
  sheet_entry sheets[MOST_SHEETS];
} workbook;

static sl_pool *pool_of(const workbook *self) {
  return &self->part.feed->job.object.pool;
}

/* A string that lasts as long as the feed; "" if there is no memory for it. */
__attribute__((format(printf, 2, 3))) static const char *kept(workbook *self, const char *format,
                                                              ...) {
  char text[PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  const char *copy = sl_pool_string(pool_of(self), text);
  return copy ? copy : "";
}

static sl_status check_memory(const workbook *self, sl_error *error) {
  return pool_of(self)->failed ? sl_out_of_memory(error) : SL_OK;
}

/* Where the path of a related part is kept, if it is wanted. */
static const char **path_for(workbook *self, const char *type, const char *id) {
  for (size_t i = 0; i < self->sheet_count; i++)
    if (sl_is(type, "/worksheet") && sl_is(self->sheets[i].id, id))
      return &self->sheets[i].path;
  return sl_is(type, "/officeDocument")  ? &self->main_path
         : sl_is(type, "/sharedStrings") ? &self->strings_path
         : sl_is(type, "/styles")        ? &self->styles_path
                                         : NULL;
}

static sl_status start_relation(sl_part *part, const char *tag, const char **attributes,
                                sl_error *error) {
  workbook *self = (workbook *)part;
  const char *type = strrchr(sl_attribute(attributes, "Type"), '/');
  const char *target = sl_attribute(attributes, "Target");
  const char **path = type && sl_is(tag, "Relationship")
                          ? path_for(self, type, sl_attribute(attributes, "Id"))
                          : NULL;
  if (path && !*path)
    *path =
        *target == '/' ? kept(self, "%s", target + 1) : kept(self, "%s%s", self->folder, target);
  return check_memory(self, error);
}

static bool is_set(const char **attributes, const char *name) {
  return sl_is(sl_attribute(attributes, name), "1") ||
         sl_is(sl_attribute(attributes, name), "true");
}

static sl_status start_in_main(sl_part *part, const char *tag, const char **attributes,
                               sl_error *error) {
  workbook *self = (workbook *)part;
  self->book.from_1904 |= sl_is(tag, "workbookPr") && is_set(attributes, "date1904");
  self->book.awaits_computing |= sl_is(tag, "calcPr") && is_set(attributes, "fullCalcOnLoad");
  if (!sl_is(tag, "sheet"))
    return SL_OK;
  if (self->sheet_count == MOST_SHEETS)
    return sl_fail(error, SL_INVALID, "%s has over %d sheets, the limit", part->feed->name,
                   MOST_SHEETS);
  self->sheets[self->sheet_count++] =
      (sheet_entry){.name = kept(self, "%s", sl_attribute(attributes, "name")),
                    .id = kept(self, "%s", sl_attribute(attributes, "id")),
                    .hidden = strstr(sl_attribute(attributes, "state"), "idden") != NULL};
  return check_memory(self, error);
}

static sl_status end_string(sl_part *part, const char *tag, sl_error *error) {
  sl_book *book = &((workbook *)part)->book;
  if (!sl_is(tag, "si"))
    return SL_OK;
  const char *text = sl_part_text(part);
  if (sl_buffer_add(&book->string_starts, &book->strings.length, sizeof(size_t), error) != SL_OK)
    return error->status;
  return sl_buffer_add(&book->strings, text, strlen(text) + 1, error);
}

/* The package names its main part, that names the sheets, and its relations give their paths. */
static sl_status find_parts(workbook *self, sl_error *error) {
  self->folder = "";
  self->part.start = start_relation;
  sl_status status = sl_part_read(&self->part, "_rels/.rels", error);
  if (status != SL_OK || !self->main_path)
    return status;
  self->part.start = start_in_main;
  status = sl_part_read(&self->part, self->main_path, error);
  if (status != SL_OK || self->sheet_count == 0)
    return status;
  const char *slash = strrchr(self->main_path, '/'), *file = slash ? slash + 1 : self->main_path;
  self->folder = kept(self, "%.*s", (int)(file - self->main_path), self->main_path);
  const char *relations = kept(self, "%s_rels/%s.rels", self->folder, file);
  self->part.start = start_relation;
  return pool_of(self)->failed ? sl_out_of_memory(error)
                               : sl_part_read(&self->part, relations, error);
}

static sl_status read_shared_parts(workbook *self, sl_error *error) {
  self->part.start = NULL;
  self->part.end = end_string;
  const sl_status status =
      self->strings_path ? sl_part_read(&self->part, self->strings_path, error) : SL_OK;
  return status == SL_OK && self->styles_path
             ? sl_styles_read(self->part.feed, self->styles_path, &self->book.styles, error)
             : status;
}

static void list_sheet(const workbook *self, const sheet_entry *sheet) {
  sl_cell_grid *grid = &self->part.feed->grid;
  grid->sheets[grid->sheet_count++] = sheet->name;
}

/* Like the next, it lists the sheets to choose from if it finds none. */
static const sheet_entry *sheet_called(const workbook *self, const char *name) {
  for (size_t i = 0; i < self->sheet_count; i++)
    if (strcasecmp(self->sheets[i].name, name) == 0)
      return &self->sheets[i];
  char *end;
  const size_t number = *name == '@' ? strtoul(name + 1, &end, 10) : 0;
  if (number >= 1 && number <= self->sheet_count && !*end)
    return &self->sheets[number - 1];
  for (size_t i = 0; i < self->sheet_count; i++)
    list_sheet(self, &self->sheets[i]);
  return NULL;
}

static const sheet_entry *fullest_sheet(const workbook *self) {
  const sheet_entry *best = &self->sheets[0];
  size_t equals = 0;
  for (size_t i = 0; i < self->sheet_count; i++) {
    const sheet_entry *sheet = &self->sheets[i];
    equals = sheet->content > best->content ? 1 : equals + (sheet->content == best->content);
    best = sheet->content > best->content ? sheet : best;
  }
  const bool is_clear = equals == 1 || best->content == SL_SHEET_EMPTY;
  for (size_t i = 0; i < self->sheet_count; i++) {
    const sheet_entry *sheet = &self->sheets[i];
    if (is_clear ? sheet != best && sheet->content != SL_SHEET_EMPTY
                 : sheet->content == best->content)
      list_sheet(self, sheet);
  }
  return is_clear ? best : NULL;
}

static sl_status write_chosen(workbook *self, const char *name, sl_error *error) {
  sl_feed *feed = self->part.feed;
  sl_status status = find_parts(self, error);
  if (status != SL_OK)
    return status;
  if (self->sheet_count == 0)
    return sl_fail(error, SL_INVALID, "%s is a document, but no workbook", feed->name);
  status = read_shared_parts(self, error);
  for (size_t i = 0; i < self->sheet_count && status == SL_OK; i++) {
    sheet_entry *sheet = &self->sheets[i];
    if (!name && self->sheet_count > 1 && sheet->path && !sheet->hidden)
      status = sl_sheet_survey(&self->book, sheet->path, &sheet->content, error);
  }
  if (status != SL_OK)
    return status;
  const sheet_entry *chosen = name ? sheet_called(self, name) : fullest_sheet(self);
  feed->grid.sheet = chosen ? chosen->name : NULL;
  return chosen && chosen->path ? sl_sheet_write(&self->book, chosen->path, error) : SL_OK;
}

sl_status sl_workbook_write(sl_feed *feed, const char *sheet, sl_error *error) {
  workbook *self = SL_ALLOC(&feed->job.object.pool, workbook, 1);
  feed->grid.sheets = SL_ALLOC(&feed->job.object.pool, const char *, MOST_SHEETS);
  if (feed->job.object.pool.failed)
    return sl_out_of_memory(error);
  self->part.feed = self->book.feed = feed;
  feed->grid.width = 1;
  const sl_status status = write_chosen(self, sheet, error);
  free(self->book.strings.bytes);
  free(self->book.string_starts.bytes);
  free(self->book.styles.bytes);
  return status == SL_OK ? SL_DONE : status;
}
