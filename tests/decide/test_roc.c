#include "support/support.h"

#include "core/random.h"

#include <math.h>

START_TEST(a_small_curve_is_as_worked_out)
{
    const double distances[] = {3, 1, 2, 2, 4, INFINITY, 5, INFINITY};
    const uint8_t same[] = {0, 1, 1, 0, 1, 1, 0, 0};
    fm_roc_t *roc = NULL;
    ASSERT_OK(fm_roc_create(distances, same, 8, &roc));
    ck_assert_uint_eq(fm_roc_count(roc), 5);
    double threshold = 0, false_accepts = 0, true_accepts = 0;
    ASSERT_OK(fm_roc_point(roc, 1, &threshold, &false_accepts, &true_accepts));
    ck_assert(threshold == 2 && false_accepts == 0.25 && true_accepts == 0.5);
    ASSERT_OK(fm_roc_point(roc, 4, NULL, NULL, NULL));
    ASSERT_FAILS(fm_roc_point(roc, 5, NULL, NULL, NULL), FM_ERROR_ARGUMENT, "no point 5");
    ck_assert_double_eq(fm_roc_auc(roc), (4 + 3.5 + 2 + 0.5) / 16);
    ck_assert_double_eq(fm_roc_eer(roc), 0.5);
    ck_assert_double_eq(fm_roc_true_accept_rate(roc, 0.2), 0.25);
    ck_assert_double_eq(fm_roc_true_accept_rate(roc, 0.5), 0.75);
    ck_assert_double_eq(fm_roc_true_accept_rate(roc, 1), 0.75);
    ck_assert_double_eq(fm_roc_balanced_accuracy(roc, 0), 0.5);
    ck_assert_double_eq(fm_roc_balanced_accuracy(roc, 2), 0.625);
    ck_assert(isnan(fm_roc_true_accept_rate(roc, 2)) && isnan(fm_roc_balanced_accuracy(roc, NAN)));
    fm_roc_destroy(roc);
}
END_TEST

START_TEST(the_area_is_the_chance_that_a_same_pair_is_nearer)
{
    enum { COUNT = 200 };
    fm_random random = {_i};
    double distances[COUNT];
    uint8_t same[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        same[i] = i < COUNT / 4;
        distances[i] = (double)fm_random_below(&random, same[i] ? 12 : 20);
    }
    double wins = 0;
    for (size_t i = 0; i < COUNT / 4; i++)
        for (size_t j = COUNT / 4; j < COUNT; j++)
            wins += (distances[i] < distances[j]) + 0.5 * (distances[i] == distances[j]);
    fm_roc_t *roc = NULL;
    ASSERT_OK(fm_roc_create(distances, same, COUNT, &roc));
    ck_assert_double_eq_tol(fm_roc_auc(roc), wins / (0.25 * COUNT * 0.75 * COUNT), 1e-12);
    fm_roc_destroy(roc);
}
END_TEST

START_TEST(the_equal_error_rate_at_its_extremes)
{
    static const struct {
        double distances[2], rate;
    } CASES[] = {{{1, 2}, 0}, {{2, 1}, 1}, {{1, 1}, 0.5}, {{INFINITY, INFINITY}, 0.5}};
    fm_roc_t *roc = NULL;
    ASSERT_OK(fm_roc_create(CASES[_i].distances, (const uint8_t[]){1, 0}, 2, &roc));
    ck_assert_double_eq(fm_roc_eer(roc), CASES[_i].rate);
    fm_roc_destroy(roc);
}
END_TEST

START_TEST(ties_count_against_a_probe)
{
    const double distances[] = {1, 2, 3, 2, 2, 3, 1, 2, 3, 1, INFINITY, 2};
    const size_t truth[] = {0, 0, 2, 1};
    double curve[3];
    ASSERT_OK(fm_cmc(distances, truth, 4, 3, curve, 3));
    ck_assert(curve[0] == 0.25 && curve[1] == 0.5 && curve[2] == 0.75);
    ASSERT_FAILS(fm_cmc(distances, truth, 4, 3, curve, 2), FM_ERROR_BUFFER, "3 are needed");
    ASSERT_FAILS(fm_cmc(distances, truth, 0, 3, curve, 3), FM_ERROR_ARGUMENT, "0 probes");
    ASSERT_FAILS(fm_cmc(distances, truth, 4, 2, curve, 3), FM_ERROR_ARGUMENT, "probe 2");
    ASSERT_FAILS(fm_cmc(NULL, truth, 4, 3, curve, 3), FM_ERROR_ARGUMENT, "NULL");
}
END_TEST

START_TEST(bad_scores_are_refused)
{
    const double distances[] = {1, 2, NAN};
    const uint8_t same[] = {1, 1, 0};
    fm_roc_t *roc = NULL;
    ASSERT_FAILS(fm_roc_create(distances, same, 3, &roc), FM_ERROR_ARGUMENT, "distance 2");
    ASSERT_FAILS(fm_roc_create(distances, (const uint8_t[]){1, (uint8_t)-1}, 2, &roc),
                 FM_ERROR_ARGUMENT, "pair 1 is -1");
    ASSERT_FAILS(fm_roc_create(distances, (const uint8_t[]){2, 0}, 2, &roc), FM_ERROR_ARGUMENT,
                 "pair 0 is 2");
    ASSERT_FAILS(fm_roc_create(distances, same, 2, &roc), FM_ERROR_DATA, "both kinds");
    ASSERT_FAILS(fm_roc_create(distances, same, 0, &roc), FM_ERROR_DATA, "both kinds");
    ASSERT_FAILS(fm_roc_create(distances, NULL, 2, &roc), FM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(fm_roc_point(NULL, 0, NULL, NULL, NULL), FM_ERROR_ARGUMENT, "NULL");
    ck_assert(!roc && fm_roc_count(NULL) == 0 && isnan(fm_roc_auc(NULL)) &&
              isnan(fm_roc_eer(NULL)));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_small_curve_is_as_worked_out);
    tcase_add_loop_test(tests, the_area_is_the_chance_that_a_same_pair_is_nearer, 0, 3);
    tcase_add_loop_test(tests, the_equal_error_rate_at_its_extremes, 0, 4);
    tcase_add_test(tests, ties_count_against_a_probe);
    tcase_add_test(tests, bad_scores_are_refused);
}
