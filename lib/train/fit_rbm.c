/*
 * A branch's RBM. Its penalty goes on shrinking U after it has stopped helping, so beta and the
 * stopping point are those that separate held-back people best.
 *
 * U shrinks a little for each row that the penalty covers, in each epoch. So it is beta times those
 * rows, the strength, that suits sets of any size.
 */
#include "train/branch.h"

#include "core/history.h"
#include "kernels/dense.h"
#include "learn/pairs.h"
#include "learn/rbm/rbm.h"
#include "model/pipeline.h"

#include <math.h>
#include <string.h>

enum {
    MOST_WEIGHTS = 16,
    MOST_RANGES = 16,
    VALIDATION_PAIRS = 4000,
    CHECKS = 10,
    EARLY_STOP_CHECKS = 3
};

/* A greater beta makes a batch overshoot at the usual rate. */
static const double GREATEST_BETA = 60;

typedef struct {
    fm_fit *fit;
    fm_place place;
    fm_rbm rbm;
    fm_rbm_batcher *batcher;
    fm_rbm_settings settings;
    fm_stage stage;  /* the RBM as it stands */
    float *midpoint; /* subtracted from the stage's output, or NULL */
    fm_pair_list pairs;
    fm_arena scratch;
} rbm_job;

/* The matrix of connections, or NULL where every set reaches every hidden unit. */
static fm_status_t read_mask(rbm_job *job)
{
    const fm_layout layout = job->fit->layout;
    const size_t hidden = job->rbm.weights.rows;
    const fm_matrix mask = fm_matrix_new(&job->scratch, hidden, layout.length);
    if (!mask.values)
        return FM_ERROR_MEMORY;
    for (const fm_block *block = layout.blocks; block < layout.blocks + layout.block_count;
         block++) {
        double ends[2 * MOST_RANGES] = {0, (double)hidden};
        const size_t count =
            fm_option_numbers(job->fit->options, FM_KEY_RBM_UNITS,
                              fm_in_part(job->fit->branch, block->set), ends, FM_COUNT_OF(ends));
        if (count > 0)
            job->rbm.mask = mask.values;
        for (size_t end = 0; end < FM_MAX(count, 2); end += 2) {
            if (count % 2 || count > FM_COUNT_OF(ends) || ends[end] >= ends[end + 1] ||
                ends[end + 1] > (double)hidden)
                return FM_FAIL(FM_ERROR_ARGUMENT,
                               "rbm.units of set %zu must be up to %d ranges FIRST,END within the "
                               "%zu hidden units",
                               block->set, MOST_RANGES, hidden);
            for (size_t unit = (size_t)ends[end]; unit < (size_t)ends[end + 1]; unit++)
                for (size_t i = 0; i < block->length; i++)
                    fm_row(mask, unit)[block->offset + i] = 1;
        }
    }
    return FM_OK;
}

static fm_status_t set_up(rbm_job *job)
{
    static const fm_activation OUTPUTS[] = {[FM_OUTPUT_POSTERIOR] = FM_ACTIVATE_SIGMOID,
                                            [FM_OUTPUT_LINEAR] = FM_ACTIVATE_NONE,
                                            [FM_OUTPUT_BINARY] = FM_ACTIVATE_STEP};
    fm_fit *fit = job->fit;
    const fm_options_t *options = fit->options;
    const fm_span all = {0, fit->layout.length};
    const size_t hidden = fm_option_count(options, FM_KEY_RBM_HIDDEN, job->place);
    job->rbm = fm_rbm_new(all.length, hidden, fit->model_arena);
    fm_map *map = FM_NEW(fit->model_arena, fm_map, 1);
    fm_span *span = fm_arena_copy(fit->model_arena, &all, 1, sizeof all);
    float *halves = FM_NEW(fit->model_arena, float, hidden);
    if (fit->model_arena->failed)
        return FM_ERROR_MEMORY;
    *map = (fm_map){
        span, 1, hidden, all.length, job->rbm.weights.values, .bias = job->rbm.hidden_bias};
    job->stage =
        (fm_stage){.kind = FM_STAGE_RBM,
                   .inputs = all.length,
                   .maps = map,
                   .map_count = 1,
                   .activation = OUTPUTS[fm_option_choice(options, FM_KEY_RBM_OUTPUT, job->place)],
                   .visible_bias = job->rbm.visible_bias};

    /* Before it is scaled to unit length, a posterior is centred on 1/2. */
    for (size_t unit = 0; unit < hidden; unit++)
        halves[unit] = 0.5F;
    if (job->stage.activation != FM_ACTIVATE_NONE &&
        fm_branch_of_options(options, fit->branch).normalize)
        job->midpoint = halves;

    job->settings.averaged = fm_option_flag(options, FM_KEY_RBM_AVERAGE, job->place);
    job->settings.rate = (float)fm_option_number(options, FM_KEY_RBM_RATE, job->place);
    job->batcher =
        fm_rbm_batcher_new(&job->rbm, &fit->train,
                           fm_option_count(options, FM_KEY_RBM_BATCH, job->place), &job->scratch);
    job->pairs = fm_pairs_draw(&fit->validation, VALIDATION_PAIRS, &fit->random, &job->scratch);
    return job->scratch.failed ? FM_ERROR_MEMORY : read_mask(job);
}

static fm_status_t measure(const rbm_job *job, fm_arena *scratch, double *auc)
{
    const fm_dataset *data = &job->fit->validation;
    fm_matrix outputs;
    FM_TRY(fm_stage_transform(&job->stage, &data->table, FM_NO_PROGRESS, scratch, &outputs));
    float *distances = FM_NEW(scratch, float, job->pairs.count);
    if (!distances)
        return FM_ERROR_MEMORY;
    fm_branch branch = fm_branch_of_options(job->fit->options, job->fit->branch);
    branch.output.length = outputs.columns;
    for (size_t i = 0; job->midpoint && i < outputs.rows * outputs.columns; i++)
        outputs.values[i] -= job->midpoint[0];
    for (size_t sample = 0; sample < data->samples; sample++)
        fm_branch_merge(&branch, fm_matrix_rows(outputs, sample * data->views, data->views),
                        fm_row(outputs, sample));
    for (size_t p = 0; p < job->pairs.count; p++)
        distances[p] = fm_branch_distance(&branch, fm_row(outputs, job->pairs.pairs[p].first),
                                          fm_row(outputs, job->pairs.pairs[p].second));
    return fm_pairs_auc(job->pairs, distances, auc);
}

static fm_status_t validate(const rbm_job *job, double *auc)
{
    fm_arena scratch = {0};
    const fm_status_t status = measure(job, &scratch, auc);
    fm_arena_free(&scratch);
    return status;
}

/* A weight is a value of `rbm.beta`, times one of `rbm.strength` if that lists any. */
static double beta_of(const rbm_job *job, double weight)
{
    if (fm_option_numbers(job->fit->options, FM_KEY_RBM_STRENGTH, job->place, NULL, 0) == 0)
        return weight;
    return fmin(weight / (double)FM_MAX(fm_rbm_penalized_rows(job->batcher), 1), GREATEST_BETA);
}

/* Every run starts from the same weights and draws the same numbers. */
static fm_status_t restart(rbm_job *job, double weight, fm_random *random)
{
    const fm_options_t *options = job->fit->options;
    const float deviation = (float)fm_option_number(options, FM_KEY_RBM_DEVIATION, job->place);
    *random = job->fit->random;
    job->settings.beta = (float)beta_of(job, weight);
    fm_rbm_start(&job->rbm, deviation, random);
    return fm_option_flag(options, FM_KEY_RBM_ORTHOGONAL, job->place)
               ? fm_rbm_orthogonalize(&job->rbm, deviation)
               : FM_OK;
}

static bool has_diverged(const rbm_job *job)
{
    const fm_matrix weights = job->rbm.weights;
    return !isfinite(
        fm_dense()->dot(weights.values, weights.values, weights.rows * weights.columns));
}

/* Runs the epochs from `done` up to `due`. `auc` is the last one's; NaN if it was not measured. */
static fm_status_t run_epochs(rbm_job *job, size_t done, size_t due, fm_random *random,
                              fm_progress progress, double *auc)
{
    for (size_t epoch = done; epoch < due; epoch++) {
        const fm_progress part = fm_progress_step(progress, epoch - done, due - done);
        double loss = 0;
        FM_TRY(fm_rbm_epoch(&job->rbm, job->batcher, &job->settings, random, part, &loss));
        *auc = NAN;
        if (job->fit->validation.samples > 0 && !has_diverged(job))
            FM_TRY(validate(job, auc));
        FM_TRY(fm_progress_epoch(part, 1, epoch + 1, loss, *auc));
    }
    return FM_OK;
}

/*
 * Trains with one penalty weight. Whenever its validation AUC beats `best`, that weight and epoch
 * go into the tuning.
 */
static fm_status_t try_weight(rbm_job *job, double weight, fm_progress progress, double *best)
{
    const size_t epochs = fm_option_count(job->fit->options, FM_KEY_RBM_EPOCHS, job->place);
    const bool stops_early = fm_option_flag(job->fit->options, FM_KEY_RBM_EARLY_STOP, job->place);
    const size_t checks = stops_early ? FM_CLAMP(epochs, 1, CHECKS) : 1;
    fm_random random;
    FM_TRY(restart(job, weight, &random));
    progress = fm_progress_run(progress, "trying beta %.3g", job->settings.beta);
    double peak = 0;
    for (size_t check = 0, done = 0, misses = 0; check < checks && misses < EARLY_STOP_CHECKS;
         check++) {
        const size_t due = epochs * (check + 1) / checks;
        double auc = 0;
        FM_TRY(
            run_epochs(job, done, due, &random, fm_progress_step(progress, check, checks), &auc));
        done = due;
        if (has_diverged(job))
            break;
        misses = auc < peak ? misses + 1 : 0;
        peak = FM_MAX(peak, auc);
        if (auc >= *best) {
            *best = auc;
            job->fit->tuning->penalty = weight;
            job->fit->tuning->steps[0] = done;
        }
    }
    return FM_OK;
}

static fm_status_t list_weights(const rbm_job *job, double weights[MOST_WEIGHTS], size_t *count)
{
    const fm_options_t *options = job->fit->options;
    double betas[MOST_WEIGHTS], strengths[MOST_WEIGHTS] = {1};
    const size_t beta_count =
        fm_option_numbers(options, FM_KEY_RBM_BETA, job->place, betas, MOST_WEIGHTS);
    const size_t listed =
        fm_option_numbers(options, FM_KEY_RBM_STRENGTH, job->place, strengths, MOST_WEIGHTS);
    const size_t strength_count = FM_MAX(listed, 1);
    if (beta_count == 0 || beta_count * strength_count > MOST_WEIGHTS)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "rbm.beta and rbm.strength must give 1 to %d combinations", MOST_WEIGHTS);
    *count = 0;
    for (size_t b = 0; b < beta_count; b++)
        for (size_t s = 0; s < (betas[b] > 0 ? strength_count : 1); s++)
            weights[(*count)++] = betas[b] * strengths[s];
    return FM_OK;
}

static fm_status_t tune(rbm_job *job, fm_progress progress)
{
    const fm_fit *fit = job->fit;
    double weights[MOST_WEIGHTS] = {0};
    size_t count = 0;
    FM_TRY(list_weights(job, weights, &count));
    fit->tuning->penalty = weights[(count - 1) / 2];
    fit->tuning->steps[0] = fm_option_count(fit->options, FM_KEY_RBM_EPOCHS, job->place);
    if (fit->validation.samples == 0 ||
        (count == 1 && !fm_option_flag(fit->options, FM_KEY_RBM_EARLY_STOP, job->place)))
        return FM_OK;
    double best = 0;
    for (size_t i = 0; i < count; i++)
        FM_TRY(try_weight(job, weights[i], fm_progress_step(progress, i, count), &best));
    return FM_OK;
}

static fm_status_t train(rbm_job *job, fm_progress progress)
{
    fm_fit *fit = job->fit;
    FM_TRY(set_up(job));
    const double tuning_share = fit->validation.samples > 0 ? 0.7 : 0;
    if (!fit->tuning->chosen)
        FM_TRY(tune(job, fm_progress_part(progress, 0, tuning_share, NULL)));
    if (fit->tuning->penalty > 0 && !fm_pairs_present(&fit->train).same)
        return FM_FAIL(FM_ERROR_DATA, "the RBM's penalty needs labels or same pairs; add some, or "
                                      "set rbm.beta=0 to learn without them");
    fm_random random;
    FM_TRY(restart(job, fit->tuning->penalty, &random));
    fit->tuning->beta = job->settings.beta;
    FM_TRY(run_epochs(job, 0, fit->tuning->steps[0], &random,
                      fm_progress_part(progress, tuning_share, 1, NULL), &(double){0}));
    if (has_diverged(job))
        return FM_FAIL(FM_ERROR_DATA, "the RBM diverged; lower rbm.rate or rbm.beta, or set "
                                      "reduce.whiten=1 or rbm.average=true");

    fit->stages[fit->stage_count++] = job->stage;
    if (job->midpoint)
        fit->stages[fit->stage_count++] = (fm_stage){
            .kind = FM_STAGE_CENTRE, .inputs = job->rbm.weights.rows, .centre = job->midpoint};
    return FM_OK;
}

fm_status_t fm_fit_rbm(fm_fit *fit, fm_progress progress)
{
    rbm_job job = {fit, fm_in_branch(fit->branch)};
    const fm_status_t status = train(&job, progress);
    fm_arena_free(&job.scratch);
    return status;
}
