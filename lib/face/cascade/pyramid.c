#include "face/cascade/pyramid.h"

#include "kernels/bilinear.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A view's pixels lie at most this many octave pixels apart; more would alias. */
#define LONGEST_STEP 1.7F

/* The kernel works on a part of the octave this large, and with these its positions fit 32 bits. */
#define LARGEST_PART 8192.0F
#define LARGEST_STEP 16.0F

/* An octave is halved while both its sides are at least this long. */
enum { SHORTEST_HALVED_SIDE = 16 };

static void halve(const fm_plane *source, const fm_plane *half)
{
    const ptrdiff_t width = half->width;
    for (ptrdiff_t y = 0; y < half->height; y++) {
        const uint8_t *upper = source->pixels + 2 * y * source->stride;
        const uint8_t *lower = upper + source->stride;
        uint8_t *restrict row = half->pixels + y * half->stride;
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) / 4;
    }
}

fm_status_t fm_pyramid_build(const fm_plane *picture, fm_pyramid *pyramid)
{
    *pyramid = (fm_pyramid){.octaves = {*picture}, .count = 1};
    /* 1/4 + 1/16 + ... < 1/3. */
    pyramid->storage = fm_alloc((size_t)picture->width * (size_t)picture->height / 3 + 1, 1);
    if (!pyramid->storage)
        return FM_ERROR_MEMORY;

    uint8_t *unused = pyramid->storage;
    for (; pyramid->count < FM_PYRAMID_OCTAVES; pyramid->count++) {
        const fm_plane *last = &pyramid->octaves[pyramid->count - 1];
        if (last->width < SHORTEST_HALVED_SIDE || last->height < SHORTEST_HALVED_SIDE)
            break;
        fm_plane half = {unused, last->width / 2, last->height / 2, last->width / 2};
        halve(last, &half);
        pyramid->octaves[pyramid->count] = half;
        unused += half.stride * half.height;
    }
    return FM_OK;
}

void fm_pyramid_release(fm_pyramid *pyramid)
{
    free(pyramid->storage);
    *pyramid = (fm_pyramid){0};
}

/* NaN becomes `low`. */
static float bounded(float value, float low, float high)
{
    return value > low ? FM_MIN(value, high) : low;
}

static int32_t to_fixed(float value, float limit)
{
    return (int32_t)(bounded(value, -limit, limit) * (1 << FM_LINE_POSITION_BITS));
}

/* Where the part starts, along a side of `length` pixels, that has `position` in its middle. */
static int part_start(float position, int length)
{
    return (int)bounded(position - LARGEST_PART / 2, 0, fmaxf((float)length - LARGEST_PART, 0));
}

/* Just short of the last pixel, so that interpolation has a neighbour to read. */
static int32_t last_position(int length)
{
    return to_fixed((float)(length - 1), LARGEST_PART - 1) - 1;
}

static void start_at_row(fm_sampled_line *line, fm_similarity placement, int y)
{
    const fm_point start = fm_similarity_apply(placement, (fm_point){0.5F, (float)y + 0.5F});
    line->x = to_fixed(start.x, 2 * LARGEST_PART);
    line->y = to_fixed(start.y, 2 * LARGEST_PART);
}

static void draw_upright(fm_sampled_line line, fm_similarity placement, const fm_plane *view)
{
    for (int top = 0; top < view->height; top += FM_SAMPLED_ROWS) {
        const int rows = FM_MIN(view->height - top, FM_SAMPLED_ROWS);
        int32_t ys[FM_SAMPLED_ROWS];
        for (int row = 0; row < rows; row++) {
            start_at_row(&line, placement, top + row);
            ys[row] = line.y;
        }
        fm_bilinear()->sample_rows(&line, view->width, ys, rows, fm_plane_row(*view, top),
                                   view->stride);
    }
}

void fm_pyramid_draw(const fm_pyramid *pyramid, fm_similarity placement, const fm_plane *view)
{
    const fm_similarity halving = {0.5F, 0, {0, 0}};
    int octave = 0;
    for (; octave + 1 < pyramid->count && fm_similarity_scale(placement) > LONGEST_STEP; octave++)
        placement = fm_similarity_compose(halving, placement);

    const fm_plane source = pyramid->octaves[octave];
    if (source.width < 2 || source.height < 2 || source.stride > INT32_MAX / (int)LARGEST_PART) {
        for (int y = 0; y < view->height; y++)
            memset(fm_plane_row(*view, y), source.pixels[0], (size_t)view->width);
        return;
    }

    const int left = part_start(placement.shift.x, source.width);
    const int top = part_start(placement.shift.y, source.height);
    placement.shift.x -= (float)left + 0.5F;
    placement.shift.y -= (float)top + 0.5F;
    fm_sampled_line line = {.pixels = fm_plane_row(source, top) + left,
                            .stride = (int32_t)source.stride,
                            .step_x = to_fixed(placement.a, LARGEST_STEP),
                            .step_y = to_fixed(placement.b, LARGEST_STEP),
                            .last_x = last_position(source.width - left),
                            .last_y = last_position(source.height - top)};
    if (placement.b == 0) {
        draw_upright(line, placement, view);
        return;
    }
    const fm_bilinear_kernels *kernels = fm_bilinear();
    for (int y = 0; y < view->height; y++) {
        start_at_row(&line, placement, y);
        kernels->sample(&line, view->width, fm_plane_row(*view, y));
    }
}
