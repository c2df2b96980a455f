#include "core/base/setup.h"

#include <gsl/gsl_errno.h>

void openblas_set_num_threads(int count);

void sl_setup(void) {
  gsl_set_error_handler_off();
  openblas_set_num_threads(1);
}
