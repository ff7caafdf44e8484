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

FM_INLINE int32_t product(const int8_t *row, const int16_t *query, size_t length)
{
    i32x8 sums = {0};
    size_t i = 0;
    for (; i + CACHE_LINE <= length; i += CACHE_LINE) {
        fm_prefetch(row + i, PREFETCH_BYTES / 2);
        FM_UNROLL
        for (size_t step = 0; step < CACHE_LINE; step += FM_SCAN_STEP)
            sums += multiply_pairs(row + i + step, query + i + step);
    }
    for (; i < length; i += FM_SCAN_STEP)
        sums += multiply_pairs(row + i, query + i);
    int32_t sum = 0;
    for (int lane = 0; lane < FM_LANES; lane++)
        sum += sums[lane];
    return sum;
}

static void products(const int8_t *rows, size_t count, size_t length, const int16_t *query,
                     int32_t *sums)
{
    const size_t apart = (count + STREAMS - 1) / STREAMS;
    for (size_t first = 0; first < apart; first++)
        for (size_t row = first; row < count; row += apart)
            sums[row] = product(rows + row * length, query, length);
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
