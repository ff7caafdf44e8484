/* Flaws and angles, on a texture under landmarks that are placed by hand. */
#include "support/support.h"

#include "core/random.h"
#include "face/flaws.h"

#include <math.h>

enum { SIDE = 160 };

static const struct {
    float side, nose_shift;
    int level, contrast, grain_x, grain_y;
    unsigned flaws;
} CASES[] = {
    {100, 0, 60, 120, 2, 2, 0},
    {100, 0, 5, 40, 2, 2, FM_FLAW_DARK},
    {100, 0, 200, 200, 2, 2, FM_FLAW_BRIGHT},
    {100, 0, 60, 120, 0, 2, FM_FLAW_BLURRED},
    {100, 0, 60, 120, 2, 0, FM_FLAW_BLURRED},
    {30, 0, 60, 120, 2, 2, FM_FLAW_SMALL},
    {100, 25, 60, 120, 2, 2, FM_FLAW_TURNED},
    {30, -8, 5, 40, 2, 2, FM_FLAW_DARK | FM_FLAW_SMALL | FM_FLAW_TURNED},
};

/* From 0 to 1: noise in steps of `grain` or, for 0, a slow wave. */
static float pattern(int place, int grain)
{
    return grain ? fm_random_uniform(&(fm_random){(uint64_t)(place / grain)})
                 : (1 + sinf((float)place / 10)) / 2;
}

static fm_detection face_at(float side, float roll, float nose_shift)
{
    const fm_similarity pose =
        fm_similarity_between(fm_reference_centre, (fm_point){SIDE / 2.0F, SIDE / 2.0F},
                              side / FM_REFERENCE_BOX_SIDE, roll);
    fm_detection face = {fm_pose_box(pose), NAN, fm_shape_in_pose(pose)};
    face.shape.points[FM_NOSE_TIP].x += nose_shift;
    return face;
}

START_TEST(each_flaw_is_found_alone)
{
    static uint8_t pixels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        const float mix =
            pattern(i % SIDE, CASES[_i].grain_x) + pattern(i / SIDE, CASES[_i].grain_y);
        pixels[i] =
            (uint8_t)FM_MIN(CASES[_i].level + (int)(mix * (float)CASES[_i].contrast / 2), 255);
    }
    const fm_detection face = face_at(CASES[_i].side, 0, CASES[_i].nose_shift);
    unsigned flaws = 0;
    ASSERT_OK(fm_find_flaws((fm_plane){pixels, SIDE, SIDE, SIDE}, &face, &flaws));
    ck_assert_uint_eq(flaws, CASES[_i].flaws);
}
END_TEST

START_TEST(roll_is_clockwise_and_yaw_follows_the_nose)
{
    const fm_detection items[] = {face_at(100, (float)M_PI / 6, 0), face_at(100, 0, 10)};
    fm_faces_t *faces = NULL;
    ASSERT_OK(fm_faces_new(&(fm_image_t){0}, items, 2, &faces));
    const fm_point *points = items[0].shape.points;
    ck_assert_float_gt(points[FM_LEFT_EYE_OUTER].y, points[FM_RIGHT_EYE_OUTER].y);
    ck_assert_double_eq_tol(fm_faces_roll(faces, 0), 30, 0.01);
    ck_assert_double_eq_tol(fm_faces_yaw(faces, 0), 0, 0.01);
    ck_assert_double_eq_tol(fm_faces_yaw(faces, 1), 22, 0.5);
    ck_assert_double_nan(fm_faces_quality(faces, 0));
    fm_faces_destroy(faces);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_flaw_is_found_alone, 0, FM_COUNT_OF(CASES));
    tcase_add_test(tests, roll_is_clockwise_and_yaw_follows_the_nose);
}
