/* Passes over the compact rows of a gallery. They use integers, so every table gives one result. */
#ifndef FM_KERNELS_SCAN_H
#define FM_KERNELS_SCAN_H

#include <stddef.h>
#include <stdint.h>

enum { FM_SCAN_STEP = 16 };

typedef struct {
    /*
     * products[r] = rows[r] . query, for `count` packed rows. `length` is a multiple of
     * FM_SCAN_STEP, and the caller sees to it that no sum can overflow.
     */
    void (*products)(const int8_t *rows, size_t count, size_t length, const int16_t *query,
                     int32_t *products);

    /* The first of `count` packed rows that differs from `query` in at most `most` bits, or
     * `count`. */
    size_t (*find_near)(const uint64_t *rows, size_t count, size_t words, const uint64_t *query,
                        size_t most);
} fm_scan_kernels;

extern const fm_scan_kernels fm_scan_plain, fm_scan_vector;

/* The fastest table that this CPU runs. */
const fm_scan_kernels *fm_scan(void);

static inline size_t fm_hamming(const uint64_t *a, const uint64_t *b, size_t words)
{
    size_t bits = 0;
    for (size_t i = 0; i < words; i++)
        bits += (size_t)__builtin_popcountll(a[i] ^ b[i]);
    return bits;
}

#endif
