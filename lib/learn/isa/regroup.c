/*
 * Descent on the unsupervised objective often ends with units that each hold half of one subspace
 * and half of another. That is a local minimum, as no small rotation swaps the halves. The paper
 * has no remedy; ours has two parts.
 *
 * A unit's output does not change when its two projections turn within their plane. So they are
 * turned to where they are most independent: by the angle arg(sum (z_1 + i z_2)^4) / 4.
 *
 * Projections of one subspace grow and shrink together. So they are then paired anew by the
 * covariance of their magnitudes, the greatest first.
 */
#include "learn/isa/train.h"

#include "learn/linear/pca.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    float covariance;
    size_t first, second;
} candidate;

static int by_falling_covariance(const void *a, const void *b)
{
    const float first = ((const candidate *)a)->covariance;
    const float second = ((const candidate *)b)->covariance;
    return (first < second) - (first > second);
}

static fm_matrix project_batch(const fm_isa_job *job, size_t first)
{
    const fm_table batch = fm_isa_batch(&job->network, &job->data->table, first);
    fm_isa_forward(&job->network, batch, (fm_dropout){0});
    return fm_matrix_rows(job->network.values->sums, 0, batch.row_count);
}

static fm_status_t turn_units(const fm_isa_job *job, fm_progress progress, double complex *moments)
{
    const size_t units = job->network.outputs;
    for (size_t first = 0; first < job->data->table.row_count; first += job->network.capacity) {
        FM_TRY(fm_progress_report(progress, 0));
        const fm_matrix sums = project_batch(job, first);
        for (size_t i = 0; i < sums.rows * units; i++) {
            const double complex sum = sums.values[2 * i] + I * sums.values[2 * i + 1];
            moments[i % units] += (sum * sum) * (sum * sum);
        }
    }
    const fm_matrix weights = job->network.maps->values;
    for (size_t unit = 0; unit < units; unit++) {
        const double complex turn = cexp(-I * carg(moments[unit]) / 4);
        float *real = fm_row(weights, 2 * unit), *imaginary = fm_row(weights, 2 * unit + 1);
        for (size_t column = 0; column < weights.columns; column++) {
            const double complex turned = turn * (real[column] + I * imaginary[column]);
            real[column] = (float)creal(turned);
            imaginary[column] = (float)cimag(turned);
        }
    }
    return FM_OK;
}

/* Adds up the scatter of the projections' magnitudes, each batch about its own mean. */
static fm_status_t scatter_magnitudes(const fm_isa_job *job, fm_progress progress, float *mean,
                                      fm_matrix scatter)
{
    for (size_t first = 0; first < job->data->table.row_count; first += job->network.capacity) {
        FM_TRY(fm_progress_report(progress, 0));
        const fm_matrix sums = project_batch(job, first);
        for (size_t i = 0; i < sums.rows * sums.columns; i++)
            sums.values[i] = fabsf(sums.values[i]);
        fm_centre_columns(sums, mean);
        fm_multiply_self(1, sums, FM_TRANSPOSED, 1, scatter);
    }
    return FM_OK;
}

fm_status_t fm_isa_regroup(const fm_isa_job *job, fm_progress progress, fm_arena *scratch)
{
    const fm_matrix weights = job->network.maps->values;
    const size_t order = weights.rows, row_size = weights.columns * sizeof(float);
    const fm_matrix scatter = fm_matrix_new(scratch, order, order);
    const fm_matrix before = fm_matrix_new(scratch, order, weights.columns);
    float *mean = FM_NEW(scratch, float, order);
    candidate *candidates = FM_NEW_MATRIX(scratch, candidate, order / 2, order);
    bool *taken = FM_NEW(scratch, bool, order);
    double complex *moments = FM_NEW(scratch, double complex, order / 2);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(turn_units(job, progress, moments));
    FM_TRY(scatter_magnitudes(job, progress, mean, scatter));

    size_t count = 0;
    for (size_t first = 0; first < order; first++)
        for (size_t second = 0; second < first; second++)
            candidates[count++] = (candidate){fm_row(scatter, first)[second], first, second};
    qsort(candidates, count, sizeof *candidates, by_falling_covariance);

    fm_isa_save(&job->network, before.values);
    size_t row = 0;
    for (const candidate *pair = candidates; pair < candidates + count; pair++) {
        if (taken[pair->first] || taken[pair->second])
            continue;
        taken[pair->first] = taken[pair->second] = true;
        memcpy(fm_row(weights, row++), fm_row(before, pair->first), row_size);
        memcpy(fm_row(weights, row++), fm_row(before, pair->second), row_size);
    }
    return FM_OK;
}
