/* The job that turns a table's rows into columns. It reads every cell as a number, on all threads;
   a column that proves to be mostly words is then read again, as categories. */
#ifndef SL_PARSE_H
#define SL_PARSE_H

#include "io/table/dictionary.h"
#include "io/table/source.h"

typedef struct {
  char separator;
  size_t first_line, last_line;
  size_t width;
  const char *const *names;
  const char *marks;  /* each column's decimal mark */
  const char *kinds;  /* each column: c must be categories, t looks like text, - like numbers */
  const char *header; /* the header's line, which joined files repeat; or "" */
  size_t missing_count;
  const char *const *missing; /* more spellings of a missing value */
  bool verbatim;              /* every line is a row, and a quoted cell is text as it stands */
  bool is_grid;               /* the source says; see sl_cell_grid */
} sl_layout;

/* What a column held. Lines count from 1, and 0 is none. */
typedef struct {
  size_t numbers, words;
  size_t word_line; /* of the first word */
  char word[64];
  size_t absent_line; /* the first that ends before this column */
  size_t word_levels; /* the categories that are not numbers */
} sl_tally;

typedef struct {
  sl_job job;
  const sl_source *source;
  sl_layout layout;
  sl_column **columns;
  sl_tally *tallies;

  size_t *starts, *counts; /* where each chunk's rows go, and how many it had */
  size_t next;             /* the chunk to go on from */
  sl_dictionary *dictionaries;
} sl_parse;

/* `layout` is copied. */
sl_parse *sl_parse_start(const sl_source *source, const sl_layout *layout, sl_error *error);

#endif
