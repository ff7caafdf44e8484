/*
 * Allocation. All memory comes zeroed, sizes are checked for overflow, and a failure sets the error
 * sentence. An arena frees all of its blocks at once and remembers a failure, so that a function
 * can allocate everything, check once, and leave by one path:
 *
 *     fm_arena scratch = {0};
 *     float *mean = FM_NEW(&scratch, float, columns);
 *     float *rows = FM_NEW_MATRIX(&scratch, float, count, columns);
 *     const fm_status_t status = scratch.failed ? FM_ERROR_MEMORY : work(mean, rows);
 *     fm_arena_free(&scratch);
 */
#ifndef FM_CORE_MEMORY_H
#define FM_CORE_MEMORY_H

#include "core/status.h"

typedef struct {
    struct fm_arena_block *newest;
    bool failed;
} fm_arena;

#define FM_NEW(arena, type, count) ((type *)fm_arena_alloc(arena, count, sizeof(type)))
#define FM_NEW_MATRIX(arena, type, rows, columns) FM_NEW(arena, type, fm_product(rows, columns))

/* a x b, or SIZE_MAX, which no allocation grants, where that overflows. */
static inline size_t fm_product(size_t a, size_t b)
{
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

/* A block for free(). A count of 0 gives a valid pointer too. */
void *fm_alloc(size_t count, size_t size);

/*
 * Returns `array` with space for `needed` elements, growing it geometrically; the new space is not
 * zeroed. After a failure the result is NULL, and `array` and `*capacity` stand as they were.
 */
void *fm_grow(void *array, size_t *capacity, size_t needed, size_t size);

void *fm_arena_alloc(fm_arena *arena, size_t count, size_t size);
void *fm_arena_copy(fm_arena *arena, const void *source, size_t count, size_t size);
char *fm_arena_string(fm_arena *arena, const char *text);

/* Has `release` called on `object` when the arena is freed, or at once if memory is short. */
fm_status_t fm_arena_adopt(fm_arena *arena, void *object, void (*release)(void *));

/* Frees every block, and leaves the arena empty and usable. */
void fm_arena_free(fm_arena *arena);

#endif
