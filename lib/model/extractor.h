/* The part of a model that is not learned from the user's samples: from a picture to features. */
#ifndef FM_MODEL_EXTRACTOR_H
#define FM_MODEL_EXTRACTOR_H

#include "face/prepare.h"
#include "features/features.h"
#include "model/builtin.h"

#include <facemetric/extractor.h>

#include <stdatomic.h>

/* The order of the choices of the option `input`. */
typedef enum { FM_INPUT_CROP, FM_INPUT_PHOTO, FM_INPUT_VECTOR } fm_input;

struct fm_extractor {
    atomic_size_t references;
    fm_arena arena;
    fm_options_t *options;

    const fm_finder *finder; /* or NULL */
    fm_blob finder_file;     /* empty unless the features depend on the finder */

    const fm_features **branches;
    size_t branch_count;
    size_t length;
};

/*
 * `finder` is the one that a model stored, which is empty if it was trained without one. For a new
 * model it is NULL, and the built-in one serves. `limits` holds `limit.dimensions`.
 */
fm_status_t fm_extractor_build(const fm_options_t *options, const fm_blob *finder,
                               const fm_options_t *limits, fm_extractor_t **extractor);

fm_extractor_t *fm_extractor_retain(const fm_extractor_t *extractor);

/*
 * Writes `views` vectors: the picture's and, if that is 2, its mirror image's. `found` is as for
 * fm_prepare().
 */
fm_status_t fm_extractor_run(const fm_extractor_t *extractor, const fm_image_t *image, size_t views,
                             float *features, fm_faces_t **found);

#endif
