#include "train/variation.h"

#include "face/shape.h"
#include "image/degrade.h"
#include "image/resample.h"

#include <string.h>

/* Standard deviations. The first is of an affine map's entries, and the others in face widths. */
static const float DISTORTION = 0.025F, SHIFT = 0.01F, POINT_ERROR = 0.008F, SHARED_ERROR = 0.007F;

/* A map near the identity, about the face's centre. */
static fm_affine draw_distortion(fm_box face, fm_random *random)
{
    float entries[4], shift[2];
    fm_random_normal(random, DISTORTION, entries, 4);
    fm_random_normal(random, SHIFT * face.width, shift, 2);
    const fm_point centre = {face.x + face.width / 2, face.y + face.height / 2};
    return (fm_affine){
        1 + entries[0], entries[1],     shift[0] - entries[0] * centre.x - entries[1] * centre.y,
        entries[2],     1 + entries[3], shift[1] - entries[2] * centre.x - entries[3] * centre.y};
}

static fm_point apply_inverse(fm_affine map, fm_point point)
{
    const float x = point.x - map.x0, y = point.y - map.y0;
    const float determinant = map.xx * map.yy - map.xy * map.yx;
    return (fm_point){(map.yy * x - map.xy * y) / determinant,
                      (map.xx * y - map.yx * x) / determinant};
}

fm_status_t fm_face_vary(const fm_face *face, uint64_t seed, fm_arena *arena, fm_face *copy)
{
    *copy = fm_face_on(fm_rgb_new(arena, face->plane.width, face->plane.height, 1));
    if (arena->failed)
        return FM_ERROR_MEMORY;
    fm_random random = {seed};
    fm_shape shape;
    memcpy(shape.points, face->points, sizeof shape.points);
    const fm_box box = fm_pose_box(fm_pose_of_shape(&shape));
    const fm_affine to_source = draw_distortion(box, &random);
    FM_TRY(fm_warp(face->plane, to_source, copy->plane));

    float shared[2], own[2 * FM_LANDMARK_COUNT];
    fm_random_normal(&random, SHARED_ERROR * box.width, shared, 2);
    fm_random_normal(&random, POINT_ERROR * box.width, own, FM_COUNT_OF(own));
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
        const fm_point moved = apply_inverse(to_source, face->points[i]);
        copy->points[i] =
            (fm_point){moved.x + shared[0] + own[2 * i], moved.y + shared[1] + own[2 * i + 1]};
    }
    return fm_relight(copy->plane, box, &random, copy->plane);
}
