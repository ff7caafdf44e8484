/* What the finder's suites share: the shipped finder, and a sketched face that it finds. */
#ifndef FM_TESTS_FACE_SKETCH_H
#define FM_TESTS_FACE_SKETCH_H

#include "support/support.h"

#include "core/file.h"
#include "face/cascade/finder.h"
#include "face/locator.h"

#include <math.h>
#include <stdlib.h>

static inline const fm_cascade_finder *shipped_finder(fm_arena *arena)
{
    void *bytes = NULL;
    size_t size = 0;
    const fm_cascade_finder *finder = NULL;
    ASSERT_OK(fm_file_read(tests_path("../data/finder.fmf"), 1 << 20, "none", &bytes, &size));
    ASSERT_OK(fm_cascade_finder_load(bytes, size, arena, &finder));
    free(bytes);
    return finder;
}

static inline fm_plane flat_picture(fm_arena *arena, int width, int height, int grey)
{
    const fm_plane picture = fm_plane_new(arena, width, height);
    memset(picture.pixels, grey, (size_t)width * (size_t)height);
    return picture;
}

static inline fm_similarity pose_at(float x, float y, float side, float roll)
{
    return fm_similarity_between(fm_reference_centre, (fm_point){x, y},
                                 side / FM_REFERENCE_BOX_SIDE, roll);
}

/* Paints soft ellipses, mirrored about the middle of the reference frame. */
static inline void sketch_face(fm_plane picture, fm_similarity pose)
{
    static const struct {
        float from_middle, y, half_width, half_height, softness, grey;
    } strokes[] = {
        {0, 128, 50, 67, 0.08F, 175},  /* head */
        {21, 111, 17, 11, 0.9F, 125},  /* eye socket */
        {24, 100, 16, 3.5F, 0.7F, 70}, /* brow */
        {21, 113, 10, 3.5F, 0.4F, 95}, /* eye */
        {21, 113, 4, 4, 0.4F, 30},     /* iris */
        {0, 130, 6, 16, 0.9F, 205},    /* nose */
        {0, 147, 14, 4, 0.8F, 115},    /* its shadow */
        {7, 146, 4, 2, 0.6F, 60},      /* nostril */
        {0, 163, 19, 7, 0.5F, 130},    /* lips */
        {0, 161, 20, 2, 0.6F, 60},     /* mouth */
    };
    const fm_similarity to_reference = fm_similarity_invert(pose);
    for (int y = 0; y < picture.height; y++) {
        for (int x = 0; x < picture.width; x++) {
            const fm_point at =
                fm_similarity_apply(to_reference, (fm_point){(float)x + 0.5F, (float)y + 0.5F});
            const float from_middle = fabsf(at.x - fm_reference_centre.x);
            float grey = fm_plane_row(picture, y)[x];
            for (size_t i = 0; i < FM_COUNT_OF(strokes) && from_middle < 60; i++) {
                const float across = (from_middle - strokes[i].from_middle) / strokes[i].half_width;
                const float down = (at.y - strokes[i].y) / strokes[i].half_height;
                const float inside = 1 - sqrtf(across * across + down * down);
                const float cover = inside / strokes[i].softness + 0.5F;
                grey += FM_CLAMP(cover, 0, 1) * (strokes[i].grey - grey);
            }
            fm_plane_row(picture, y)[x] = (uint8_t)grey;
        }
    }
}

/* The mean distance between two sets of landmarks, as a part of the second one's box. */
static inline float disagreement(const fm_point *points, fm_shape expected)
{
    float sum = 0;
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
        sum += hypotf(points[i].x - expected.points[i].x, points[i].y - expected.points[i].y);
    return sum / FM_LANDMARK_COUNT / fm_pose_box(fm_pose_of_shape(&expected)).width;
}

#endif
