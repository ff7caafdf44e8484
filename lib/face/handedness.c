/*
 * However a face is turned in the picture, its left eye lies clockwise of its right eye as seen
 * from the mouth. Two eyes alone cannot tell swapped names from a face that is upside down, so
 * there the finder is asked whether it sees an upright face.
 */
#include "face/handedness.h"

#include <math.h>
#include <stdlib.h>

enum { RIGHT_EYE, LEFT_EYE, NOSE_TIP, MOUTH_RIGHT, MOUTH_LEFT };

/* Of the points' variance, the least that the mean face explains in its best pose. */
static const float LEAST_EXPLAINED = 0.5F;

static const char NO_FACE_MESSAGE[] = "the %zu landmarks do not form a face; give each one's x and "
                                      "then its y, in the documented order";

static void swap(fm_point *first, fm_point *second)
{
    const fm_point kept = *first;
    *first = *second;
    *second = kept;
}

static bool is_reversed(const fm_point key[FM_KEY_POINT_COUNT], size_t right, size_t left)
{
    const fm_point down = {
        key[MOUTH_RIGHT].x + key[MOUTH_LEFT].x - key[RIGHT_EYE].x - key[LEFT_EYE].x,
        key[MOUTH_RIGHT].y + key[MOUTH_LEFT].y - key[RIGHT_EYE].y - key[LEFT_EYE].y};
    return (key[left].x - key[right].x) * down.y < (key[left].y - key[right].y) * down.x;
}

static bool correct_key_points(fm_point *key)
{
    const bool eyes = is_reversed(key, RIGHT_EYE, LEFT_EYE);
    const bool mouth = is_reversed(key, MOUTH_RIGHT, MOUTH_LEFT);
    if (eyes)
        swap(&key[RIGHT_EYE], &key[LEFT_EYE]);
    if (mouth)
        swap(&key[MOUTH_RIGHT], &key[MOUTH_LEFT]);
    return eyes || mouth;
}

static fm_shape shape_of(const fm_point *points)
{
    fm_shape shape;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        shape.points[i] = points[i];
    return shape;
}

static bool correct_all_points(fm_point *points)
{
    const fm_shape given = shape_of(points);
    fm_point key[FM_KEY_POINT_COUNT];
    fm_shape_key_points(&given, key);
    if (!is_reversed(key, RIGHT_EYE, LEFT_EYE))
        return false;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        points[i] = given.points[fm_landmark_table[i].mirrored];
    return true;
}

static bool contains(fm_box box, fm_point point)
{
    return point.x > box.x && point.x < box.x + box.width && point.y > box.y &&
           point.y < box.y + box.height;
}

static fm_status_t correct_eyes(fm_finder finder, const fm_image_t *image, fm_point *eyes,
                                bool *swapped)
{
    const float leftwards = eyes[RIGHT_EYE].x - eyes[LEFT_EYE].x;
    if (leftwards <= fabsf(eyes[RIGHT_EYE].y - eyes[LEFT_EYE].y))
        return FM_OK;
    fm_detections found = {0};
    const fm_face_search search = {fmaxf(1.5F * leftwards, FM_SMALLEST_FACE)};
    const fm_status_t status =
        finder.type ? finder.type->search(finder.state, image, search, &found) : FM_OK;
    for (const fm_detection *face = found.items; face < found.items + found.count; face++)
        *swapped |= contains(face->box, eyes[RIGHT_EYE]) && contains(face->box, eyes[LEFT_EYE]);
    free(found.items);
    if (*swapped)
        swap(&eyes[RIGHT_EYE], &eyes[LEFT_EYE]);
    else if (status == FM_OK)
        fm_warn("the eyes are marked as those of a face that is upside down. If it is upright, its "
                "template is wrong: give first the eye that is on the picture's left");
    return status;
}

static bool fit_a_face(const fm_marks *marks)
{
    const size_t count = marks->point_count;
    fm_shape mean = fm_shape_in_pose((fm_similarity){1});
    fm_point key[FM_KEY_POINT_COUNT];
    fm_shape_key_points(&mean, key);
    const fm_point *from = count == FM_LANDMARK_COUNT ? mean.points : key;
    const fm_similarity pose = fm_similarity_fit(from, marks->points, count);
    fm_point centre = {0};
    for (size_t i = 0; i < count; i++)
        centre = (fm_point){centre.x + marks->points[i].x / (float)count,
                            centre.y + marks->points[i].y / (float)count};
    float residual = 0, variance = 0;
    for (size_t i = 0; i < count; i++) {
        const fm_point given = marks->points[i], fitted = fm_similarity_apply(pose, from[i]);
        residual += powf(hypotf(given.x - fitted.x, given.y - fitted.y), 2);
        variance += powf(hypotf(given.x - centre.x, given.y - centre.y), 2);
    }
    return residual <= (1 - LEAST_EXPLAINED) * variance;
}

fm_status_t fm_settle_handedness(fm_finder finder, const fm_image_t *image, bool aligns,
                                 fm_marks *marks)
{
    const fm_marks given = *marks;
    bool swapped = false;
    if (marks->point_count == FM_LANDMARK_COUNT)
        swapped = correct_all_points(marks->points);
    else if (marks->point_count == FM_KEY_POINT_COUNT)
        swapped = correct_key_points(marks->points);
    else if (marks->point_count > 0)
        FM_TRY(correct_eyes(finder, image, marks->points, &swapped));
    if (marks->point_count >= FM_KEY_POINT_COUNT && !fit_a_face(marks)) {
        if (aligns || marks->point_count < FM_LANDMARK_COUNT)
            return FM_FAIL(FM_ERROR_ARGUMENT, NO_FACE_MESSAGE, marks->point_count);
        fm_warn(NO_FACE_MESSAGE, marks->point_count);
        *marks = given;
        return FM_OK;
    }
    if (swapped)
        fm_warn("the landmarks had left and right swapped, which was corrected. They are the "
                "person's own: the right eye is on the picture's left");
    return FM_OK;
}
