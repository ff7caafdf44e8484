#include "support/parallel.h"

#include <facemetric/tasks.h>

enum { ITEMS_PER_THREAD = 16 };

typedef struct {
    work_fn work;
    void *context;
    size_t first;
    arena *memories;
    void **results;
} batch;

static int work_on(void *shared, size_t index)
{
    const batch *items = shared;
    items->results[index] =
        items->work(items->context, items->first + index, &items->memories[index]);
    return 0;
}

void run_in_parallel(size_t count, size_t threads, work_fn work, take_fn take, void *context)
{
    const size_t most = threads * ITEMS_PER_THREAD;
    SCRATCH(scratch);
    batch items = {work, context, 0, arena_array(&scratch, most, sizeof(arena)),
                   arena_array(&scratch, most, sizeof(void *))};
    for (; items.first < count; items.first += most) {
        const size_t size = SMALLER(count - items.first, most);
        fm_run_tasks(size, threads, work_on, &items);
        for (size_t i = 0; i < size; i++) {
            take(context, items.first + i, items.results[i]);
            arena_free(&items.memories[i]);
        }
    }
}
