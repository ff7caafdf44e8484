/*
 * Compiled once for each instruction set, as FM_PANEL_NAME. A tile of ROWS rows by COLUMNS vectors
 * of probes stays in registers. Each step spreads four codes of a row over a vector, and adds their
 * products with four codes of each probe.
 */
#include "kernels/panel.h"
#include "kernels/vector.h"

#if defined(__AVX512BW__)
enum { LANES = 16, COLUMNS = 4 };
#elif defined(__AVX2__)
enum { LANES = 8, COLUMNS = 2 };
#else
enum { LANES = 4, COLUMNS = 4 };
#endif

#ifdef __aarch64__
#include <arm_neon.h>
#endif

#ifndef FM_PANEL_NAME
#define FM_PANEL_NAME fm_panel_vector
#endif

enum { ROWS = 4, TILE_PROBES = COLUMNS * LANES };

typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t))));

FM_INLINE lanes add_products(lanes sums, lanes probes, lanes row)
{
#if defined(__AVX512VNNI__)
    return (lanes)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)probes, (__m512i)row);
#elif defined(__AVX512BW__)
    return sums + (lanes)_mm512_madd_epi16(_mm512_maddubs_epi16((__m512i)probes, (__m512i)row),
                                           _mm512_set1_epi16(1));
#elif defined(__AVX2__)
    return sums + (lanes)_mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)probes, (__m256i)row),
                                           _mm256_set1_epi16(1));
#elif defined(__ARM_FEATURE_DOTPROD)
    return vdotq_s32(sums, (int8x16_t)probes, (int8x16_t)row);
#elif defined(__aarch64__)
    const int8x16_t a = (int8x16_t)probes, b = (int8x16_t)row;
    return vpadalq_s16(sums,
                       vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b)));
#else
    for (int lane = 0; lane < LANES; lane++)
        for (int shift = 0; shift < 32; shift += 8)
            sums[lane] += (int8_t)(probes[lane] >> shift) * (int8_t)(row[lane] >> shift);
    return sums;
#endif
}

/* Not inlined, so that its sums have the registers to themselves. */
static __attribute__((noinline)) void multiply_tile(const uint8_t *probes,
                                                    const int8_t *const codes[ROWS], size_t length,
                                                    int32_t (*products)[FM_PANEL_PROBES],
                                                    size_t first)
{
    lanes sums[ROWS * COLUMNS] = {0};
    for (size_t i = 0; i < length; i += FM_PANEL_DEPTH) {
        FM_UNROLL
        for (size_t k = 0; k < (size_t)ROWS * COLUMNS; k++) {
            lanes column;
            int32_t four = 0;
            memcpy(&column, probes + i * FM_PANEL_PROBES + k % COLUMNS * sizeof column,
                   sizeof column);
            memcpy(&four, codes[k / COLUMNS] + i, sizeof four);
            sums[k] = add_products(sums[k], column, (lanes){0} + four);
        }
    }
    FM_UNROLL
    for (size_t k = 0; k < (size_t)ROWS * COLUMNS; k++) {
        const lanes sum = sums[k];
        memcpy(products[k / COLUMNS] + first + k % COLUMNS * LANES, &sum, sizeof sum);
    }
}

FM_INLINE void judge_row(const fm_panel *panel, fm_panel_row row, const int32_t *products,
                         fm_panel_result *restrict result)
{
    int near = 0;
    for (size_t probe = 0; probe < FM_PANEL_PROBES; probe++)
        near |= fm_panel_is_near(panel, probe, row, products[probe] - row.excess);
    result->near = near;
    for (size_t probe = 0; near && probe < FM_PANEL_PROBES; probe++) {
        result->products[probe] = products[probe] - row.excess;
        result->is_near[probe] =
            (uint8_t)fm_panel_is_near(panel, probe, row, products[probe] - row.excess);
    }
}

FM_PANEL_KERNEL(FM_PANEL_NAME)
{
    for (size_t top = 0; top < count; top += ROWS) {
        const int8_t *tile[ROWS];
        for (size_t row = 0; row < ROWS; row++)
            tile[row] = codes + (top + row < count ? top + row : top) * length;
        _Alignas(lanes) int32_t products[ROWS][FM_PANEL_PROBES];
        for (size_t first = 0; first < FM_PANEL_PROBES; first += TILE_PROBES)
            multiply_tile(panel->codes + first * FM_PANEL_DEPTH, tile, length, products, first);
        for (size_t row = 0; row < ROWS && top + row < count; row++)
            judge_row(panel, rows[top + row], products[row], &results[top + row]);
    }
}
