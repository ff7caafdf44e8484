/**
 * @file
 * The faces that fm_model_detect() found in a picture, largest first.
 *
 * fm_model_embed_face() embeds any one of them. To give its landmarks to fm_image_set_landmarks()
 * does the same. With the same `detect.*` settings, the first face has the template of the unmarked
 * picture.
 *
 * Threads: share it freely.
 */
#ifndef FACEMETRIC_FACES_H
#define FACEMETRIC_FACES_H

#include <facemetric/image.h>

FM_BEGIN_DECLS

/** A list of faces. */
typedef struct fm_faces fm_faces_t;

/** Frees the list. */
FM_API void fm_faces_destroy(fm_faces_t *faces);

/** How many faces there are; perhaps none. */
FM_API size_t fm_faces_count(const fm_faces_t *faces);

/** The detector's confidence in a face: higher is surer. It is not a probability. */
FM_API double fm_faces_score(const fm_faces_t *faces, size_t index);

/** Writes a face's x, y, width and height: 4 values. The box may reach outside the picture. */
FM_API fm_status_t fm_faces_box(const fm_faces_t *faces, size_t index, float *box, size_t capacity);

/** Writes the x and y of each of a face's landmarks: 2 x FM_LANDMARK_COUNT values. */
FM_API fm_status_t fm_faces_landmarks(const fm_faces_t *faces, size_t index, float *points,
                                      size_t capacity);

FM_END_DECLS

#endif
