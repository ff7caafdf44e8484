/* The library's own finder: a cascade of ferns, and a regressor for the landmarks. */
#ifndef FM_FACE_CASCADE_FINDER_H
#define FM_FACE_CASCADE_FINDER_H

#include "face/cascade/detect.h"
#include "face/finder.h"

typedef struct {
    fm_cascade cascade;
    fm_regressor regressor;
} fm_cascade_finder;

/* Parses a finder file into `arena`. */
fm_status_t fm_cascade_finder_load(const void *bytes, size_t size, fm_arena *arena,
                                   const fm_cascade_finder **finder);

/* The bytes of a finder file, for free(). */
fm_status_t fm_cascade_finder_save(const fm_cascade_finder *finder, void **bytes, size_t *size);

#endif
