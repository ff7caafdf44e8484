#include "kernels/scan.h"

static void products(const int8_t *rows, size_t count, size_t length, const int16_t *query,
                     int32_t *sums)
{
    for (size_t row = 0; row < count; row++) {
        int32_t sum = 0;
        for (size_t i = 0; i < length; i++)
            sum += rows[row * length + i] * query[i];
        sums[row] = sum;
    }
}

static size_t find_near(const uint64_t *rows, size_t count, size_t words, const uint64_t *query,
                        size_t most)
{
    size_t row = 0;
    while (row < count && fm_hamming(rows + row * words, query, words) > most)
        row++;
    return row;
}

const fm_scan_kernels fm_scan_plain = {products, find_near};
