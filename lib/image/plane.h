/* A view of one channel of 8-bit pixels. Pixel (x, y) covers [x, x + 1) x [y, y + 1). */
#ifndef FM_IMAGE_PLANE_H
#define FM_IMAGE_PLANE_H

#include "core/memory.h"

typedef struct {
    uint8_t *pixels;
    int width, height;
    ptrdiff_t stride;
} fm_plane;

/* Red, green and blue. For a grey picture, all three are one plane. */
typedef struct {
    fm_plane channels[3];
} fm_rgb;

typedef struct {
    float x, y;
} fm_point;

typedef struct {
    float x, y, width, height;
} fm_box;

static inline fm_plane fm_plane_new(fm_arena *arena, int width, int height)
{
    uint8_t *pixels = FM_NEW_MATRIX(arena, uint8_t, (size_t)height, (size_t)width);
    return (fm_plane){pixels, width, height, width};
}

static inline uint8_t *fm_plane_row(fm_plane plane, int y)
{
    return plane.pixels + y * plane.stride;
}

static inline fm_rgb fm_rgb_of_grey(fm_plane grey)
{
    return (fm_rgb){{grey, grey, grey}};
}

/* 1 or 3. */
static inline int fm_rgb_plane_count(const fm_rgb *picture)
{
    return picture->channels[0].pixels == picture->channels[1].pixels ? 1 : 3;
}

static inline fm_rgb fm_rgb_new(fm_arena *arena, int width, int height, int plane_count)
{
    fm_rgb picture = fm_rgb_of_grey(fm_plane_new(arena, width, height));
    for (int c = 1; c < plane_count; c++)
        picture.channels[c] = fm_plane_new(arena, width, height);
    return picture;
}

#endif
