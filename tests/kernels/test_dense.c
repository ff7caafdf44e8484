#include "support/support.h"

#include "core/random.h"
#include "core/status.h"
#include "kernels/cpu.h"
#include "kernels/dense.h"

enum { LONGEST = 75, ROWS = 7, VECTORS = 3 };

static float a[ROWS * LONGEST], b[VECTORS * LONGEST];
static int8_t codes[ROWS * LONGEST];

static void draw(size_t seed)
{
    fm_random random = {seed};
    fm_random_normal(&random, 1, a, FM_COUNT_OF(a));
    fm_random_normal(&random, 1, b, FM_COUNT_OF(b));
    for (size_t i = 0; i < FM_COUNT_OF(codes); i++)
        codes[i] = (int8_t)((int)fm_random_below(&random, 255) - 127);
    a[0] = b[0] = 0;
}

static void assert_close(const float *values, const float *expected, size_t count, float tolerance)
{
    for (size_t i = 0; i < count; i++)
        ck_assert_float_eq_tol(values[i], expected[i], tolerance);
}

START_TEST(sums_agree_with_the_plain_kernels)
{
    const size_t n = (size_t)_i;
    draw(n);
    ck_assert_float_eq_tol(fm_dense_vector.dot(a, b, n), fm_dense_plain.dot(a, b, n), 1e-4);
    ck_assert_float_eq_tol(fm_dense_vector.squared_distance(a, b, n),
                           fm_dense_plain.squared_distance(a, b, n), 1e-3);
    ck_assert_float_eq_tol(fm_dense_vector.chi_square(a, b, n), fm_dense_plain.chi_square(a, b, n),
                           1e-3);
}
END_TEST

START_TEST(elementwise_kernels_agree)
{
    float plain[LONGEST], vector[LONGEST];
    draw(1);
    for (size_t i = 0; i < LONGEST; i++)
        a[i] *= i % 2 ? 3 : 100;
    fm_dense_plain.sigmoid(a, plain, LONGEST);
    fm_dense_vector.sigmoid(a, vector, LONGEST);
    assert_close(vector, plain, LONGEST, 1e-6F);
    fm_dense_plain.expand((const uint8_t *)codes, -2, 0.01F, plain, LONGEST);
    fm_dense_vector.expand((const uint8_t *)codes, -2, 0.01F, vector, LONGEST);
    assert_close(vector, plain, LONGEST, 1e-6F);
}
END_TEST

START_TEST(projections_agree_and_ignore_their_batch)
{
    const size_t n = (size_t)_i;
    draw(n);
    float plain[VECTORS * ROWS], vector[VECTORS * ROWS], alone[ROWS];
    const fm_projection to_plain = {ROWS, n, VECTORS, b, plain, ROWS};
    const fm_projection to_vector = {ROWS, n, VECTORS, b, vector, ROWS};
    const fm_projection second = {ROWS, n, 1, b + n, alone, ROWS};

    fm_dense_plain.project(a, &to_plain);
    fm_dense_vector.project(a, &to_vector);
    fm_dense_vector.project(a, &second);
    assert_close(vector, plain, FM_COUNT_OF(plain), 1e-4F);
    ck_assert_mem_eq(alone, vector + ROWS, sizeof alone);

    fm_dense_plain.project_codes(codes, &to_plain);
    fm_dense_vector.project_codes(codes, &to_vector);
    fm_dense_vector.project_codes(codes, &second);
    assert_close(vector, plain, FM_COUNT_OF(plain), 1e-2F);
    ck_assert_mem_eq(alone, vector + ROWS, sizeof alone);
}
END_TEST

START_TEST(distances_have_their_worked_values)
{
    const float first[] = {1, 0, 3}, second[] = {3, 0, 1};
    ck_assert_float_eq(fm_dense()->squared_distance(first, second, 3), 8);
    ck_assert_float_eq(fm_dense()->chi_square(first, second, 3), 2);
    ck_assert_float_eq(fm_dense()->dot(first, second, 3), 6);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, distances_have_their_worked_values);
    if (!run_if(fm_cpu_has_vectors(), "a CPU that runs the vector kernels"))
        return;
    tcase_add_loop_test(tests, sums_agree_with_the_plain_kernels, 39, 43);
    tcase_add_test(tests, elementwise_kernels_agree);
    tcase_add_loop_test(tests, projections_agree_and_ignore_their_batch, 7, 10);
    tcase_add_loop_test(tests, projections_agree_and_ignore_their_batch, LONGEST, LONGEST + 1);
}
