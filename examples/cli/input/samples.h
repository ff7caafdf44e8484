/* The pictures or vectors that a command works on. */
#ifndef CLI_SAMPLES_H
#define CLI_SAMPLES_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *file;
    const char *name;             /* for people: the file, with a vector's row after it */
    const char *label, *metadata; /* NULL for none */
    const float *points;
    const float *vector; /* NULL for a picture */
    size_t row;
    uint32_t length;
    uint8_t point_count;
    bool unreadable; /* it stands for a folder or an array that gave nothing */
} sample;

typedef struct {
    sample *items;
    size_t count;
} sample_list;

/* Two samples, by their place in a list. */
typedef struct {
    size_t first, second;
    bool same;
} sample_pair;

static inline sample *add_sample(arena *memory, sample_list *samples, const char *file)
{
    sample *added = APPEND(memory, samples->items, samples->count);
    *added = (sample){.file = file, .name = file};
    return added;
}

#endif
