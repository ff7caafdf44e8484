/* Made-up templates, which a degradation pushes along one of a few directions. */
#include "support/crowd.h"

#include "decide/decision.h"
#include "kernels/dense.h"

#include <math.h>

enum { LENGTH = 64, WAYS = 4, PEOPLE = 1500, PAIRS = 1000 };

static const crowd_kind KIND = {LENGTH, 0.5F, true};

static fm_arena arena;
static fm_random generator;
static fm_decider decider;
static fm_thresholds thresholds;

static float between(const void *unused, const float *first, const float *second)
{
    (void)unused;
    return fm_dense()->squared_distance(first, second, LENGTH);
}

/* Each sample is replaced by a mix of itself and an axis: `way`, or for WAYS each in turn. */
static fm_matrix degraded_copy(const fm_dataset *crowd, size_t way)
{
    const fm_matrix copy = fm_matrix_new(&arena, crowd->samples, LENGTH);
    for (size_t row = 0; row < copy.rows; row++) {
        for (size_t i = 0; i < LENGTH; i++)
            fm_row(copy, row)[i] = 0.6F * photo_of(crowd, row)[i];
        fm_row(copy, row)[way < WAYS ? way : row % WAYS] += 0.8F;
    }
    return copy;
}

static void set_up(void)
{
    const fm_calibration_fold fold = {.unseen = draw_crowd(KIND, PEOPLE, 2, &generator, &arena),
                                      .measure = {between, NULL}};
    decider.measure = fold.measure;
    ASSERT_OK(fm_calibration_fit(&fold, 1, NULL, FM_NO_PROGRESS, &arena, &decider.calibration));
    ASSERT_OK(fm_pair_thresholds(&decider, 0.001, &thresholds));
    fm_degradation *fitted = NULL;
    ASSERT_OK(fm_degradation_fit(degraded_copy(&fold.unseen, WAYS), &fold.unseen.table,
                                 fold.measure, &arena, &fitted));
    decider.degradation = fitted;
}

static void tear_down(void)
{
    fm_arena_free(&arena);
}

static fm_verdict_t verify(const float *first, const float *second)
{
    return fm_decide_pair(&decider,
                          (fm_trial){first, second, between(NULL, first, second), thresholds});
}

START_TEST(strangers_who_are_degraded_alike_are_kept_apart)
{
    const fm_dataset crowd = draw_crowd(KIND, 2 * PAIRS, 1, &generator, &arena);
    const fm_matrix degraded = degraded_copy(&crowd, (size_t)_i);
    size_t near = 0, accepted = 0;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        const fm_verdict_t verdict =
            verify(fm_row(degraded, 2 * pair), fm_row(degraded, 2 * pair + 1));
        near += verdict.distance <= thresholds.score;
        accepted += (size_t)fm_verdict_same(&verdict);
        ck_assert_str_eq(fm_verdict_basis(&verdict, 1), "quality");
        ck_assert(fm_verdict_same(&verdict) || verdict.probability < 0.5);
        ck_assert(!fm_verdict_different(&verdict));
        ck_assert_double_lt(fm_degradation_quality(decider.degradation, fm_row(degraded, pair)),
                            0.55);
    }
    ck_assert_uint_gt(near, PAIRS / 2);
    ck_assert_uint_le(accepted, PAIRS / 100);
}
END_TEST

START_TEST(ordinary_pairs_of_one_person_are_still_accepted)
{
    const fm_dataset crowd = draw_crowd(KIND, PAIRS, 2, &generator, &arena);
    size_t near = 0, accepted = 0;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        const fm_verdict_t verdict =
            verify(photo_of(&crowd, 2 * pair), photo_of(&crowd, 2 * pair + 1));
        ck_assert_double_le(verdict.threshold, thresholds.score);
        near += verdict.distance <= thresholds.score;
        accepted += (size_t)fm_verdict_same(&verdict);
    }
    ck_assert_uint_gt(near, PAIRS * 9 / 10);
    ck_assert_uint_gt(accepted, near * 97 / 100);
}
END_TEST

START_TEST(one_picture_given_twice_is_the_same_however_poor)
{
    const fm_dataset crowd = draw_crowd(KIND, 1, 1, &generator, &arena);
    const float *poor = degraded_copy(&crowd, 0).values;
    const fm_verdict_t verdict = verify(poor, poor);
    ck_assert(fm_verdict_same(&verdict) && verdict.threshold == 0);
}
END_TEST

START_TEST(what_a_whole_camera_shares_is_ordinary_after_recalibration)
{
    const fm_dataset crowd = draw_crowd(KIND, 200, 1, &generator, &arena);
    const fm_matrix camera = degraded_copy(&crowd, 0);
    const fm_table table = fm_table_of(camera, &arena);
    ASSERT_OK(fm_degradation_recentre(decider.degradation, &table, &arena, &decider.degradation));
    for (size_t row = 1; row < camera.rows; row++)
        ck_assert_double_lt(verify(camera.values, fm_row(camera, row)).degraded, 0.01);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, strangers_who_are_degraded_alike_are_kept_apart, 0, WAYS);
    tcase_add_test(tests, ordinary_pairs_of_one_person_are_still_accepted);
    tcase_add_test(tests, one_picture_given_twice_is_the_same_however_poor);
    tcase_add_test(tests, what_a_whole_camera_shares_is_ordinary_after_recalibration);
}
