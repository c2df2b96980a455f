#include "io/table/xlsx/dates.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { FORMAT_COUNT = 1 << 16 };

/* The first letter or digit that stands for part of the value decides, but for m: minutes come with
   seconds, and months do not. Quotes, brackets and the signs \ _ * hide what is only shown. */
static sl_style style_of_code(const char *code) {
  bool has_m = false;
  for (const char *at = code; *at; at++) {
    const bool is_elapsed =
        at[0] == '[' && at[1] && strchr("hHmMsS", at[1]) && (at[2] == ']' || at[2] == at[1]);
    if (is_elapsed || strchr("hHsS", *at))
      return SL_STYLE_TIME;
    if (strchr("yYdD", *at))
      return SL_STYLE_DATE;
    if (strchr("0#?;", *at))
      break;
    has_m |= *at == 'm' || *at == 'M';
    if (*at == '"' || *at == '[')
      at = strchr(at + 1, *at == '"' ? '"' : ']');
    else if (strchr("\\_*", *at) && at[1])
      at++;
    if (!at)
      break;
  }
  return has_m ? SL_STYLE_DATE : SL_STYLE_NUMBER;
}

typedef struct {
  sl_part part;
  sl_buffer *styles;
  bool in_formats, in_cell_styles;
  char formats[FORMAT_COUNT]; /* an sl_style for each number format */
} styles_part;

static sl_status start_tag(sl_part *part, const char *tag, const char **attributes,
                           sl_error *error) {
  styles_part *self = (styles_part *)part;
  self->in_formats |= sl_is(tag, "numFmts");
  self->in_cell_styles |= sl_is(tag, "cellXfs");
  const size_t id = strtoul(sl_attribute(attributes, "numFmtId"), NULL, 10);
  if (self->in_formats && sl_is(tag, "numFmt") && id < FORMAT_COUNT)
    self->formats[id] = (char)style_of_code(sl_attribute(attributes, "formatCode"));
  if (self->in_cell_styles && sl_is(tag, "xf"))
    return sl_buffer_add(self->styles, &self->formats[id < FORMAT_COUNT ? id : 0], 1, error);
  return SL_OK;
}

static sl_status end_tag(sl_part *part, const char *tag, sl_error *error) {
  (void)error;
  ((styles_part *)part)->in_formats &= !sl_is(tag, "numFmts");
  return sl_is(tag, "cellXfs") ? SL_DONE : SL_OK;
}

sl_status sl_styles_read(sl_feed *feed, const char *path, sl_buffer *styles, sl_error *error) {
  /* The formats that need no declaring; those from 27 to 36 and from 50 are East Asian. */
  static const struct {
    size_t first, last;
    sl_style style;
  } built_in[] = {{14, 17, SL_STYLE_DATE}, {18, 21, SL_STYLE_TIME}, {22, 22, SL_STYLE_DATE},
                  {27, 31, SL_STYLE_DATE}, {32, 35, SL_STYLE_TIME}, {36, 36, SL_STYLE_DATE},
                  {45, 47, SL_STYLE_TIME}, {50, 58, SL_STYLE_DATE}};
  styles_part self = {.part = {.feed = feed, .start = start_tag, .end = end_tag}, .styles = styles};
  for (size_t i = 0; i < sizeof built_in / sizeof *built_in; i++)
    memset(self.formats + built_in[i].first, (int)built_in[i].style,
           built_in[i].last - built_in[i].first + 1);
  return sl_part_read(&self.part, path, error);
}

enum {
  DAY_OF_1970 = 25569,
  DAY_OF_1904 = 1462,
  DAY_OF_10000 = 2958466,
  FALSE_LEAP_DAY = 60, /* spreadsheets count a 29 February 1900 */
  DAY_SECONDS = 86400
};

bool sl_date_write(double days, sl_style style, bool from_1904, char *text) {
  if (style == SL_STYLE_NUMBER || !(days >= 0 && days < DAY_OF_10000))
    return false;
  const long long milliseconds = llround(days * DAY_SECONDS * 1000);
  long long seconds = milliseconds / 1000;
  if (style == SL_STYLE_DATE) {
    const long long shift = from_1904 ? DAY_OF_1904 : days < FALSE_LEAP_DAY;
    const time_t moment = (time_t)(seconds + (shift - DAY_OF_1970) * DAY_SECONDS);
    struct tm calendar;
    text += strftime(text, SL_DATE_ROOM, "%Y-%m-%d", gmtime_r(&moment, &calendar));
    if (milliseconds % (DAY_SECONDS * 1000LL) == 0)
      return true;
    *text++ = ' ';
    seconds %= DAY_SECONDS;
  }
  text += sprintf(text, "%02lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (milliseconds % 1000 != 0)
    sprintf(text, ".%03lld", milliseconds % 1000);
  return true;
}
