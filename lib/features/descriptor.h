/* What all descriptors have in common: they turn patches of one picture into values from 0 up. */
#ifndef FM_FEATURES_DESCRIPTOR_H
#define FM_FEATURES_DESCRIPTOR_H

#include "core/parameters.h"
#include "image/plane.h"
#include "kernels/descriptors.h"

#include <math.h>

/* A patch's size in pixels, and its grid of histograms. */
typedef struct {
    fm_size size, cells;
} fm_patch_shape;

typedef struct {
    fm_point corner; /* the top left one */
    float *values;
} fm_patch;

/*
 * Patches of one shape. `area` just holds them all. Its descriptor's margin can be read on every
 * side of it, and FM_ROW_SLACK bytes after that.
 */
typedef struct {
    fm_plane area;
    fm_patch_shape shape;
    const fm_patch *items;
    size_t count;
} fm_patches;

/* What a patch of some shape takes. Work is counted in visits to a pixel. */
typedef struct {
    size_t length;
    int margin;
    double work_per_area_pixel, work_per_patch;
} fm_demand;

typedef struct {
    fm_kind kind;
    bool has_cells;

    /* Reads the set's parameters into settings of the descriptor's own, which live in `arena`. */
    fm_status_t (*configure)(fm_parameters *source, fm_arena *arena, const void **settings);

    fm_demand (*demand)(const void *settings, fm_patch_shape shape);

    /* Fails only when `scratch` does. */
    fm_status_t (*describe)(const void *settings, const fm_patches *patches, fm_arena *scratch);
} fm_descriptor_type;

extern const fm_descriptor_type fm_pixels, fm_lbp, fm_hlbp, fm_poem, fm_sift, fm_gabor;

/* Every revision of every descriptor, and then NULL. See descriptors.c. */
extern const fm_kind *const *const fm_descriptor_kinds;

static inline int fm_nearest(double value)
{
    return (int)floor(value + 0.5);
}

/* As fm_nearest() for a value from 0 up, in a form that compilers vectorise. */
static inline int fm_round_positive(float value)
{
    return (int)(2 * value + 1) / 2;
}

/* The top left pixel of a patch that is moved onto whole pixels. */
static inline const uint8_t *fm_patch_pixels(fm_plane area, fm_patch patch)
{
    return fm_plane_row(area, fm_nearest(patch.corner.y)) + fm_nearest(patch.corner.x);
}

/* A plane whose rows have the kernels' slack after them. */
static inline fm_plane fm_plane_with_slack(fm_arena *arena, int width, int height)
{
    fm_plane plane = fm_plane_new(arena, width + FM_ROW_SLACK, height);
    plane.width = width;
    return plane;
}

#endif
