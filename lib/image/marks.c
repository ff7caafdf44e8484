/* The box or the landmarks that the caller has marked on a picture. */
#include "image/image.h"

#include <math.h>

/* Marks beyond this are a caller's mistake, and their squares would strain a float. */
static const float FARTHEST_MARK = 1e9F;

/* A face may reach past the picture's edge, but must have an extent and touch the picture. */
static fm_status_t check_place(fm_plane picture, const fm_point *points, size_t count)
{
    fm_point low = points[0], high = low;
    for (const fm_point *point = points; point < points + count; point++) {
        if (!(fabsf(point->x) <= FARTHEST_MARK && fabsf(point->y) <= FARTHEST_MARK))
            return FM_FAIL(FM_ERROR_ARGUMENT, "(%g, %g) is no coordinate of a face", point->x,
                           point->y);
        low = (fm_point){fminf(low.x, point->x), fminf(low.y, point->y)};
        high = (fm_point){fmaxf(high.x, point->x), fmaxf(high.y, point->y)};
    }
    if (high.x - low.x < 1 && high.y - low.y < 1)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "the face lies within one pixel at (%g, %g); give its place in pixels",
                       low.x, low.y);
    if (high.x < 0 || high.y < 0 || low.x > (float)picture.width || low.y > (float)picture.height)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the face at (%g, %g) is outside the %d x %d picture",
                       low.x, low.y, picture.width, picture.height);
    return FM_OK;
}

fm_status_t fm_marks_of_points(const float *points, size_t point_count, fm_marks *marks)
{
    if (point_count > 0) {
        FM_REQUIRE(points);
        if (point_count != 2 && point_count != 5 && point_count != FM_LANDMARK_COUNT)
            return FM_FAIL(FM_ERROR_ARGUMENT, "a face takes 2, 5 or %d landmarks, not %zu",
                           FM_LANDMARK_COUNT, point_count);
    }
    *marks = (fm_marks){.point_count = point_count};
    for (size_t i = 0; i < point_count; i++)
        marks->points[i] = (fm_point){points[2 * i], points[2 * i + 1]};
    return FM_OK;
}

fm_status_t fm_image_mark(fm_image_t *image, const fm_marks *marks)
{
    const fm_box box = marks->box;
    const fm_point corners[] = {{box.x, box.y}, {box.x + box.width, box.y + box.height}};
    if (marks->has_box)
        FM_TRY(check_place(image->plane, corners, FM_COUNT_OF(corners)));
    else if (marks->point_count > 0)
        FM_TRY(check_place(image->plane, marks->points, marks->point_count));
    image->marks = *marks;
    return FM_OK;
}

fm_status_t fm_image_set_landmarks(fm_image_t *image, const float *points, size_t point_count)
{
    fm_enter();
    FM_REQUIRE(image);
    fm_marks marks;
    FM_TRY(fm_marks_of_points(points, point_count, &marks));
    return fm_image_mark(image, &marks);
}

fm_status_t fm_image_set_box(fm_image_t *image, float x, float y, float width, float height)
{
    fm_enter();
    FM_REQUIRE(image);
    if (!(width > 0 && height > 0))
        return FM_FAIL(FM_ERROR_ARGUMENT, "a face's box of %g x %g pixels is empty", width, height);
    return fm_image_mark(image, &(fm_marks){.box = {x, y, width, height}, .has_box = true});
}
