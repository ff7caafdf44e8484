/*
 * Both scans wait for memory, not for arithmetic, so they ask for their rows well ahead. A core
 * also gets more from several streams than from one.
 */
#include "kernels/scan.h"
#include "kernels/vector.h"

enum { CACHE_LINE = 64, PREFETCH_BYTES = 2048, STREAMS = 4 };

/* The products of FM_SCAN_STEP values, summed in twos. */
FM_INLINE i32x8 multiply_pairs(const int8_t *codes, const int16_t *query)
{
#ifdef __AVX2__
    return (i32x8)_mm256_madd_epi16(_mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)codes)),
                                    _mm256_loadu_si256((const void *)query));
#else
    i32x8 sums;
    for (int lane = 0; lane < FM_LANES; lane++)
        sums[lane] = codes[lane] * query[lane] + codes[lane + FM_LANES] * query[lane + FM_LANES];
    return sums;
#endif
}

/* Of `streams` rows that lie `apart`, which share each load of the query. */
FM_INLINE void multiply_rows(const int8_t *rows, size_t streams, size_t apart, size_t length,
                             const int16_t *query, int32_t *sums)
{
    i32x8 lanes[STREAMS] = {0};
    for (size_t i = 0; i < length; i += FM_SCAN_STEP) {
        FM_UNROLL
        for (size_t row = 0; row < streams; row++) {
            if (i % CACHE_LINE == 0)
                fm_prefetch(rows + row * apart * length + i, PREFETCH_BYTES / 2);
            lanes[row] += multiply_pairs(rows + row * apart * length + i, query + i);
        }
    }
    const i32x8 halves = i32x8_add_neighbours(i32x8_add_neighbours(lanes[0], lanes[1]),
                                              i32x8_add_neighbours(lanes[2], lanes[3]));
    const i32x8 totals = i32x8_add_neighbours(halves, halves);
    FM_UNROLL
    for (size_t row = 0; row < streams; row++)
        sums[row * apart] = totals[row];
}

static void products(const int8_t *rows, size_t count, size_t length, const int16_t *query,
                     int32_t *sums)
{
    const size_t apart = count / STREAMS;
    for (size_t row = 0; row < apart; row++)
        multiply_rows(rows + row * length, STREAMS, apart, length, query, sums + row);
    for (size_t row = STREAMS * apart; row < count; row++)
        multiply_rows(rows + row * length, 1, 0, length, query, sums + row);
}

FM_INLINE size_t find_in(const uint64_t *rows, size_t count, size_t words, const uint64_t *query,
                         size_t most)
{
    for (size_t row = 0; row < count; row++) {
        fm_prefetch(rows + row * words, PREFETCH_BYTES);
        if (fm_hamming(rows + row * words, query, words) <= most)
            return row;
    }
    return count;
}

/* With a constant number of words, the query stays in registers. */
static size_t find_near(const uint64_t *rows, size_t count, size_t words, const uint64_t *query,
                        size_t most)
{
    switch (words) {
    case 1:
        return find_in(rows, count, 1, query, most);
    case 2:
        return find_in(rows, count, 2, query, most);
    case 4:
        return find_in(rows, count, 4, query, most);
    case 5:
        return find_in(rows, count, 5, query, most);
    case 8:
        return find_in(rows, count, 8, query, most);
    default:
        return find_in(rows, count, words, query, most);
    }
}

const fm_scan_kernels fm_scan_vector = {products, find_near};
