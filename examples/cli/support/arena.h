/* Memory that is freed all at once. Where there is none left, the command ends with an error. */
#ifndef CLI_ARENA_H
#define CLI_ARENA_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(position)                                                                      \
    __attribute__((format(printf, position, (position) + 1), nonnull(position)))

/* Starts as {0}. One thread at a time. */
typedef struct {
    struct arena_block *newest;
} arena;

/* Declares an arena that is freed at the end of its block. */
#define SCRATCH(name) __attribute__((cleanup(arena_free))) arena name = {0}

/* Zeroed room for `count` items of `size` bytes. */
void *arena_array(arena *memory, size_t count, size_t size) __attribute__((returns_nonnull));

/* As realloc(), for NULL or an array of this arena. */
void *arena_resize(arena *memory, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Makes room for one more, zeroed, in an array that grows from NULL by single items. It may move.
 */
void *arena_extend(arena *memory, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

char *arena_format(arena *memory, const char *format, ...) PRINTF_LIKE(2);

/* Leaves the arena empty, and fit for use. */
void arena_free(arena *memory);

/* Adds a zeroed item to such a growing array, and gives its address. */
#define APPEND(memory, items, count)                                                               \
    ((items) = arena_extend(memory, items, count, sizeof *(items)), &(items)[(count)++])

#endif
