/* Work on many items on several threads, with the results taken in order. */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include "support/arena.h"

#include <stdbool.h>

typedef struct {
    size_t first, end; /* the items */
    size_t threads;
    size_t lead; /* how many items may be begun and not yet taken; 0 for a few dozen a thread */
    void *context;

    /* Runs on any thread. Its result lives in `memory`, which lasts until it has been taken. */
    void *(*work)(void *context, size_t item, arena *memory);

    /* Runs for one item at a time. After false no item is begun, but all that were are taken. */
    bool (*take)(void *context, size_t item, void *result);
} pipeline;

/* Gives the first item that was not begun. */
size_t pipeline_run(const pipeline *plan);

#endif
