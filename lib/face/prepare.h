/* From a picture to the working picture and its landmarks. */
#ifndef FM_FACE_PREPARE_H
#define FM_FACE_PREPARE_H

#include "face/cascade/finder.h"
#include "image/image.h"

/* Models store this. Any change to the faces that fm_prepare() gives needs a new revision. */
enum { FM_PREPARE_REVISION = 1 };

/* Checks the `face.*` options, which may come from a file. */
fm_status_t fm_prepare_check(const fm_options_t *options);

/* Whether faces prepared with these options can depend on the finder, so that a model stores it. */
bool fm_prepare_uses_finder(const fm_options_t *options);

/*
 * Fills `face`, whose plane the caller made with `face.size`. FM_ERROR_NO_FACE for a blank picture,
 * or a photo without a face. Warns of a whole photo where a crop is expected.
 *
 * `finder` is NULL in a build without one. Unless `found` is NULL, it receives the faces of a photo
 * on which the detector ran, or else NULL.
 */
fm_status_t fm_prepare(const fm_options_t *options, const fm_finder *finder,
                       const fm_image_t *image, fm_face *face, fm_faces_t **found);

#endif
