/* Maps of uniform binary patterns, and their histograms: what LBP, HLBP and POEM are made of. */
#ifndef FM_FEATURES_PATTERNS_H
#define FM_FEATURES_PATTERNS_H

#include "features/descriptor.h"

enum { FM_PATTERN_BINS = FM_MIXED_BIN + 1 };

/* The circle of eight neighbours. */
typedef struct {
    double radius;
    bool interpolate;
} fm_ring;

/* How far from a pixel its neighbours are read. */
static inline int fm_ring_margin(fm_ring ring)
{
    return (int)ceil(ring.radius);
}

/* Writes the bin of each pixel of `source` to `map`, a plane with slack of the same size. */
void fm_map_patterns(fm_plane source, fm_ring ring, fm_plane map);

/*
 * Writes each patch's histograms from its value number `offset` on: cell by cell along the rows,
 * each with `bins` values that add up to 1. `map` has the size of the patches' area.
 */
fm_status_t fm_count_patterns(fm_plane map, size_t bins, const fm_patches *patches, size_t offset,
                              fm_arena *scratch);

#endif
