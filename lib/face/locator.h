/* Where a model looks for the face: at the caller's marks, with its finder, or in a crop. */
#ifndef FM_FACE_LOCATOR_H
#define FM_FACE_LOCATOR_H

#include "face/search.h"

#include <facemetric/model.h>

typedef struct {
    fm_input_choice input;
    fm_finder finder;
    bool owns_finder; /* False for the built-in one, where it only serves to warn and to detect. */
    fm_detect_settings detect;
    fm_record_part weights;  /* of its own finder */
    bool key_points_suffice; /* Nothing reads the other landmarks, so five marks are not refined. */

    /* For crops. */
    fm_box window;
    bool aligns, relocates;
    bool takes_whole_photos; /* Its trainer was told that such photos are the crops. */
} fm_locator;

/* A finder's weights, and the name of the kind that reads them. No bytes stand for no finder. */
typedef struct {
    const char *kind;
    fm_blob weights;
    const char *path; /* for messages, or NULL */
} fm_finder_weights;

typedef struct {
    fm_face_choice_t choice;
    bool central; /* Takes the face nearest to the middle, in place of the largest. */
    fm_detect_settings detect;
} fm_face_query;

/*
 * Sets all but `detect`. A new model that needs a finder takes `fresh`. One that needs none borrows
 * the `builtin` cascade, and does not store it.
 */
fm_status_t fm_locator_configure(fm_parameters *source, fm_finder_weights fresh, fm_blob builtin,
                                 fm_arena *arena, fm_locator *locator);

/* `settings`, with whichever of them the options set. */
fm_detect_settings fm_detect_settings_under(const fm_options_t *options,
                                            fm_detect_settings settings);

/* Whether a face of this width is far smaller than one in a crop would be. */
bool fm_is_whole_photo(const fm_locator *crops, fm_plane picture, float face_width);

/* Every face that the finder sees, whatever is marked on the picture. */
fm_status_t fm_locator_detect(const fm_locator *locator, const fm_image_t *image,
                              fm_detect_settings settings, fm_faces_t **faces);

/*
 * The faces to embed: exactly one, unless the choice is FM_FACE_ALL. It warns of a close call,
 * and refuses a whole photo where a crop is expected. `*faces` is for free(), after a failure too.
 */
fm_status_t fm_locator_find(const fm_locator *locator, const fm_image_t *image, fm_face_query query,
                            fm_faces_t **faces);

/* For a caller that uses only the first of these faces, and so may take the wrong person. */
void fm_warn_of_close_call(const fm_locator *locator, const fm_image_t *image,
                           const fm_faces_t *faces);

/* Moves a rough shape onto its face, if the model has a finder of its own. */
fm_status_t fm_locator_refine(const fm_locator *locator, const fm_image_t *image, fm_shape *shape);

/* FM_ERROR_NO_FACE for an empty list. */
fm_status_t fm_require_face(const fm_faces_t *faces);

#endif
