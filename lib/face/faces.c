#include "face/faces.h"

#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

fm_status_t fm_faces_new(const fm_image_t *image, const fm_detection *items, size_t count,
                         fm_faces_t **faces)
{
    *faces = fm_alloc(1, sizeof **faces + count * sizeof *items);
    if (!*faces)
        return FM_ERROR_MEMORY;
    **faces = (fm_faces_t){image->full_size, fm_plane_size(image->plane),
                           .has_more_pages = image->has_more_pages,
                           .orientation = image->orientation, .count = count};
    for (size_t i = 0; i < count; i++)
        (*faces)->faces[i] = items[i];
    return FM_OK;
}

fm_detection fm_faces_rescaled(const fm_faces_t *faces, size_t index, fm_size frame)
{
    fm_detection face = faces->faces[index];
    const fm_point corner =
        fm_point_rescale((fm_point){face.box.x, face.box.y}, faces->frame, frame);
    const fm_point sides =
        fm_point_rescale((fm_point){face.box.width, face.box.height}, faces->frame, frame);
    face.box = (fm_box){corner.x, corner.y, sides.x, sides.y};
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        face.shape.points[i] = fm_point_rescale(face.shape.points[i], faces->frame, frame);
    return face;
}

void fm_faces_destroy(fm_faces_t *faces)
{
    free(faces);
}

size_t fm_faces_count(const fm_faces_t *faces)
{
    return faces ? faces->count : 0;
}

double fm_faces_score(const fm_faces_t *faces, size_t index)
{
    return index < fm_faces_count(faces) ? faces->faces[index].score : NAN;
}

fm_status_t fm_faces_check_index(const fm_faces_t *faces, size_t index)
{
    if (index >= faces->count)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there is no face %zu in a list of %zu; count from 0",
                       index, faces->count);
    return FM_OK;
}

fm_status_t fm_faces_check_picture(const fm_faces_t *faces, const fm_image_t *image)
{
    const fm_size found_in = faces->full_size, given = image->full_size;
    if (found_in.width != given.width || found_in.height != given.height)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "the faces were found in a picture of %d x %d, and this one is %d x %d",
                       found_in.width, found_in.height, given.width, given.height);
    return FM_OK;
}

fm_status_t fm_faces_box(const fm_faces_t *faces, size_t index, float *box, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(faces);
    FM_REQUIRE(box);
    FM_TRY(fm_faces_check_index(faces, index));
    FM_TRY(fm_check_capacity(capacity, sizeof(fm_box) / sizeof *box));
    memcpy(box, &faces->faces[index].box, sizeof(fm_box));
    return FM_OK;
}

fm_status_t fm_faces_landmarks(const fm_faces_t *faces, size_t index, float *points,
                               size_t capacity)
{
    fm_enter();
    FM_REQUIRE(faces);
    FM_REQUIRE(points);
    FM_TRY(fm_faces_check_index(faces, index));
    FM_TRY(fm_check_capacity(capacity, 2 * FM_LANDMARK_COUNT));
    memcpy(points, &faces->faces[index].shape, sizeof(fm_shape));
    return FM_OK;
}

double fm_faces_yaw(const fm_faces_t *faces, size_t index)
{
    return index < fm_faces_count(faces) ? fm_shape_yaw(&faces->faces[index].shape) * 180 / M_PI
                                         : NAN;
}

double fm_faces_roll(const fm_faces_t *faces, size_t index)
{
    return index < fm_faces_count(faces) ? fm_shape_roll(&faces->faces[index].shape) * 180 / M_PI
                                         : NAN;
}

double fm_faces_quality(const fm_faces_t *faces, size_t index)
{
    const bool known = index < fm_faces_count(faces) && faces->faces[index].assessed;
    return known ? faces->faces[index].quality : NAN;
}

const char *fm_faces_flaw(const fm_faces_t *faces, size_t index, size_t flaw)
{
    static const char *const WORDS[] = {"too dark",  "too bright",  "blurred",
                                        "too small", "turned away", "covered or degraded"};
    return index < fm_faces_count(faces) ? fm_word_of_bit(WORDS, faces->faces[index].flaws, flaw)
                                         : NULL;
}

double fm_faces_liveness_score(const fm_faces_t *faces, size_t index)
{
    const bool known = index < fm_faces_count(faces) && faces->faces[index].liveness.judged;
    return known ? faces->faces[index].liveness.score : NAN;
}

int fm_faces_live(const fm_faces_t *faces, size_t index)
{
    return index < fm_faces_count(faces) && faces->faces[index].liveness.live;
}
