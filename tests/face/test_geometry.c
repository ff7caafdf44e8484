/* Similarities, the pyramid, the descriptor and the kernels: what needs no trained weights. */
#include "support/support.h"

#include "core/random.h"
#include "face/cascade/detect.h"
#include "kernels/bilinear.h"

#include <math.h>
#include <stdlib.h>

static fm_plane noise(fm_arena *arena, int width, int height)
{
    fm_random random = {1};
    const fm_plane plane = fm_plane_new(arena, width, height);
    for (int i = 0; i < width * height; i++)
        plane.pixels[i] = (uint8_t)fm_random_bits(&random);
    return plane;
}

static void assert_same_pose(fm_similarity found, fm_similarity expected)
{
    ck_assert_float_eq_tol(found.a, expected.a, 1e-4F);
    ck_assert_float_eq_tol(found.b, expected.b, 1e-4F);
    ck_assert_float_eq_tol(found.shift.x, expected.shift.x, 0.02F);
    ck_assert_float_eq_tol(found.shift.y, expected.shift.y, 0.02F);
}

START_TEST(a_pose_is_recovered_from_any_marks)
{
    const fm_similarity pose =
        fm_similarity_between(fm_reference_centre, (fm_point){300, 40}, 2.5F, 0.3F);
    const fm_shape shape = fm_shape_in_pose(pose);
    fm_point key[FM_KEY_POINT_COUNT];
    fm_shape_key_points(&shape, key);
    assert_same_pose(fm_pose_of_shape(&shape), pose);
    assert_same_pose(fm_pose_of_key_points(key, 2), pose);
    assert_same_pose(fm_pose_of_key_points(key, FM_KEY_POINT_COUNT), pose);
    assert_same_pose(fm_pose_of_box(fm_pose_box(pose)),
                     fm_similarity_between(fm_reference_centre, (fm_point){300, 40}, 2.5F, 0));
    assert_same_pose(fm_similarity_compose(pose, fm_similarity_invert(pose)),
                     (fm_similarity){1, 0, {0, 0}});
}
END_TEST

START_TEST(views_of_a_ramp_are_exact_in_every_octave)
{
    fm_arena arena = {0};
    const fm_plane ramp = fm_plane_new(&arena, 128, 128);
    for (int i = 0; i < 128 * 128; i++)
        ramp.pixels[i] = (uint8_t)(i % 128 + i / 128);
    fm_pyramid pyramid;
    ASSERT_OK(fm_pyramid_build(&ramp, &pyramid));
    const fm_plane view = fm_plane_new(&arena, 8, 8);
    const fm_similarity placement =
        fm_similarity_between((fm_point){4, 4}, (fm_point){64, 64}, 0.5F + 2.3F * (float)_i, 0.4F);
    fm_pyramid_draw(&pyramid, placement, &view);
    for (int y = 0; y < 8; y++) {
        for (int x = 0; x < 8; x++) {
            const fm_point at =
                fm_similarity_apply(placement, (fm_point){(float)x + 0.5F, (float)y + 0.5F});
            ck_assert_float_eq_tol(fm_plane_row(view, y)[x], at.x + at.y - 1, 0.6F);
        }
    }
    fm_pyramid_release(&pyramid);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(wild_placements_stay_within_a_tiny_picture)
{
    const float wild[] = {0, NAN, INFINITY, -1e30F, 1e-30F};
    fm_arena arena = {0};
    const fm_plane dot = fm_plane_new(&arena, 1 + _i % 2, 2);
    memset(dot.pixels, 77, 2 * (size_t)dot.width);
    const fm_plane view = fm_plane_new(&arena, 5, 5);
    fm_pyramid pyramid;
    ASSERT_OK(fm_pyramid_build(&dot, &pyramid));
    fm_pyramid_draw(&pyramid, (fm_similarity){wild[_i / 2], -wild[_i / 2], {wild[_i / 2], 3}},
                    &view);
    for (int i = 0; i < 25; i++)
        ck_assert_int_eq(view.pixels[i], dot.pixels[0]);
    fm_pyramid_release(&pyramid);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(a_ramp_fills_one_direction_of_the_descriptor)
{
    fm_arena arena = {0};
    const fm_plane ramp = fm_plane_new(&arena, 250, 250);
    for (int y = 0; y < 250; y++)
        memset(fm_plane_row(ramp, y), y, 250);
    fm_pyramid pyramid;
    ASSERT_OK(fm_pyramid_build(&ramp, &pyramid));
    const fm_shape shape = fm_shape_in_pose((fm_similarity){1, 0, {0, 0}});
    fm_descriptor descriptor;
    fm_describe_shape(&pyramid, &shape, _i, FM_NEW(&arena, fm_canvas, 1), &descriptor);
    /* Nine equal cells have a length of 255 at 85 each; the floor takes a little of that. */
    for (int i = 0; i < FM_DESCRIPTOR_LENGTH; i++) {
        const bool downwards = i % FM_DESCRIPTOR_DIRECTIONS == 2;
        ck_assert_int_ge(descriptor.values[i], downwards ? 72 : 0);
        ck_assert_int_le(descriptor.values[i], downwards ? 87 : 0);
    }
    fm_pyramid_release(&pyramid);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(the_vector_sampler_equals_the_plain_one)
{
    enum { ONE = 1 << FM_LINE_POSITION_BITS, LONGEST = 300 };
    fm_arena arena = {0};
    fm_random random = {3};
    fm_sampled_line line = {.pixels = noise(&arena, 90, 70).pixels,
                            .stride = 90,
                            .last_x = 89 * ONE - 1,
                            .last_y = 69 * ONE - 1};
    for (int turn = 0; turn < 16 * LONGEST; turn++) {
        const int count = turn / 16;
        line.x = (int32_t)fm_random_below(&random, (size_t)110 * ONE) - 10 * ONE;
        line.y = (int32_t)fm_random_below(&random, (size_t)90 * ONE) - 10 * ONE;
        line.step_x = (int32_t)fm_random_below(&random, (size_t)5 * ONE) - 5 * ONE / 2;
        line.step_y = ((int32_t)fm_random_below(&random, ONE) - ONE / 2) * (turn % 4) / 2;
        uint8_t plain[LONGEST] = {0};
        uint8_t fast[LONGEST] = {0};
        fm_bilinear_plain.sample(&line, count, plain);
        fm_bilinear()->sample(&line, count, fast);
        ck_assert_mem_eq(plain, fast, sizeof plain);

        const int32_t ys[] = {line.y, line.y + line.step_x, line.last_y};
        uint8_t plain_rows[FM_COUNT_OF(ys)][LONGEST] = {0};
        uint8_t fast_rows[FM_COUNT_OF(ys)][LONGEST] = {0};
        line.step_y = 0;
        fm_bilinear_plain.sample_rows(&line, count, ys, 3, (uint8_t *)plain_rows, LONGEST);
        fm_bilinear()->sample_rows(&line, count, ys, 3, (uint8_t *)fast_rows, LONGEST);
        ck_assert_mem_eq(plain_rows, fast_rows, sizeof plain_rows);
    }
    fm_arena_free(&arena);
}
END_TEST

START_TEST(a_view_reaches_the_far_end_of_a_panorama)
{
    fm_arena arena = {0};
    const fm_plane panorama = noise(&arena, 70000, 4);
    const fm_plane view = fm_plane_new(&arena, 100, 1);
    fm_pyramid pyramid;
    ASSERT_OK(fm_pyramid_build(&panorama, &pyramid));
    fm_pyramid_draw(&pyramid, (fm_similarity){1, 0, {69800, 1}}, &view);
    ck_assert_mem_eq(view.pixels, fm_plane_row(panorama, 1) + 69800, 100);
    fm_pyramid_release(&pyramid);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(the_vector_ferns_equal_the_plain_ones)
{
    enum { STAGES = 3, FERNS = STAGES * FM_FERNS_PER_STAGE, REACH = 500, BLOCKS = 200 };
    fm_arena arena = {0};
    fm_random random = {2};
    const fm_plane values = noise(&arena, REACH + BLOCKS * FM_FERN_LANES, 1);
    int32_t offsets[FERNS * FM_FERN_PROBES];
    int8_t votes[FERNS * FM_FERN_LEAVES];
    for (size_t i = 0; i < FM_COUNT_OF(offsets); i++)
        offsets[i] = (int32_t)fm_random_below(&random, REACH);
    for (size_t i = 0; i < FM_COUNT_OF(votes); i++)
        votes[i] = (int8_t)((int)fm_random_below(&random, 81) - FM_FERN_LARGEST_VOTE);
    const fm_fern_stages ferns = {STAGES, offsets, votes, (const int16_t[]){-20, 60, 170}};

    int passed = 0;
    for (ptrdiff_t block = 0; block < BLOCKS; block++) {
        const uint8_t *first = values.pixels + block * FM_FERN_LANES;
        int16_t plain[FM_FERN_LANES];
        int16_t fast[FM_FERN_LANES];
        const int count = FM_FERN_LANES - (int)block % FM_FERN_LANES;
        const bool any = fm_ferns_plain.score(&ferns, first, count, plain);
        ck_assert_int_eq(fm_ferns()->score(&ferns, first, count, fast), any);
        if (any)
            ck_assert_mem_eq(plain, fast, (size_t)count * sizeof *plain);
        passed += any;
    }
    ck_assert(passed > 0 && passed < BLOCKS);
    fm_arena_free(&arena);
}
END_TEST

typedef struct {
    const fm_pyramid *pyramid;
    int visited;
} window_check;

static fm_status_t compare_with_training(void *context, const fm_window *window)
{
    window_check *check = context;
    if (check->visited++ % 37 != 0)
        return FM_OK;
    uint8_t expected[FM_WINDOW_VALUES];
    fm_cascade_window(check->pyramid, fm_pose_of_box(window->box), expected);
    for (int i = 0; i < FM_WINDOW_VALUES; i++) {
        const int seen = window->values[i / FM_WINDOW_SIDE * window->stride + i % FM_WINDOW_SIDE];
        /* Drawing the window alone rounds positions a little differently. */
        if (abs(seen - expected[i]) > 6)
            ck_abort_msg("value %d at %g, %g", i, window->box.x, window->box.y);
    }
    return FM_OK;
}

START_TEST(a_scan_sees_every_window_as_training_does_across_tiles)
{
    fm_arena arena = {0};
    const fm_plane picture = noise(&arena, 260, 250);
    fm_pyramid pyramid;
    ASSERT_OK(fm_pyramid_build(&picture, &pyramid));
    window_check check = {&pyramid, 0};
    ASSERT_OK(fm_cascade_scan(FM_NEW(&arena, fm_cascade, 1), &pyramid,
                              (fm_side_range){FM_WINDOW_SIDE, FM_WINDOW_SIDE + 1},
                              compare_with_training, &check));
    /* A window may leave the picture by five pixels. */
    ck_assert_int_eq(check.visited, (260 + 10 - 23) * (250 + 10 - 23));
    fm_pyramid_release(&pyramid);
    fm_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_pose_is_recovered_from_any_marks);
    tcase_add_loop_test(tests, views_of_a_ramp_are_exact_in_every_octave, 0, 4);
    tcase_add_loop_test(tests, wild_placements_stay_within_a_tiny_picture, 0, 10);
    tcase_add_loop_test(tests, a_ramp_fills_one_direction_of_the_descriptor, 0, FM_REGRESSOR_STEPS);
    tcase_add_test(tests, the_vector_sampler_equals_the_plain_one);
    tcase_add_test(tests, a_view_reaches_the_far_end_of_a_panorama);
    tcase_add_test(tests, the_vector_ferns_equal_the_plain_ones);
    tcase_add_test(tests, a_scan_sees_every_window_as_training_does_across_tiles);
}
