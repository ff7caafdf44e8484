/*
 * A soft cascade (Bourdev and Brandt 2005) of random ferns (Ozuysal et al. 2007).
 *
 * A fern compares four pairs of a window's values. The four outcomes number one of 16 leaves, and
 * the leaf's vote is added to the window's score. After each stage of ferns, a window whose score
 * is below the stage's threshold is dropped. Comparisons need no normalisation of brightness or
 * contrast, and neighbouring windows read neighbouring bytes, so the kernel scores 32 at once.
 *
 * Each scale is drawn with a border of repeated edge pixels, so that a face which fills the picture
 * or leaves it a little is still inside some window. It is worked through in tiles, which bounds
 * the memory and keeps the channels in the cache.
 */
#include "face/cascade/cascade.h"

#include "kernels/loops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BORDER = 5, /* How far a window may leave the picture, in its own pixels. */
    MARGIN = 2, /* The pixels that a gradient and its smoothing consume on each side. */
    /* Across and down. Positions round by tile, so another size would change templates. */
    TILE_WINDOWS = 7 * FM_FERN_LANES,
    TILE_SIDE = TILE_WINDOWS + FM_WINDOW_SIDE,
    DRAWN_SIDE = TILE_SIDE + 2 * MARGIN,
    SMOOTHED_CHANNELS = FM_WINDOW_CHANNELS - 1
};

typedef struct {
    fm_fern_stages ferns;
    fm_window_visitor visit;
    void *context;
    int32_t offsets[FM_CASCADE_FERNS * FM_FERN_PROBES];
    uint8_t drawn[DRAWN_SIDE * DRAWN_SIDE];
    uint8_t channels[TILE_SIDE * FM_WINDOW_CHANNELS * TILE_SIDE];
} scan_state;

/* Writes the channels, interleaved line by line, of all of `drawn` but its margin. */
static void compute_channels(const fm_plane *drawn, uint8_t *lines, ptrdiff_t stride)
{
    const fm_loop_kernels *loops = fm_loops();
    const int width = drawn->width - 2 * MARGIN;
    uint8_t recent[3][SMOOTHED_CHANNELS][TILE_SIDE]; /* Three rows, smoothed along themselves. */
    for (int y = 1; y < drawn->height - 1; y++) {
        const uint8_t *row = drawn->pixels + y * drawn->stride + 1;
        loops->smooth(row, row + 1, row + 2, width, recent[y % 3][0]);
        loops->smooth_contrast(row - 1, row + 1, width, recent[y % 3][1]);
        loops->smooth_contrast(row - drawn->stride, row + drawn->stride, width, recent[y % 3][2]);
        if (y <= MARGIN)
            continue;
        memcpy(lines, row - drawn->stride + 1, (size_t)width);
        for (int channel = 0; channel < SMOOTHED_CHANNELS; channel++)
            loops->smooth(recent[(y - 2) % 3][channel], recent[(y - 1) % 3][channel],
                          recent[y % 3][channel], width, lines + (channel + 1) * stride);
        lines += FM_WINDOW_CHANNELS * stride;
    }
}

void fm_cascade_window(const fm_pyramid *pyramid, fm_similarity pose,
                       uint8_t values[FM_WINDOW_VALUES])
{
    enum { SIDE = FM_WINDOW_SIDE + 2 * MARGIN };
    uint8_t pixels[SIDE * SIDE];
    const fm_plane drawn = {pixels, SIDE, SIDE, SIDE};
    fm_similarity to_reference =
        fm_similarity_between((fm_point){SIDE / 2.0F, SIDE / 2.0F}, fm_reference_centre,
                              FM_REFERENCE_BOX_SIDE / FM_WINDOW_SIDE, 0);
    fm_pyramid_draw(pyramid, fm_similarity_compose(pose, to_reference), &drawn);
    compute_channels(&drawn, values, FM_WINDOW_SIDE);
}

/* Scores the first `count` windows from `values` on. `box` is the first one's. */
static fm_status_t scan_lanes(const scan_state *scan, const uint8_t *values, int count, fm_box box)
{
    int16_t scores[FM_FERN_LANES];
    if (!fm_ferns()->score(&scan->ferns, values, count, scores))
        return FM_OK;
    for (int lane = 0; lane < count; lane++) {
        if (scores[lane] == FM_FERN_REJECTED)
            continue;
        fm_window window = {box, scores[lane], values + lane, TILE_SIDE};
        window.box.x += (float)lane * box.width / FM_WINDOW_SIDE;
        FM_TRY(scan->visit(scan->context, &window));
    }
    return FM_OK;
}

/* Scores `columns` x `rows` windows, of which `first` is the top left one. */
static fm_status_t scan_tile(scan_state *scan, const fm_pyramid *pyramid, fm_box first, int columns,
                             int rows)
{
    const float step = first.width / FM_WINDOW_SIDE;
    const int extra = FM_WINDOW_SIDE - 1 + 2 * MARGIN;
    const fm_plane drawn = {scan->drawn, columns + extra, rows + extra, DRAWN_SIDE};
    fm_similarity placement = {step, 0, {first.x - MARGIN * step, first.y - MARGIN * step}};
    fm_pyramid_draw(pyramid, placement, &drawn);
    compute_channels(&drawn, scan->channels, TILE_SIDE);

    for (int y = 0; y < rows; y++) {
        const uint8_t *line = scan->channels + (ptrdiff_t)y * FM_WINDOW_CHANNELS * TILE_SIDE;
        for (int x = 0; x < columns; x += FM_FERN_LANES) {
            fm_box box = first;
            box.x += (float)x * step;
            box.y += (float)y * step;
            FM_TRY(scan_lanes(scan, line + x, FM_MIN(columns - x, FM_FERN_LANES), box));
        }
    }
    return FM_OK;
}

/* How many windows fit along `length` pixels of the picture, one `step` apart. */
static int window_count(int length, float step)
{
    return (int)floorf((float)length / step) + 2 * BORDER - FM_WINDOW_SIDE + 1;
}

static fm_status_t scan_scales(scan_state *scan, const fm_pyramid *pyramid, fm_side_range sides)
{
    const fm_plane *picture = &pyramid->octaves[0];
    float side = sides.smallest;
    while (side < sides.beyond) {
        const float step = side / FM_WINDOW_SIDE;
        const int columns = window_count(picture->width, step);
        const int rows = window_count(picture->height, step);
        if (columns < 1 || rows < 1)
            break;
        for (int y = 0; y < rows; y += TILE_WINDOWS) {
            for (int x = 0; x < columns; x += TILE_WINDOWS) {
                fm_box first = {(float)(x - BORDER) * step, (float)(y - BORDER) * step, side, side};
                FM_TRY(scan_tile(scan, pyramid, first, FM_MIN(columns - x, TILE_WINDOWS),
                                 FM_MIN(rows - y, TILE_WINDOWS)));
            }
        }
        side *= FM_SCALE_STEP;
    }
    return FM_OK;
}

fm_cascade fm_cascade_relax(const fm_cascade *cascade)
{
    fm_cascade relaxed = *cascade;
    for (int stage = 0; stage < cascade->stage_count; stage++) {
        const int lowered = cascade->thresholds[stage] - (int)(cascade->slack * sqrt(stage + 1));
        relaxed.thresholds[stage] = (int16_t)FM_MAX(lowered, INT16_MIN);
    }
    return relaxed;
}

fm_status_t fm_cascade_scan(const fm_cascade *cascade, const fm_pyramid *pyramid,
                            fm_side_range sides, fm_window_visitor visit, void *context)
{
    scan_state *scan = fm_alloc(1, sizeof *scan);
    if (!scan)
        return FM_ERROR_MEMORY;
    for (int i = 0; i < cascade->stage_count * FM_FERNS_PER_STAGE * FM_FERN_PROBES; i++) {
        int probe = cascade->probes[i];
        scan->offsets[i] = probe / FM_WINDOW_SIDE * TILE_SIDE + probe % FM_WINDOW_SIDE;
    }
    scan->ferns =
        (fm_fern_stages){cascade->stage_count, scan->offsets, cascade->votes, cascade->thresholds};
    scan->visit = visit;
    scan->context = context;
    fm_status_t status = scan_scales(scan, pyramid, sides);
    free(scan);
    return status;
}
