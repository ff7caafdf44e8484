/*
 * Let T be the covariance of all samples, W that of a sample about its person's mean, and
 * r = shrinkage x trace(T) / d. Whitening by T + rI and then diagonalising W + rI is one problem:
 *
 *     (T + rI) v = k (W + rI) v,        v'(W + rI) v = 1
 *
 * Along v, one person varies by 1 and people differ by b = k - 1. In PLDA's log-likelihood ratio
 * for two samples, the product of their values on v has the weight b / (2b + 1). So each direction
 * is scaled by the root of that, and a dot product of two outputs is that term of the ratio. The
 * cosine stands in for its other terms.
 *
 * Data with more columns than rows, or than `dimensions`, first goes to its principal components.
 */
#include "learn/linear/whiten.h"

#include "kernels/dense.h"
#include "learn/linear/lda.h"
#include "learn/linear/pca.h"

#include <math.h>

/* Directions that tell no training people apart may still tell strangers apart. */
static const float LEAST_BETWEEN = 0.02F;

/* As a share of the trace. It keeps W + rI positive definite in floats. */
static const float LEAST_RIDGE = 1e-6F;

static void scale_rows(fm_matrix matrix, float factor)
{
    for (size_t row = 0; row < matrix.rows; row++)
        for (size_t column = 0; column < matrix.columns; column++)
            fm_row(matrix, row)[column] *= factor;
}

/* Adds r to both diagonals, and returns it. */
static float add_ridge(fm_matrix total, fm_matrix within, float shrinkage)
{
    float trace = 0;
    for (size_t i = 0; i < total.rows; i++)
        trace += fm_row(total, i)[i];
    const float share = shrinkage / (float)total.rows + LEAST_RIDGE;
    const float ridge = isnormal(trace * share) ? trace * share : 1;
    for (size_t i = 0; i < total.rows; i++) {
        fm_row(total, i)[i] += ridge;
        fm_row(within, i)[i] += ridge;
    }
    return ridge;
}

static void weigh_directions(fm_matrix directions, const float *ratios, float ridge)
{
    float mean_variance = 0;
    for (size_t i = 0; i < directions.rows; i++) {
        const float *direction = fm_row(directions, i);
        const float between = FM_MAX(ratios[i] - 1, LEAST_BETWEEN);
        const float weight = between / (2 * between + 1);
        const float variance =
            ratios[i] - ridge * fm_dense()->dot(direction, direction, directions.columns);
        mean_variance += weight * variance / (float)directions.rows;
        scale_rows(fm_matrix_rows(directions, i, 1), sqrtf(weight));
    }
    if (mean_variance > 0)
        scale_rows(directions, 1 / sqrtf(mean_variance));
}

/* `values` is centred. */
static fm_status_t discriminate(fm_matrix values, const fm_dataset *data,
                                fm_whiten_settings settings, fm_progress progress,
                                fm_arena *scratch, fm_matrix *directions)
{
    const size_t order = values.columns;
    const fm_matrix total = fm_matrix_new(scratch, order, order);
    const fm_matrix within = fm_matrix_new(scratch, order, order);
    float *ratios = FM_NEW(scratch, float, order);
    *directions = fm_matrix_new(scratch, FM_MIN(settings.outputs, order), order);
    if (scratch->failed)
        return FM_ERROR_MEMORY;

    fm_multiply_self(1 / (float)values.rows, values, FM_TRANSPOSED, 0, total);
    FM_TRY(fm_progress_report(progress, 1.0 / 3));
    FM_TRY(fm_within_scatter(values, data, within));
    FM_TRY(fm_progress_report(progress, 2.0 / 3));
    const float ridge = add_ridge(total, within, settings.shrinkage);
    FM_TRY(fm_eigen_relative(total, within, ratios, *directions));
    weigh_directions(*directions, ratios, ridge);
    return FM_OK;
}

static fm_status_t discriminate_components(fm_matrix values, const fm_dataset *data,
                                           fm_whiten_settings settings, fm_random *random,
                                           fm_progress progress, fm_arena *scratch,
                                           fm_whitening *whitening)
{
    fm_pca pca;
    FM_TRY(fm_pca_fit(values, settings.dimensions, random, fm_progress_step(progress, 0, 2),
                      scratch, &pca));
    const fm_matrix components = fm_matrix_new(scratch, values.rows, pca.directions.rows);
    whitening->mean = pca.mean;
    whitening->directions =
        fm_matrix_new(scratch, FM_MIN(settings.outputs, components.columns), values.columns);
    if (scratch->failed)
        return FM_ERROR_MEMORY;

    fm_multiply(1, values, FM_PLAIN, pca.directions, FM_TRANSPOSED, 0, components);
    fm_matrix found;
    FM_TRY(discriminate(components, data, settings, fm_progress_step(progress, 1, 2), scratch,
                        &found));
    fm_multiply(1, found, FM_PLAIN, pca.directions, FM_PLAIN, 0, whitening->directions);
    return FM_OK;
}

fm_status_t fm_whiten_fit(fm_matrix values, const fm_dataset *data, fm_whiten_settings settings,
                          fm_random *random, fm_progress progress, fm_arena *scratch,
                          fm_whitening *whitening)
{
    if (values.columns > FM_MIN(values.rows, settings.dimensions))
        return discriminate_components(values, data, settings, random, progress, scratch,
                                       whitening);
    whitening->mean = FM_NEW(scratch, float, values.columns);
    if (!whitening->mean)
        return FM_ERROR_MEMORY;
    fm_centre_columns(values, whitening->mean);
    return discriminate(values, data, settings, progress, scratch, &whitening->directions);
}

fm_status_t fm_whiten_fit_unlabelled(fm_matrix values, size_t outputs, fm_random *random,
                                     fm_progress progress, fm_arena *scratch,
                                     fm_whitening *whitening)
{
    fm_pca pca;
    FM_TRY(fm_pca_fit(values, outputs, random, progress, scratch, &pca));
    for (size_t i = 0; i < pca.directions.rows; i++)
        scale_rows(fm_matrix_rows(pca.directions, i, 1), 1 / sqrtf(pca.variances[i]));
    *whitening = (fm_whitening){pca.mean, pca.directions};
    return FM_OK;
}
