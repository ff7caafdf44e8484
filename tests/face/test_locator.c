/* From photos, crops and the caller's marks to the working picture. */
#include "sketch.h"

#include "face/crop.h"

#define FRAME "face.size=100x120 face.window=75,80,100,120 "

static const fm_box window = {75, 80, 100, 120};

/* Each test has a process, and so a fixture, of its own. */
static fm_arena arena;
static const fm_cascade_finder *finder;
static fm_face face;

static void set_up(void)
{
    finder = shipped_finder(&arena);
}

static void tear_down(void)
{
    fm_arena_free(&arena);
}

static fm_image_t sketched(int width, int height, fm_similarity pose)
{
    const fm_image_t image = {.plane = flat_picture(&arena, width, height, 70)};
    sketch_face(image.plane, pose);
    return image;
}

/* Draws the first face into `face`, with the test's own `finder`. `found` asks for every face. */
static fm_status_t prepare(const char *settings, const fm_image_t *image, fm_faces_t **found)
{
    fm_options_t *options = make_options(NULL, settings);
    fm_parameters source = {.options = options, .place = FM_WHOLE_MODEL};
    fm_locator locator;
    fm_crop crop = {0};
    fm_faces_t *faces = NULL;
    fm_status_t status =
        fm_locator_configure(&source, (fm_finder_weights){0}, (fm_blob){0}, &arena, &locator);
    if (status == FM_OK) {
        ASSERT_OK(fm_crop_read(&source, &crop));
        locator.finder = (fm_finder){finder ? &fm_cascade_finder_type : NULL, finder};
        const fm_face_query query = {found ? FM_FACE_ALL : FM_FACE_LARGEST,
                                     strstr(settings, "central")};
        status = fm_locator_find(&locator, image, query, &faces);
    }
    if (status == FM_OK)
        status = fm_require_face(faces);
    if (status == FM_OK)
        status =
            fm_crop_draw(&crop, image, &faces->faces->shape, faces->fills_frame, &arena, &face);
    if (found)
        *found = faces;
    else
        fm_faces_destroy(faces);
    free(source.record.bytes);
    fm_options_destroy(options);
    return status;
}

/* The working picture shows the sketch upright in the window, with its points on the mean ones. */
static void assert_aligned(float grey_levels, float part_of_box)
{
    const fm_similarity pose = {1, 0, {-window.x, -window.y}};
    const fm_plane expected = sketched(100, 120, pose).plane;
    int difference = 0;
    for (int i = 0; i < 100 * 120; i++)
        difference += abs(face.plane.pixels[i] - expected.pixels[i]);
    ck_assert_float_lt((float)difference / (100 * 120), grey_levels);
    ck_assert_float_lt(disagreement(face.points, fm_shape_in_pose(pose)), part_of_box);
}

/* With no points, it marks a box. */
static void mark(fm_image_t *image, fm_similarity pose, size_t point_count)
{
    const fm_shape shape = fm_shape_in_pose(pose);
    memcpy(image->marks.points, shape.points, sizeof shape.points);
    if (point_count < FM_LANDMARK_COUNT)
        fm_shape_key_points(&shape, image->marks.points);
    image->marks.point_count = point_count;
    image->marks.has_box = point_count == 0;
    image->marks.box = fm_pose_box(pose);
}

static const size_t point_counts[] = {0, 2, 5, FM_LANDMARK_COUNT};

static int brightest_on_chin(void)
{
    int brightest = 0;
    for (int y = 90; y < 120; y++)
        brightest = FM_MAX(brightest, fm_plane_row(face.plane, y)[50]);
    return brightest;
}

START_TEST(a_photo_gives_its_largest_or_its_central_face)
{
    const fm_image_t photo = sketched(640, 400, pose_at(120, 200, 140, 0.25F));
    sketch_face(photo.plane, pose_at(330, 200, 80, 0));
    memset(fm_plane_row(photo.plane, 236) + 300, 255, 60); /* A line tells the central one. */
    fm_faces_t *found = NULL;
    ASSERT_OK(prepare(FRAME "input=photo", &photo, &found));
    ck_assert_uint_eq(fm_faces_count(found), 2);
    fm_faces_destroy(found);
    assert_aligned(10, 0.04F);
    ck_assert_int_lt(brightest_on_chin(), 190);

    /* The search is shorter when nobody wants the list, and the face is the same. */
    const fm_face listed = face;
    ASSERT_OK(prepare(FRAME "input=photo", &photo, NULL));
    ck_assert_mem_eq(face.points, listed.points, sizeof face.points);

    ASSERT_OK(prepare(FRAME "input=photo detect.choose=central", &photo, NULL));
    ck_assert_int_gt(brightest_on_chin(), 205);
}
END_TEST

START_TEST(rough_marks_are_filled_in_by_the_regressor)
{
    fm_image_t photo = sketched(400, 400, pose_at(200, 200, 150, 0.2F));
    mark(&photo, pose_at(210, 192, 165, 0.1F), point_counts[_i]);
    fm_faces_t *found = NULL;
    ASSERT_OK(prepare(FRAME "input=photo", &photo, &found));
    ck_assert(fm_faces_count(found) == 1 && isnan(fm_faces_score(found, 0)));
    fm_faces_destroy(found);
    assert_aligned(10, 0.04F);
}
END_TEST

START_TEST(exact_marks_align_without_a_finder)
{
    const fm_similarity pose = pose_at(200, 200, 150, point_counts[_i] ? 0.6F : 0);
    fm_image_t photo = sketched(400, 400, pose);
    mark(&photo, pose, point_counts[_i]);
    finder = NULL;
    ASSERT_OK(prepare(FRAME "input=photo", &photo, NULL));
    assert_aligned(1.5F, 0.001F);
    ASSERT_OK(prepare(FRAME "input=crop face.align=similarity", &photo, NULL));
    assert_aligned(1.5F, 0.001F);
}
END_TEST

START_TEST(marks_that_cannot_be_a_face_are_refused)
{
    fm_image_t photo = sketched(400, 400, pose_at(200, 200, 150, 0));
    mark(&photo, pose_at(0.5F, 0.5F, 0.4F, 0), point_counts[_i]);
    ASSERT_FAILS(prepare(FRAME "input=photo", &photo, NULL), FM_ERROR_ARGUMENT, "in pixels");
    mark(&photo, pose_at(900, 200, 150, 0), point_counts[_i]);
    ASSERT_FAILS(prepare(FRAME "input=photo", &photo, NULL), FM_ERROR_ARGUMENT, "outside");
}
END_TEST

START_TEST(a_crop_is_taken_to_show_the_window)
{
    const fm_image_t crop = sketched(200, 240, (fm_similarity){2, 0, {-150, -160}});
    ASSERT_OK(prepare(FRAME "input=crop face.align=none face.landmarks=mean", &crop, NULL));
    ck_assert(!warned("input=photo"));
    assert_aligned(1.5F, 0.001F);
}
END_TEST

START_TEST(landmarks_are_located_in_a_crop)
{
    const fm_similarity pose = pose_at(56, 66, 84, 0.15F);
    const fm_image_t crop = sketched(100, 120, pose);
    ASSERT_OK(prepare(FRAME "input=crop face.align=none face.landmarks=locate", &crop, NULL));
    ck_assert_float_lt(disagreement(face.points, fm_shape_in_pose(pose)), 0.04F);

    /* Where the detector sees nothing, the regressor starts from the mean positions. */
    fm_cascade_finder *blind = fm_arena_copy(&arena, finder, 1, sizeof *finder);
    blind->cascade.thresholds[0] = INT16_MAX;
    finder = blind;
    ASSERT_OK(prepare(FRAME "input=crop face.align=none face.landmarks=locate", &crop, NULL));
    ck_assert_float_lt(disagreement(face.points, fm_shape_in_pose(pose)), 0.04F);
}
END_TEST

/* How far the landmarks that a crop model ends with lie from those of a pose. */
static float error_under(const char *settings, const fm_image_t *image, fm_similarity pose)
{
    fm_faces_t *found = NULL;
    ASSERT_OK(prepare(settings, image, &found));
    const float error = disagreement(found->faces->shape.points, fm_shape_in_pose(pose));
    fm_faces_destroy(found);
    return error;
}

START_TEST(relocation_takes_the_marked_face_and_no_other)
{
    const fm_similarity pose = pose_at(120, 150, 110, 0), slipped = pose_at(130, 135, 85, 0);
    const fm_similarity nothing = pose_at(120, 340, 100, 0);
    fm_image_t crop = sketched(440, 440, pose);
    sketch_face(crop.plane, pose_at(310, 200, 150, 0));
    mark(&crop, slipped, FM_LANDMARK_COUNT);
    ck_assert_float_lt(error_under(FRAME "face.landmarks=locate", &crop, slipped), 0.001F);
    ck_assert_float_lt(error_under(FRAME "face.landmarks=relocate", &crop, pose), 0.04F);
    mark(&crop, nothing, FM_LANDMARK_COUNT);
    ck_assert_float_lt(error_under(FRAME "face.landmarks=relocate", &crop, nothing), 0.001F);
}
END_TEST

START_TEST(a_whole_photo_for_a_crop_model_is_refused)
{
    const fm_image_t small = sketched(250, 250, pose_at(125, 125, 100, 0));
    ASSERT_FAILS(prepare(FRAME "input=crop", &small, NULL), FM_ERROR_ARGUMENT, "whole photo");

    const fm_image_t large = sketched(640, 480, pose_at(300, 200, 60, 0));
    ASSERT_FAILS(prepare(FRAME "input=crop", &large, NULL), FM_ERROR_ARGUMENT, "whole photo");
    finder = NULL;
    ASSERT_OK(prepare(FRAME "input=crop", &large, NULL));
    ck_assert(warned("input=photo"));
}
END_TEST

START_TEST(blank_and_faceless_pictures_are_no_face)
{
    const fm_image_t blank = {.plane = flat_picture(&arena, 90, 90, 128 * _i)};
    fm_faces_t *found = NULL;
    ASSERT_FAILS(prepare(FRAME "input=crop", &blank, NULL), FM_ERROR_NO_FACE, "blank");
    ASSERT_FAILS(prepare(FRAME "input=photo", &blank, &found), FM_ERROR_NO_FACE, "no face");
    ck_assert_uint_eq(fm_faces_count(found), 0);
    fm_faces_destroy(found);
    finder = NULL;
    ASSERT_FAILS(prepare(FRAME "input=photo", &blank, NULL), FM_ERROR_UNSUPPORTED, "finder");
}
END_TEST

START_TEST(the_window_needs_four_numbers_and_an_area)
{
    const char *settings[] = {"face.window=1,2,3", "face.window=0,0,100,0",
                              "face.window=0,0,50,50,50"};
    ASSERT_FAILS(prepare(settings[_i], NULL, NULL), FM_ERROR_ARGUMENT, "face.window");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_photo_gives_its_largest_or_its_central_face);
    tcase_add_loop_test(tests, rough_marks_are_filled_in_by_the_regressor, 0, 3);
    tcase_add_loop_test(tests, exact_marks_align_without_a_finder, 0, 4);
    tcase_add_loop_test(tests, marks_that_cannot_be_a_face_are_refused, 0, 4);
    tcase_add_test(tests, a_crop_is_taken_to_show_the_window);
    tcase_add_test(tests, landmarks_are_located_in_a_crop);
    tcase_add_test(tests, relocation_takes_the_marked_face_and_no_other);
    tcase_add_test(tests, a_whole_photo_for_a_crop_model_is_refused);
    tcase_add_loop_test(tests, blank_and_faceless_pictures_are_no_face, 0, 2);
    tcase_add_loop_test(tests, the_window_needs_four_numbers_and_an_area, 0, 3);
}
