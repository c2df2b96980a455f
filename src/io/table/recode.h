/* Text in a named encoding, as UTF-8. */
#ifndef SL_RECODE_H
#define SL_RECODE_H

#include "io/table/feed.h"

/* `encoding` is one of iconv's names, and must outlast the feed. */
sl_feed *sl_recode_feed(sl_feed_input input, const char *encoding, sl_error *error);

#endif
