/*
 * A linear SVM with the squared hinge loss, and weights that may not be negative:
 *
 *     minimise  RIDGE |w|^2 + sum_p share_p max(0, 1 - y_p (b - w.x_p))^2     for w >= 0
 *
 * x_p is a pair's standardised distances, y_p is +1 for a same pair and -1 for a different one,
 * and the shares of each kind sum to a half. It is solved by projected coordinate descent. Every
 * column has a mean square of 1, which bounds the curvature, so a fixed step always descends.
 */
#include "learn/linear/svm.h"

#include <math.h>

enum { MOST_SWEEPS = 2000 };

static const double RIDGE = 0.01;
static const double TOLERANCE = 1e-6;

typedef struct {
    size_t pairs;
    double *shares;
    double *shortfalls; /* 1 - y (b - w.x) */
} problem;

/* Writes y x for one column, and returns the gain that standardises it: 0 for a constant one. */
static double standardise(fm_matrix distances, size_t column, const bool *same,
                          const double *shares, double *signed_values)
{
    double mean = 0, variance = 0;
    for (size_t p = 0; p < distances.rows; p++) {
        signed_values[p] = (double)fm_row(distances, p)[column] - fm_row(distances, 0)[column];
        mean += shares[p] * signed_values[p];
    }
    for (size_t p = 0; p < distances.rows; p++)
        variance += shares[p] * (signed_values[p] - mean) * (signed_values[p] - mean);
    const double gain = variance > 1e-60 ? 1 / sqrt(variance) : 0;
    for (size_t p = 0; p < distances.rows; p++)
        signed_values[p] = (signed_values[p] - mean) * (same[p] ? gain : -gain);
    return gain;
}

/* Steps one weight, on which the shortfalls depend by `slopes`. Returns how far it moved. */
static double descend(problem svm, const double *slopes, double ridge, double least, double *weight)
{
    double half_gradient = ridge * *weight;
    for (size_t p = 0; p < svm.pairs; p++)
        half_gradient += svm.shares[p] * FM_MAX(svm.shortfalls[p], 0) * slopes[p];
    const double change = FM_MAX(*weight - half_gradient / (1 + ridge), least) - *weight;
    for (size_t p = 0; p < svm.pairs; p++)
        svm.shortfalls[p] += change * slopes[p];
    *weight += change;
    return fabs(change);
}

/* `slopes` has a row for each weight, and then one for b. */
static void solve(problem svm, const double *slopes, size_t count, double *weights)
{
    double threshold = 0, moved = INFINITY;
    for (int sweep = 0; sweep < MOST_SWEEPS && moved > TOLERANCE; sweep++) {
        moved = descend(svm, slopes + count * svm.pairs, 0, -INFINITY, &threshold);
        for (size_t i = 0; i < count; i++)
            moved += descend(svm, slopes + i * svm.pairs, RIDGE, 0, &weights[i]);
    }
}

static fm_status_t fit(fm_matrix distances, const bool *same, fm_arena *scratch, float *weights)
{
    const size_t pairs = distances.rows, count = distances.columns;
    problem svm = {pairs, FM_NEW(scratch, double, pairs)};
    svm.shortfalls = FM_NEW(scratch, double, pairs);
    double *slopes = FM_NEW_MATRIX(scratch, double, count + 1, pairs);
    double *gains = FM_NEW(scratch, double, count);
    double *solution = FM_NEW(scratch, double, count);
    if (scratch->failed)
        return FM_ERROR_MEMORY;

    size_t kinds[2] = {0};
    for (size_t p = 0; p < pairs; p++)
        kinds[same[p]]++;
    for (size_t p = 0; p < pairs; p++) {
        svm.shares[p] = 0.5 / (double)kinds[same[p]];
        svm.shortfalls[p] = 1;
        slopes[count * pairs + p] = same[p] ? -1 : 1;
    }
    for (size_t i = 0; i < count; i++)
        gains[i] = standardise(distances, i, same, svm.shares, slopes + i * pairs);
    if (kinds[false] > 0 && kinds[true] > 0)
        solve(svm, slopes, count, solution);

    /* Where no column helps, all count alike. */
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += solution[i] * gains[i];
    for (size_t i = 0; i < count; i++)
        weights[i] = (float)(total > 0 ? solution[i] * gains[i] / total : 1 / (double)count);
    return FM_OK;
}

fm_status_t fm_svm_fit(fm_matrix distances, const bool *same, float *weights)
{
    fm_arena scratch = {0};
    const fm_status_t status = fit(distances, same, &scratch, weights);
    fm_arena_free(&scratch);
    return status;
}
