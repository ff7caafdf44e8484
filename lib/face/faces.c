/* The public list of faces. */
#include "face/cascade/finder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

static fm_status_t check_index(const fm_faces_t *faces, size_t index)
{
    if (index >= faces->count)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there is no face %zu in a list of %zu; count from 0",
                       index, faces->count);
    return FM_OK;
}

fm_status_t fm_faces_box(const fm_faces_t *faces, size_t index, float *box, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(faces);
    FM_REQUIRE(box);
    FM_TRY(check_index(faces, index));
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
    FM_TRY(check_index(faces, index));
    FM_TRY(fm_check_capacity(capacity, FM_SHAPE_VALUES));
    memcpy(points, &faces->faces[index].shape, sizeof(fm_shape));
    return FM_OK;
}
