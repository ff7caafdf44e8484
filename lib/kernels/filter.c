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

const fm_filter_kernels fm_filter_plain = {blend_rows, filter_row};
