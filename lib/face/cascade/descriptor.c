/*
 * The face is drawn upright on a small canvas. A pixel's gradient g gives direction k, with the
 * unit vector u_k at k x 45 degrees, the weight
 *
 *     max(0, g . u_k - |g . u_(k+2)|)
 *
 * which peaks along u_k and falls to 0 at the neighbouring directions, without an arctangent.
 * A cell is a square's sum of weights, read from an integral image and interpolated between the
 * four nearest whole positions. A point's cells h become sqrt(h / (sum(h) + floor)), as in
 * RootSIFT; the floor keeps the noise of flat regions small.
 *
 * A weight is at most 1,435. The integral image wraps around at 16 bits, which is harmless while a
 * cell's sum fits in them.
 */
#include "face/cascade/descriptor.h"

#include "kernels/descriptors.h"

#include <math.h>
#include <string.h>

enum { DIRECTIONS = FM_DESCRIPTOR_DIRECTIONS };

/* The floor, for each pixel under a point's cells: a gradient of half a grey level. */
#define FLOOR_PER_PIXEL 2.0F

typedef struct {
    int side;     /* Of the canvas, in its pixels. */
    int cell;     /* Of a cell; at most 6, so that its sum fits in 16 bits. */
    float extent; /* Of the canvas, in the reference frame. */
} view_geometry;

static const view_geometry views[] = {
    {56, 6, 190}, {68, 6, 170}, {80, 5, 160}, {104, 5, 150}, {FM_CANVAS_SIDE, 4, 146},
};

typedef uint16_t u16x8 __attribute__((vector_size(DIRECTIONS * sizeof(uint16_t))));

static u16x8 load_bins(const uint16_t *sums)
{
    u16x8 bins;
    memcpy(&bins, sums, sizeof bins);
    return bins;
}

static void integrate(fm_canvas *canvas, int side)
{
    const ptrdiff_t stride = side + 2;
    memset(canvas->sums[0], 0, sizeof canvas->sums[0]);
    for (int y = 0; y < side; y++) {
        uint16_t weights[FM_CANVAS_SIDE][DIRECTIONS];
        fm_descriptors()->weigh_directions(canvas->pixels + (y + 1) * stride + 1, stride,
                                           (side + 7) / 8 * 8, weights);
        u16x8 running = {0};
        memset(canvas->sums[y + 1][0], 0, sizeof running);
        for (int x = 0; x < side; x++) {
            running += load_bins(weights[x]);
            u16x8 sum = running + load_bins(canvas->sums[y][x + 1]);
            memcpy(canvas->sums[y + 1][x + 1], &sum, sizeof sum);
        }
    }
}

/* Adds `share` of the cells whose grid has its top left corner at (left, top). */
static void add_cells(const fm_canvas *canvas, int left, int top, int cell, float share,
                      float *histogram)
{
    uint16_t cells[FM_DESCRIPTOR_POINT_LENGTH];
    uint16_t *next = cells;
    for (int row = 0; row < FM_DESCRIPTOR_GRID; row++) {
        for (int column = 0; column < FM_DESCRIPTOR_GRID; column++) {
            const int x = left + column * cell;
            const int y = top + row * cell;
            u16x8 sum = load_bins(canvas->sums[y + cell][x + cell]) -
                        load_bins(canvas->sums[y + cell][x]) -
                        load_bins(canvas->sums[y][x + cell]) + load_bins(canvas->sums[y][x]);
            memcpy(next, &sum, sizeof sum);
            next += DIRECTIONS;
        }
    }
    for (int i = 0; i < FM_DESCRIPTOR_POINT_LENGTH; i++)
        histogram[i] += share * (float)cells[i];
}

/* Where the grid around `centre` starts, kept on the canvas. NaN gives 0. */
static float grid_start(float centre, const view_geometry *view)
{
    float span = (float)(FM_DESCRIPTOR_GRID * view->cell);
    return fminf(fmaxf(centre - span / 2, 0), (float)view->side - span - 1);
}

static void describe_point(const fm_canvas *canvas, const view_geometry *view, fm_point point,
                           uint8_t *values)
{
    const fm_point start = {grid_start(point.x, view), grid_start(point.y, view)};
    const int left = (int)start.x;
    const int top = (int)start.y;
    const float right = start.x - (float)left;
    const float down = start.y - (float)top;
    float histogram[FM_DESCRIPTOR_POINT_LENGTH] = {0};
    add_cells(canvas, left, top, view->cell, (1 - right) * (1 - down), histogram);
    add_cells(canvas, left + 1, top, view->cell, right * (1 - down), histogram);
    add_cells(canvas, left, top + 1, view->cell, (1 - right) * down, histogram);
    add_cells(canvas, left + 1, top + 1, view->cell, right * down, histogram);

    const int span = FM_DESCRIPTOR_GRID * view->cell;
    float total = FLOOR_PER_PIXEL * (float)(span * span);
    for (int i = 0; i < FM_DESCRIPTOR_POINT_LENGTH; i++)
        total += histogram[i];
    const float gain = UINT8_MAX * UINT8_MAX / total;
    for (int i = 0; i < FM_DESCRIPTOR_POINT_LENGTH; i++)
        values[i] = (uint8_t)sqrtf(gain * histogram[i]);
}

void fm_describe_shape(const fm_pyramid *pyramid, const fm_shape *shape, int view,
                       fm_canvas *canvas, fm_descriptor *descriptor)
{
    const int side = views[view].side;
    const fm_point middle = {(float)side / 2, (float)side / 2};
    const fm_similarity placement = fm_similarity_compose(
        fm_pose_of_shape(shape),
        fm_similarity_between(middle, fm_reference_centre, views[view].extent / (float)side, 0));

    /* Gradients need one more pixel all round. */
    const fm_similarity border = {1, 0, {-1, -1}};
    const fm_plane drawn = {canvas->pixels, side + 2, side + 2, side + 2};
    fm_pyramid_draw(pyramid, fm_similarity_compose(placement, border), &drawn);
    integrate(canvas, side);

    const fm_shape on_canvas = fm_shape_transform(shape, fm_similarity_invert(placement));
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        describe_point(canvas, &views[view], on_canvas.points[i],
                       descriptor->values + i * FM_DESCRIPTOR_POINT_LENGTH);
}
