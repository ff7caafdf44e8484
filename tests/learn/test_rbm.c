#include "support/crowd.h"

#include "learn/rbm/rbm.h"

#include <math.h>

enum { VISIBLE = 5, HIDDEN = 4, ROWS = 9 };

/* A person, a nameless sample, and a listed pair that is there for the penalty alone. */
static const fm_rbm_group GROUPS[] = {{6, 0.7F, true}, {1, 0.7F, true}, {2, 1.3F, false}};

static double activation(const fm_rbm *rbm, const float *x, size_t unit)
{
    double sum = rbm->hidden_bias[unit];
    for (size_t i = 0; i < VISIBLE; i++)
        sum += (double)fm_row(rbm->weights, unit)[i] * x[i];
    return sum;
}

/* log P(x), but for the terms that no parameter or no x changes. */
static double log_likelihood(const fm_rbm *rbm, const float *x)
{
    double sum = 0;
    for (size_t i = 0; i < VISIBLE; i++)
        sum += (double)rbm->visible_bias[i] * x[i];
    for (size_t unit = 0; unit < HIDDEN; unit++)
        sum += log1p(exp(activation(rbm, x, unit)));
    return sum;
}

/* The paper's Eq. 4. */
static double divergence(const fm_rbm *rbm, const float *g, const float *f)
{
    double sum = 0;
    for (size_t unit = 0; unit < HIDDEN; unit++) {
        const double p = 1 / (1 + exp(-activation(rbm, g, unit)));
        const double q = 1 / (1 + exp(-activation(rbm, f, unit)));
        sum += p * log(p / q) + (1 - p) * log((1 - p) / (1 - q));
    }
    return sum;
}

/* Eq. 2 pair by pair, with the reconstruction standing in for the partition function. */
static double objective(const fm_rbm *rbm, fm_matrix visible)
{
    double sum = 0;
    for (size_t group = 0, first = 0; first < ROWS; first += GROUPS[group++].count) {
        for (size_t f = first; f < first + GROUPS[group].count; f++) {
            const float *x = fm_row(visible, f);
            if (GROUPS[group].likelihood)
                sum += log_likelihood(rbm, x) - log_likelihood(rbm, fm_row(visible, ROWS + f));
            for (size_t g = first; g < first + GROUPS[group].count; g++)
                sum -= GROUPS[group].beta / 2 *
                       (divergence(rbm, fm_row(visible, g), x) +
                        divergence(rbm, x, fm_row(visible, g)));
        }
    }
    return sum;
}

static fm_rbm random_rbm(fm_arena *arena)
{
    fm_random random = {1};
    fm_rbm rbm = fm_rbm_new(VISIBLE, HIDDEN, arena);
    fm_rbm_start(&rbm, 0.5F, &random);
    fm_random_normal(&random, 0.5F, rbm.hidden_bias, HIDDEN);
    fm_random_normal(&random, 0.5F, rbm.visible_bias, VISIBLE);
    return rbm;
}

static void check_slopes(fm_rbm *rbm, fm_matrix visible, float *before, const float *after,
                         size_t count)
{
    const float step = 1.0F / 256;
    for (size_t i = 0; i < count; i++) {
        const float value = before[i];
        before[i] = value + step;
        const double above = objective(rbm, visible);
        before[i] = value - step;
        const double below = objective(rbm, visible);
        before[i] = value;
        ck_assert_double_eq_tol(after[i] - value, (above - below) / (2 * step), 2e-3);
    }
}

START_TEST(the_linear_time_step_is_the_gradient_of_the_pairwise_objective)
{
    fm_arena arena = {0};
    fm_random random = {2};
    fm_rbm before = random_rbm(&arena), after = random_rbm(&arena);
    fm_rbm_batch batch = fm_rbm_batch_new(&after, ROWS, &arena);
    fm_random_normal(&random, 1, batch.visible.values, ROWS * VISIBLE);
    memcpy(batch.groups, GROUPS, sizeof GROUPS);
    batch.rows = ROWS;
    fm_rbm_sample(&after, &batch, &random);
    fm_rbm_ascend(&after, &batch, 1);

    check_slopes(&before, batch.visible, before.weights.values, after.weights.values,
                 HIDDEN * VISIBLE);
    check_slopes(&before, batch.visible, before.hidden_bias, after.hidden_bias, HIDDEN);
    check_slopes(&before, batch.visible, before.visible_bias, after.visible_bias, VISIBLE);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(reconstructions_follow_the_conditional_distribution)
{
    enum { DRAWS = 20000 };
    fm_arena arena = {0};
    fm_random random = {3};
    const fm_rbm rbm = random_rbm(&arena);
    fm_rbm_batch batch = fm_rbm_batch_new(&rbm, DRAWS, &arena);
    batch.rows = DRAWS;
    fm_rbm_sample(&rbm, &batch, &random);
    for (size_t i = 0; i < VISIBLE; i++) {
        double mean = rbm.visible_bias[i], variance = 1, sum = 0, squares = 0;
        for (size_t unit = 0; unit < HIDDEN; unit++) {
            const double q = batch.posterior.values[unit], u = fm_row(rbm.weights, unit)[i];
            mean += q * u;
            variance += q * (1 - q) * u * u;
        }
        for (size_t row = DRAWS; row < 2 * DRAWS; row++) {
            sum += fm_row(batch.visible, row)[i];
            squares += pow(fm_row(batch.visible, row)[i] - mean, 2);
        }
        ck_assert_double_eq_tol(sum / DRAWS, mean, 0.03);
        ck_assert_double_eq_tol(squares / DRAWS, variance, 0.05);
    }
    fm_arena_free(&arena);
}
END_TEST

static fm_rbm train_one_epoch(const fm_dataset *data, size_t batch_rows, const float *mask,
                              fm_arena *arena)
{
    fm_random random = {4};
    fm_rbm rbm = random_rbm(arena);
    rbm.mask = mask;
    const fm_rbm_settings settings = {1e4F, true, 1e-8F * (float)batch_rows};
    ASSERT_OK(fm_rbm_epoch(&rbm, fm_rbm_batcher_new(&rbm, data, batch_rows, arena), &settings,
                           &random, FM_NO_PROGRESS, &(double){0}));
    return rbm;
}

START_TEST(cutting_a_person_into_batches_keeps_the_penalty)
{
    fm_arena arena = {0};
    fm_random random = {5};
    const fm_dataset data = draw_crowd((crowd_kind){VISIBLE, 1}, 1, 300, &random, &arena);
    const fm_rbm start = random_rbm(&arena);
    const fm_rbm whole = train_one_epoch(&data, 300, NULL, &arena);
    const fm_rbm cut = train_one_epoch(&data, 30, NULL, &arena);
    double moved = 0, apart = 0;
    for (size_t i = 0; i < HIDDEN * VISIBLE; i++) {
        moved += fabsf(whole.weights.values[i] - start.weights.values[i]);
        apart += fabsf(whole.weights.values[i] - cut.weights.values[i]);
    }
    ck_assert_double_lt(apart, 0.1 * moved);
    fm_arena_free(&arena);
}
END_TEST

START_TEST(masked_weights_stay_zero)
{
    fm_arena arena = {0};
    fm_random random = {6};
    const fm_dataset data = draw_crowd((crowd_kind){VISIBLE, 1}, 5, 4, &random, &arena);
    float mask[HIDDEN * VISIBLE];
    for (size_t i = 0; i < FM_COUNT_OF(mask); i++)
        mask[i] = (float)(i % 2);
    const fm_rbm rbm = train_one_epoch(&data, 8, mask, &arena);
    for (size_t i = 0; i < FM_COUNT_OF(mask); i++)
        ck_assert((rbm.weights.values[i] != 0) == (mask[i] != 0));
    fm_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_linear_time_step_is_the_gradient_of_the_pairwise_objective);
    tcase_add_test(tests, reconstructions_follow_the_conditional_distribution);
    tcase_add_test(tests, cutting_a_person_into_batches_keeps_the_penalty);
    tcase_add_test(tests, masked_weights_stay_zero);
}
