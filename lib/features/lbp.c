/*
 * Histograms of uniform local binary patterns, and their hierarchical form (Guo, Zhang, Zhang and
 * Mou, 2010).
 *
 * HLBP tries its radii in turn, and counts a pixel at the first that gives a uniform pattern. A
 * cell has 58 bins for each radius, then one for the pixels that were uniform at none. LBP is the
 * case of one radius, with 59 bins.
 */
#include "features/patterns.h"

enum {
    MOST_RADII = 4 /* so that a bin fits a byte */
};

typedef struct {
    fm_ring rings[MOST_RADII];
    size_t ring_count;
} lbp_settings;

static fm_status_t configure_radii(fm_parameters *source, fm_key key, fm_arena *arena,
                                   const void **settings)
{
    double radii[MOST_RADII];
    lbp_settings lbp = {.ring_count = fm_parameter_numbers(source, key, radii, MOST_RADII)};
    if (lbp.ring_count < 1 || lbp.ring_count > MOST_RADII)
        return FM_FAIL(FM_ERROR_ARGUMENT, "option '%s' has %zu radii; give 1 to %d",
                       fm_key_describe(key)->name, lbp.ring_count, MOST_RADII);
    const bool interpolate = fm_parameter_flag(source, FM_KEY_LBP_INTERPOLATE);
    for (size_t i = 0; i < lbp.ring_count; i++)
        lbp.rings[i] = (fm_ring){radii[i], interpolate};
    *settings = fm_arena_copy(arena, &lbp, 1, sizeof lbp);
    return *settings ? FM_OK : FM_ERROR_MEMORY;
}

static fm_status_t configure_lbp(fm_parameters *source, fm_arena *arena, const void **settings)
{
    return configure_radii(source, FM_KEY_LBP_RADIUS, arena, settings);
}

static fm_status_t configure_hlbp(fm_parameters *source, fm_arena *arena, const void **settings)
{
    return configure_radii(source, FM_KEY_HLBP_RADII, arena, settings);
}

static size_t bin_count(const lbp_settings *lbp)
{
    return lbp->ring_count * FM_MIXED_BIN + 1;
}

static fm_demand demand(const void *settings, fm_patch_shape shape)
{
    const lbp_settings *lbp = settings;
    int margin = 0;
    for (size_t i = 0; i < lbp->ring_count; i++)
        margin = FM_MAX(margin, fm_ring_margin(lbp->rings[i]));
    return (fm_demand){fm_size_area(shape.cells) * bin_count(lbp), margin,
                       lbp->ring_count * FM_NEIGHBOURS, fm_size_area(shape.size)};
}

/* The bin of the pixels that are still `mixed` becomes the first of the next radius's bins. */
static void refine(fm_plane map, uint8_t mixed, fm_plane next)
{
    for (int y = 0; y < map.height; y++) {
        uint8_t *bins = fm_plane_row(map, y);
        const uint8_t *next_bins = fm_plane_row(next, y);
        for (int x = 0; x < map.width; x++)
            bins[x] += next_bins[x] & -(bins[x] == mixed);
    }
}

static fm_status_t describe(const void *settings, const fm_patches *patches, fm_arena *scratch)
{
    const lbp_settings *lbp = settings;
    const fm_plane area = patches->area;
    const fm_plane map = fm_plane_with_slack(scratch, area.width, area.height);
    const fm_plane next =
        lbp->ring_count > 1 ? fm_plane_with_slack(scratch, area.width, area.height) : map;
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_map_patterns(area, lbp->rings[0], map);
    for (size_t i = 1; i < lbp->ring_count; i++) {
        fm_map_patterns(area, lbp->rings[i], next);
        refine(map, i * FM_MIXED_BIN, next);
    }
    return fm_count_patterns(map, bin_count(lbp), patches, 0, scratch);
}

const fm_descriptor_type fm_lbp = {{"lbp", 1}, true, configure_lbp, demand, describe};
const fm_descriptor_type fm_hlbp = {{"hlbp", 1}, true, configure_hlbp, demand, describe};
