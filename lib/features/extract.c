/*
 * Follows a plan for one face. Each level is resampled once, over just the pixels that its passes
 * read, and each pass then describes all of its patches in one call.
 */
#include "features/illumination.h"
#include "features/plan.h"
#include "image/resample.h"
#include "kernels/loops.h"

#include <float.h>
#include <limits.h>

/* The level's pixels left <= x < right, top <= y < bottom. */
typedef struct {
    int left, top, right, bottom;
} bounds;

static const bounds NO_BOUNDS = {INT_MAX, INT_MAX, INT_MIN, INT_MIN};

/* A pass's patches on this face. Their corners are relative to `area`. */
typedef struct {
    fm_patch *patches;
    size_t count;
    bounds area;
} placement;

typedef struct {
    const fm_features *features;
    fm_plane picture, evened;
    fm_point landmarks[FM_LANDMARK_COUNT];
    placement *placements;
} extraction;

static bounds unite(bounds a, bounds b, int margin_of_b)
{
    return (bounds){FM_MIN(a.left, b.left - margin_of_b), FM_MIN(a.top, b.top - margin_of_b),
                    FM_MAX(a.right, b.right + margin_of_b),
                    FM_MAX(a.bottom, b.bottom + margin_of_b)};
}

static placement place_patches(const fm_pass *pass, const fm_point *landmarks, fm_patch *patches,
                               float *values)
{
    const fm_region *region = &pass->set->region;
    const fm_size size = pass->shape.size;
    placement placed = {patches, fm_size_area(region->grid), NO_BOUNDS};
    for (size_t i = 0; i < placed.count; i++) {
        const fm_point corner = fm_region_corner(region, pass->scale, landmarks, i);
        const bounds covered = {(int)floorf(corner.x), (int)floorf(corner.y),
                                (int)ceilf(corner.x) + size.width,
                                (int)ceilf(corner.y) + size.height};
        patches[i] = (fm_patch){corner, values + pass->offset + i * pass->stride};
        placed.area = unite(placed.area, covered, 0);
    }
    for (size_t i = 0; i < placed.count; i++) {
        patches[i].corner.x -= (float)placed.area.left;
        patches[i].corner.y -= (float)placed.area.top;
    }
    return placed;
}

/* Several patches at a time, since each sum is one long chain of additions. */
static void scale_to_unit_sum(const fm_patch *patches, size_t count, size_t length)
{
    enum { CHAINS = 4 };
    for (size_t first = 0; first < count; first += CHAINS) {
        const float *values[CHAINS];
        float sums[CHAINS];
        for (size_t k = 0; k < CHAINS; k++) {
            values[k] = patches[FM_MIN(first + k, count - 1)].values;
            sums[k] = FLT_MIN;
        }
        for (size_t i = 0; i < length; i++)
            for (size_t k = 0; k < CHAINS; k++)
                sums[k] += values[k][i];
        for (size_t k = 0; k < CHAINS && first + k < count; k++)
            fm_loops()->scale(patches[first + k].values, 1 / sums[k], INFINITY, length);
    }
}

/* `level` holds the pixels within `shown`. */
static fm_status_t run_pass(const fm_pass *pass, placement placed, fm_plane level, bounds shown)
{
    const fm_feature_set *set = pass->set;
    const bounds area = placed.area;
    const fm_patches patches = {
        {fm_plane_row(level, area.top - shown.top) + (area.left - shown.left),
         area.right - area.left, area.bottom - area.top, level.stride},
        pass->shape,
        placed.patches,
        placed.count};
    fm_arena scratch = {0};
    const fm_status_t status = set->descriptor->describe(set->settings, &patches, &scratch);
    fm_arena_free(&scratch);
    if (status == FM_OK && set->unit_sum)
        scale_to_unit_sum(placed.patches, placed.count, pass->demand.length);
    for (size_t i = 0; status == FM_OK && set->square_root && i < placed.count; i++)
        fm_descriptors()->square_root(placed.patches[i].values, pass->demand.length);
    return status;
}

/* Runs all the passes that `leader` leads. */
static fm_status_t run_level(const extraction *work, size_t leader, fm_arena *scratch)
{
    const fm_pass *passes = work->features->passes;
    bounds shown = NO_BOUNDS;
    for (size_t i = leader; i < work->features->pass_count; i++)
        if (passes[i].leader == leader)
            shown = unite(shown, work->placements[i].area, passes[i].demand.margin);
    const fm_plane level =
        fm_plane_with_slack(scratch, shown.right - shown.left, shown.bottom - shown.top);
    if (!level.pixels)
        return FM_ERROR_MEMORY;

    const fm_feature_set *set = passes[leader].set;
    const fm_level_frame frame =
        fm_region_frame(&set->region, passes[leader].scale, work->landmarks);
    const fm_box window = {frame.origin.x + shown.left * frame.pixel.x,
                           frame.origin.y + shown.top * frame.pixel.y, level.width * frame.pixel.x,
                           level.height * frame.pixel.y};
    FM_TRY(fm_resize(set->even_lighting ? work->evened : work->picture, window, level));
    for (size_t i = leader; i < work->features->pass_count; i++)
        if (passes[i].leader == leader)
            FM_TRY(run_pass(&passes[i], work->placements[i], level, shown));
    return FM_OK;
}

static fm_status_t run_levels(const extraction *work)
{
    for (size_t i = 0; i < work->features->pass_count; i++) {
        if (work->features->passes[i].leader != i)
            continue;
        fm_arena scratch = {0};
        const fm_status_t status = run_level(work, i, &scratch);
        fm_arena_free(&scratch);
        FM_TRY(status);
    }
    return FM_OK;
}

static fm_status_t extract(const fm_features *features, const fm_face *face, float *values,
                           fm_arena *scratch)
{
    const fm_plane picture = face->plane;
    extraction work = {.features = features,
                       .picture = picture,
                       .placements = FM_NEW(scratch, placement, features->pass_count)};
    fm_patch *patches = FM_NEW(scratch, fm_patch, features->patch_count);
    if (scratch->failed)
        return FM_ERROR_MEMORY;

    /* A landmark outside the picture moves to its edge, and fmaxf() takes a NaN there too. */
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        work.landmarks[i] = (fm_point){fminf(fmaxf(face->points[i].x, 0), picture.width),
                                       fminf(fmaxf(face->points[i].y, 0), picture.height)};
    for (size_t i = 0; i < features->pass_count; i++) {
        const fm_pass *pass = &features->passes[i];
        work.placements[i] = place_patches(pass, work.landmarks, patches, values);
        patches += work.placements[i].count;
        if (pass->set->even_lighting && !work.evened.pixels) {
            work.evened = fm_plane_new(scratch, picture.width, picture.height);
            FM_TRY(scratch->failed ? FM_ERROR_MEMORY : fm_even_lighting(picture, work.evened));
        }
    }
    return run_levels(&work);
}

fm_status_t fm_features_extract(const void *features, const fm_face *face, float *values)
{
    fm_arena scratch = {0};
    const fm_status_t status = extract(features, face, values, &scratch);
    fm_arena_free(&scratch);
    return status;
}
