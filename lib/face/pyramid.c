#include "face/pyramid.h"

#include <stdlib.h>

/* A view's pixels lie at most this many octave pixels apart; more would alias. */
#define LONGEST_STEP 1.7F

/* Positions are fixed-point numbers. Their limit keeps a row's last one within 64 bits. */
#define FARTHEST_POSITION 1e8F
enum {
    POSITION_BITS = 16,
    WEIGHT_BITS = 8,
    WEIGHT_ONE = 1 << WEIGHT_BITS
};

/* An octave is halved while both its sides are at least this long. */
enum {
    SHORTEST_HALVED_SIDE = 16
};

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

/* NaN becomes the lower limit. */
static int64_t to_fixed(float position)
{
    float bounded = position > -FARTHEST_POSITION ? position : -FARTHEST_POSITION;
    bounded = bounded < FARTHEST_POSITION ? bounded : FARTHEST_POSITION;
    return (int64_t)(bounded * (1 << POSITION_BITS));
}

static int64_t clamp(int64_t position, int64_t last)
{
    position = position < 0 ? 0 : position;
    return position > last ? last : position;
}

/* `right` and `down` are the distances in memory to the neighbouring pixels. */
static inline uint8_t interpolate(const fm_plane *source, int64_t x, int64_t y, ptrdiff_t right,
                                  ptrdiff_t down)
{
    const uint8_t *pixel =
        source->pixels + (y >> POSITION_BITS) * source->stride + (x >> POSITION_BITS);
    int across = (int)(x >> (POSITION_BITS - WEIGHT_BITS)) & (WEIGHT_ONE - 1);
    int below = (int)(y >> (POSITION_BITS - WEIGHT_BITS)) & (WEIGHT_ONE - 1);
    int upper = pixel[0] * WEIGHT_ONE + (pixel[right] - pixel[0]) * across;
    int lower = pixel[down] * WEIGHT_ONE + (pixel[down + right] - pixel[down]) * across;
    int value = upper * WEIGHT_ONE + (lower - upper) * below;
    return (uint8_t)((value + WEIGHT_ONE * WEIGHT_ONE / 2) >> (2 * WEIGHT_BITS));
}

void fm_pyramid_draw(const fm_pyramid *pyramid, fm_similarity placement, const fm_plane *view)
{
    const fm_similarity halving = {0.5F, 0, {0, 0}};
    int octave = 0;
    for (; octave + 1 < pyramid->count && fm_similarity_scale(placement) > LONGEST_STEP; octave++)
        placement = fm_similarity_compose(halving, placement);

    const fm_plane source = pyramid->octaves[octave];
    const int64_t last_x = (int64_t)(source.width - 1) << POSITION_BITS;
    const int64_t last_y = (int64_t)(source.height - 1) << POSITION_BITS;
    const int64_t step_x = to_fixed(placement.a);
    const int64_t step_y = to_fixed(placement.b);
    for (int row = 0; row < view->height; row++) {
        fm_point start = fm_similarity_apply(placement, (fm_point){0.5F, (float)row + 0.5F});
        int64_t x = to_fixed(start.x - 0.5F);
        int64_t y = to_fixed(start.y - 0.5F);
        uint8_t *pixel = view->pixels + row * view->stride;
        for (const uint8_t *end = pixel + view->width; pixel < end; pixel++) {
            if ((uint64_t)x < (uint64_t)last_x && (uint64_t)y < (uint64_t)last_y)
                *pixel = interpolate(&source, x, y, 1, source.stride);
            else
                *pixel = interpolate(&source, clamp(x, last_x), clamp(y, last_y),
                                     x < last_x && last_x > 0,
                                     y < last_y && last_y > 0 ? source.stride : 0);
            x += step_x;
            y += step_y;
        }
    }
}
