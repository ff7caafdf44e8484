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

void *arena_array(arena *memory, size_t count, size_t size)
{
    struct arena_block *block = NULL;
    if (size == 0 || count <= (SIZE_MAX - sizeof *block) / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block)
        give_up("out of memory");
    block->older = memory->newest;
    memory->newest = block;
    return block->contents;
}

/* The capacity is the next power of two, so it need not be stored. */
void *arena_extend(arena *memory, void *items, size_t count, size_t size)
{
    if (count == 0)
        return arena_array(memory, 1, size);
    if (count & (count - 1))
        return items;
    return memcpy(arena_array(memory, 2 * count, size), items, count * size);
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
