/*
 * LDA takes the directions v with the greatest ratio v'Tv / v'Wv of the total covariance T to the
 * within-person covariance W. As T = B + W, these are Fisher's directions, but they can be found
 * from pairs alone too, and they go on beyond the rank of the between-person covariance B.
 *
 * With fewer samples than dimensions W is singular, so shrinkage (trace(T) / d) I is added to it,
 * and thereby to T. Each v is scaled so that v'Wv = 1.
 */
#include "learn/linear/lda.h"

#include <string.h>

enum { PAIRS_AT_ONCE = 256 };

/* Adds (a - b)(a - b)' / 2 for each listed same pair, and returns how many there were. */
static size_t add_pairs(fm_matrix values, const fm_dataset *data, fm_matrix differences,
                        fm_matrix scatter)
{
    size_t total = 0, waiting = 0;
    for (size_t p = 0; p < data->pair_count; p++) {
        const fm_pair pair = data->pairs[p];
        for (size_t view = 0; pair.same && pair.first != pair.second && view < data->views;
             view++) {
            const float *first = fm_row(values, pair.first * data->views + view);
            const float *second = fm_row(values, pair.second * data->views + view);
            for (size_t column = 0; column < values.columns; column++)
                fm_row(differences, waiting)[column] = first[column] - second[column];
            total++;
            if (++waiting == differences.rows) {
                fm_multiply_self(0.5F, differences, FM_TRANSPOSED, 1, scatter);
                waiting = 0;
            }
        }
    }
    fm_multiply_self(0.5F, fm_matrix_rows(differences, 0, waiting), FM_TRANSPOSED, 1, scatter);
    return total;
}

/* Leaves each row's difference from its person's mean. Returns the degrees of freedom left. */
static size_t subtract_means(fm_matrix values, const fm_dataset *data, fm_matrix means,
                             size_t *counts)
{
    size_t freedom = 0;
    for (size_t row = 0; row < values.rows; row++) {
        const int32_t person = data->people[row / data->views];
        if (person == FM_NOBODY)
            continue;
        freedom += counts[person]++ >= data->views;
        float *mean = fm_row(means, (size_t)person);
        for (size_t column = 0; column < values.columns; column++)
            mean[column] += (fm_row(values, row)[column] - mean[column]) / (float)counts[person];
    }
    for (size_t row = 0; row < values.rows; row++) {
        const int32_t person = data->people[row / data->views];
        float *residual = fm_row(values, row);
        const float *mean = person == FM_NOBODY ? residual : fm_row(means, (size_t)person);
        for (size_t column = 0; column < values.columns; column++)
            residual[column] -= mean[column];
    }
    return freedom;
}

fm_status_t fm_within_scatter(fm_matrix values, const fm_dataset *data, fm_matrix scatter)
{
    fm_arena scratch = {0};
    const fm_matrix differences = fm_matrix_new(&scratch, PAIRS_AT_ONCE, values.columns);
    const fm_matrix means = fm_matrix_new(&scratch, data->person_count, values.columns);
    size_t *counts = FM_NEW(&scratch, size_t, data->person_count);
    fm_status_t status = FM_ERROR_MEMORY;
    if (!scratch.failed) {
        for (size_t row = 0; row < scatter.rows; row++)
            memset(fm_row(scatter, row), 0, scatter.columns * sizeof(float));
        size_t freedom = add_pairs(values, data, differences, scatter);
        freedom += subtract_means(values, data, means, counts);
        const float share = 1 / (float)FM_MAX(freedom, 1);
        fm_multiply_self(share, values, FM_TRANSPOSED, share, scatter);
        status = freedom > 0 ? FM_OK
                             : FM_FAIL(FM_ERROR_DATA, "nothing shows how one person varies; add "
                                                      "labels with several samples, or same pairs");
    }
    fm_arena_free(&scratch);
    return status;
}

static fm_status_t discriminate(fm_matrix values, const fm_dataset *data, float shrinkage,
                                fm_arena *scratch, fm_matrix directions, float *variances)
{
    const size_t order = values.columns;
    const fm_matrix total = fm_matrix_new(scratch, order, order);
    const fm_matrix within = fm_matrix_new(scratch, order, order);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_multiply_self(1 / (float)values.rows, values, FM_TRANSPOSED, 0, total);
    FM_TRY(fm_within_scatter(values, data, within));

    /* The floor keeps W positive definite in floats, even for constant data. */
    float trace = 0;
    for (size_t i = 0; i < order; i++)
        trace += fm_row(total, i)[i];
    const float ridge = trace > 0 ? trace * (shrinkage / (float)order + 1e-6F) : 1;
    for (size_t i = 0; i < order; i++) {
        fm_row(within, i)[i] += ridge;
        fm_row(total, i)[i] += ridge;
    }
    return fm_eigen_relative(total, within, variances, directions);
}

fm_status_t fm_lda_fit(fm_matrix values, const fm_dataset *data, float shrinkage,
                       fm_matrix directions, float *variances)
{
    fm_arena scratch = {0};
    const fm_status_t status =
        discriminate(values, data, shrinkage, &scratch, directions, variances);
    fm_arena_free(&scratch);
    return status;
}
