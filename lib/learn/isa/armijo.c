/*
 * The paper's optimiser (Eq. 22 to 24): gradient descent on all pairs, with a step that is halved
 * until Armijo's condition holds, which the paper calls Wolfe's:
 *
 *     E(W') - E(W) <= SUFFICIENT_SHARE x <dE/dW, W' - W>
 *
 * Under the orthonormality constraint, each trial is projected by W' = (W'W'^T)^-1/2 W'.
 *
 * Each sample passes through the network once, however many pairs it is in: a first sweep keeps all
 * outputs, the loss gives their gradient, and a second sweep carries that back in batches.
 *
 * Departures: a search starts from twice the last step, not from 1. A map's step is multiplied by
 * its squared length at the start, as if every map had started at length 1.
 */
#include "learn/isa/train.h"

#include "kernels/dense.h"

#include <math.h>

enum {
    MOST_HALVINGS = 24,
    REGROUPING_INTERVAL = 5 /* steps */
};

static const double SUFFICIENT_SHARE = 1e-4;

/* Eigenvalues of WW' below this share of the first belong to rows that the columns cannot fill. */
static const float RANK_TOLERANCE = 1e-6F;

struct fm_isa_armijo {
    fm_isa_job *job;
    fm_pair_list pairs; /* of rows */
    fm_matrix outputs;
    fm_isa_workspace workspace; /* holds the gradient at the outputs of the present weights */
    double loss;                /* of those weights */
    float *origin;              /* the weights that a search starts from */
    float *gains;               /* for each map */
    float step;
    size_t steps_taken;
};

static fm_status_t orthonormalize_within(fm_matrix weights, fm_arena *scratch)
{
    const fm_matrix gram = fm_matrix_new(scratch, weights.rows, weights.rows);
    const fm_matrix axes = fm_matrix_new(scratch, weights.rows, weights.rows);
    const fm_matrix turned = fm_matrix_new(scratch, weights.rows, weights.columns);
    float *values = FM_NEW(scratch, float, weights.rows);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_multiply_self(1, weights, FM_PLAIN, 0, gram);
    FM_TRY(fm_eigen(gram, values, axes));
    fm_multiply(1, axes, FM_PLAIN, weights, FM_PLAIN, 0, turned);
    for (size_t row = 0; row < turned.rows; row++) {
        const float gain = values[row] > RANK_TOLERANCE * values[0] ? 1 / sqrtf(values[row]) : 0;
        for (size_t column = 0; column < turned.columns; column++)
            fm_row(turned, row)[column] *= gain;
    }
    fm_multiply(1, axes, FM_TRANSPOSED, turned, FM_PLAIN, 0, weights);
    return FM_OK;
}

static fm_status_t constrain(const fm_isa_job *job)
{
    if (!job->settings.orthonormal)
        return FM_OK;
    fm_arena scratch = {0};
    const fm_status_t status = orthonormalize_within(job->network.maps->values, &scratch);
    fm_arena_free(&scratch);
    return status;
}

/* Each pair of samples, in each view. */
static fm_pair_list pairs_of_rows(const fm_isa_job *job, fm_arena *arena)
{
    const size_t views = job->data->views;
    fm_pair_list list = {FM_NEW_MATRIX(arena, fm_pair, job->pairs.count, views)};
    for (; list.pairs && list.count < job->pairs.count * views; list.count++) {
        const fm_pair pair = job->pairs.pairs[list.count / views];
        const size_t view = list.count % views;
        list.pairs[list.count] =
            (fm_pair){pair.first * views + view, pair.second * views + view, pair.same};
    }
    return list;
}

fm_status_t fm_isa_armijo_new(fm_isa_job *job, fm_progress progress, fm_arena *arena,
                              fm_isa_armijo **optimizer)
{
    const fm_isa_network *network = &job->network;
    const fm_table *table = &job->data->table;
    fm_isa_armijo *made = FM_NEW(arena, fm_isa_armijo, 1);
    if (!made)
        return FM_ERROR_MEMORY;
    *made = (fm_isa_armijo){job, pairs_of_rows(job, arena), .step = 1};
    made->outputs = fm_matrix_new(arena, table->row_count, network->outputs);
    made->workspace = fm_isa_workspace_new(table->row_count, network->outputs, arena);
    made->origin = FM_NEW(arena, float, fm_isa_weight_count(network));
    made->gains = FM_NEW(arena, float, network->map_count);
    if (arena->failed)
        return FM_ERROR_MEMORY;

    FM_TRY(constrain(job));
    for (size_t m = 0; m < network->map_count; m++) {
        const float *weights = network->maps[m].values.values;
        made->gains[m] = fm_dense()->dot(weights, weights, network->maps[m].count);
    }
    FM_TRY(fm_isa_forward_all(network, table, progress, made->outputs));
    fm_isa_loss *loss = &job->settings.loss;
    fm_isa_loss_start(loss, job->settings.steepness, made->outputs, made->pairs, &made->workspace);
    made->loss = fm_isa_loss_evaluate(loss, made->outputs, made->pairs, &made->workspace);
    *optimizer = made;
    return FM_OK;
}

double fm_isa_armijo_loss(const fm_isa_armijo *optimizer)
{
    return optimizer->loss;
}

static fm_status_t find_gradient(const fm_isa_armijo *optimizer, fm_progress progress)
{
    const fm_isa_network *network = &optimizer->job->network;
    const fm_table *table = &optimizer->job->data->table;
    for (size_t first = 0; first < table->row_count; first += network->capacity) {
        FM_TRY(fm_progress_report(progress, 0));
        const fm_table batch = fm_isa_batch(network, table, first);
        fm_isa_forward(network, batch, (fm_dropout){0});
        fm_isa_backward(network,
                        fm_matrix_rows(optimizer->workspace.gradient, first, batch.row_count),
                        first == 0 ? 0 : 1);
    }
    return FM_OK;
}

/* Moves the weights one step from the origin, and gives <dE/dW, W' - W>. */
static fm_status_t move_weights(const fm_isa_armijo *optimizer, double *predicted)
{
    const fm_isa_network *network = &optimizer->job->network;
    fm_isa_restore(network, optimizer->origin);
    for (size_t m = 0; m < network->map_count; m++) {
        const fm_isa_weights *map = &network->maps[m];
        const float step = optimizer->step * optimizer->gains[m];
        for (size_t i = 0; i < map->count; i++)
            map->values.values[i] -= step * map->gradient.values[i];
    }
    FM_TRY(constrain(optimizer->job));

    const float *origin = optimizer->origin;
    *predicted = 0;
    for (const fm_isa_weights *map = network->maps; map < network->maps + network->map_count; map++)
        for (size_t i = 0; i < map->count; i++)
            *predicted += map->gradient.values[i] * (map->values.values[i] - *origin++);
    return FM_OK;
}

static fm_status_t search_line(fm_isa_armijo *optimizer, fm_progress progress, bool *converged)
{
    fm_isa_job *job = optimizer->job;
    const float threshold_gradient = optimizer->workspace.threshold_gradient;
    FM_TRY(find_gradient(optimizer, progress));
    fm_isa_save(&job->network, optimizer->origin);

    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        fm_isa_loss trial = job->settings.loss;
        trial.threshold -= optimizer->step * threshold_gradient;
        double predicted = 0;
        FM_TRY(move_weights(optimizer, &predicted));
        predicted -= optimizer->step * threshold_gradient * threshold_gradient;
        FM_TRY(fm_isa_forward_all(&job->network, &job->data->table, progress, optimizer->outputs));
        const double loss = fm_isa_loss_evaluate(&trial, optimizer->outputs, optimizer->pairs,
                                                 &optimizer->workspace);
        if (predicted < 0 && loss - optimizer->loss <= SUFFICIENT_SHARE * predicted) {
            job->settings.loss = trial;
            optimizer->loss = loss;
            optimizer->step *= 2;
            return FM_OK;
        }
        optimizer->step /= 2;
    }
    fm_isa_restore(&job->network, optimizer->origin);
    *converged = true;
    return FM_OK;
}

/* Keeps the new pairs if they lower the loss. Without pairs of samples, its gradient is constant.
 */
static fm_status_t try_regrouping(fm_isa_armijo *optimizer, fm_progress progress, bool *converged)
{
    const fm_isa_job *job = optimizer->job;
    fm_isa_save(&job->network, optimizer->origin);
    fm_arena scratch = {0};
    const fm_status_t status = fm_isa_regroup(job, progress, &scratch);
    fm_arena_free(&scratch);
    FM_TRY(status);
    FM_TRY(fm_isa_forward_all(&job->network, &job->data->table, progress, optimizer->outputs));
    const double loss = fm_isa_loss_evaluate(&job->settings.loss, optimizer->outputs,
                                             optimizer->pairs, &optimizer->workspace);
    if (loss < optimizer->loss * (1 - SUFFICIENT_SHARE)) {
        optimizer->loss = loss;
        optimizer->step = 1;
        *converged = false;
    } else {
        fm_isa_restore(&job->network, optimizer->origin);
    }
    return FM_OK;
}

fm_status_t fm_isa_armijo_step(fm_isa_armijo *optimizer, fm_progress progress, bool *converged)
{
    FM_TRY(search_line(optimizer, progress, converged));
    const bool due = ++optimizer->steps_taken % REGROUPING_INTERVAL == 0 || *converged;
    if (optimizer->job->settings.orthonormal && due)
        return try_regrouping(optimizer, progress, converged);
    return FM_OK;
}
