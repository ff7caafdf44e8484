/*
 * Resizing is separable. Along one axis, let s be the source pixels per target pixel, or 1 if that
 * is more. A target pixel is the mean of the source, taken as constant over each of its pixels,
 * under the trapezoid
 *
 *     box(s) * box(s - 1),
 *
 * a convolution of two boxes of those widths. At s = 1 this is linear interpolation, which copies
 * exactly; as s grows it becomes the triangle filter. A weight is a difference of the trapezoid's
 * integral at a pixel's two edges. Rounding the integral rather than the weights makes them sum to
 * 1 exactly, and what lies outside the source goes to its outermost pixel at no cost.
 *
 * A warp first resizes the part of the source that it needs to about the target's resolution, and
 * then interpolates that patch bilinearly.
 */
#include "image/resample.h"

#include "kernels/bilinear.h"
#include "kernels/filter.h"

#include <math.h>
#include <string.h>

/* Coordinates are held within this, where a double still resolves a thousandth of a pixel. */
static const double FARTHEST = 1e9;

/* The most patch pixels per target pixel. With the first, a warp blurs about as much as a resize.
 */
static const double SMOOTH_DENSITY = 1.25, SHARP_DENSITY = 3;

enum {
    PATCH_MARGIN = 4, /* pixels around the samples, for rounding */
    LINE_PIXELS = 256 /* samples per exact position, which bounds the drift of fixed-point steps */
};

/* Target pixel i covers the source from start + i step to start + (i + 1) step. */
typedef struct {
    double start, step;
    int source_size;
} axis;

/* The source pixels under one target pixel. */
typedef struct {
    double centre, scale;
    int first, count;
} footprint;

/* Also takes NaN to `low`. */
static double confine(double value, double low, double high)
{
    return value > low ? FM_MIN(value, high) : low;
}

static double tame(double coordinate)
{
    return confine(coordinate, -FARTHEST, FARTHEST);
}

static double scale_of(axis along)
{
    return FM_MAX(fabs(along.step), 1);
}

static footprint footprint_of(axis along, int index)
{
    const double centre = along.start + (index + 0.5) * along.step;
    const double reach = scale_of(along) - 0.5;
    const int first = (int)confine(centre - reach, 0, along.source_size - 1);
    const double far_edge = confine(centre + reach, first + 1, along.source_size);
    const int end = (int)far_edge + ((int)far_edge < far_edge);
    return (footprint){centre, scale_of(along), first, end - first};
}

/* The part of the trapezoid that lies before `offset` from its centre. */
static double trapezoid_integral(double offset, double scale)
{
    const double distance = fabs(offset);
    const double to_foot = scale - 0.5 - distance;
    double tail = 0;
    if (distance <= 0.5)
        tail = 0.5 - distance / scale;
    else if (to_foot > 0)
        tail = to_foot * to_foot / (2 * scale * (scale - 1));
    return offset < 0 ? tail : 1 - tail;
}

static void weigh(footprint under, int16_t *weights)
{
    const int whole = 1 << FM_WEIGHT_BITS;
    int given = 0;
    for (int tap = 0; tap < under.count - 1; tap++) {
        const double part = trapezoid_integral(under.first + tap + 1 - under.centre, under.scale);
        const int due = (int)(2 * whole * part + 1) / 2;
        weights[tap] = (int16_t)(due - given);
        given = due;
    }
    weights[under.count - 1] = (int16_t)(whole - given);
}

/* The filters along a row. They read `span` columns of the source, from `first` on. */
typedef struct {
    fm_filter_group *groups;
    int group_count, first, span;
} row_filter;

/* Sets where each filter starts and how long each group is. Returns the blocks that they need. */
static size_t lay_out_groups(row_filter filter, axis along, int width)
{
    for (int x = 0; x < width; x++) {
        const footprint under = footprint_of(along, x);
        fm_filter_group *group = &filter.groups[x / FM_GROUP_PIXELS];
        group->first[x % FM_GROUP_PIXELS] = under.first - filter.first;
        group->block_count = FM_MAX(group->block_count, (under.count - 1) / FM_GROUP_TAPS + 1);
    }
    size_t block_count = 0;
    for (int g = 0; g < filter.group_count; g++)
        block_count += (size_t)filter.groups[g].block_count;
    return block_count;
}

/* `weights` is scratch for the longest filter. */
static void fill_groups(row_filter filter, axis along, int width, fm_tap_block *blocks,
                        int16_t *weights)
{
    for (int g = 0; g < filter.group_count; g++) {
        filter.groups[g].blocks = blocks;
        blocks += filter.groups[g].block_count;
    }
    for (int x = 0; x < width; x++) {
        const footprint under = footprint_of(along, x);
        fm_tap_block *own = filter.groups[x / FM_GROUP_PIXELS].blocks;
        weigh(under, weights);
        for (int tap = 0; tap < under.count; tap++)
            own[tap / FM_GROUP_TAPS].weights[x % FM_GROUP_PIXELS][tap % FM_GROUP_TAPS] =
                weights[tap];
    }
}

static row_filter row_filter_new(fm_arena *arena, axis along, int width, int16_t *weights)
{
    const footprint left = footprint_of(along, 0);
    const footprint right = footprint_of(along, width - 1);
    row_filter filter = {.group_count = (width - 1) / FM_GROUP_PIXELS + 1,
                         .first = FM_MIN(left.first, right.first)};
    filter.span = FM_MAX(left.first + left.count, right.first + right.count) - filter.first;
    filter.groups = FM_NEW(arena, fm_filter_group, (size_t)filter.group_count);
    if (arena->failed)
        return filter;
    fm_tap_block *blocks = FM_NEW(arena, fm_tap_block, lay_out_groups(filter, along, width));
    if (blocks)
        fill_groups(filter, along, width, blocks, weights);
    return filter;
}

/* No filter along this axis is longer, padding included. */
static size_t most_taps(axis along)
{
    return (size_t)FM_MIN(2 * scale_of(along) + 2, along.source_size) + FM_GROUP_TAPS;
}

static bool keeps_pixels(axis along)
{
    return along.step == 1 && along.start == floor(along.start);
}

/* What the filters give where both axes keep their pixels. */
static void copy_shifted(fm_plane source, axis across, axis down, fm_plane target)
{
    const size_t width = (size_t)target.width;
    const size_t begin = (size_t)confine(-across.start, 0, target.width);
    const size_t end = (size_t)confine(source.width - across.start, 0, target.width);
    const int first = footprint_of(across, 0).first;
    for (int y = 0; y < target.height; y++) {
        const uint8_t *from = fm_plane_row(source, footprint_of(down, y).first);
        uint8_t *to = fm_plane_row(target, y);
        memset(to, from[0], begin);
        memcpy(to + begin, from + first, end - begin);
        memset(to + end, from[source.width - 1], width - end);
    }
}

static fm_status_t resize_axes(fm_arena *scratch, fm_plane source, axis across, axis down,
                               fm_plane target)
{
    if (keeps_pixels(across) && keeps_pixels(down)) {
        copy_shifted(source, across, down, target);
        return FM_OK;
    }
    int16_t *weights = FM_NEW(scratch, int16_t, FM_MAX(most_taps(across), most_taps(down)));
    const row_filter filter = row_filter_new(scratch, across, target.width, weights);
    int16_t *blend = FM_NEW(scratch, int16_t, (size_t)filter.span + most_taps(across));
    if (scratch->failed)
        return FM_ERROR_MEMORY;

    const fm_filter_kernels *kernels = fm_filter();
    for (int y = 0; y < target.height; y++) {
        const footprint under = footprint_of(down, y);
        weigh(under, weights);
        kernels->blend_rows(fm_plane_row(source, under.first) + filter.first, source.stride,
                            weights, under.count, blend, filter.span);
        kernels->filter_row(blend, filter.groups, fm_plane_row(target, y), target.width);
    }
    return FM_OK;
}

static fm_status_t check_planes(fm_plane source, fm_plane target)
{
    if (source.width < 1 || source.height < 1 || target.width < 1 || target.height < 1)
        return FM_FAIL(FM_ERROR_ARGUMENT, "cannot resample %d x %d pixels to %d x %d", source.width,
                       source.height, target.width, target.height);
    return FM_OK;
}

fm_status_t fm_resize(fm_plane source, fm_box window, fm_plane target)
{
    FM_TRY(check_planes(source, target));
    const axis across = {tame(window.x), tame(window.width) / target.width, source.width};
    const axis down = {tame(window.y), tame(window.height) / target.height, source.height};
    fm_arena scratch = {0};
    const fm_status_t status = resize_axes(&scratch, source, across, down, target);
    fm_arena_free(&scratch);
    return status;
}

/* One axis of a warp's patch. Target pixel (x, y) lies at origin + x per_x + y per_y along it. */
typedef struct {
    axis from_source;
    int size;
    double origin, per_x, per_y;
} patch_axis;

/* From one row of the affine map. Unless it shrinks, the patch keeps the source's own pixels. */
static patch_axis patch_axis_of(double per_x, double per_y, double offset, int source_size,
                                double density, fm_plane target)
{
    const double step = FM_MAX(sqrt(per_x * per_x + per_y * per_y) / density, 1);
    const double along_x = per_x * target.width;
    const double along_y = per_y * target.height;
    const double start =
        floor(offset + FM_MIN(along_x, 0) + FM_MIN(along_y, 0) - PATCH_MARGIN * step);
    const double size = (fabs(along_x) + fabs(along_y)) / step + 2 * PATCH_MARGIN + 2;
    const double first_centre = offset + (per_x + per_y) / 2;
    return (patch_axis){.from_source = {start, step, source_size},
                        .size = (int)size,
                        .origin = (first_centre - start) / step - 0.5,
                        .per_x = per_x / step,
                        .per_y = per_y / step};
}

static int32_t to_fixed(double position)
{
    return (int32_t)lrint(position * (1 << FM_LINE_POSITION_BITS));
}

/* One axis of a line's surroundings in the patch, within which positions fit 32 bits. */
typedef struct {
    int first;
    int32_t position, last;
} surroundings;

/* The kernel drops the low bits of a position; the half makes that a rounding. */
static surroundings surroundings_of(patch_axis along, int x, int y)
{
    const int reach = 2 * LINE_PIXELS;
    const int32_t half = 1 << (FM_LINE_POSITION_BITS - FM_LINE_WEIGHT_BITS - 1);
    const double position = along.origin + x * along.per_x + y * along.per_y;
    const int first = FM_MAX((int)position - reach, 0);
    return (surroundings){first, to_fixed(position - first) + half,
                          to_fixed(FM_MIN(along.size - 1 - first, 2 * reach)) - 1};
}

static void sample_patch(fm_plane patch, patch_axis across, patch_axis down, fm_plane target)
{
    const fm_bilinear_kernels *kernels = fm_bilinear();
    const int32_t step_x = to_fixed(across.per_x), step_y = to_fixed(down.per_x);
    for (int y = 0; y < target.height; y++) {
        for (int x = 0; x < target.width; x += LINE_PIXELS) {
            const surroundings u = surroundings_of(across, x, y), v = surroundings_of(down, x, y);
            const fm_sampled_line line = {fm_plane_row(patch, v.first) + u.first,
                                          patch.width,
                                          u.position,
                                          v.position,
                                          step_x,
                                          step_y,
                                          u.last,
                                          v.last};
            kernels->sample(&line, FM_MIN(LINE_PIXELS, target.width - x),
                            fm_plane_row(target, y) + x);
        }
    }
}

static fm_status_t warp_by_patch(fm_plane source, fm_affine map, double density, fm_plane target)
{
    FM_TRY(check_planes(source, target));
    if (target.width > FM_LARGEST_WARP || target.height > FM_LARGEST_WARP)
        return FM_FAIL(FM_ERROR_ARGUMENT, "cannot warp to %d x %d pixels: a side is at most %d",
                       target.width, target.height, FM_LARGEST_WARP);
    const patch_axis across =
        patch_axis_of(tame(map.xx), tame(map.xy), tame(map.x0), source.width, density, target);
    const patch_axis down =
        patch_axis_of(tame(map.yx), tame(map.yy), tame(map.y0), source.height, density, target);
    fm_arena scratch = {0};
    const fm_plane patch = fm_plane_new(&scratch, across.size, down.size);
    const fm_status_t status =
        scratch.failed ? FM_ERROR_MEMORY
                       : resize_axes(&scratch, source, across.from_source, down.from_source, patch);
    if (status == FM_OK)
        sample_patch(patch, across, down, target);
    fm_arena_free(&scratch);
    return status;
}

fm_status_t fm_warp(fm_plane source, fm_affine to_source, fm_plane target)
{
    if (to_source.xy != 0 || to_source.yx != 0)
        return warp_by_patch(source, to_source, SMOOTH_DENSITY, target);
    const fm_box window = {to_source.x0, to_source.y0, to_source.xx * (float)target.width,
                           to_source.yy * (float)target.height};
    return fm_resize(source, window, target);
}

fm_status_t fm_warp_sharply(fm_plane source, fm_affine to_source, fm_plane target)
{
    return warp_by_patch(source, to_source, SHARP_DENSITY, target);
}
