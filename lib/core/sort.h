/* Order statistics of floats. */
#ifndef FM_CORE_SORT_H
#define FM_CORE_SORT_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static inline int fm_by_rising_float(const void *first, const void *second)
{
    const float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

static inline void fm_sort_floats(float *values, size_t count)
{
    qsort(values, count, sizeof *values, fm_by_rising_float);
}

/* The value that this share of them, below 1, comes before. It sorts the one or more values. */
static inline float fm_quantile(float *values, size_t count, double share)
{
    fm_sort_floats(values, count);
    return values[(size_t)(share * (double)count)];
}

typedef struct {
    uint64_t key;
    uint32_t item;
} fm_keyed;

/* For qsort(): by key, and then by item. */
static inline int fm_by_key(const void *first, const void *second)
{
    const fm_keyed *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->item > b->item) - (a->item < b->item);
}

#endif
