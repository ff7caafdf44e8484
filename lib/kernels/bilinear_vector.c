/*
 * Three passes over a stretch of the line: vectors find the offsets and the weights, a scalar loop
 * fetches each sample's two pairs of pixels, and vectors blend them. Gather instructions would be
 * no faster, and would read past the last pixel.
 *
 * With AVX2, a line that is nearly level has a shorter way. Eight of its samples lie within 16
 * pixels of a few rows, and a byte shuffle picks their pairs out of those. Level lines below one
 * another also share their columns, so the shuffle and the weights along them are found once.
 */
#include "kernels/bilinear.h"

#include "kernels/vector.h"

#include <stdbool.h>
#include <stdlib.h>

enum { STRETCH = 128, GROUP = 16 };

FM_INLINE int32_t hold(int32_t position, int32_t last)
{
    position = position < 0 ? 0 : position;
    return position > last ? last : position;
}

FM_INLINE uint16_t weight_of(int32_t position)
{
    return (position >> (FM_LINE_POSITION_BITS - FM_LINE_WEIGHT_BITS)) & (FM_WEIGHT_ONE - 1);
}

FM_INLINE uint16_t blend_pair(const uint8_t pair[2], uint16_t right)
{
    return (uint16_t)(pair[0] * (uint16_t)(FM_WEIGHT_ONE - right) + pair[1] * right);
}

static void sample_stretch(fm_sampled_line line, int count, uint8_t *restrict samples)
{
    /* The passes run over whole vectors, and what is surplus is dropped. */
    const int padded = (count + GROUP - 1) / GROUP * GROUP;
    int32_t offsets[STRETCH];
    uint16_t right[STRETCH];
    uint16_t down[STRETCH];
    for (int i = 0; i < padded; i++) {
        const int32_t x = hold(line.x + i * line.step_x, line.last_x);
        const int32_t y = hold(line.y + i * line.step_y, line.last_y);
        offsets[i] = (y >> FM_LINE_POSITION_BITS) * line.stride + (x >> FM_LINE_POSITION_BITS);
        right[i] = weight_of(x);
        down[i] = weight_of(y);
    }

    uint8_t above[STRETCH][2];
    uint8_t below[STRETCH][2];
    const uint8_t *next_row = line.pixels + line.stride;
    _Pragma("GCC unroll 4") for (int i = 0; i < padded; i++)
    {
        memcpy(above[i], line.pixels + offsets[i], sizeof above[i]);
        memcpy(below[i], next_row + offsets[i], sizeof below[i]);
    }

    uint8_t blended[STRETCH];
    for (int i = 0; i < padded; i++) {
        const uint32_t upper = blend_pair(above[i], right[i]);
        const uint32_t lower = blend_pair(below[i], right[i]);
        const uint32_t value = upper * (uint16_t)(FM_WEIGHT_ONE - down[i]) + lower * down[i];
        blended[i] =
            (uint8_t)((value + FM_WEIGHT_ONE * FM_WEIGHT_ONE / 2) >> (2 * FM_LINE_WEIGHT_BITS));
    }
    memcpy(samples, blended, (size_t)count);
}

#ifdef __AVX2__
enum { WINDOW = 16 };

FM_INLINE i32x8 hold_all(i32x8 positions, int32_t last)
{
    return (i32x8)_mm256_min_epi32(_mm256_max_epi32((__m256i)positions, _mm256_setzero_si256()),
                                   _mm256_set1_epi32(last));
}

FM_INLINE i32x8 weights_of(i32x8 positions)
{
    return (positions >> (FM_LINE_POSITION_BITS - FM_LINE_WEIGHT_BITS)) & (FM_WEIGHT_ONE - 1);
}

/* The weights of each pair of pixels, in 16 bits. */
FM_INLINE __m256i shares_of(i32x8 x)
{
    return (__m256i)((FM_WEIGHT_ONE - weights_of(x)) | weights_of(x) << 16);
}

/* The shuffle that widens each pair to 16 bits, from a window that starts at `left`. */
FM_INLINE i32x8 picks_of(i32x8 x, int left)
{
    const int32_t ZERO_EXTENDED = (int32_t)0x80018000;
    const i32x8 column = (x >> FM_LINE_POSITION_BITS) - left;
    return (column | column << 16) + ZERO_EXTENDED;
}

FM_INLINE __m256i pick_pairs(const uint8_t *window, i32x8 picks)
{
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)window)),
                               (__m256i)picks);
}

/* The least of the eight whole positions from `first` on. */
FM_INLINE int32_t least_of(int32_t first, int32_t step, int32_t last)
{
    return hold(first + (step < 0 ? (FM_LANES - 1) * step : 0), last) >> FM_LINE_POSITION_BITS;
}

FM_INLINE int window_start(const fm_sampled_line *line, int32_t first)
{
    const int left = least_of(first, line->step_x, line->last_x);
    const int last_left = (line->last_x >> FM_LINE_POSITION_BITS) + 2 - WINDOW;
    return left < last_left ? left : last_left;
}

/* They lie in at most `rows` rows, not counting the one below. */
FM_INLINE i32x8 sample_eight(const fm_sampled_line *line, i32x8 x, i32x8 y, int left, int top,
                             int rows)
{
    const int last_row = (line->last_y >> FM_LINE_POSITION_BITS) + 1;
    const i32x8 picks = picks_of(x, left), row = y >> FM_LINE_POSITION_BITS;
    const uint8_t *window = line->pixels + (ptrdiff_t)top * line->stride + left;
    __m256i above = pick_pairs(window, picks), next = pick_pairs(window + line->stride, picks);
    __m256i below = next;
    window += line->stride;
    FM_UNROLL
    for (int r = 1; r < rows; r++) {
        const __m256i is_lower = (__m256i)(row > top + r - 1);
        above = _mm256_blendv_epi8(above, next, is_lower);
        window += top + r < last_row ? line->stride : 0;
        next = pick_pairs(window, picks);
        below = _mm256_blendv_epi8(below, next, is_lower);
    }
    const __m256i shares = shares_of(x);
    const i32x8 upper = (i32x8)_mm256_madd_epi16(above, shares);
    const i32x8 lower = (i32x8)_mm256_madd_epi16(below, shares);
    const i32x8 value = (upper << FM_LINE_WEIGHT_BITS) + (lower - upper) * weights_of(y);
    return (value + FM_WEIGHT_ONE * FM_WEIGHT_ONE / 2) >> (2 * FM_LINE_WEIGHT_BITS);
}

/* The last eight samples may overlap the ones before. */
FM_INLINE void sample_level(fm_sampled_line line, int count, int rows, uint8_t *restrict samples)
{
    const i32x8 lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    const i32x8 across = lanes * line.step_x, down = lanes * line.step_y;
    for (int next = 0; next < count; next += FM_LANES) {
        const int i = next < count - FM_LANES ? next : count - FM_LANES;
        const int32_t x = line.x + i * line.step_x, y = line.y + i * line.step_y;
        const i32x8 values =
            sample_eight(&line, hold_all(x + across, line.last_x), hold_all(y + down, line.last_y),
                         window_start(&line, x), least_of(y, line.step_y, line.last_y), rows);
        i32x8_store_u8(samples + i, values, FM_LANES);
    }
}

FM_INLINE bool fits_windows(const fm_sampled_line *line, int count)
{
    const int32_t one = 1 << FM_LINE_POSITION_BITS;
    return count >= FM_LANES && line->last_x >= WINDOW * one && abs(line->step_x) < 2 * one;
}

static bool sample_if_level(const fm_sampled_line *line, int count, uint8_t *samples)
{
    const int32_t one = 1 << FM_LINE_POSITION_BITS, drop = (FM_LANES - 1) * abs(line->step_y);
    if (!fits_windows(line, count) || drop > 3 * one)
        return false;
    if (drop <= one)
        sample_level(*line, count, 2, samples);
    else
        sample_level(*line, count, 4, samples);
    return true;
}

/* Blends downwards first. Less HALF, that fits the signed words which the second blend takes. */
static void sample_columns(fm_sampled_line line, int count, const int32_t *ys, int rows,
                           uint8_t *restrict samples, ptrdiff_t stride)
{
    enum { HALF = FM_WEIGHT_ONE * FM_WEIGHT_ONE / 2 };
    int32_t offsets[FM_SAMPLED_ROWS];
    u16x16 up[FM_SAMPLED_ROWS], down[FM_SAMPLED_ROWS];
    for (int row = 0; row < rows; row++) {
        const int32_t y = hold(ys[row], line.last_y);
        offsets[row] = (y >> FM_LINE_POSITION_BITS) * line.stride;
        down[row] = (u16x16){0} + weight_of(y);
        up[row] = FM_WEIGHT_ONE - down[row];
    }
    const i32x8 across = (i32x8){0, 1, 2, 3, 4, 5, 6, 7} * line.step_x;
    for (int next = 0; next < count; next += FM_LANES) {
        const int i = next < count - FM_LANES ? next : count - FM_LANES;
        const int32_t first = line.x + i * line.step_x;
        const int left = window_start(&line, first);
        const i32x8 x = hold_all(first + across, line.last_x), picks = picks_of(x, left);
        const __m256i shares = shares_of(x);
        const uint8_t *above = line.pixels + left, *below = above + line.stride;
        for (int row = 0; row < rows; row++) {
            const u16x16 pairs = (u16x16)pick_pairs(above + offsets[row], picks) * up[row] +
                                 (u16x16)pick_pairs(below + offsets[row], picks) * down[row];
            const i32x8 value = (i32x8)_mm256_madd_epi16((__m256i)(pairs - HALF), shares);
            i32x8_store_u8(samples + row * stride + i,
                           (value + HALF * (FM_WEIGHT_ONE + 1)) >> (2 * FM_LINE_WEIGHT_BITS),
                           FM_LANES);
        }
    }
}
#endif

static void sample(const fm_sampled_line *line, int count, uint8_t *samples)
{
#ifdef __AVX2__
    if (sample_if_level(line, count, samples))
        return;
#endif
    for (int first = 0; first < count; first += STRETCH) {
        fm_sampled_line rest = *line;
        rest.x += first * line->step_x;
        rest.y += first * line->step_y;
        sample_stretch(rest, count - first < STRETCH ? count - first : STRETCH, samples + first);
    }
}

static void sample_rows(const fm_sampled_line *line, int count, const int32_t *ys, int rows,
                        uint8_t *samples, ptrdiff_t stride)
{
#ifdef __AVX2__
    if (fits_windows(line, count)) {
        sample_columns(*line, count, ys, rows, samples, stride);
        return;
    }
#endif
    fm_sampled_line next = *line;
    for (int row = 0; row < rows; row++) {
        next.y = ys[row];
        sample(&next, count, samples + row * stride);
    }
}

const fm_bilinear_kernels fm_bilinear_vector = {sample, sample_rows};
