/* Work on many items on the library's threads, with the results taken in order. */
#ifndef CLI_PARALLEL_H
#define CLI_PARALLEL_H

#include "support/arena.h"

/* Runs on any thread. Its result lives in `memory`, which lasts until it has been taken. */
typedef void *(*work_fn)(void *context, size_t item, arena *memory);

/* Runs for one item at a time. */
typedef void (*take_fn)(void *context, size_t item, void *result);

void run_in_parallel(size_t count, size_t threads, work_fn work, take_fn take, void *context);

#endif
