/* The cores and the memory that this process may use, which on a cluster are not the machine's. */
#ifndef SL_RESOURCES_H
#define SL_RESOURCES_H

/* In bytes: the machine's memory, or the least limit of this process's control groups. */
double sl_usable_memory(void);

/* With OMP_PROC_BIND or OMP_PLACES, OpenMP binds the thread that loads it to one place, and every
   child would inherit that. This gives the calling thread all the places. */
void sl_unbind_thread(void);

#endif
