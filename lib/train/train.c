/*
 * The people are cut into parts. For each of a few folds, a model is fitted to all parts but one,
 * and embeds the part that it never saw. The first fold also chooses the learners' settings. Fusion
 * and calibration come from those templates alone. The result is the first fold's model or, under
 * `validation.refit`, one that is fitted to everybody with the same settings. Where the
 * held-back people confirm no gain over a base model, it is that model itself.
 */
#include "train/train.h"

#include "core/history.h"
#include "learn/pairs.h"
#include "model/pipeline_file.h"
#include "train/fit_degradation.h"
#include "train/fusion.h"
#include "train/inherit.h"
#include "train/outcome.h"
#include "train/split.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FOLDS = 20,
    ENOUGH_PEOPLE = 100,    /* held back, after which no further fold is run */
    SEEN_SAMPLES = 1000,    /* of the training set, embedded for the calibration */
    ORDINARY_SAMPLES = 4000 /* of it, against which degraded copies are set */
};

typedef struct {
    fm_dataset train, held_back;
    const bool *trains; /* for each sample */
} fold_data;

typedef struct {
    const fm_recipe *recipe;
    const fm_dataset *data;
    fm_random random;
    fm_arena arena;
    fm_tuning *tunings;
    fm_fusion fusion;
    const fm_model_t *base; /* that training has to beat, or NULL */
    fm_inheritance inheritance;

    size_t fold_count;
    fold_data parts[MOST_FOLDS];
    fm_pipeline *pipelines[MOST_FOLDS];
    fm_calibration_fold templates[MOST_FOLDS];
    fm_pipeline *pipeline; /* the final one */
    fm_model_t *result;
} training;

static bool has_teacher(const fm_dataset *data)
{
    return data->taught.row_count > 0;
}

/* A student needs no pairs of one person, and neither do false-accept rates. */
static bool has_needed_pairs(const fm_dataset *data)
{
    const fm_pair_kinds kinds = fm_pairs_present(data);
    return kinds.different && (kinds.same || has_teacher(data));
}

static fm_status_t check_enough(const fm_dataset *data, bool validates)
{
    if (data->samples < 2)
        return FM_FAIL(FM_ERROR_DATA, "training needs at least two samples, and has %zu",
                       data->samples);
    if (data->person_count == 0 && data->pair_count == 0)
        return FM_OK;
    const fm_pair_kinds kinds = fm_pairs_present(data);
    if (!kinds.different && data->pair_count == 0)
        return FM_FAIL(FM_ERROR_DATA,
                       "all the samples show one person; add at least one more person");
    if (!kinds.different && validates)
        return FM_FAIL(FM_ERROR_DATA, "there are no different pairs; add some, or set validation=0 "
                                      "to learn from same pairs alone, without a calibration");
    if (!kinds.same && !has_teacher(data))
        return FM_FAIL(FM_ERROR_DATA, "no two samples show the same person; add a second picture "
                                      "of some people, or same pairs");
    return FM_OK;
}

/* Variances are sums of products of floats, which underflow for values far below this. */
static fm_status_t check_not_tiny(const fm_table *table)
{
    static const float SMALLEST_SCALE = 1e-10f;
    float largest = 0;
    for (size_t row = 0; row < table->row_count && largest < SMALLEST_SCALE; row++)
        for (size_t i = 0; i < table->columns; i++)
            largest = fmaxf(largest, fabsf(((const float *)table->rows[row])[i]));
    if (largest > 0 && largest < SMALLEST_SCALE)
        return FM_FAIL(FM_ERROR_DATA,
                       "no value is larger than %.2g, which is too small to learn from; scale the "
                       "vectors up",
                       largest);
    return FM_OK;
}

static fm_status_t take_part(training *job, fm_partition partition, size_t part, fold_data *fold)
{
    const size_t count = job->data->samples;
    bool *inside = FM_NEW(&job->arena, bool, count);
    bool *outside = FM_NEW(&job->arena, bool, count);
    if (job->arena.failed)
        return FM_ERROR_MEMORY;
    for (size_t sample = 0; sample < count; sample++) {
        inside[sample] = partition.part_of[sample] == part;
        outside[sample] = !inside[sample];
    }
    fold->trains = outside;
    FM_TRY(fm_dataset_subset(job->data, outside, &job->arena, &fold->train));
    return fm_dataset_subset(job->data, inside, &job->arena, &fold->held_back);
}

static fm_status_t plan_folds(training *job, double share, bool refit)
{
    const size_t wanted = (size_t)FM_CLAMP(round(1 / share), 2, 1000);
    fm_partition partition;
    FM_TRY(fm_partition_people(job->data, wanted, &job->random, &job->arena, &partition));
    size_t held_back = 0;
    for (size_t part = 0; part < FM_MIN(partition.count, MOST_FOLDS); part++) {
        fold_data *fold = &job->parts[job->fold_count];
        FM_TRY(take_part(job, partition, part, fold));
        if (!has_needed_pairs(&fold->train) || !has_needed_pairs(&fold->held_back))
            continue;
        job->fold_count++;
        held_back += fold->held_back.person_count + fold->held_back.pair_count / 2;
        if (!refit || held_back >= ENOUGH_PEOPLE)
            break;
    }
    return FM_OK;
}

/* The same samples, with their templates in place of their features. */
static fm_status_t embed(training *job, const fm_pipeline *pipeline, const fm_dataset *data,
                         fm_progress progress, fm_dataset *embedded)
{
    const fm_matrix templates =
        fm_matrix_new(&job->arena, data->samples, pipeline->template_length);
    *embedded = *data;
    embedded->table = fm_table_of(templates, &job->arena);
    embedded->views = 1;
    if (job->arena.failed)
        return FM_ERROR_MEMORY;
    return fm_pipeline_project(pipeline, &data->table, data->views, progress, templates.values);
}

static fm_status_t embed_some(training *job, const fm_pipeline *pipeline, const fm_dataset *data,
                              size_t about, fm_progress progress, fm_dataset *embedded)
{
    bool *keep = FM_NEW(&job->arena, bool, data->samples);
    if (!keep)
        return FM_ERROR_MEMORY;
    for (size_t sample = 0; sample < data->samples; sample++)
        keep[sample] = fm_random_below(&job->random, data->samples) < about;
    fm_dataset some;
    FM_TRY(fm_dataset_subset(data, keep, &job->arena, &some));
    return embed(job, pipeline, &some, progress, embedded);
}

static fm_status_t run_fold(training *job, size_t fold, fm_progress progress)
{
    const fold_data *data = &job->parts[fold];
    progress = fm_progress_run(progress, "fold %zu", fold + 1);
    FM_TRY(fm_fit_pipeline(job->recipe, job->fusion.plan, &data->train, &data->held_back,
                           job->tunings, fm_progress_part(progress, 0, 0.9, NULL),
                           &job->pipelines[fold]));
    const fm_pipeline *pipeline = job->pipelines[fold];
    fm_calibration_fold *templates = &job->templates[fold];
    templates->measure = fm_pipeline_measure(pipeline);
    progress = fm_progress_part(progress, 0.9, 1, "validating");
    FM_TRY(embed(job, pipeline, &data->held_back, fm_progress_step(progress, 0, 2),
                 &templates->unseen));
    return embed_some(job, pipeline, &data->train, SEEN_SAMPLES, fm_progress_step(progress, 1, 2),
                      &templates->seen);
}

/* A posterior's midpoint is 1/2, and a centred value's is 0. Anything else takes its mean. */
static fm_status_t find_midpoints(fm_pipeline *pipeline, const fm_dataset *seen)
{
    pipeline->midpoints = FM_NEW(&pipeline->arena, float, pipeline->template_length);
    if (!pipeline->midpoints)
        return FM_ERROR_MEMORY;
    for (const fm_branch *branch = pipeline->branches;
         branch < pipeline->branches + pipeline->branch_count; branch++) {
        const fm_stage *last =
            branch->stage_count ? &branch->stages[branch->stage_count - 1] : NULL;
        if (last && last->activation == FM_ACTIVATE_NONE && last->kind != FM_STAGE_KEEP)
            continue;
        for (size_t i = branch->output.offset; i < branch->output.offset + branch->output.length;
             i++) {
            double sum = 0;
            for (size_t sample = 0; sample < seen->samples; sample++)
                sum += ((const float *)seen->table.rows[sample])[i];
            pipeline->midpoints[i] = last && last->kind == FM_STAGE_RBM
                                         ? branch->scale / 2
                                         : (float)(sum / (double)seen->samples);
        }
    }
    return FM_OK;
}

static fm_status_t calibrate(training *job, fm_progress progress)
{
    fm_decider *decider = &job->result->decider;
    if (job->base) {
        FM_TRY(fm_calibration_fit_quietly(job->templates, job->fold_count, NULL, progress,
                                          &job->result->arena, &decider->plain));
        return fm_inherit(job->base, &job->inheritance, job->result);
    }
    if (job->fold_count > 0)
        FM_TRY(fm_calibration_fit(job->templates, job->fold_count, NULL, progress,
                                  &job->result->arena, &decider->plain));
    else if (fm_option_number(job->recipe->options, FM_KEY_VALIDATION, FM_WHOLE_MODEL) > 0)
        fm_warn("the model is not calibrated, as no people could be held back: that takes four%s. "
                "It gives distances and the nearest person, but no decision at a false-accept rate "
                "until it is calibrated on other people",
                has_teacher(job->data) ? "" : " with two pictures each");
    decider->calibration = decider->plain;
    return FM_OK;
}

/* Replaces the templates of a part of a large training set by those of a greater part. */
static fm_status_t embed_more(training *job, const fm_pipeline *pipeline, const fm_dataset *data,
                              fm_progress progress, fm_dataset *seen)
{
    if (data->samples <= SEEN_SAMPLES)
        return FM_OK;
    return embed_some(job, pipeline, data, ORDINARY_SAMPLES, progress, seen);
}

/* Without held-back people there is no telling how much degradation is usual. */
static fm_status_t learn_degradation(training *job, bool refit, fm_dataset *seen,
                                     fm_progress progress)
{
    if (!job->recipe->thumbnails || job->fold_count == 0)
        return FM_OK;
    fm_degradation_fold folds[FM_MOST_DEGRADATION_FOLDS] = {{job->pipeline, seen}};
    const fm_progress waiting = fm_progress_part(progress, 0, 0, NULL);
    if (refit)
        FM_TRY(embed_more(job, job->pipeline, job->data, waiting, seen));
    size_t count = refit;
    for (size_t f = 0; f < job->fold_count && count < FM_MOST_DEGRADATION_FOLDS; f++) {
        fm_calibration_fold *templates = &job->templates[f];
        FM_TRY(embed_more(job, job->pipelines[f], &job->parts[f].train, waiting, &templates->seen));
        folds[count++] = (fm_degradation_fold){job->pipelines[f], &templates->seen,
                                               &templates->unseen, job->parts[f].trains};
    }
    if (!refit)
        *seen = job->templates[0].seen;
    return fm_fit_degradation(job->recipe->thumbnails, job->data->samples, folds, count,
                              job->recipe->options, progress, job->result);
}

static fm_status_t finish(training *job, bool refit, fm_progress progress)
{
    fm_pipeline *pipeline = job->pipeline;
    fm_fusion_weigh(&job->fusion, pipeline);
    fm_dataset seen = job->templates[0].seen;
    if (refit)
        FM_TRY(embed_some(job, pipeline, job->data, SEEN_SAMPLES, fm_progress_step(progress, 0, 4),
                          &seen));
    FM_TRY(find_midpoints(pipeline, &seen));
    FM_TRY(fm_pipeline_seal(pipeline));
    job->result = fm_model_new(pipeline);
    if (!job->result)
        return FM_ERROR_MEMORY;
    FM_TRY(calibrate(job, fm_progress_step(progress, 1, 4)));
    FM_TRY(learn_degradation(job, refit, &seen, fm_progress_part(progress, 0.5, 1, NULL)));
    const fm_outcome outcome = {job->recipe, job->tunings, &job->fusion,
                                job->base ? &job->inheritance : NULL};
    FM_TRY(fm_outcome_record(outcome, job->result));
    return fm_progress_report(progress, 1);
}

/*
 * On a small set, a preset for large sets holds back too few people to tell whether the learner
 * beats its input, or to calibrate a student.
 */
static bool holds_back_too_few(const training *job, double share)
{
    const fm_options_t *options = job->recipe->options;
    const size_t people = job->data->person_count + job->data->pair_count / 2;
    const size_t fewest = fm_option_count(options, FM_KEY_VALIDATION_MIN_PEOPLE, FM_WHOLE_MODEL);
    return share * (double)people < (double)fewest &&
           (fm_fusion_has_baseline(job->recipe) || has_teacher(job->data));
}

static fm_status_t weigh_against_base(training *job, fm_progress progress, bool *gains)
{
    const fm_branch_plan plan = job->fusion.plan;
    *gains = false;
    if (!plan.learned && plan.first == FM_AS_GIVEN)
        return FM_OK;
    fm_inheritance_fold folds[MOST_FOLDS];
    for (size_t f = 0; f < job->fold_count; f++)
        folds[f] = (fm_inheritance_fold){job->pipelines[f], &job->parts[f].held_back,
                                         &job->templates[f].unseen};
    const fm_calibration *plain = NULL;
    FM_TRY(fm_calibration_fit_quietly(job->templates, job->fold_count, NULL, progress, &job->arena,
                                      &plain));
    FM_TRY(fm_inheritance_measure(job->base, folds, job->fold_count, plain, &job->inheritance));
    *gains = fm_inheritance_pays(&job->inheritance);
    return FM_OK;
}

static fm_status_t keep_base(training *job, fm_progress progress)
{
    job->result = fm_model_copy(job->base);
    if (!job->result)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_outcome_keep_base(job->fold_count > 0 ? &job->fusion.winner : NULL, &job->inheritance,
                                job->result));
    return fm_progress_report(progress, 1);
}

static fm_status_t run(training *job, fm_progress progress)
{
    const fm_options_t *options = job->recipe->options;
    double share = fm_option_number(options, FM_KEY_VALIDATION, FM_WHOLE_MODEL);
    const size_t branch_count = fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL);
    bool refit = share > 0 && fm_option_flag(options, FM_KEY_VALIDATION_REFIT, FM_WHOLE_MODEL);
    FM_TRY(check_enough(job->data, share > 0));
    if (!job->recipe->extractor)
        FM_TRY(check_not_tiny(&job->data->table));
    if (share > 0 && holds_back_too_few(job, share)) {
        share = fm_option_number(NULL, FM_KEY_VALIDATION, FM_WHOLE_MODEL);
        refit = true;
    }
    job->tunings = FM_NEW(&job->arena, fm_tuning, branch_count);
    if (job->arena.failed)
        return FM_ERROR_MEMORY;
    if (share > 0)
        FM_TRY(plan_folds(job, share, refit));
    refit |= job->fold_count == 0;
    job->base = fm_fusion_base(job->recipe);
    if (job->base &&
        job->data->person_count + job->data->pair_count / 2 < FM_FEWEST_PEOPLE_ON_A_BASE)
        job->fold_count = 0;
    if (job->base && job->fold_count == 0)
        return keep_base(job, progress);
    job->fusion = fm_fusion_start(job->recipe, job->data->table.columns, job->fold_count);

    const fm_progress fitting = fm_progress_part(progress, 0, 0.85, NULL);
    const size_t fits = job->fold_count + refit;
    for (size_t fold = 0; fold < job->fold_count; fold++)
        FM_TRY(run_fold(job, fold, fm_progress_step(fitting, fold, fits)));
    if (job->fold_count > 0)
        FM_TRY(fm_fusion_settle(&job->fusion, job->recipe, job->pipelines, job->templates,
                                job->fold_count, &job->random));
    bool gains = true;
    if (job->base)
        FM_TRY(weigh_against_base(job, fm_progress_part(fitting, 0, 0, NULL), &gains));
    if (!gains)
        return keep_base(job, progress);

    const fm_dataset nobody = {.views = job->data->views};
    if (refit)
        FM_TRY(fm_fit_pipeline(job->recipe, job->fusion.plan, job->data, &nobody, job->tunings,
                               fm_progress_run(fm_progress_step(fitting, fits - 1, fits), "final"),
                               &job->pipeline));
    else
        job->pipeline = fm_pipeline_retain(job->pipelines[0]);
    return finish(job, refit, fm_progress_part(progress, 0.85, 1, "calibrating"));
}

fm_status_t fm_train(const fm_recipe *recipe, const fm_dataset *data, fm_progress progress,
                     fm_model_t **model)
{
    training job = {recipe, data, {~fm_option_count(recipe->options, FM_KEY_SEED, FM_WHOLE_MODEL)}};
    const fm_status_t status = run(&job, progress);
    for (size_t fold = 0; fold < job.fold_count; fold++)
        fm_pipeline_release(job.pipelines[fold]);
    fm_pipeline_release(job.pipeline);
    fm_arena_free(&job.arena);
    return fm_model_hand_over(status, job.result, model);
}
