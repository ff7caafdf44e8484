/*
 * Patterns of oriented edge magnitudes (Vu and Caplier, 2012).
 *
 * Each central difference gives its magnitude, rounded to a whole number, to the nearest of three
 * unsigned orientations: 0, 60 and 120 degrees from the x axis towards the y axis (90 goes to 60).
 * Each orientation's map is averaged over a square window, and described by uniform LBP. The output
 * is orientation by orientation, then cell by cell, 59 bins each.
 *
 * Departures: eight neighbours instead of six; and instead of the paper's small threshold on
 * differences, a mean m is stored as the byte round(13 sqrt(m)), which makes near values equal.
 */
#include "features/patterns.h"

#include <string.h>

enum {
    ORIENTATIONS = 3,
    BYTE_GAIN = 13 /* the largest magnitude is 361, and 13 sqrt(361) fits a byte */
};

typedef struct {
    fm_ring ring;
    int window;
} poem_settings;

/* Gradients, over the area with the ring's margin and half a window around it. */
typedef struct {
    int width, height;
    uint16_t *magnitudes[ORIENTATIONS];
} edge_maps;

static fm_status_t configure(fm_parameters *source, fm_arena *arena, const void **settings)
{
    const double radius = fm_parameter_number(source, FM_KEY_POEM_RADIUS);
    const bool interpolate = fm_parameter_flag(source, FM_KEY_LBP_INTERPOLATE);
    const poem_settings poem = {{radius, interpolate},
                                (int)fm_parameter_count(source, FM_KEY_POEM_WINDOW)};
    if (poem.window % 2 == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "option 'poem.window' is %d; give an odd number",
                       poem.window);
    *settings = fm_arena_copy(arena, &poem, 1, sizeof poem);
    return *settings ? FM_OK : FM_ERROR_MEMORY;
}

static fm_demand demand(const void *settings, fm_patch_shape shape)
{
    const poem_settings *poem = settings;
    return (fm_demand){ORIENTATIONS * fm_size_area(shape.cells) * FM_PATTERN_BINS,
                       fm_ring_margin(poem->ring) + poem->window / 2 + 1,
                       ORIENTATIONS * (FM_NEIGHBOURS + poem->window),
                       ORIENTATIONS * fm_size_area(shape.size)};
}

static void split_row(const uint8_t *pixels, ptrdiff_t stride, int width, uint16_t *restrict level,
                      uint16_t *restrict falling, uint16_t *restrict rising)
{
    for (int x = 0; x < width; x++) {
        const float dx = pixels[x + 1] - pixels[x - 1];
        const float dy = pixels[x + stride] - pixels[x - stride];
        const int magnitude = fm_round_positive(sqrtf(dx * dx + dy * dy));
        const int steep = magnitude & -(3 * dy * dy > dx * dx); /* over 30 degrees */
        const int downwards = steep & -(dx * dy >= 0);
        level[x] = magnitude - steep;
        falling[x] = downwards;
        rising[x] = steep - downwards;
    }
}

/* `columns` and `sums` are rows of scratch, as wide as the edge map. */
static void average(const uint16_t *magnitudes, int width, int window, uint16_t *restrict columns,
                    int32_t *restrict sums, fm_plane means)
{
    const float gain = (float)BYTE_GAIN / (float)window;
    for (int y = 0; y < means.height; y++) {
        memset(columns, 0, width * sizeof *columns);
        memset(sums, 0, width * sizeof *sums);
        for (int row = y; row < y + window; row++)
            for (int x = 0; x < width; x++)
                columns[x] += magnitudes[row * width + x];
        for (int column = 0; column < window; column++)
            for (int x = 0; x < means.width; x++)
                sums[x] += columns[column + x];
        uint8_t *bytes = fm_plane_row(means, y);
        for (int x = 0; x < means.width; x++)
            bytes[x] = fm_round_positive(gain * sqrtf((float)sums[x]));
    }
}

static fm_status_t describe(const void *settings, const fm_patches *patches, fm_arena *scratch)
{
    const poem_settings *poem = settings;
    const fm_plane area = patches->area;
    const int margin = fm_ring_margin(poem->ring), reach = margin + poem->window / 2;
    edge_maps edges = {area.width + 2 * reach, area.height + 2 * reach};
    for (int k = 0; k < ORIENTATIONS; k++)
        edges.magnitudes[k] = FM_NEW_MATRIX(scratch, uint16_t, edges.height, edges.width);
    uint16_t *columns = FM_NEW(scratch, uint16_t, edges.width);
    int32_t *sums = FM_NEW(scratch, int32_t, edges.width);
    const fm_plane means =
        fm_plane_with_slack(scratch, area.width + 2 * margin, area.height + 2 * margin);
    const fm_plane map = fm_plane_with_slack(scratch, area.width, area.height);
    if (scratch->failed)
        return FM_ERROR_MEMORY;

    for (int y = 0; y < edges.height; y++)
        split_row(fm_plane_row(area, y - reach) - reach, area.stride, edges.width,
                  edges.magnitudes[0] + y * edges.width, edges.magnitudes[1] + y * edges.width,
                  edges.magnitudes[2] + y * edges.width);
    const fm_plane inner = {fm_plane_row(means, margin) + margin, area.width, area.height,
                            means.stride};
    const size_t length = fm_size_area(patches->shape.cells) * FM_PATTERN_BINS;
    for (int k = 0; k < ORIENTATIONS; k++) {
        average(edges.magnitudes[k], edges.width, poem->window, columns, sums, means);
        fm_map_patterns(inner, poem->ring, map);
        FM_TRY(fm_count_patterns(map, FM_PATTERN_BINS, patches, k * length, scratch));
    }
    return FM_OK;
}

const fm_descriptor_type fm_poem = {{"poem", 1}, true, configure, demand, describe};
