/*
 * Calibrating a model on pictures. For a model that lacks it, they also show where degraded faces
 * lie. Three people in four give the subspace, and the others how much energy in it is usual.
 */
#include "batch/results.h"
#include "core/parallel.h"
#include "learn/labels.h"
#include "model/quality.h"
#include "train/check_network.h"
#include "train/fit_degradation.h"
#include "train/split.h"

#include <stdlib.h>

enum { PEOPLE_PER_UNSEEN = 4 };

typedef struct {
    const fm_model_t *model;
    const fm_pictures_t *pictures;
    const fm_options_t *options;
    fm_face_query query;
    size_t thumbnail_step;     /* one picture in these many keeps a thumbnail; 0 for none */
    fm_thumbnail **thumbnails; /* for each picture, and then for each sample; for free() */
    fm_arena scratch;
} calibrating;

static fm_status_t embed_picture(void *context, size_t index, size_t worker,
                                 const fm_image_t *image, fm_result *result)
{
    (void)worker;
    const calibrating *job = context;
    const fm_pipeline *pipeline = job->model->pipeline;
    if (!job->pictures->items[index].label)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the picture has no person's name");
    FM_TRY(fm_locator_find(&pipeline->extractor->locator, image, job->query, &result->faces));
    result->templates = fm_alloc(pipeline->template_length, sizeof(float));
    if (!result->templates)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_embed_and_assess(job->model, image, result->faces, 0, result->templates));
    return job->thumbnail_step && index % job->thumbnail_step == 0
               ? fm_thumbnail_take(image, result->faces, &job->thumbnails[index])
               : FM_OK;
}

/* The templates of the pictures that succeeded. Their thumbnails move up with them. */
static fm_status_t collect(calibrating *job, const fm_results_t *results, fm_dataset *samples)
{
    const void **rows = FM_NEW(&job->scratch, const void *, results->count);
    const char **labels = FM_NEW(&job->scratch, const char *, results->count);
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < results->count; i++) {
        if (results->items[i].status != FM_OK)
            continue;
        fm_thumbnail *spare = job->thumbnails[count];
        job->thumbnails[count] = job->thumbnails[i];
        job->thumbnails[i] = spare;
        rows[count] = results->items[i].templates;
        labels[count++] = job->pictures->items[i].label;
    }
    if (count == 0 && results->count > 0)
        return FM_FAIL(FM_ERROR_DATA, "none of the %zu pictures could be used; the first: %s",
                       results->count, results->items->messages);
    *samples = (fm_dataset){{rows, count, results->template_length}, count, 1};
    samples->people = fm_number_labels(labels, count, &job->scratch, &samples->person_count);
    return job->scratch.failed ? FM_ERROR_MEMORY : FM_OK;
}

static fm_status_t learn_degradation(calibrating *job, const fm_dataset *samples,
                                     fm_progress progress, fm_model_t *model)
{
    bool *used = FM_NEW(&job->scratch, bool, samples->samples);
    bool *apart = FM_NEW(&job->scratch, bool, samples->samples);
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < samples->samples; i++) {
        apart[i] = samples->people[i] % PEOPLE_PER_UNSEEN == 0;
        used[i] = !apart[i];
    }
    fm_dataset seen, unseen;
    FM_TRY(fm_dataset_subset(samples, used, &job->scratch, &seen));
    FM_TRY(fm_dataset_subset(samples, apart, &job->scratch, &unseen));
    const fm_degradation_fold fold = {model->pipeline, &seen, &unseen, used};
    return fm_fit_degradation((const fm_thumbnail *const *)job->thumbnails, samples->samples, &fold,
                              1, job->options, progress, model);
}

static fm_status_t calibrate(calibrating *job, fm_progress progress, fm_results_t **results,
                             fm_model_t *copy)
{
    const fm_pipeline *pipeline = copy->pipeline;
    const size_t copies =
        job->model->decider.degradation
            ? 0
            : fm_option_count(job->options, FM_KEY_DEGRADED_COPIES, FM_WHOLE_MODEL);
    if (copies)
        FM_TRY(fm_error_context(fm_blas_start(), "unless degraded_copies=0, this model learns"));
    job->thumbnail_step = copies ? job->pictures->count / copies + 1 : 0;
    job->query = fm_extractor_query(pipeline->extractor, FM_FACE_LARGEST, job->options);
    const fm_picture_job work = {
        embed_picture, NULL, job,
        fm_thread_count(fm_option_count(job->options, FM_KEY_THREADS, FM_WHOLE_MODEL)),
        job->options};
    const double share = copies ? 0.5 : 0.9;
    FM_TRY(fm_results_gather(job->pictures, &work,
                             fm_progress_part(progress, 0, share, "embedding"), results));
    (*results)->template_length = pipeline->template_length;
    (*results)->fingerprint = pipeline->fingerprint;
    fm_dataset samples;
    FM_TRY(collect(job, *results, &samples));
    FM_TRY(
        fm_model_recalibrate(copy, &samples, fm_progress_part(progress, share, share + 0.1, NULL)));
    if (copies)
        FM_TRY(learn_degradation(job, &samples, fm_progress_part(progress, share + 0.1, 1, NULL),
                                 copy));
    if (copies && !copy->decider.degradation)
        fm_warn("these pictures are too few to learn from how degraded faces look alike");
    if (samples.samples < (*results)->count)
        fm_warn("%zu of the %zu pictures failed, and were left out of the calibration",
                (*results)->count - samples.samples, (*results)->count);
    return fm_model_describe(copy);
}

fm_status_t fm_model_calibrate_pictures(const fm_model_t *model, const fm_pictures_t *pictures,
                                        const fm_options_t *options, fm_progress_fn progress,
                                        void *user, fm_results_t **results, fm_model_t **calibrated)
{
    if (results)
        *results = NULL;
    FM_ENTER_MAKING(calibrated);
    FM_REQUIRE(results);
    FM_REQUIRE(model);
    FM_REQUIRE(pictures);
    FM_TRY(fm_pipeline_check_pictures(model->pipeline));
    FM_TRY(fm_check_network(model, pictures, options));
    calibrating job = {model, pictures, options};
    job.thumbnails = FM_NEW(&job.scratch, fm_thumbnail *, pictures->count);
    fm_model_t *copy = job.thumbnails ? fm_model_copy(model) : NULL;
    fm_listener listener = {progress, user};
    const fm_status_t status =
        copy ? calibrate(&job, (fm_progress){&listener, "calibrating", 0, 1}, results, copy)
             : FM_ERROR_MEMORY;
    for (size_t i = 0; job.thumbnails && i < pictures->count; i++)
        free(job.thumbnails[i]);
    fm_arena_free(&job.scratch);
    if (status == FM_OK) {
    } else {
        fm_results_destroy(*results);
        *results = NULL;
    }
    return fm_model_hand_over(status, copy, calibrated);
}
