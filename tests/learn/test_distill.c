#include "support/support.h"

#include "learn/isa/imitate.h"
#include "learn/linear/ridge.h"
#include "train/blend.h"

#include <math.h>

enum { ROWS = 3, BANK = 9, LENGTH = 4 };

static double loss_at(fm_ranking ranking, const float *outputs, float *gradient)
{
    float copy[ROWS * LENGTH];
    memcpy(copy, outputs, sizeof copy);
    return fm_ranking_loss(ranking, fm_matrix_view(copy, ROWS, LENGTH),
                           fm_matrix_view(gradient, ROWS, LENGTH));
}

START_TEST(the_ranking_loss_has_its_finite_differences_as_gradient)
{
    float bank[BANK * LENGTH], odds[2][ROWS * BANK], outputs[ROWS * LENGTH];
    float gradient[ROWS * LENGTH], unused[ROWS * LENGTH];
    fm_random random = {1};
    fm_random_normal(&random, 1, bank, FM_COUNT_OF(bank));
    fm_random_normal(&random, 2, outputs, FM_COUNT_OF(outputs));
    for (size_t row = 0; row < BANK; row++)
        fm_normalize(bank + row * LENGTH, LENGTH);
    const fm_ranking ranking = {fm_matrix_view(bank, BANK, LENGTH),
                                fm_matrix_view(odds[0], ROWS, BANK),
                                fm_matrix_view(odds[1], ROWS, BANK)};
    const double loss = loss_at(ranking, outputs, gradient);
    ck_assert_double_lt(loss_at(ranking, bank, unused), loss / 4);
    const float step = 0.01F;
    for (size_t i = 0; i < FM_COUNT_OF(outputs); i++) {
        outputs[i] += step;
        const double above = loss_at(ranking, outputs, unused);
        outputs[i] -= 2 * step;
        const double below = loss_at(ranking, outputs, unused);
        outputs[i] += step;
        ck_assert_double_eq_tol((above - below) / (2 * step), gradient[i], 0.01);
    }
}
END_TEST

/* The rows span two sums of the scatter, and a sample's two views share its target. */
START_TEST(ridge_regression_finds_a_planted_map_and_shrinks_it)
{
    enum { SAMPLES = 2500, VIEWS = 2, COLUMNS = 3 };
    fm_arena arena = {0};
    const fm_matrix features = fm_matrix_new(&arena, (size_t)SAMPLES * VIEWS, COLUMNS);
    const fm_matrix targets = fm_matrix_new(&arena, SAMPLES, 1);
    fm_random_normal(&(fm_random){2}, 1, features.values, features.rows * COLUMNS);
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        float *first = fm_row(features, VIEWS * sample);
        targets.values[sample] = 3 * first[0];
        first[0] = first[COLUMNS] = first[0] + 7;
    }
    const fm_dataset data = {fm_table_of(features, &arena), SAMPLES, VIEWS};
    float mean[COLUMNS], weights[COLUMNS];
    const fm_matrix map = fm_matrix_view(weights, 1, COLUMNS);
    ASSERT_OK(fm_ridge_fit(&data, targets, 1e-4F, FM_NO_PROGRESS, mean, map));
    ck_assert_float_eq_tol(mean[0], 7, 0.1);
    ck_assert_float_eq_tol(weights[0], 3, 1e-3);
    ck_assert_float_eq_tol(weights[1], 0, 1e-3);
    ASSERT_OK(fm_ridge_fit(&data, targets, (float)SAMPLES / COLUMNS, FM_NO_PROGRESS, mean, map));
    ck_assert_float_eq_tol(weights[0], 1.5, 0.1);
    fm_arena_free(&arena);
}
END_TEST

enum { SIDE = 128 };

static uint8_t *pixel_at(const fm_face *face, fm_landmark landmark)
{
    const fm_point point = face->points[landmark];
    return face->plane.pixels + (int)point.y * face->plane.stride + (int)point.x;
}

/* A grey face, moved aside by `shift`, with a white spot on one landmark. */
static fm_face spotted_face(fm_arena *arena, float shift, fm_landmark spot)
{
    fm_face face = fm_face_on(fm_rgb_new(arena, SIDE, SIDE, 1));
    fm_mean_landmarks((fm_box){61 + shift, 75, SIDE, SIDE}, SIDE, SIDE, face.points);
    memset(face.plane.pixels, 100, (size_t)SIDE * SIDE);
    for (int row = -2; row <= 2; row++)
        memset(pixel_at(&face, spot) + row * face.plane.stride - 2, 250, 5);
    return face;
}

START_TEST(a_blend_carries_the_texture_of_both_faces_to_its_own_landmarks)
{
    fm_arena arena = {0};
    const fm_face first = spotted_face(&arena, -8, FM_RIGHT_BROW_MIDDLE);
    const fm_face second = spotted_face(&arena, 8, FM_CHIN);
    fm_face blend = fm_face_on(fm_rgb_new(&arena, SIDE, SIDE, 1));
    fm_random random = {1};

    fm_face_blend(&first, &second, FM_BLEND_MORPH, &random, &blend);
    ck_assert_float_eq_tol(blend.points[FM_CHIN].x, second.points[FM_CHIN].x + 8, 1e-3F);
    ck_assert_float_eq_tol(*pixel_at(&blend, FM_RIGHT_BROW_MIDDLE), 175, 4);
    ck_assert_float_eq_tol(*pixel_at(&blend, FM_CHIN), 175, 4);
    ck_assert_float_eq_tol(*pixel_at(&blend, FM_LEFT_BROW_MIDDLE), 100, 4);

    fm_face_blend(&first, &second, FM_BLEND_SPLICE, &random, &blend);
    ck_assert_int_gt(*pixel_at(&blend, FM_RIGHT_BROW_MIDDLE), 230);
    ck_assert_int_gt(*pixel_at(&blend, FM_CHIN), 230);
    fm_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_ranking_loss_has_its_finite_differences_as_gradient);
    tcase_add_test(tests, ridge_regression_finds_a_planted_map_and_shrinks_it);
    tcase_add_test(tests, a_blend_carries_the_texture_of_both_faces_to_its_own_landmarks);
}
