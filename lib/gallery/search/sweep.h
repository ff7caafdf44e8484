/* One pass over quantised rows for many probes, which visits the pairs that may be near. */
#ifndef FM_GALLERY_SEARCH_SWEEP_H
#define FM_GALLERY_SEARCH_SWEEP_H

#include "core/blas.h"
#include "kernels/quantize.h"

/* Products of longer rows could overflow. More probes at a time would not stay in the cache. */
enum { FM_SWEEP_LONGEST = 1 << 16, FM_SWEEP_PROBES = 1024 };

typedef struct {
    const int8_t
        *codes; /* `count` rows of `pitch`, a multiple of FM_SCAN_STEP, padded with zeros */
    const fm_scale *scales;
    size_t count, pitch;

    /*
     * If `exact`, no pair within its probe's radius is passed over. Otherwise the coarse distance
     * decides, which is that of the quantised forms, and the same on every CPU.
     */
    bool exact;

    /* Gives the probe's radius from now on: a Euclidean distance, not squared, that only falls. */
    double (*visit)(void *context, size_t probe, size_t row, float coarse);
    void *context;
} fm_sweep;

/* Each radius starts as infinite. A probe's rows are visited in order. */
fm_status_t fm_sweep_run(const fm_sweep *sweep, fm_matrix probes);

#endif
