#include "support/arena.h"

#include "support/console.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *older;
    max_align_t contents[];
};

static size_t block_size(size_t count, size_t size)
{
    const size_t most = SIZE_MAX - sizeof(struct arena_block);
    return size > 0 && count > most / size ? SIZE_MAX : sizeof(struct arena_block) + count * size;
}

static struct arena_block *require(struct arena_block *block, size_t bytes)
{
    char reason[sizeof "out of memory: the system refused another 18446744073709551615 bytes"];
    if (!block) {
        snprintf(reason, sizeof reason, "out of memory: the system refused another %zu bytes",
                 bytes);
        give_up(reason);
    }
    return block;
}

void *arena_array(arena *memory, size_t count, size_t size)
{
    const size_t bytes = block_size(count, size);
    struct arena_block *block = require(calloc(1, bytes), bytes);
    block->older = memory->newest;
    memory->newest = block;
    return block->contents;
}

void *arena_resize(arena *memory, void *items, size_t count, size_t size)
{
    if (!items)
        return arena_array(memory, count, size);
    struct arena_block **link = &memory->newest;
    while ((void *)(*link)->contents != items)
        link = &(*link)->older;
    const size_t bytes = block_size(count, size);
    *link = require(realloc(*link, bytes), bytes);
    return (*link)->contents;
}

/* The capacity is the next power of two, so it need not be stored. */
void *arena_extend(arena *memory, void *items, size_t count, size_t size)
{
    if (count == 0)
        return arena_array(memory, 1, size);
    char *room = count & (count - 1) ? items : arena_resize(memory, items, 2 * count, size);
    memset(room + count * size, 0, size);
    return room;
}

char *arena_format(arena *memory, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start on later passes */
    const size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = arena_array(memory, size, 1);
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}

void arena_free(arena *memory)
{
    while (memory->newest) {
        struct arena_block *block = memory->newest;
        memory->newest = block->older;
        free(block);
    }
}
