/* The CPUs that the command may use, and OpenBLAS's threads on them. */
#ifndef CLI_CPUS_H
#define CLI_CPUS_H

#include <stddef.h>

size_t usable_cpus(void);

/* Does nothing in a build without training. */
void set_blas_threads(size_t threads);

#endif
