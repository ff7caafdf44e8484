/**
 * @file
 * What became of each picture of a list, in the list's order.
 *
 * A call on a list fails only as a whole: for its arguments, for want of memory, or when it is
 * cancelled. It succeeds where single pictures fail, so **ask for each picture's status**. The
 * results own all that they tell, and outlive the list.
 *
 * Threads: share it freely.
 */
#ifndef FACEMETRIC_RESULTS_H
#define FACEMETRIC_RESULTS_H

#include <facemetric/faces.h>

FM_BEGIN_DECLS

/** The outcomes of a call on a list of pictures. */
typedef struct fm_results fm_results_t;

/** Frees the results. */
FM_API void fm_results_destroy(fm_results_t *results);

/** The number of pictures. */
FM_API size_t fm_results_count(const fm_results_t *results);

/**
 * Returns a picture's status, and sets fm_last_error() and fm_last_warning() to its messages, as
 * if that picture alone had just been worked on.
 */
FM_API fm_status_t fm_results_status(const fm_results_t *results, size_t index);

/**
 * The faces of a picture that were detected or embedded, largest first; they belong to the results.
 * A face that was marked, or that a cropped picture is taken to show, has a score of NaN. NULL
 * where the picture failed, and for a trainer's results.
 */
FM_API const fm_faces_t *fm_results_faces(const fm_results_t *results, size_t index);

/**
 * Copies out the template of one of those faces. Where the picture failed, this fails as
 * fm_results_status() does; a face that was not embedded is FM_ERROR_ARGUMENT. Either way it gives
 * the picture's warnings.
 */
FM_API fm_status_t fm_results_template(const fm_results_t *results, size_t index, size_t face,
                                       float *face_template, size_t capacity);

/** As fm_results_template(), for the number of the sample that a trainer made of a picture. */
FM_API fm_status_t fm_results_sample(const fm_results_t *results, size_t index, size_t *sample);

/** The size at which a file was decoded, over its full size: below 1 under `image.max_side`. */
FM_API double fm_results_scale(const fm_results_t *results, size_t index);

FM_END_DECLS

#endif
