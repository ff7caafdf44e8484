#include "kernels/filter.h"
#include "kernels/vector.h"

typedef uint64_t u64x4 __attribute__((vector_size(32)));
typedef uint8_t u8x16 __attribute__((vector_size(16)));

enum { BLEND_LANES = 16 };

/* Lane i is a[2i] b[2i] + a[2i + 1] b[2i + 1], for values that are not negative. */
FM_INLINE i32x8 multiply_pairs(i16x16 a, i16x16 b)
{
#ifdef __AVX2__
    return (i32x8)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#else
    return ((i32x8)a & UINT16_MAX) * ((i32x8)b & UINT16_MAX) + ((i32x8)a >> 16) * ((i32x8)b >> 16);
#endif
}

FM_INLINE i16x16 load_widened(const uint8_t *bytes)
{
    u8x16 narrow;
    memcpy(&narrow, bytes, sizeof narrow);
#ifdef __AVX2__
    return (i16x16)_mm256_cvtepu8_epi16((__m128i)narrow);
#else
    return __builtin_convertvector(narrow, i16x16);
#endif
}

/* Even and odd columns are summed apart, which spares widening them a second time. */
FM_INLINE void blend_columns(const uint8_t *rows, ptrdiff_t stride, const int16_t *weights,
                             int taps, int16_t *blend)
{
    i32x8 even = {0};
    i32x8 odd = {0};
    for (int tap = 0; tap < taps; tap++) {
        const i16x16 values = load_widened(rows + tap * stride);
        const i16x16 weight = (i16x16){0} + weights[tap];
        even += multiply_pairs((i16x16)((i32x8)values & UINT16_MAX), weight);
        odd += multiply_pairs((i16x16)((u32x8)values >> 16), weight);
    }
    const i32x8 both = FM_ROUND_SHIFT(even, FM_WEIGHT_BITS - FM_BLEND_BITS) |
                       FM_ROUND_SHIFT(odd, FM_WEIGHT_BITS - FM_BLEND_BITS) << 16;
    memcpy(blend, &both, sizeof both);
}

static void blend_rows(const uint8_t *rows, ptrdiff_t stride, const int16_t *weights, int taps,
                       int16_t *blend, int width)
{
    const int last = width - BLEND_LANES;
    if (last < 0) {
        fm_filter_plain.blend_rows(rows, stride, weights, taps, blend, width);
        return;
    }
    for (int x = 0; x < last; x += BLEND_LANES)
        blend_columns(rows + x, stride, weights, taps, blend + x);
    blend_columns(rows + last, stride, weights, taps, blend + last);
}

FM_INLINE uint64_t load_taps(const int16_t *inputs)
{
    uint64_t taps;
    memcpy(&taps, inputs, sizeof taps);
    return taps;
}

/* One block of taps for four pixels, which leaves two partial sums for each. */
FM_INLINE i32x8 filter_four(const int16_t *inputs, const int *first, const void *weights)
{
    const u64x4 values = {load_taps(inputs + first[0]), load_taps(inputs + first[1]),
                          load_taps(inputs + first[2]), load_taps(inputs + first[3])};
    i16x16 factors;
    memcpy(&factors, weights, sizeof factors);
    return multiply_pairs((i16x16)values, factors);
}

FM_INLINE i32x8 filter_group(const int16_t *blend, const fm_filter_group *group)
{
    const int half = FM_GROUP_PIXELS / 2;
    const fm_tap_block *block = group->blocks;
    i32x8 left = filter_four(blend, group->first, block->weights);
    i32x8 right = filter_four(blend, group->first + half, block->weights + half);
    while (++block < group->blocks + group->block_count) {
        blend += FM_GROUP_TAPS;
        left += filter_four(blend, group->first, block->weights);
        right += filter_four(blend, group->first + half, block->weights + half);
    }
    return FM_ROUND_SHIFT(i32x8_add_neighbours(left, right), FM_WEIGHT_BITS + FM_BLEND_BITS);
}

static void filter_row(const int16_t *blend, const fm_filter_group *groups, uint8_t *pixels,
                       int width)
{
    int x = 0;
    for (; x + FM_GROUP_PIXELS <= width; x += FM_GROUP_PIXELS)
        i32x8_store_u8(pixels + x, filter_group(blend, groups++), FM_GROUP_PIXELS);
    if (x < width)
        i32x8_store_u8(pixels + x, filter_group(blend, groups), width - x);
}

const fm_filter_kernels fm_filter_vector = {blend_rows, filter_row};
