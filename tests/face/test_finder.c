/* The shipped finder on sketched and real faces, its file, and the list of faces. */
#include "sketch.h"

#include "core/random.h"
#include "image/image.h"
#include "image/resample.h"

#include <stdio.h>

static fm_status_t try_detecting(const fm_cascade_finder *finder, fm_plane picture,
                                 const char *settings, fm_faces_t **faces)
{
    fm_options_t *options = make_options(NULL, settings);
    const fm_locator locator = {.finder = {&fm_cascade_finder_type, finder}};
    const fm_status_t status =
        fm_locator_detect(&locator, &(fm_image_t){.plane = picture},
                          fm_detect_settings_under(options, locator.detect), faces);
    fm_options_destroy(options);
    return status;
}

static fm_faces_t *detect(const fm_cascade_finder *finder, fm_plane picture, const char *settings)
{
    fm_faces_t *faces = NULL;
    ASSERT_OK(try_detecting(finder, picture, settings, &faces));
    return faces;
}

static size_t count_faces(const fm_cascade_finder *finder, fm_plane picture, const char *settings)
{
    fm_faces_t *faces = detect(finder, picture, settings);
    const size_t count = fm_faces_count(faces);
    fm_faces_destroy(faces);
    return count;
}

START_TEST(faces_come_largest_first_with_their_points)
{
    const fm_similarity poses[] = {pose_at(420, 250, 200, 0), pose_at(120, 330, 90, 0.33F),
                                   pose_at(150, 90, 42, -0.2F)};
    fm_arena arena = {0};
    const fm_cascade_finder *finder = shipped_finder(&arena);
    const fm_plane picture = flat_picture(&arena, 640, 480, 70);
    for (size_t i = 0; i < FM_COUNT_OF(poses); i++)
        sketch_face(picture, poses[i]);

    fm_faces_t *faces = detect(finder, picture, "");
    ck_assert_uint_eq(fm_faces_count(faces), FM_COUNT_OF(poses));
    for (size_t i = 0; i < FM_COUNT_OF(poses); i++) {
        fm_box box;
        fm_shape shape;
        ASSERT_OK(fm_faces_box(faces, i, (float *)&box, 4));
        ASSERT_OK(fm_faces_landmarks(faces, i, (float *)&shape, FM_SHAPE_VALUES));
        ck_assert_float_gt(fm_box_overlap(box, fm_pose_box(poses[i])),
                           0.8F * box.width * box.height);
        ck_assert_float_lt(disagreement(shape.points, fm_shape_in_pose(poses[i])), 0.04F);
        ck_assert_double_ge(fm_faces_score(faces, i), 0);
    }
    fm_faces_destroy(faces);
    ck_assert_uint_eq(count_faces(finder, picture, "detect.min_size=80"), 2);
    ck_assert_uint_eq(count_faces(finder, picture, "detect.threshold=100"), 0);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(black_frames_walls_and_slivers_show_no_face)
{
    const fm_size sizes[] = {{640, 480}, {1, 1}, {1, 900}, {900, 2}, {17, 17}};
    fm_arena arena = {0};
    fm_random random = {1};
    const fm_cascade_finder *finder = shipped_finder(&arena);
    const fm_plane picture = flat_picture(&arena, sizes[_i].width, sizes[_i].height, 0);
    ck_assert_uint_eq(count_faces(finder, picture, ""), 0);
    for (int i = 0; i < picture.width * picture.height; i++)
        picture.pixels[i] = (uint8_t)fm_random_below(&random, 6);
    ck_assert_uint_eq(count_faces(finder, picture, ""), 0);
    for (int y = 0; y < picture.height; y++) {
        for (int x = 0; x < picture.width; x++) {
            const bool mortar = y % 20 < 3 || (x + y / 20 * 25) % 50 < 3;
            fm_plane_row(picture, y)[x] =
                (uint8_t)((mortar ? 190 : 90) + fm_random_below(&random, 30));
        }
    }
    ck_assert_uint_eq(count_faces(finder, picture, ""), 0);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(a_face_is_found_in_48_megapixels)
{
    fm_arena arena = {0};
    const fm_plane picture = flat_picture(&arena, 8000, 6000, 70);
    const fm_plane corner = {fm_plane_row(picture, 5000) + 7000, 600, 600, picture.stride};
    sketch_face(corner, pose_at(300, 300, 300, 0));
    fm_faces_t *faces = detect(shipped_finder(&arena), picture, "");
    ck_assert_uint_eq(faces->count, 1);
    ck_assert_float_lt(
        disagreement(faces->faces[0].shape.points, fm_shape_in_pose(pose_at(7300, 5300, 300, 0))),
        0.04F);
    fm_faces_destroy(faces);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(the_list_refuses_bad_arguments)
{
    fm_faces_t *faces = calloc(1, sizeof *faces + sizeof(fm_detection));
    faces->count = 1;
    float values[FM_SHAPE_VALUES];
    ASSERT_FAILS(fm_faces_box(NULL, 0, values, 4), FM_ERROR_ARGUMENT, "faces");
    ASSERT_FAILS(fm_faces_box(faces, 0, NULL, 4), FM_ERROR_ARGUMENT, "box");
    ASSERT_FAILS(fm_faces_box(faces, 1, values, 4), FM_ERROR_ARGUMENT, "no face 1");
    ASSERT_FAILS(fm_faces_box(faces, 0, values, 3), FM_ERROR_BUFFER, "4");
    ASSERT_FAILS(fm_faces_landmarks(NULL, 0, values, 56), FM_ERROR_ARGUMENT, "faces");
    ASSERT_FAILS(fm_faces_landmarks(faces, 0, NULL, 56), FM_ERROR_ARGUMENT, "points");
    ASSERT_FAILS(fm_faces_landmarks(faces, 1, values, 56), FM_ERROR_ARGUMENT, "no face 1");
    ASSERT_FAILS(fm_faces_landmarks(faces, 0, values, 55), FM_ERROR_BUFFER, "56");
    ck_assert(isnan(fm_faces_score(faces, 1)) && isnan(fm_faces_score(NULL, 0)));
    ck_assert_uint_eq(fm_faces_count(NULL), 0);
    fm_faces_destroy(faces);
    fm_faces_destroy(NULL);
}
END_TEST

static fm_status_t save_and_load(const fm_cascade_finder *finder, fm_arena *arena,
                                 const fm_cascade_finder **loaded)
{
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_cascade_finder_save(finder, &bytes, &size));
    const fm_status_t status = fm_cascade_finder_load(bytes, size, arena, loaded);
    free(bytes);
    return status;
}

START_TEST(the_file_keeps_a_finder_and_refuses_an_unsafe_one)
{
    fm_arena arena = {0};
    const fm_cascade_finder *shipped = shipped_finder(&arena);
    const fm_cascade_finder *loaded = NULL;
    ASSERT_OK(save_and_load(shipped, &arena, &loaded));
    ck_assert_mem_eq(loaded, shipped, sizeof *shipped);

    fm_cascade_finder *spoilt[5];
    for (size_t i = 0; i < FM_COUNT_OF(spoilt); i++)
        spoilt[i] = fm_arena_copy(&arena, shipped, 1, sizeof *shipped);
    spoilt[0]->cascade.probes[9] = FM_WINDOW_VALUES;
    spoilt[1]->cascade.votes[9] = -FM_FERN_LARGEST_VOTE - 1;
    spoilt[2]->cascade.stage_count = 0;
    spoilt[3]->regressor.steps[1][2].gain = NAN;
    spoilt[4]->cascade.slack = FM_MOST_SLACK + 1;
    for (size_t i = 0; i < FM_COUNT_OF(spoilt); i++)
        ck_assert_int_eq(save_and_load(spoilt[i], &arena, &loaded), FM_ERROR_FORMAT);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(wild_weights_find_nothing_and_move_nothing)
{
    fm_arena arena = {0};
    fm_cascade_finder *wild = fm_arena_copy(&arena, shipped_finder(&arena), 1, sizeof *wild);
    for (int i = 0; i < FM_SHAPE_VALUES; i++)
        wild->regressor.steps[0][i].gain = _i ? 3e38F : 1e3F;
    const fm_plane picture = flat_picture(&arena, 200, 200, 70);
    sketch_face(picture, pose_at(100, 100, 90, 0));
    ck_assert_uint_eq(count_faces(wild, picture, "detect.threshold=-100"), 0);

    const fm_shape start = fm_shape_in_pose(pose_at(100, 100, 90, 0));
    fm_detection face = {.shape = start};
    ASSERT_OK(fm_cascade_finder_type.refine(wild, &(fm_image_t){.plane = picture}, &face));
    ck_assert_float_eq(disagreement(face.shape.points, start), 0);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(a_face_that_the_cascade_misses_gets_a_relaxed_scan)
{
    fm_arena arena = {0};
    fm_cascade_finder *strict = fm_arena_copy(&arena, shipped_finder(&arena), 1, sizeof *strict);
    const fm_plane picture = flat_picture(&arena, 200, 200, 70);
    sketch_face(picture, pose_at(100, 100, 90, 0));
    const int last = strict->cascade.stage_count - 1;
    while (count_faces(strict, picture, "detect.angles=upright") > 0)
        strict->cascade.thresholds[last] += 20;
    const fm_face_search search = {40, .tries_harder = true};
    for (int slack = 0; slack <= 16; slack += 16) {
        fm_detections found = {0};
        strict->cascade.slack = slack;
        ASSERT_OK(
            fm_cascade_finder_type.search(strict, &(fm_image_t){.plane = picture}, search, &found));
        ck_assert_uint_eq(found.count, slack > 0);
        free(found.items);
    }
    fm_arena_free(&arena);
}
END_TEST

START_TEST(a_cascade_that_passes_everything_meets_a_limit)
{
    fm_arena arena = {0};
    fm_cascade_finder *lenient = FM_NEW(&arena, fm_cascade_finder, 1);
    fm_faces_t *faces = NULL;
    ASSERT_FAILS(try_detecting(lenient, flat_picture(&arena, 900, 900, 0), "", &faces),
                 FM_ERROR_LIMIT, "detect.min_size");
    ck_assert_ptr_null(faces);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(a_real_face_has_the_same_points_at_60_300_and_2000_pixels)
{
    const float scales[] = {3, 0.6F, 20};
    fm_arena arena = {0};
    const fm_cascade_finder *finder = shipped_finder(&arena);
    fm_image_t *photo = NULL;
    ASSERT_OK(fm_image_load(
        data_path("faces/lfw-photos/Abbas_Kiarostami/Abbas_Kiarostami_0001.jpg"), NULL, &photo));
    fm_shape first = {0};
    for (size_t i = 0; i < FM_COUNT_OF(scales); i++) {
        const int side = (int)lroundf(150 * scales[i]);
        const fm_plane scaled = fm_plane_new(&arena, side, side);
        ASSERT_OK(fm_resize(photo->plane, (fm_box){50, 50, 150, 150}, scaled));
        fm_faces_t *faces = detect(finder, scaled, "");
        ck_assert_uint_eq(faces->count, 1);
        const fm_shape shape =
            fm_shape_transform(&faces->faces[0].shape, (fm_similarity){1 / scales[i], 0, {0, 0}});
        first = i == 0 ? shape : first;
        ck_assert_float_lt(disagreement(shape.points, first), 0.012F);
        fm_faces_destroy(faces);
    }
    fm_image_destroy(photo);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(the_tight_crops_of_orl_are_found)
{
    fm_arena arena = {0};
    const fm_cascade_finder *finder = shipped_finder(&arena);
    for (int person = 1; person <= 40; person++) {
        char name[64];
        snprintf(name, sizeof name, "faces/orl/s%d/1.pgm", person);
        fm_image_t *crop = NULL;
        ASSERT_OK(fm_image_load(data_path(name), NULL, &crop));
        ck_assert_msg(count_faces(finder, crop->plane, "") == 1, "%s", name);
        fm_image_destroy(crop);
    }
    fm_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, faces_come_largest_first_with_their_points);
    tcase_add_loop_test(tests, black_frames_walls_and_slivers_show_no_face, 0, 5);
    tcase_add_test(tests, a_face_is_found_in_48_megapixels);
    tcase_add_test(tests, the_list_refuses_bad_arguments);
    tcase_add_test(tests, the_file_keeps_a_finder_and_refuses_an_unsafe_one);
    tcase_add_loop_test(tests, wild_weights_find_nothing_and_move_nothing, 0, 2);
    tcase_add_test(tests, a_face_that_the_cascade_misses_gets_a_relaxed_scan);
    tcase_add_test(tests, a_cascade_that_passes_everything_meets_a_limit);
    if (run_with_data("faces/lfw-photos"))
        tcase_add_test(tests, a_real_face_has_the_same_points_at_60_300_and_2000_pixels);
    if (run_with_data("faces/orl"))
        tcase_add_test(tests, the_tight_crops_of_orl_are_found);
}
