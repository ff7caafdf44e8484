/**
 * @file
 * The faces that fm_model_detect() found in a picture, largest first. One that the picture's edge
 * cuts off counts as smaller than its box, and more so if the detector doubts it.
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

/**
 * How far a face is turned aside, in degrees: positive where the nose points to the picture's
 * right. It is a rough estimate from the landmarks, and 0 where those were only assumed.
 */
FM_API double fm_faces_yaw(const fm_faces_t *faces, size_t index);

/** How far a face is tilted in the picture, in degrees clockwise. */
FM_API double fm_faces_roll(const fm_faces_t *faces, size_t index);

/**
 * How well the model can recognise a face, from 0 to 1. One with a flaw has 0.5 at most.
 *
 * It takes a face's template, so the faces of fm_model_detect() have NaN, and no flaws: pass them
 * to fm_model_assess(). Those of results have it, and so has the face that a search matched.
 */
FM_API double fm_faces_quality(const fm_faces_t *faces, size_t index);

/**
 * What is wrong with a face that has a quality, counted from 0; NULL after the last one. The words
 * are static and stay as they are: "too dark", "too bright", "blurred", "too small", "turned away",
 * and where none of them explains a poor template, "covered or degraded". Later releases may add
 * others.
 */
FM_API const char *fm_faces_flaw(const fm_faces_t *faces, size_t index, size_t flaw);

/**
 * How sure the model's liveness check is that a face is live, from 0 to 1; see liveness.h.
 *
 * It is NaN where no check was made, and where the face cannot be judged: in a grey picture, in one
 * that is less than 1.5 times as wide or high as the face, and for a face of under 32 pixels or
 * with a roll of over 45 degrees.
 */
FM_API double fm_faces_liveness_score(const fm_faces_t *faces, size_t index);

/** 1 if that score reaches the check's threshold. Otherwise 0, for a face without a score too. */
FM_API int fm_faces_live(const fm_faces_t *faces, size_t index);

/**
 * Writes a face's aligned crop: upright, with its box in the middle five eighths, so that it can be
 * shown, or enrolled like a photo. Beyond the picture, its edge repeats. A picture that is grey,
 * or was read under `image.color=false`, gives three equal channels.
 *
 * @param faces    The list.
 * @param index    The face.
 * @param image    The picture, as for fm_model_embed_face().
 * @param side     The crop's width and height in pixels, from 1 to 4096.
 * @param pixels   Receives 3 x side x side bytes: red, green and blue, row by row.
 * @param capacity The room in `pixels`.
 */
FM_API fm_status_t fm_faces_crop(const fm_faces_t *faces, size_t index, const fm_image_t *image,
                                 size_t side, uint8_t *pixels, size_t capacity);

FM_END_DECLS

#endif
