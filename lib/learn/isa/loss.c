/*
 * Eq. 9 to 11 of Cai, Wang, Xiao and Shao. With l = +1 for a same pair and -1 for a different one,
 * and d the distance between the pair's templates,
 *
 *     E = sum over pairs of share x log(1 + exp(l (slope d - threshold) + margin))
 *         + sparsity x the mean over samples of sum_i y_i
 *
 * `threshold` is the paper's mu, and `sparsity` its lambda. Without pairs, E is the objective of
 * unsupervised ISA (Eq. 7). A template is the output y or, normalised, (y - offset) / |y - offset|.
 *
 * Departures: the shares of each kind of pair sum to a half, and the sparsity term is a mean, so
 * that no setting depends on the amount of data. The paper has a slope of 1, which differs only in
 * the scale of the starting weights; no margin; and no normalisation.
 *
 * The softmax is not the paper's. It sets a same pair against the different pairs of each of its
 * two samples i, so that the nearest strangers count most:
 *
 *     E = the mean over same pairs and their i of log(1 + R_i exp(slope d + margin)),
 *     R_i = the sum over the different pairs of i of exp(-slope d)
 */
#include "learn/isa/loss.h"

#include "kernels/dense.h"

#include <math.h>
#include <string.h>

static const float LEAST_LENGTH = 1e-12F;

/* A pair further than this on its right side, in log odds, adds nothing that a float can hold. */
static const float SETTLED = -30;

/* The least exponent of the softmax. A margin on top of it still leaves a normal double. */
static const double FARTHEST = -500;

fm_isa_workspace fm_isa_workspace_new(size_t rows, size_t outputs, fm_arena *arena)
{
    fm_isa_workspace workspace = {.templates = fm_matrix_new(arena, rows, outputs)};
    workspace.gradient = fm_matrix_new(arena, rows, outputs);
    workspace.lengths = FM_NEW(arena, float, rows);
    workspace.stranger_sum = FM_NEW(arena, double, rows);
    workspace.sum_gradient = FM_NEW(arena, double, rows);
    return workspace;
}

void fm_isa_make_templates(const fm_isa_loss *loss, fm_matrix outputs, fm_isa_workspace *workspace)
{
    for (size_t row = 0; row < outputs.rows; row++) {
        float *values = fm_row(workspace->templates, row);
        memcpy(values, fm_row(outputs, row), outputs.columns * sizeof *values);
        if (!loss->normalize)
            continue;
        for (size_t i = 0; i < outputs.columns; i++)
            values[i] -= loss->offset;
        const float length = sqrtf(fm_dense()->dot(values, values, outputs.columns)) + LEAST_LENGTH;
        for (size_t i = 0; i < outputs.columns; i++)
            values[i] /= length;
        workspace->lengths[row] = length;
    }
}

float fm_isa_distance(const fm_isa_loss *loss, const fm_isa_workspace *workspace, fm_pair pair)
{
    const fm_dense_kernels *kernels = fm_dense();
    return (loss->chi_square ? kernels->chi_square : kernels->squared_distance)(
        fm_row(workspace->templates, pair.first), fm_row(workspace->templates, pair.second),
        workspace->templates.columns);
}

/* What one different pair weighs, and what one same pair does. */
static void find_shares(fm_pair_list pairs, float shares[2])
{
    size_t counts[2] = {0};
    for (size_t p = 0; p < pairs.count; p++)
        counts[pairs.pairs[p].same]++;
    for (int kind = 0; kind < 2; kind++)
        shares[kind] = 0.5F / (float)FM_MAX(counts[kind], 1);
}

void fm_isa_loss_start(fm_isa_loss *loss, float steepness, fm_matrix outputs, fm_pair_list pairs,
                       fm_isa_workspace *workspace)
{
    float shares[2];
    find_shares(pairs, shares);
    fm_isa_make_templates(loss, outputs, workspace);
    double mean = 0;
    for (size_t p = 0; p < pairs.count; p++)
        mean += shares[pairs.pairs[p].same] * fm_isa_distance(loss, workspace, pairs.pairs[p]);
    loss->threshold = steepness;
    loss->slope = mean > LEAST_LENGTH ? (float)(steepness / mean) : steepness;
}

/* Adds `weight` times the gradient of a pair's distance. */
static void add_pair_gradient(const fm_isa_loss *loss, fm_pair pair, float weight,
                              fm_isa_workspace *workspace)
{
    const size_t count = workspace->templates.columns;
    const float *a = fm_row(workspace->templates, pair.first);
    const float *b = fm_row(workspace->templates, pair.second);
    float *restrict at_a = fm_row(workspace->gradient, pair.first);
    float *restrict at_b = fm_row(workspace->gradient, pair.second);
    if (loss->chi_square) {
        for (size_t i = 0; i < count; i++) {
            const float ratio = (a[i] - b[i]) / (a[i] + b[i]);
            at_a[i] += weight * ratio * (2 - ratio);
            at_b[i] -= weight * ratio * (2 + ratio);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const float pull = 2 * weight * (a[i] - b[i]);
        at_a[i] += pull;
        at_b[i] -= pull;
    }
}

static double add_logistic(const fm_isa_loss *loss, fm_pair_list pairs, fm_isa_workspace *workspace)
{
    float shares[2];
    find_shares(pairs, shares);
    double total = 0, threshold_gradient = 0;
    for (size_t p = 0; p < pairs.count; p++) {
        const fm_pair pair = pairs.pairs[p];
        const float sign = pair.same ? 1 : -1;
        const float distance = fm_isa_distance(loss, workspace, pair);
        const float wrongness = sign * (loss->slope * distance - loss->threshold) + loss->margin;
        if (wrongness < SETTLED)
            continue;
        const float smaller_odds = expf(-fabsf(wrongness));
        const float chance_of_error = (wrongness > 0 ? 1 : smaller_odds) / (1 + smaller_odds);
        const float pull = sign * shares[pair.same] * chance_of_error;
        total += shares[pair.same] * ((double)FM_MAX(wrongness, 0) + log1pf(smaller_odds));
        threshold_gradient -= pull;
        if (pair.first != pair.second)
            add_pair_gradient(loss, pair, pull * loss->slope, workspace);
    }
    workspace->threshold_gradient = (float)threshold_gradient;
    return total;
}

/* exp(-slope d), about the mean distance at the start and within the range of a double. */
static double nearness(const fm_isa_loss *loss, const fm_isa_workspace *workspace, fm_pair pair)
{
    const double exponent = loss->threshold - loss->slope * fm_isa_distance(loss, workspace, pair);
    return exp(fmax(exponent, FARTHEST));
}

/*
 * For each row, `stranger_sum` receives the sum R over its strangers, and `sum_gradient` receives
 * dE/dR.
 */
static double add_softmax(const fm_isa_loss *loss, fm_pair_list pairs, size_t rows,
                          fm_isa_workspace *workspace)
{
    const fm_pair *const end = pairs.pairs + pairs.count;
    float shares[2];
    find_shares(pairs, shares);
    memset(workspace->stranger_sum, 0, rows * sizeof *workspace->stranger_sum);
    memset(workspace->sum_gradient, 0, rows * sizeof *workspace->sum_gradient);
    for (const fm_pair *pair = pairs.pairs; pair < end; pair++) {
        const double near = pair->same ? 0 : nearness(loss, workspace, *pair);
        workspace->stranger_sum[pair->first] += near;
        workspace->stranger_sum[pair->second] += near;
    }

    double total = 0;
    for (const fm_pair *pair = pairs.pairs; pair < end; pair++) {
        if (!pair->same || pair->first == pair->second)
            continue;
        const double own = nearness(loss, workspace, *pair) * exp(-(double)loss->margin);
        double pull = 0;
        for (int side = 0; side < 2; side++) {
            const size_t row = side ? pair->second : pair->first;
            const double stranger_sum = workspace->stranger_sum[row],
                         sum_gradient = shares[true] / (own + stranger_sum);
            total += shares[true] * log1p(stranger_sum / own);
            workspace->sum_gradient[row] += sum_gradient;
            pull += sum_gradient * stranger_sum;
        }
        add_pair_gradient(loss, *pair, (float)pull * loss->slope, workspace);
    }
    for (const fm_pair *pair = pairs.pairs; pair < end; pair++) {
        const double sum_gradient =
            workspace->sum_gradient[pair->first] + workspace->sum_gradient[pair->second];
        const double push = pair->same ? 0 : sum_gradient * nearness(loss, workspace, *pair);
        if (push > expf(SETTLED))
            add_pair_gradient(loss, *pair, -(float)push * loss->slope, workspace);
    }
    workspace->threshold_gradient = 0;
    return total;
}

/* For t = u / |u|: dE/du = (g - (g.t) t) / |u|. */
static void undo_normalization(const float *template, float length, float *gradient, size_t count)
{
    const float along = fm_dense()->dot(gradient, template, count);
    for (size_t i = 0; i < count; i++)
        gradient[i] = (gradient[i] - along * template[i]) / length;
}

double fm_isa_loss_evaluate(const fm_isa_loss *loss, fm_matrix outputs, fm_pair_list pairs,
                            fm_isa_workspace *workspace)
{
    fm_isa_make_templates(loss, outputs, workspace);
    memset(workspace->gradient.values, 0, outputs.rows * outputs.columns * sizeof(float));
    double total = loss->softmax ? add_softmax(loss, pairs, outputs.rows, workspace)
                                 : add_logistic(loss, pairs, workspace);

    const float sparsity = loss->sparsity / (float)outputs.rows;
    for (size_t row = 0; row < outputs.rows; row++) {
        float *gradient = fm_row(workspace->gradient, row);
        if (loss->normalize)
            undo_normalization(fm_row(workspace->templates, row), workspace->lengths[row], gradient,
                               outputs.columns);
        for (size_t i = 0; sparsity > 0 && i < outputs.columns; i++) {
            total += (double)sparsity * fm_row(outputs, row)[i];
            gradient[i] += sparsity;
        }
    }
    return total;
}
