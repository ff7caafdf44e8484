#include "support/support.h"

#include "learn/linear/whiten.h"

#include <math.h>

enum { PEOPLE = 3000, SAMPLES = 2 * PEOPLE, COLUMNS = 4 };

/* Deviations of each column. The last is constant. */
static const float BETWEEN[COLUMNS] = {0, 1, 1, 0};
static const float WITHIN[COLUMNS] = {5, 2, 0.5F, 0};
static const float MEAN = 7;

static float values[SAMPLES][COLUMNS];
static int32_t people[SAMPLES];

static fm_matrix draw_people(fm_random *random)
{
    float person[COLUMNS];
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        if (sample % 2 == 0)
            fm_random_normal(random, 1, person, COLUMNS);
        people[sample] = (int32_t)(sample / 2);
        fm_random_normal(random, 1, values[sample], COLUMNS);
        for (size_t i = 0; i < COLUMNS; i++)
            values[sample][i] = MEAN + BETWEEN[i] * person[i] + WITHIN[i] * values[sample][i];
    }
    return fm_matrix_view((float *)values, SAMPLES, COLUMNS);
}

static float plda_gain(size_t column)
{
    const float between = powf(BETWEEN[column] / WITHIN[column], 2);
    return sqrtf(between / (2 * between + 1)) / WITHIN[column];
}

/* Directly, and by way of the principal components. */
START_TEST(directions_have_the_order_and_the_weights_of_plda)
{
    fm_random random = {1};
    fm_arena arena = {0};
    const fm_dataset data = {.samples = SAMPLES, .views = 1, people, PEOPLE};
    fm_whitening found;
    ASSERT_OK(fm_whiten_fit(draw_people(&random), &data, (fm_whiten_settings){2, COLUMNS - _i},
                            &random, FM_NO_PROGRESS, &arena, &found));
    ck_assert_uint_eq(found.directions.rows, 2);
    ck_assert_float_eq_tol(found.mean[1], MEAN, 0.1F);

    const float first = fabsf(fm_row(found.directions, 0)[2]);
    const float second = fabsf(fm_row(found.directions, 1)[1]);
    ck_assert_float_eq_tol(second / first, plda_gain(1) / plda_gain(2), 0.02F);
    ck_assert_float_lt(fabsf(fm_row(found.directions, 0)[0]), 0.01F * first);
    const float variance =
        first * first * (1 + WITHIN[2] * WITHIN[2]) + second * second * (1 + WITHIN[1] * WITHIN[1]);
    ck_assert_float_eq_tol(variance / 2, 1, 0.1F);
    fm_arena_free(&arena);
}

START_TEST(without_labels_it_whitens_what_varies)
{
    fm_random random = {1};
    fm_arena arena = {0};
    fm_whitening found;
    ASSERT_OK(fm_whiten_fit_unlabelled(draw_people(&random), COLUMNS, &random, FM_NO_PROGRESS,
                                       &arena, &found));
    ck_assert_uint_eq(found.directions.rows, COLUMNS - 1);
    for (size_t i = 0; i < found.directions.rows; i++)
        ck_assert_float_eq_tol(fm_row(found.directions, i)[i] * hypotf(BETWEEN[i], WITHIN[i]), 1,
                               0.05F);
    fm_arena_free(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, directions_have_the_order_and_the_weights_of_plda, 0, 2);
    tcase_add_test(tests, without_labels_it_whitens_what_varies);
}
