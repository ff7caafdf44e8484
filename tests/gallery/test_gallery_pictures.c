#include "face/sketch.h"
#include "support/tiny.h"

/* Two sketched faces on a wall. A side of 0 leaves one out. */
static fm_image_t *scene(float left_side, float right_side)
{
    fm_arena arena = {0};
    const fm_plane picture = flat_picture(&arena, 400, 240, 70);
    if (left_side > 0)
        sketch_face(picture, pose_at(100, 120, left_side, 0));
    if (right_side > 0)
        sketch_face(picture, pose_at(300, 120, right_side, 0));
    fm_image_t *image = NULL;
    ASSERT_OK(
        fm_image_create(picture.pixels, 400 * 240, 400, 240, 400, FM_PIXELS_GRAY, NULL, &image));
    fm_arena_free(&arena);
    return image;
}

START_TEST(a_close_call_is_matched_with_a_warning_but_not_enrolled)
{
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(tiny_gallery(TINY_PHOTO, 0, &gallery));
    fm_image_t *close = scene(100, 95), *clear = scene(60, 110);
    ASSERT_FAILS(fm_gallery_enroll(gallery, close, "Ada", NULL), FM_ERROR_AMBIGUOUS, "crop it");
    ASSERT_OK(fm_gallery_enroll(gallery, clear, "Ada", NULL));
    ASSERT_OK(fm_gallery_enroll(gallery, clear, "Ada", NULL));
    ck_assert_uint_eq(fm_gallery_template_count(gallery), 1);

    fm_matches_t *matches = NULL;
    ASSERT_OK(fm_gallery_match(gallery, clear, 1, FM_CLOSED_SET, NULL, &matches));
    ck_assert(!warned("several faces"));
    fm_matches_destroy(matches);
    ASSERT_OK(fm_gallery_match(gallery, close, 1, FM_CLOSED_SET, NULL, &matches));
    ck_assert(warned("a picture shows several faces"));
    ck_assert_uint_eq(fm_faces_count(fm_matches_faces(matches)), 2);
    fm_matches_destroy(matches);
    ASSERT_FAILS(fm_gallery_match(gallery, close, 0, 1, NULL, &matches), FM_ERROR_ARGUMENT, "top");
    fm_image_destroy(close);
    fm_image_destroy(clear);
    fm_gallery_destroy(gallery);
}
END_TEST

START_TEST(a_blank_picture_matches_nobody)
{
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(tiny_gallery(TINY_DESCRIPTORS, TINY_SAMPLES, &gallery));
    fm_image_t *blank = scene(0, 0);
    fm_matches_t *matches = NULL;
    ASSERT_FAILS(fm_gallery_match(gallery, blank, 1, FM_CLOSED_SET, NULL, &matches),
                 FM_ERROR_NO_FACE, "no face");
    ASSERT_FAILS(fm_gallery_enroll(gallery, blank, "Ada", NULL), FM_ERROR_NO_FACE, "no face");
    fm_image_destroy(blank);
    fm_gallery_destroy(gallery);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_blank_picture_matches_nobody);
    if (run_if(tiny_is_supported(TINY_PHOTO), "this build has no face finder"))
        tcase_add_test(tests, a_close_call_is_matched_with_a_warning_but_not_enrolled);
}
