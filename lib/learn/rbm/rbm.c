/*
 * Tran, Phung and Venkatesh, "Learning Boltzmann distance metric for face recognition".
 *
 * A Gaussian-Bernoulli RBM with visible values x has the activations a = Ux + v and the posterior
 * Q = sigmoid(a) (their Eq. 1). Training climbs Eq. 2,
 *
 *     sum_f log P(x_f)  -  beta sum_person sum_{f, g of that person} D(f, g),
 *     D(f, g) = 1/2 sum_k (Q_gk - Q_fk)(a_gk - a_fk),
 *
 * where D is the mean of the two KL divergences between the posteriors. The likelihood's gradient
 * is that of CD-1: Q x' at the data, minus the same at a one-step reconstruction. A step is
 * Eq. 3.
 *
 * Departures from the paper:
 * - Its derivative of KL(f || g) lacks the factors Q_f. The right one is
 *   dD/da_g = 1/2 [Q_g (1 - Q_g)(a_g - a_f) + Q_g - Q_f].
 * - Over a person's n rows, the double sum is sum_k [n sum_f Q_fk a_fk - (sum_f Q_fk)(sum_f a_fk)],
 *   so it takes O(n) and not O(n^2).
 */
#include "learn/rbm/rbm.h"

#include "kernels/dense.h"

#include <math.h>
#include <string.h>

fm_rbm fm_rbm_new(size_t visible, size_t hidden, fm_arena *arena)
{
    fm_rbm rbm = {fm_matrix_new(arena, hidden, visible)};
    rbm.hidden_bias = FM_NEW(arena, float, hidden);
    rbm.visible_bias = FM_NEW(arena, float, visible);
    return rbm;
}

fm_rbm_batch fm_rbm_batch_new(const fm_rbm *rbm, size_t most_rows, fm_arena *arena)
{
    const size_t hidden = rbm->weights.rows;
    fm_rbm_batch batch = {fm_matrix_new(arena, 2 * most_rows, rbm->weights.columns)};
    batch.activation = fm_matrix_new(arena, 2 * most_rows, hidden);
    batch.posterior = fm_matrix_new(arena, 2 * most_rows, hidden);
    batch.sums = FM_NEW_MATRIX(arena, float, 2, hidden);
    batch.groups = FM_NEW(arena, fm_rbm_group, most_rows);
    return batch;
}

static void apply_mask(fm_rbm *rbm)
{
    const size_t count = rbm->mask ? rbm->weights.rows * rbm->weights.columns : 0;
    for (size_t i = 0; i < count; i++)
        rbm->weights.values[i] *= rbm->mask[i];
}

void fm_rbm_start(fm_rbm *rbm, float deviation, fm_random *random)
{
    const fm_matrix weights = rbm->weights;
    fm_random_normal(random, deviation, weights.values, weights.rows * weights.columns);
    apply_mask(rbm);
    memset(rbm->hidden_bias, 0, weights.rows * sizeof(float));
    memset(rbm->visible_bias, 0, weights.columns * sizeof(float));
}

/*
 * Random rows overlap, and so weigh some directions of the input more than others: noise in the
 * metric that training is slow to remove. Rows that are orthogonal, in runs of as many as there are
 * columns, weigh all alike.
 */
fm_status_t fm_rbm_orthogonalize(fm_rbm *rbm, float deviation)
{
    const fm_matrix weights = rbm->weights;
    if (rbm->mask || deviation == 0)
        return FM_OK;
    for (size_t first = 0; first < weights.rows; first += weights.columns)
        FM_TRY(fm_orthonormalize(
            fm_matrix_rows(weights, first, FM_MIN(weights.rows - first, weights.columns))));
    const float length = deviation * sqrtf((float)weights.columns);
    for (size_t i = 0; i < weights.rows * weights.columns; i++)
        weights.values[i] *= length;
    return FM_OK;
}

static void add_scaled(float *sum, float scale, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += scale * values[i];
}

void fm_rbm_infer(const fm_rbm *rbm, fm_rbm_batch *batch, size_t first, size_t count)
{
    const fm_matrix activation = fm_matrix_rows(batch->activation, first, count);
    for (size_t row = 0; row < count; row++)
        memcpy(fm_row(activation, row), rbm->hidden_bias, activation.columns * sizeof(float));
    fm_multiply(1, fm_matrix_rows(batch->visible, first, count), FM_PLAIN, rbm->weights,
                FM_TRANSPOSED, 1, activation);
    fm_dense()->sigmoid(activation.values, fm_row(batch->posterior, first),
                        count * activation.columns);
}

/* Each unit is on with its probability, to within 2^-16. */
static void draw_states(const float *probabilities, size_t count, fm_random *random, float *states)
{
    enum { WORDS = 64, DRAWS = 4 * WORDS };
    for (size_t first = 0; first < count; first += DRAWS) {
        uint64_t words[WORDS];
        uint16_t draws[DRAWS];
        for (size_t i = 0; i < WORDS; i++)
            words[i] = fm_random_bits(random);
        memcpy(draws, words, sizeof draws);
        for (size_t i = 0; i < FM_MIN(DRAWS, count - first); i++)
            states[first + i] = (float)((float)draws[i] < probabilities[first + i] * 0x1p16F);
    }
}

void fm_rbm_sample(const fm_rbm *rbm, fm_rbm_batch *batch, fm_random *random)
{
    const size_t n = batch->rows;
    fm_rbm_infer(rbm, batch, 0, n);

    /* h ~ Bernoulli(Q), and then x ~ N(w + U'h, 1). */
    const fm_matrix states = fm_matrix_rows(batch->posterior, n, n);
    const fm_matrix visible = fm_matrix_rows(batch->visible, n, n);
    draw_states(batch->posterior.values, n * states.columns, random, states.values);
    fm_random_normal(random, 1, visible.values, n * visible.columns);
    for (size_t row = 0; row < n; row++)
        add_scaled(fm_row(visible, row), 1, rbm->visible_bias, visible.columns);
    fm_multiply(1, states, FM_PLAIN, rbm->weights, FM_PLAIN, 1, visible);
    fm_rbm_infer(rbm, batch, n, n);
}

double fm_rbm_penalize(fm_matrix activation, fm_matrix posterior, float keep, float beta,
                       float *sums)
{
    const size_t hidden = activation.columns;
    const float n = (float)activation.rows;
    float *activation_sum = sums, *posterior_sum = sums + hidden;
    memset(sums, 0, 2 * hidden * sizeof *sums);
    for (size_t row = 0; row < activation.rows; row++) {
        add_scaled(activation_sum, 1, fm_row(activation, row), hidden);
        add_scaled(posterior_sum, 1, fm_row(posterior, row), hidden);
    }
    double penalty = -fm_dense()->dot(activation_sum, posterior_sum, hidden);
    for (size_t row = 0; row < activation.rows; row++) {
        const float *a = fm_row(activation, row);
        float *q = fm_row(posterior, row);
        penalty += n * fm_dense()->dot(a, q, hidden);
        for (size_t k = 0; k < hidden; k++) {
            const float slope =
                q[k] * (1 - q[k]) * (n * a[k] - activation_sum[k]) + n * q[k] - posterior_sum[k];
            q[k] = keep * q[k] - beta * slope;
        }
    }
    return penalty;
}

double fm_rbm_ascend(fm_rbm *rbm, fm_rbm_batch *batch, float rate)
{
    /* Each row of Q becomes the objective's derivative by that row's a. */
    const size_t n = batch->rows, hidden = rbm->weights.rows, visible = rbm->weights.columns;
    size_t row = 0;
    double loss = 0;
    for (const fm_rbm_group *group = batch->groups; row < n; group++) {
        const float keep = group->likelihood ? 1 : 0;
        loss += group->beta * fm_rbm_penalize(fm_matrix_rows(batch->activation, row, group->count),
                                              fm_matrix_rows(batch->posterior, row, group->count),
                                              keep, group->beta, batch->sums);
        for (const size_t end = row + group->count; row < end; row++) {
            /* The noise of a sampled reconstruction adds 1 for each value, on average. */
            const float error = fm_dense()->squared_distance(
                fm_row(batch->visible, row), fm_row(batch->visible, n + row), visible);
            loss += keep * (error - (float)visible) / 2;
            float *reconstructed = fm_row(batch->posterior, n + row);
            for (size_t k = 0; k < hidden; k++)
                reconstructed[k] *= -keep;
            add_scaled(rbm->visible_bias, rate * keep, fm_row(batch->visible, row), visible);
            add_scaled(rbm->visible_bias, -rate * keep, fm_row(batch->visible, n + row), visible);
        }
    }
    for (row = 0; row < 2 * n; row++)
        add_scaled(rbm->hidden_bias, rate, fm_row(batch->posterior, row), hidden);
    fm_multiply(rate, fm_matrix_rows(batch->posterior, 0, 2 * n), FM_TRANSPOSED,
                fm_matrix_rows(batch->visible, 0, 2 * n), FM_PLAIN, 1, rbm->weights);
    apply_mask(rbm);
    return loss;
}
