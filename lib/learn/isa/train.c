/*
 * The training loop. The network has far more weights than there are samples and soon overfits, so
 * it is scored now and then on held-back people, from its starting weights on.
 *
 * The score is the chance that a same pair is nearer than all of RIVALS different ones. That weighs
 * the low false-accept rates that a model is used at. The plain area under the ROC curve hangs on
 * the few worst same pairs, and can fall while the true accepts at 1% rise.
 */
#include "learn/isa/train.h"

#include "core/history.h"

#include <math.h>

enum {
    FULL_BATCH_ROWS = 512, /* in one pass of Armijo's sweeps */
    VALIDATION_PAIRS = 40000,
    RIVALS = 20,
    SCORES_BEFORE_STOPPING = 4
};

/* Scores the network on held-back people, and remembers its best weights. */
typedef struct {
    const fm_dataset *data; /* NULL if there is nothing to score on */
    fm_pair_list pairs;
    float *distances, *strangers;
    fm_matrix outputs;
    fm_isa_workspace workspace;
    float *best_weights;
    double latest_score, best_score;
    size_t best_step;
} referee;

static referee referee_new(const fm_isa_job *job, const fm_dataset *data, fm_arena *arena)
{
    const fm_pair_kinds kinds = data ? fm_pairs_present(data) : (fm_pair_kinds){0};
    if (job->settings.early_stop_steps == 0 || !kinds.same || !kinds.different)
        return (referee){0};
    /* Its own generator, so that a run without validation draws the same batches. */
    fm_random random = *job->random;
    referee made = {data, fm_pairs_draw(data, VALIDATION_PAIRS, &random, arena), .best_score = -1};
    made.distances = FM_NEW(arena, float, made.pairs.count);
    made.strangers = FM_NEW(arena, float, made.pairs.count);
    made.outputs = fm_matrix_new(arena, data->table.row_count, job->network.outputs);
    made.workspace = fm_isa_workspace_new(data->samples, job->network.outputs, arena);
    made.best_weights = FM_NEW(arena, float, fm_isa_weight_count(&job->network));
    return made;
}

/* Averages each sample's views into its first row, as a model does, and returns those rows. */
static fm_matrix average_views(fm_matrix outputs, size_t views)
{
    const fm_matrix means = {outputs.values, outputs.rows / views, outputs.columns,
                             outputs.stride * views};
    for (size_t row = 0; row < outputs.rows; row++) {
        float *mean = fm_row(means, row / views);
        const float share = 1 / (float)(row % views + 1);
        for (size_t i = 0; i < outputs.columns; i++)
            mean[i] += (fm_row(outputs, row)[i] - mean[i]) * share;
    }
    return means;
}

/* Gives each different pair the least distance among itself and the different pairs after it. */
static void keep_nearest_rivals(referee *judge)
{
    size_t count = 0;
    for (size_t p = 0; p < judge->pairs.count; p++)
        if (!judge->pairs.pairs[p].same)
            judge->strangers[count++] = judge->distances[p];
    for (size_t p = 0, first = 0; count > 0 && p < judge->pairs.count; p++) {
        if (judge->pairs.pairs[p].same)
            continue;
        for (size_t rival = first; rival < first + RIVALS; rival++)
            judge->distances[p] = FM_MIN(judge->distances[p], judge->strangers[rival % count]);
        first++;
    }
}

static fm_status_t score(referee *judge, const fm_isa_job *job, size_t step, fm_progress progress)
{
    const fm_isa_loss *loss = &job->settings.loss;
    FM_TRY(fm_isa_forward_all(&job->network, &judge->data->table, progress, judge->outputs));
    fm_isa_make_templates(loss, average_views(judge->outputs, judge->data->views),
                          &judge->workspace);
    for (size_t p = 0; p < judge->pairs.count; p++)
        judge->distances[p] = fm_isa_distance(loss, &judge->workspace, judge->pairs.pairs[p]);
    keep_nearest_rivals(judge);
    double area = 0;
    FM_TRY(fm_pairs_auc(judge->pairs, judge->distances, &area));
    judge->latest_score = area;
    if (area > judge->best_score) {
        judge->best_score = area;
        judge->best_step = step;
        fm_isa_save(&job->network, judge->best_weights);
    }
    return FM_OK;
}

static fm_status_t descend(fm_isa_job *job, referee *judge, size_t steps, bool keeps_history,
                           fm_progress progress, fm_arena *scratch)
{
    fm_isa_armijo *armijo = NULL;
    fm_isa_minibatch *minibatch = NULL;
    if (job->settings.optimizer == FM_OPTIMIZER_ARMIJO)
        FM_TRY(fm_isa_armijo_new(job, progress, scratch, &armijo));
    else
        minibatch = fm_isa_minibatch_new(job, scratch);
    if (scratch->failed)
        return FM_ERROR_MEMORY;

    const size_t interval = FM_MAX(job->settings.early_stop_steps / SCORES_BEFORE_STOPPING, 1);
    bool converged = false;
    double loss = NAN;
    for (size_t step = 0;; step++) {
        const fm_progress part = fm_progress_step(progress, step, steps + 1);
        const bool finished = step == steps || converged;
        FM_TRY(fm_progress_report(part, 0));
        judge->latest_score = NAN;
        if (judge->data && (finished || step % interval == 0))
            FM_TRY(score(judge, job, step, part));
        if (armijo)
            loss = fm_isa_armijo_loss(armijo);
        if (keeps_history)
            FM_TRY(fm_progress_epoch(part, 0, step, loss, judge->latest_score));
        if (finished || (!isnan(judge->latest_score) &&
                         step - judge->best_step >= job->settings.early_stop_steps))
            return FM_OK;
        if (minibatch)
            loss = fm_isa_minibatch_step(minibatch, step);
        else
            FM_TRY(fm_isa_armijo_step(armijo, part, &converged));
    }
}

fm_status_t fm_isa_train(const fm_stage *layers, size_t depth, const fm_isa_settings *settings,
                         const fm_dataset *data, const fm_dataset *validation, fm_random *random,
                         fm_progress progress, size_t *stop)
{
    const size_t steps = FM_MIN(settings->steps, *stop);
    if (steps == 0)
        return FM_OK;

    fm_arena scratch = {0};
    fm_isa_job job = {.settings = *settings, .data = data, .random = random};
    job.settings.batch = FM_MIN(settings->batch, data->table.row_count);
    const size_t capacity = settings->optimizer == FM_OPTIMIZER_ARMIJO
                                ? FM_MIN(data->table.row_count, FULL_BATCH_ROWS)
                                : 2 * job.settings.batch;
    job.network = fm_isa_network_new(layers, depth, capacity, &scratch);
    /* The pairs drawn are limited by the size of the set, since more would only be repeats. */
    const size_t enough = FM_MAX(fm_product(data->samples, data->samples), data->pair_count);
    job.pairs = fm_pairs_draw(data, FM_MIN(settings->pairs, enough), random, &scratch);
    referee judge = referee_new(&job, validation, &scratch);

    fm_status_t status = scratch.failed ? FM_ERROR_MEMORY : FM_OK;
    if (status == FM_OK && settings->pairs > 0 && job.pairs.count == 0)
        status = FM_FAIL(FM_ERROR_DATA, "the ISA metric has no pairs to learn from; add labels or "
                                        "pairs, or set isa.supervised=false");
    if (status == FM_OK)
        status = descend(&job, &judge, steps, validation != NULL, progress, &scratch);
    if (status == FM_OK && judge.data) {
        fm_isa_restore(&job.network, judge.best_weights);
        *stop = judge.best_step;
    }
    fm_arena_free(&scratch);
    return status;
}
