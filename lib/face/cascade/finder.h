/* The face finder: a detector and a landmark regressor, which never change once loaded. */
#ifndef FM_FACE_CASCADE_FINDER_H
#define FM_FACE_CASCADE_FINDER_H

#include "core/options.h"
#include "face/cascade/detect.h"

#include <facemetric/faces.h>

typedef struct fm_finder {
    fm_cascade cascade;
    fm_regressor regressor;
} fm_finder;

/* One block for free(), largest face first. */
struct fm_faces {
    size_t count;
    fm_detection faces[];
};

/* Parses a finder file into `arena`. */
fm_status_t fm_finder_load(const void *bytes, size_t size, fm_arena *arena,
                           const fm_finder **finder);

/* The bytes of a finder file, for free(). */
fm_status_t fm_finder_save(const fm_finder *finder, void **bytes, size_t *size);

/* Reads `detect.*` from `options`. */
fm_status_t fm_finder_detect(const fm_finder *finder, fm_plane picture, const fm_options_t *options,
                             fm_faces_t **faces);

typedef struct {
    float smallest;    /* side of a face, in pixels */
    float threshold;   /* the least score */
    bool largest_only; /* The list may then lack the others. Its first face is the same. */
} fm_face_search;

/* What the `detect.*` options ask for in this picture. */
fm_face_search fm_face_search_of(const fm_options_t *options, fm_plane picture);

fm_status_t fm_finder_search(const fm_finder *finder, fm_plane picture, fm_face_search search,
                             fm_faces_t **faces);

/* Moves a rough shape onto the face near it. It stays as it is if the regressor loses its way. */
fm_status_t fm_finder_refine(const fm_finder *finder, fm_plane picture, fm_shape *shape);

#endif
