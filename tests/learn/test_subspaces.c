#include "support/crowd.h"

#include "learn/linear/lda.h"
#include "learn/linear/pca.h"
#include "learn/pairs.h"

#include <math.h>

/* Exact, by formed scatter and by passes over the data; each tall and wide. */
static const struct {
    size_t rows, columns;
} SHAPES[] = {{400, 30}, {200, 900}, {600, 300}, {300, 600}, {700, 500}, {500, 700}};

START_TEST(pca_finds_planted_directions)
{
    static const float DEVIATIONS[] = {40, 20, 10};
    fm_arena arena = {0};
    fm_random random = {1};
    const fm_matrix data = fm_matrix_new(&arena, SHAPES[_i].rows, SHAPES[_i].columns);
    fm_random_normal(&random, 0.5F, data.values, data.rows * data.columns);
    for (size_t row = 0; row < data.rows; row++) {
        for (size_t k = 0; k < 3; k++)
            fm_row(data, row)[5 * k] += row >> k & 1 ? DEVIATIONS[k] : -DEVIATIONS[k];
        fm_row(data, row)[1] += 100;
    }
    fm_pca pca;
    ASSERT_OK(fm_pca_fit(data, 3, &random, FM_NO_PROGRESS, &arena, &pca));
    ck_assert_float_eq_tol(pca.mean[1], 100, 0.2);
    for (size_t k = 0; k < 3; k++) {
        ck_assert_float_eq_tol(fabsf(fm_row(pca.directions, k)[5 * k]), 1, 0.01);
        ck_assert_float_eq_tol(sqrtf(pca.variances[k]), DEVIATIONS[k], 0.3);
    }
    fm_arena_free(&arena);
}
END_TEST

START_TEST(pca_stops_at_the_rank_but_keeps_one_direction)
{
    float line[] = {1, 2, 0, 2, 4, 0, 3, 6, 0, 4, 8, 0}, constant[] = {7, 7, 7, 7};
    fm_arena arena = {0};
    fm_random random = {1};
    fm_pca pca;
    ASSERT_OK(fm_pca_fit(fm_matrix_view(line, 4, 3), 3, &random, FM_NO_PROGRESS, &arena, &pca));
    ck_assert_uint_eq(pca.directions.rows, 1);
    ck_assert_float_eq_tol(pca.variances[0], 6.25, 1e-4);
    ck_assert_float_eq_tol(pca.directions.values[1], 2 / sqrtf(5), 1e-5);
    ASSERT_OK(fm_pca_fit(fm_matrix_view(constant, 2, 2), 2, &random, FM_NO_PROGRESS, &arena, &pca));
    ck_assert(pca.directions.rows == 1 && pca.variances[0] > 0);
    fm_arena_free(&arena);
}
END_TEST

/* The people differ along column 1 alone, while column 0 varies far more within each. */
START_TEST(lda_prefers_identity_to_variance)
{
    enum { SAMPLES = 600 };
    const bool from_pairs = _i;
    static float values[SAMPLES][2];
    int32_t people[SAMPLES];
    fm_pair pairs[SAMPLES / 2];
    fm_random random = {2};
    fm_random_normal(&random, 1, values[0], 2 * SAMPLES);
    for (size_t i = 0; i < SAMPLES; i++) {
        values[i][0] *= 10;
        values[i][1] += i < SAMPLES / 2 ? 3 : -3;
        people[i] = from_pairs ? FM_NOBODY : i < SAMPLES / 2;
        pairs[i / 2] = (fm_pair){i / 2 * 2, i, true};
    }
    const fm_dataset data = {
        {0}, SAMPLES, 1, people, from_pairs ? 0 : 2, pairs, from_pairs ? SAMPLES / 2 : 0};
    float direction[2], variance = 0;
    ASSERT_OK(fm_lda_fit(fm_matrix_view(values[0], SAMPLES, 2), &data, 0,
                         fm_matrix_view(direction, 1, 2), &variance));
    ck_assert_float_eq_tol(direction[0], 0, 0.02);
    ck_assert_float_eq_tol(direction[1], 1, 0.1);
    ck_assert_float_eq_tol(variance, 10, 1.5);
}
END_TEST

START_TEST(drawn_pairs_tell_the_truth)
{
    fm_arena arena = {0};
    fm_random random = {3};
    const fm_dataset data = draw_crowd((crowd_kind){2, 1}, 7, 3, &random, &arena);
    const fm_pair_list list = fm_pairs_draw(&data, 200, &random, &arena);
    size_t same = 0;
    for (const fm_pair *pair = list.pairs; pair < list.pairs + list.count; pair++) {
        ck_assert_uint_ne(pair->first, pair->second);
        ck_assert(pair->same == (data.people[pair->first] == data.people[pair->second]));
        same += pair->same;
    }
    ck_assert(list.count == 200 && same == 100);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(the_area_under_the_curve_counts_ties_half)
{
    fm_pair pairs[] = {{.same = true}, {.same = true}, {.same = false}, {.same = false}};
    double auc = 0;
    ASSERT_OK(fm_pairs_auc((fm_pair_list){pairs, 4}, (const float[]){1, 2, 2, 3}, &auc));
    ck_assert_double_eq(auc, 0.875);
}
END_TEST

START_TEST(packed_rows_keep_eight_bits_of_their_range)
{
    enum { LENGTH = 300 };
    float values[LENGTH], read[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        values[i] = sinf((float)i);
    fm_arena arena = {0};
    void *row = FM_NEW(&arena, char, fm_table_packed_size(LENGTH, (fm_span){0}));
    fm_table_pack(values, LENGTH, (fm_span){0}, row);
    const fm_table table =
        fm_table_columns((fm_table){(const void *[]){row}, 1, LENGTH, true}, (fm_span){100, 200});
    fm_table_read(&table, 0, (fm_span){3, 190}, read);
    for (size_t i = 0; i < 190; i++)
        ck_assert_float_eq_tol(read[i], values[103 + i], 1.01 / 255);
    fm_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pca_finds_planted_directions, 0, FM_COUNT_OF(SHAPES));
    tcase_add_test(tests, pca_stops_at_the_rank_but_keeps_one_direction);
    tcase_add_loop_test(tests, lda_prefers_identity_to_variance, 0, 2);
    tcase_add_test(tests, drawn_pairs_tell_the_truth);
    tcase_add_test(tests, the_area_under_the_curve_counts_ties_half);
    tcase_add_test(tests, packed_rows_keep_eight_bits_of_their_range);
}
