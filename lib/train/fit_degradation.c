/*
 * A metric knows its training pictures too well: they have far less energy in the subspace than any
 * new picture. So each fold finds a subspace of its own, and measures on the people that it never
 * saw how much is usual. In some metrics, what tells people apart lies largely in the subspace too.
 * `usual` is then raised until few pairs of one person are rejected for it, among those people
 * or among the ones trained on.
 */
#include "train/fit_degradation.h"

#include "core/parallel.h"
#include "image/degrade.h"
#include "learn/pairs.h"

#include <math.h>
#include <string.h>

enum { COPIES_PER_THUMBNAIL = 8, PAIRS_PER_FOLD = 4000, MOST_RAISES = 100 };

static const double MOST_LOSS = 0.05;       /* of the same pairs that the calibration accepts */
static const double NEW_PHOTO_MARGIN = 0.5; /* over that of two photos that were trained on */
static const float RAISE = 1.04F;

/* A same pair whose distance is within the threshold by `margin`. */
typedef struct {
    fm_coordinates first, second;
    double margin;
} accepted_pair;

typedef struct {
    accepted_pair *items;
    size_t count;
} accepted_pairs;

typedef struct {
    fm_degraded_copies copies;
    size_t *sample_of; /* each thumbnail */
    double threshold;
    accepted_pairs seen, unseen;
    fm_arena scratch;
} fitting;

static fm_status_t fit_fold(fitting *job, fm_degradation_fold fold, fm_matrix templates,
                            fm_arena *arena, fm_degradation **made)
{
    size_t kept = 0;
    for (size_t copy = 0; copy < job->copies.copy_count; copy++) {
        const size_t sample = job->sample_of[copy % job->copies.thumbnail_count];
        if (job->copies.made[copy] && (!fold.trained_on || fold.trained_on[sample]))
            memmove(fm_row(templates, kept++), fm_row(templates, copy),
                    templates.columns * sizeof(float));
    }
    const fm_matrix degraded = fm_matrix_rows(templates, 0, kept);
    const fm_measure measure = fm_pipeline_measure(fold.pipeline);
    if (!fm_pipeline_reads_network(fold.pipeline))
        return fm_degradation_fit(degraded, &fold.seen->table, measure, arena, made);
    return fm_degradation_fit_network(degraded, &fold.seen->table, job->threshold, arena, made);
}

static fm_status_t collect_pairs(fitting *job, const fm_pipeline *pipeline,
                                 const fm_dataset *people, const fm_degradation *fitted,
                                 accepted_pairs *pairs)
{
    const fm_pair_list list =
        fm_pairs_draw(people, PAIRS_PER_FOLD, &(fm_random){job->copies.seed}, &job->scratch);
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0, end = pairs->count + PAIRS_PER_FOLD; i < list.count && pairs->count < end;
         i++) {
        const float *first = people->table.rows[list.pairs[i].first];
        const float *second = people->table.rows[list.pairs[i].second];
        const double margin = job->threshold - fm_pipeline_distance(pipeline, first, second);
        if (!list.pairs[i].same || margin < 0)
            continue;
        pairs->items[pairs->count++] = (accepted_pair){fm_degradation_of(fitted, first),
                                                       fm_degradation_of(fitted, second), margin};
    }
    return FM_OK;
}

static bool loses_too_many(accepted_pairs pairs, double share_of_margin, float usual)
{
    double lost = 0;
    for (const accepted_pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++)
        lost += fm_degradation_shared(&pair->first, &pair->second, usual) >
                share_of_margin * pair->margin;
    return lost > MOST_LOSS * (double)pairs.count;
}

static void relent(const fitting *job, float *usual)
{
    for (int raise = 0; raise < MOST_RAISES; raise++) {
        if (!loses_too_many(job->unseen, 1, *usual) &&
            !loses_too_many(job->seen, NEW_PHOTO_MARGIN, *usual))
            break;
        *usual *= RAISE;
    }
}

static fm_status_t fit_folds(fitting *job, const fm_degradation_fold *folds, size_t fold_count,
                             fm_model_t *model)
{
    fm_degradation *fitted[FM_MOST_DEGRADATION_FOLDS] = {0};
    job->threshold = fm_calibration_quantile(model->decider.plain, FM_DEFAULT_PAIR_RATE);
    float total = 0, measured = 0;
    for (size_t f = 0; f < fold_count; f++) {
        const fm_degradation_fold fold = folds[f];
        FM_TRY(fit_fold(job, fold, job->copies.templates[f], f == 0 ? &model->arena : &job->scratch,
                        &fitted[f]));
        if (!fitted[f] || !fold.unseen)
            continue;
        float usual = 0;
        FM_TRY(fm_degradation_usual(fitted[f], &fold.unseen->table, FM_ORDINARY_SHARE, &usual));
        FM_TRY(collect_pairs(job, fold.pipeline, fold.unseen, fitted[f], &job->unseen));
        total += fm_pipeline_reads_network(fold.pipeline) ? fmaxf(usual, fitted[f]->usual) : usual;
        measured++;
    }
    fm_degradation *result = fitted[0];
    if (!result || total == 0)
        return FM_OK;
    FM_TRY(collect_pairs(job, folds->pipeline, folds->seen, result, &job->seen));
    result->usual = total / measured;
    relent(job, &result->usual);
    model->decider.degradation = result;
    return FM_OK;
}

static fm_status_t fit(fitting *job, const fm_degradation_fold *folds, size_t fold_count,
                       fm_progress progress, fm_model_t *model)
{
    const fm_pipeline **pipelines = FM_NEW(&job->scratch, const fm_pipeline *, fold_count);
    fm_matrix *templates = FM_NEW(&job->scratch, fm_matrix, fold_count);
    job->seen.items = FM_NEW(&job->scratch, accepted_pair, PAIRS_PER_FOLD);
    job->unseen.items = FM_NEW_MATRIX(&job->scratch, accepted_pair, fold_count, PAIRS_PER_FOLD);
    job->copies.made = FM_NEW(&job->scratch, bool, job->copies.copy_count);
    for (size_t f = 0; !job->scratch.failed && f < fold_count; f++) {
        pipelines[f] = folds[f].pipeline;
        templates[f] =
            fm_matrix_new(&job->scratch, job->copies.copy_count, pipelines[f]->template_length);
    }
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    job->copies.pipelines = pipelines;
    job->copies.templates = templates;
    job->copies.pipeline_count = fold_count;
    FM_TRY(fm_degraded_copies_embed(&job->copies, progress));
    return fit_folds(job, folds, fold_count, model);
}

fm_status_t fm_fit_degradation(const fm_thumbnail *const *thumbnails, size_t samples,
                               const fm_degradation_fold *folds, size_t fold_count,
                               const fm_options_t *options, fm_progress progress, fm_model_t *model)
{
    fitting job = {0};
    const fm_thumbnail **present = FM_NEW(&job.scratch, const fm_thumbnail *, samples);
    job.sample_of = FM_NEW(&job.scratch, size_t, samples);
    size_t count = 0;
    for (size_t sample = 0; !job.scratch.failed && sample < samples; sample++) {
        present[count] = thumbnails[sample];
        job.sample_of[count] = sample;
        count += thumbnails[sample] != NULL;
    }
    const size_t most = fm_option_count(options, FM_KEY_DEGRADED_COPIES, FM_WHOLE_MODEL);
    job.copies = (fm_degraded_copies){
        present,
        count,
        FM_MIN(most, COPIES_PER_THUMBNAIL * count),
        fm_option_count(options, FM_KEY_SEED, FM_WHOLE_MODEL) << 32,
        fm_thread_count(fm_option_count(options, FM_KEY_THREADS, FM_WHOLE_MODEL)),
        .kind_count = FM_COMMON_DEGRADATIONS};
    const fm_status_t status =
        job.scratch.failed ? FM_ERROR_MEMORY : fit(&job, folds, fold_count, progress, model);
    fm_arena_free(&job.scratch);
    return status;
}
