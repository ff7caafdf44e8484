/*
 * Uniform local binary patterns (Ojala, Pietikainen and Maenpaa, 2002).
 *
 * Neighbour k of a pixel lies at radius x (cos(k pi / 4), -sin(k pi / 4)): first to the right, then
 * anticlockwise. Its bit is set where it is at least as bright as the pixel. Each of the 58
 * patterns with at most one run of set bits has a bin, and the rest share one;
 * kernels/descriptors.h numbers them. Bilinear weights are rounded to 256ths, so that every CPU
 * gives the same bits.
 *
 * Of n cells along a side of s pixels, cell c starts at pixel floor(c s / n).
 */
#include "features/patterns.h"

#include "kernels/loops.h"

static fm_neighbour place_neighbour(fm_ring ring, int k, ptrdiff_t stride)
{
    static const int STEPS[FM_NEIGHBOURS][2] = {{1, 0},  {1, -1}, {0, -1}, {-1, -1},
                                                {-1, 0}, {-1, 1}, {0, 1},  {1, 1}};
    const ptrdiff_t across = STEPS[k][0], down = STEPS[k][1] * stride;
    const double exact = k % 2 ? ring.radius * M_SQRT1_2 : ring.radius;
    const double reach = ring.interpolate ? exact : fm_nearest(exact);
    const double beyond = reach - floor(reach);
    const ptrdiff_t inner = (ptrdiff_t)reach * (across + down);
    if (beyond == 0)
        return (fm_neighbour){{inner}, {FM_WHOLE_WEIGHT}};

    /* On an axis, two pairs of these taps coincide. The outer tap takes up the rounding. */
    const int near = fm_nearest(FM_WHOLE_WEIGHT * (1 - beyond) * (1 - beyond));
    const int side =
        FM_MIN(fm_nearest(FM_WHOLE_WEIGHT * (1 - beyond) * beyond), (FM_WHOLE_WEIGHT - near) / 2);
    return (fm_neighbour){{inner, inner + across, inner + down, inner + across + down},
                          {near, side, side, FM_WHOLE_WEIGHT - near - 2 * side}};
}

void fm_map_patterns(fm_plane source, fm_ring ring, fm_plane map)
{
    const fm_descriptor_kernels *kernels = fm_descriptors();
    fm_neighbour neighbours[FM_NEIGHBOURS];
    for (int k = 0; k < FM_NEIGHBOURS; k++)
        neighbours[k] = place_neighbour(ring, k, source.stride);
    for (int y = 0; y < map.height; y++)
        kernels->pattern_bins(fm_plane_row(source, y), neighbours, fm_plane_row(map, y), map.width);
}

/* One row of cells. */
typedef struct {
    fm_patch_shape shape;
    size_t bins;
    int *edges;      /* the first column of each cell, and the patch's width */
    int32_t *counts; /* cells x bins, which are 0 between uses */
} cell_row;

static void count_cell(const uint8_t *map, ptrdiff_t stride, int width, int height, int32_t *counts)
{
    int y = 0;
    for (; y + 4 <= height; y += 4) {
        const uint8_t *row = map + y * stride;
        for (int x = 0; x < width; x++) {
            counts[row[x]]++;
            counts[row[x + stride]]++;
            counts[row[x + 2 * stride]]++;
            counts[row[x + 3 * stride]]++;
        }
    }
    for (; y < height; y++)
        for (int x = 0; x < width; x++)
            counts[map[y * stride + x]]++;
}

static void count_row(const cell_row *row, const uint8_t *map, ptrdiff_t stride, int height,
                      float *values)
{
    const int cells = row->shape.cells.width;
    for (int cell = 0; cell < cells; cell++)
        count_cell(map + row->edges[cell], stride, row->edges[cell + 1] - row->edges[cell], height,
                   row->counts + cell * row->bins);
    for (int cell = 0; cell < cells; cell++) {
        const float share = 1 / (float)((row->edges[cell + 1] - row->edges[cell]) * height);
        fm_loops()->drain_counts(row->counts + cell * row->bins, share, values + cell * row->bins,
                                 row->bins);
    }
}

fm_status_t fm_count_patterns(fm_plane map, size_t bins, const fm_patches *patches, size_t offset,
                              fm_arena *scratch)
{
    const fm_size size = patches->shape.size, cells = patches->shape.cells;
    const cell_row row = {patches->shape, bins, FM_NEW(scratch, int, cells.width + 1),
                          FM_NEW_MATRIX(scratch, int32_t, cells.width, bins)};
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    for (int cell = 0; cell <= cells.width; cell++)
        row.edges[cell] = cell * size.width / cells.width;
    for (size_t i = 0; i < patches->count; i++) {
        const uint8_t *corner = fm_patch_pixels(map, patches->items[i]);
        for (int cell = 0; cell < cells.height; cell++) {
            const int top = cell * size.height / cells.height;
            const int bottom = (cell + 1) * size.height / cells.height;
            count_row(&row, corner + top * map.stride, map.stride, bottom - top,
                      patches->items[i].values + offset + cell * cells.width * bins);
        }
    }
    return FM_OK;
}
