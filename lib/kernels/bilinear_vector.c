/*
 * Three passes over a stretch of the line: vectors find the offsets and the weights, a scalar loop
 * fetches each sample's two pairs of pixels, and vectors blend them. Gather instructions would be
 * no faster, and would read past the last pixel.
 */
#include "kernels/bilinear.h"

#include "kernels/vector.h"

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

static void sample(const fm_sampled_line *line, int count, uint8_t *samples)
{
    for (int first = 0; first < count; first += STRETCH) {
        fm_sampled_line rest = *line;
        rest.x += first * line->step_x;
        rest.y += first * line->step_y;
        sample_stretch(rest, count - first < STRETCH ? count - first : STRETCH, samples + first);
    }
}

const fm_bilinear_kernels fm_bilinear_vector = {sample};
