#ifndef SL_SETUP_H
#define SL_SETUP_H

/* Call once, first: stops GSL from aborting on an error, and leaves all threading to OpenMP. */
void sl_setup(void);

#endif
