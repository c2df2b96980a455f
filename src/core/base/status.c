#include "core/base/status.h"

#include <stdarg.h>
#include <stdio.h>

sl_status sl_fail(sl_error *error, sl_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->status = status;
  return status;
}

sl_status sl_out_of_memory(sl_error *error) {
  return sl_fail(error, SL_NO_MEMORY, "not enough memory");
}
