#include "kernels/filter.h"

static void blend_rows(const uint8_t *rows, ptrdiff_t stride, const int16_t *weights, int taps,
                       int16_t *blend, int width)
{
    for (int x = 0; x < width; x++) {
        int32_t sum = 0;
        for (int tap = 0; tap < taps; tap++)
            sum += weights[tap] * rows[tap * stride + x];
        blend[x] = (int16_t)FM_ROUND_SHIFT(sum, FM_WEIGHT_BITS - FM_BLEND_BITS);
    }
}

static void filter_row(const int16_t *blend, const fm_filter_group *groups, uint8_t *pixels,
                       int width)
{
    for (int x = 0; x < width; x++) {
        const fm_filter_group *group = &groups[x / FM_GROUP_PIXELS];
        const int member = x % FM_GROUP_PIXELS;
        const int16_t *input = blend + group->first[member];
        int32_t sum = 0;
        for (int block = 0; block < group->block_count; block++)
            for (int tap = 0; tap < FM_GROUP_TAPS; tap++)
                sum += group->blocks[block].weights[member][tap] * *input++;
        pixels[x] = (uint8_t)FM_ROUND_SHIFT(sum, FM_WEIGHT_BITS + FM_BLEND_BITS);
    }
}

static int32_t interpolate(int32_t from, int32_t to, int32_t position)
{
    const int32_t whole = 1 << FM_BILINEAR_BITS;
    const int32_t part = (position >> (FM_POSITION_BITS - FM_BILINEAR_BITS)) & (whole - 1);
    return from * (whole - part) + to * part;
}

static void sample_line(fm_sample_line line, uint8_t *pixels, int count)
{
    for (int i = 0; i < count; i++) {
        const int32_t x = line.x + i * line.step_x;
        const int32_t y = line.y + i * line.step_y;
        const uint8_t *upper =
            line.origin + ((y >> FM_POSITION_BITS) * line.stride + (x >> FM_POSITION_BITS));
        const uint8_t *lower = upper + line.stride;
        const int32_t value =
            interpolate(interpolate(upper[0], upper[1], x), interpolate(lower[0], lower[1], x), y);
        pixels[i] = (uint8_t)FM_ROUND_SHIFT(value, 2 * FM_BILINEAR_BITS);
    }
}

const fm_filter_kernels fm_filter_plain = {blend_rows, filter_row, sample_line};
