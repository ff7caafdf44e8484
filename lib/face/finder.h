/* The face finder: a detector and a landmark regressor, which never change once loaded. */
#ifndef FM_FACE_FINDER_H
#define FM_FACE_FINDER_H

#include "core/options.h"
#include "image/landmarks.h"

#include <facemetric/faces.h>

typedef struct fm_finder fm_finder;

typedef struct {
    fm_box box;
    float score;
    fm_point points[FM_LANDMARK_COUNT];
} fm_detection;

/* One block for free(), largest face first. */
struct fm_faces {
    size_t count;
    fm_detection faces[];
};

/* Parses a finder file into `arena`. */
fm_status_t fm_finder_load(const void *bytes, size_t size, fm_arena *arena,
                           const fm_finder **finder);

/* Reads `detect.*` from `options`. */
fm_status_t fm_finder_detect(const fm_finder *finder, fm_plane picture, const fm_options_t *options,
                             fm_faces_t **faces);

#endif
