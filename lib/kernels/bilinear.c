#include "kernels/bilinear.h"

#include "core/status.h"

static void sample(const fm_sampled_line *line, int count, uint8_t *samples)
{
    for (int i = 0; i < count; i++) {
        const int32_t x = FM_CLAMP(line->x + i * line->step_x, 0, line->last_x);
        const int32_t y = FM_CLAMP(line->y + i * line->step_y, 0, line->last_y);
        const int32_t offset =
            (y >> FM_LINE_POSITION_BITS) * line->stride + (x >> FM_LINE_POSITION_BITS);
        const uint8_t *above = line->pixels + offset;
        const uint8_t *below = above + line->stride;
        const int right =
            (x >> (FM_LINE_POSITION_BITS - FM_LINE_WEIGHT_BITS)) & (FM_WEIGHT_ONE - 1);
        const int down = (y >> (FM_LINE_POSITION_BITS - FM_LINE_WEIGHT_BITS)) & (FM_WEIGHT_ONE - 1);
        const int upper = above[0] * FM_WEIGHT_ONE + (above[1] - above[0]) * right;
        const int lower = below[0] * FM_WEIGHT_ONE + (below[1] - below[0]) * right;
        const int value = upper * FM_WEIGHT_ONE + (lower - upper) * down;
        samples[i] =
            (uint8_t)((value + FM_WEIGHT_ONE * FM_WEIGHT_ONE / 2) >> (2 * FM_LINE_WEIGHT_BITS));
    }
}

static void sample_rows(const fm_sampled_line *line, int count, const int32_t *ys, int rows,
                        uint8_t *samples, ptrdiff_t stride)
{
    fm_sampled_line next = *line;
    for (int row = 0; row < rows; row++) {
        next.y = ys[row];
        sample(&next, count, samples + row * stride);
    }
}

const fm_bilinear_kernels fm_bilinear_plain = {sample, sample_rows};
