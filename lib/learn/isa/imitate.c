/*
 * A template matters only by which others lie near it. So the student's output u, at unit length,
 * and the teacher's y each rank a bank of the teacher's templates b by a softmax:
 *
 *     p_j ~ exp(s u.b_j),      q_j ~ exp(2 s y.b_j),      E = -sum q_j log p_j
 *
 * q is nearly all on the face's own template, so the nearest strangers count most. Near copies of
 * the photo, such as the next frames of a film, share in q and so are not pushed away.
 *
 *     dE/du = s sum (p_j - q_j) b_j
 */
#include "learn/isa/imitate.h"

#include "core/history.h"
#include "kernels/dense.h"

#include <math.h>
#include <string.h>

enum { BATCH = 512, RIVALS = 2048, MOST_SCORED_ROWS = 4096 };

static const float STEEPNESS = 10;

typedef struct {
    fm_isa_network network;
    fm_ranking ranking;
    fm_matrix gradient;
    const void **rows;
    float *best_weights;
} imitation;

/* Cosines are at most 1, so nothing overflows. */
static void softmax(float *cosines, size_t count, float steepness)
{
    float sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += cosines[j] = expf(steepness * (cosines[j] - 1));
    for (size_t j = 0; j < count; j++)
        cosines[j] /= sum;
}

double fm_ranking_loss(fm_ranking ranking, fm_matrix outputs, fm_matrix gradient)
{
    const size_t length = outputs.columns, rivals = ranking.bank.rows;
    for (size_t row = 0; row < outputs.rows; row++) {
        float *output = fm_row(outputs, row);
        const float norm = sqrtf(fm_dense()->dot(output, output, length));
        fm_normalize(output, length);
        fm_row(gradient, row)[0] = norm;
    }
    fm_multiply(1, outputs, FM_PLAIN, ranking.bank, FM_TRANSPOSED, 0, ranking.own_odds);
    fm_multiply(1, fm_matrix_rows(ranking.bank, 0, outputs.rows), FM_PLAIN, ranking.bank,
                FM_TRANSPOSED, 0, ranking.teachers_odds);
    double loss = 0;
    for (size_t row = 0; row < outputs.rows; row++) {
        float *own = fm_row(ranking.own_odds, row), *teachers = fm_row(ranking.teachers_odds, row);
        softmax(teachers, rivals, 2 * STEEPNESS);
        const float expected = fm_dense()->dot(own, teachers, rivals), first = own[0];
        softmax(own, rivals, STEEPNESS);
        loss += STEEPNESS * (first - expected) - logf(own[0]);
        const float gain = STEEPNESS / fmaxf(fm_row(gradient, row)[0], 1e-12F);
        for (size_t j = 0; j < rivals; j++)
            own[j] = gain * (own[j] - teachers[j]);
    }
    fm_multiply(1, ranking.own_odds, FM_PLAIN, ranking.bank, FM_PLAIN, 0, gradient);

    /* An output's length is of no account, so the gradient has no part along it. */
    for (size_t row = 0; row < outputs.rows; row++) {
        const float along = fm_dense()->dot(fm_row(gradient, row), fm_row(outputs, row), length);
        for (size_t i = 0; i < length; i++)
            fm_row(gradient, row)[i] -= along * fm_row(outputs, row)[i];
    }
    return loss;
}

/* Passes a batch of random rows through the network, and leaves the loss's gradient. */
static double try_batch(const imitation *job, fm_lessons lessons, fm_dropout dropout)
{
    const fm_dataset *data = lessons.data;
    const fm_matrix bank = job->ranking.bank;
    for (size_t i = 0; i < bank.rows; i++) {
        const size_t row = fm_random_below(dropout.random, data->table.row_count);
        memcpy(fm_row(bank, i), fm_row(lessons.targets, row / data->views),
               bank.columns * sizeof(float));
        if (i < BATCH)
            job->rows[i] = data->table.rows[row];
    }
    fm_table batch = fm_table_rows(data->table, 0, 0);
    batch.rows = job->rows;
    batch.row_count = BATCH;
    return fm_ranking_loss(job->ranking, fm_isa_forward(&job->network, batch, dropout),
                           job->gradient);
}

/* For a row; NaN without any. Every call draws the same batches. */
static double held_back_loss(const imitation *job, fm_lessons held_back)
{
    fm_random random = {0};
    double loss = 0;
    size_t row = 0;
    for (; row < FM_MIN(held_back.data->table.row_count, MOST_SCORED_ROWS); row += BATCH)
        loss += try_batch(job, held_back, (fm_dropout){0, &random});
    return row > 0 ? loss / (double)row : NAN;
}

static fm_status_t descend(const imitation *job, fm_imitation_settings settings, fm_lessons lessons,
                           fm_lessons held_back, fm_random *random, fm_progress progress,
                           size_t *checkpoints)
{
    const size_t between = (size_t)ceil(settings.epochs * (double)lessons.data->table.row_count /
                                        (BATCH * FM_IMITATION_CHECKPOINTS));
    const size_t steps = between * FM_IMITATION_CHECKPOINTS, last = *checkpoints;
    double least = INFINITY;
    for (size_t checkpoint = 0, step = 0; checkpoint <= last; checkpoint++) {
        double trained = checkpoint > 0 ? 0 : NAN;
        for (; step < checkpoint * between; step++) {
            FM_TRY(fm_progress_report(progress, (double)step / (double)steps));
            trained += try_batch(job, lessons, (fm_dropout){settings.dropout, random}) /
                       (double)(between * BATCH);
            fm_isa_backward(&job->network, job->gradient, FM_ISA_MOMENTUM);
            fm_isa_move(&job->network, settings.rate * (1 - (float)step / (float)steps));
        }
        const double loss = held_back_loss(job, held_back);
        FM_TRY(fm_progress_epoch(progress, (double)step / (double)FM_MAX(steps, 1), checkpoint,
                                 trained, exp(-loss)));
        if (!(loss > least)) {
            least = loss;
            *checkpoints = checkpoint;
            fm_isa_save(&job->network, job->best_weights);
        }
    }
    fm_isa_restore(&job->network, job->best_weights);
    return FM_OK;
}

fm_status_t fm_isa_imitate(const fm_stage *layers, size_t depth, fm_imitation_settings settings,
                           fm_lessons lessons, fm_lessons held_back, fm_random *random,
                           fm_progress progress, size_t *checkpoints)
{
    fm_arena scratch = {0};
    const size_t length = lessons.targets.columns;
    imitation job = {fm_isa_network_new(layers, depth, BATCH, &scratch)};
    job.ranking.bank = fm_matrix_new(&scratch, BATCH + RIVALS, length);
    job.ranking.own_odds = fm_matrix_new(&scratch, BATCH, BATCH + RIVALS);
    job.ranking.teachers_odds = fm_matrix_new(&scratch, BATCH, BATCH + RIVALS);
    job.gradient = fm_matrix_new(&scratch, BATCH, length);
    job.rows = FM_NEW(&scratch, const void *, BATCH);
    job.best_weights = FM_NEW(&scratch, float, fm_isa_weight_count(&job.network));
    const fm_status_t status =
        scratch.failed ? FM_ERROR_MEMORY
                       : descend(&job, settings, lessons, held_back, random, progress, checkpoints);
    fm_arena_free(&scratch);
    return status;
}
