/*
 * Upright SIFT descriptors (Lowe, 2004).
 *
 * Each central difference votes with its magnitude, times a Gaussian window about the patch's
 * centre. The vote is split linearly between the two nearest of eight directions, and between the
 * nearest cell centres in x and in y, so it reaches half a cell beyond the patch. The histograms
 * are scaled to unit length, clipped at 0.2, and scaled again. A flat patch gives zeros.
 *
 * The output is cell by cell along the rows; direction k is k pi / 4 from the x axis towards the y
 * axis, as in VLFeat. Patches keep their fractional positions.
 *
 * Departures: a scale is a resampled picture with no further blur, and no patch is turned.
 *
 * The picture is passed once, a few rows at a time. Their votes serve every patch that they cross
 * while they are in the cache, and no map of gradients is kept.
 */
#include "features/descriptor.h"
#include "kernels/dense.h"
#include "kernels/loops.h"

#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const float CLIP = 0.2F;

typedef struct {
    float sigma;
    bool root;
} sift_settings;

/* A patch whose rows are being added up. */
typedef struct {
    fm_cell_axis across, down;
    int left, top, right, bottom; /* of the pixels that vote */
    int next_cell;  /* the first row of cells that is centred below the picture's current row */
    fm_votes *sums; /* its rows of cells, with a spare row before and after them */
    float *values;
} open_patch;

static fm_status_t configure(fm_parameters *source, fm_arena *arena, const void **settings)
{
    const float sigma = (float)fm_parameter_number(source, FM_KEY_SIFT_SIGMA);
    const sift_settings sift = {sigma, fm_parameter_flag(source, FM_KEY_SIFT_SQRT_GRADIENTS)};
    *settings = fm_arena_copy(arena, &sift, 1, sizeof sift);
    return *settings ? FM_OK : FM_ERROR_MEMORY;
}

/* The most pixels that vote along a side. */
static int span(int side, int cells)
{
    return side + side / cells + 2;
}

static fm_demand demand(const void *settings, fm_patch_shape shape)
{
    (void)settings;
    const fm_size size = shape.size, cells = shape.cells;
    const int cell = FM_MAX(size.width / cells.width, size.height / cells.height);
    const fm_size voters = {span(size.width, cells.width), span(size.height, cells.height)};
    return (fm_demand){fm_size_area(cells) * FM_ORIENTATIONS, cell / 2 + 3, FM_ORIENTATIONS,
                       2.0 * fm_size_area(voters)};
}

static void share_out(const fm_cell_axis *axis, float corner, int side, float sigma)
{
    const float cell = (float)side / (float)axis->cells;
    const float first_centre = corner + (cell - 1) / 2, middle = corner + (float)(side - 1) / 2;
    const float falloff = sigma > 0 ? 1 / (2 * sigma * sigma * side * side + FLT_EPSILON) : 0;
    for (int s = 0; s <= axis->cells + 1; s++)
        axis->starts[s] = (int)ceilf(first_centre + (s - 1) * cell);
    for (int s = 0; s <= axis->cells; s++) {
        for (int i = axis->starts[s]; i < axis->starts[s + 1]; i++) {
            const float after = FM_CLAMP((i - first_centre) / cell - (s - 1), 0, 1);
            const float window = sigma > 0 ? expf(-falloff * (i - middle) * (i - middle)) : 1;
            axis->shares[i - axis->starts[0]] = (fm_share){(1 - after) * window, after * window};
        }
    }
}

static open_patch *open_patches(const fm_patches *patches, float sigma, fm_arena *scratch)
{
    const fm_size size = patches->shape.size, cells = patches->shape.cells;
    const int width = span(size.width, cells.width), height = span(size.height, cells.height);
    const size_t sum_count = (size_t)(cells.height + 2) * cells.width;
    open_patch *open = FM_NEW(scratch, open_patch, patches->count);
    int *starts = FM_NEW_MATRIX(scratch, int, patches->count, cells.width + cells.height + 4);
    fm_share *shares = FM_NEW_MATRIX(scratch, fm_share, patches->count, width + height);
    fm_votes *sums = FM_NEW_MATRIX(scratch, fm_votes, patches->count, sum_count);
    if (scratch->failed)
        return NULL;
    for (size_t i = 0; i < patches->count; i++) {
        open[i] = (open_patch){.across = {cells.width, starts, shares},
                               .down = {cells.height, starts + cells.width + 2, shares + width},
                               .sums = sums + i * sum_count,
                               .values = patches->items[i].values};
        share_out(&open[i].across, patches->items[i].corner.x, size.width, sigma);
        share_out(&open[i].down, patches->items[i].corner.y, size.height, sigma);
        open[i].left = open[i].across.starts[0];
        open[i].top = open[i].down.starts[0];
        open[i].right = open[i].across.starts[cells.width + 1];
        open[i].bottom = open[i].down.starts[cells.height + 1];
        starts += cells.width + cells.height + 4;
        shares += width + height;
    }
    return open;
}

static int by_left(const void *first, const void *second)
{
    return ((const open_patch *)first)->left - ((const open_patch *)second)->left;
}

/* A few rows of votes, indexed by the area's columns, which start below 0 in the margin. */
typedef struct {
    fm_plane area;
    bool root;
    int top, bottom;
    fm_votes *votes[FM_POOLED_ROWS];
} band;

static bool crosses(const band *rows, const open_patch *patch)
{
    return rows->bottom > patch->top && rows->top < patch->bottom;
}

static void vote_between(const band *rows, int left, int right)
{
    for (int y = rows->top; left < right && y < rows->bottom; y++)
        fm_descriptors()->vote(fm_plane_row(rows->area, y) + left, rows->area.stride, rows->root,
                               rows->votes[y - rows->top] + left, right - left);
}

/* The patches go from left to right, and the gaps between them are left out. */
static void vote_under(const band *rows, const open_patch *open, size_t count)
{
    int left = INT_MIN, right = INT_MIN;
    for (const open_patch *patch = open; patch < open + count; patch++) {
        if (!crosses(rows, patch))
            continue;
        if (patch->left > right) {
            vote_between(rows, left, right);
            left = patch->left;
        }
        right = FM_MAX(right, patch->right);
    }
    vote_between(rows, left, right);
}

static void pool_into(const band *rows, open_patch *patch)
{
    const fm_cell_axis *down = &patch->down;
    fm_voting_row voting[FM_POOLED_ROWS];
    int count = 0;
    for (int y = FM_MAX(rows->top, patch->top); y < FM_MIN(rows->bottom, patch->bottom); y++) {
        while (y >= down->starts[patch->next_cell + 1])
            patch->next_cell++;
        voting[count++] = (fm_voting_row){rows->votes[y - rows->top], down->shares[y - patch->top],
                                          patch->sums + patch->next_cell * patch->across.cells};
    }
    fm_descriptors()->pool(voting, count, &patch->across);
}

static void add_bands(band *rows, open_patch *open, size_t count)
{
    int first = INT_MAX, end = INT_MIN;
    for (size_t i = 0; i < count; i++) {
        first = FM_MIN(first, open[i].top);
        end = FM_MAX(end, open[i].bottom);
    }
    qsort(open, count, sizeof *open, by_left);
    for (rows->top = first; rows->top < end; rows->top = rows->bottom) {
        rows->bottom = FM_MIN(rows->top + FM_POOLED_ROWS, end);
        vote_under(rows, open, count);
        for (size_t i = 0; i < count; i++)
            if (crosses(rows, &open[i]))
                pool_into(rows, &open[i]);
    }
}

static void scale_to_unit_length(float *values, size_t length, float most)
{
    const float factor = 1 / sqrtf(fm_dense()->dot(values, values, length) + FLT_MIN);
    fm_loops()->scale(values, factor, most, length);
}

static fm_status_t describe(const void *settings, const fm_patches *patches, fm_arena *scratch)
{
    const sift_settings *sift = settings;
    const fm_demand needs = demand(settings, patches->shape);
    const size_t width = (size_t)patches->area.width + 2 * needs.margin + FM_ROW_SLACK;
    fm_votes *votes = FM_NEW_MATRIX(scratch, fm_votes, FM_POOLED_ROWS, width);
    open_patch *open = open_patches(patches, sift->sigma, scratch);
    if (!votes || !open)
        return FM_ERROR_MEMORY;
    band rows = {patches->area, sift->root};
    for (size_t r = 0; r < FM_POOLED_ROWS; r++)
        rows.votes[r] = votes + r * width + needs.margin;
    add_bands(&rows, open, patches->count);
    for (size_t i = 0; i < patches->count; i++) {
        float *values = open[i].values;
        memcpy(values, open[i].sums + patches->shape.cells.width, needs.length * sizeof *values);
        scale_to_unit_length(values, needs.length, CLIP);
        scale_to_unit_length(values, needs.length, 1);
    }
    return FM_OK;
}

const fm_descriptor_type fm_sift = {{"sift", 1}, true, configure, demand, describe};
