#include "support/support.h"

#include "core/random.h"
#include "learn/linear/svm.h"

enum { PAIRS = 4000, BRANCHES = 3 };

static float distances[PAIRS][BRANCHES];
static bool same[PAIRS];

/* One pair in ten is same. Each distance is its gain times unit noise, plus a gap for strangers. */
static void fit(const float gaps[BRANCHES], const float gains[BRANCHES], float weights[BRANCHES])
{
    fm_random random = {1};
    for (size_t p = 0; p < PAIRS; p++) {
        same[p] = p % 10 == 0;
        fm_random_normal(&random, 1, distances[p], BRANCHES);
        for (size_t b = 0; b < BRANCHES; b++)
            distances[p][b] = gains[b] * (10 + distances[p][b] + (same[p] ? 0 : gaps[b]));
    }
    ASSERT_OK(fm_svm_fit(fm_matrix_view((float *)distances, PAIRS, BRANCHES), same, weights));
    ck_assert_float_eq_tol(weights[0] + weights[1] + weights[2], 1, 1e-5F);
}

/* For independent Gaussian noise, the best weights are in the ratio of gap / gain. */
START_TEST(weights_follow_the_evidence_at_any_scale)
{
    float weights[BRANCHES];
    fit((float[]){2, 1, 1}, (float[]){1, 1, 1000}, weights);
    ck_assert_float_eq_tol(weights[1] / weights[0], 0.5F, 0.1F);
    ck_assert_float_eq_tol(1000 * weights[2] / weights[0], 0.5F, 0.1F);
}

START_TEST(a_contrary_or_constant_branch_gets_no_weight)
{
    float weights[BRANCHES];
    fit((float[]){2, -2, 2}, (float[]){1, 1, 0}, weights);
    ck_assert_float_eq(weights[1], 0);
    ck_assert_float_eq(weights[2], 0);
}

START_TEST(where_no_branch_helps_all_count_alike)
{
    float weights[BRANCHES];
    fit((float[]){-1, -1, 0}, (float[]){1, 1, 0}, weights);
    ck_assert_float_eq(weights[0], weights[1]);
    ck_assert_float_eq(weights[0], weights[2]);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, weights_follow_the_evidence_at_any_scale);
    tcase_add_test(tests, a_contrary_or_constant_branch_gets_no_weight);
    tcase_add_test(tests, where_no_branch_helps_all_count_alike);
}
