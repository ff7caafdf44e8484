#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

struct fm_arena_block {
    struct fm_arena_block *older;
    void (*release)(void *); /* if it is set, it is called with `adopted` */
    void *adopted;
    max_align_t payload[];
};

static const size_t LARGEST_BLOCK = PTRDIFF_MAX / 2;

static void *checked(void *block, size_t bytes)
{
    if (!block)
        fm_error_set("out of memory: %zu bytes could not be allocated", bytes);
    return block;
}

void *fm_alloc(size_t count, size_t size)
{
    const size_t bytes = fm_product(count, size);
    return checked(bytes <= LARGEST_BLOCK ? calloc(1, FM_MAX(bytes, 1)) : NULL, bytes);
}

void *fm_grow(void *array, size_t *capacity, size_t needed, size_t size)
{
    if (array && needed <= *capacity)
        return array;
    const size_t grown_capacity = FM_MAX(needed, *capacity + *capacity / 2 + 8);
    const size_t bytes = fm_product(grown_capacity, size);
    void *grown = checked(bytes <= LARGEST_BLOCK ? realloc(array, FM_MAX(bytes, 1)) : NULL, bytes);
    if (grown)
        *capacity = grown_capacity;
    return grown;
}

void *fm_arena_alloc(fm_arena *arena, size_t count, size_t size)
{
    const size_t bytes = FM_MIN(fm_product(count, size), LARGEST_BLOCK);
    struct fm_arena_block *block = fm_alloc(1, sizeof *block + bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->older = arena->newest;
    arena->newest = block;
    return block->payload;
}

void *fm_arena_copy(fm_arena *arena, const void *source, size_t count, size_t size)
{
    void *copy = fm_arena_alloc(arena, count, size);
    if (copy && count > 0)
        memcpy(copy, source, count * size);
    return copy;
}

char *fm_arena_string(fm_arena *arena, const char *text)
{
    return fm_arena_copy(arena, text, strlen(text) + 1, 1);
}

fm_status_t fm_arena_adopt(fm_arena *arena, void *object, void (*release)(void *))
{
    if (!fm_arena_alloc(arena, 0, 1)) {
        release(object);
        return FM_ERROR_MEMORY;
    }
    arena->newest->release = release;
    arena->newest->adopted = object;
    return FM_OK;
}

void fm_arena_free(fm_arena *arena)
{
    while (arena->newest) {
        struct fm_arena_block *older = arena->newest->older;
        if (arena->newest->release)
            arena->newest->release(arena->newest->adopted);
        free(arena->newest);
        arena->newest = older;
    }
    arena->failed = false;
}
