/*
 * Detecting and embedding many pictures. A thread keeps the features of its latest few faces
 * waiting, so that they share one pass over the model's weights.
 */
#include "batch/embed.h"

#include "core/parallel.h"
#include "model/liveness.h"
#include "model/quality.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    float *features; /* of each face, and then space for their templates */
    fm_result *owners[FM_SAMPLES_AT_ONCE];
    size_t count;
} waiting_faces;

typedef struct {
    const fm_model_t *model;
    fm_face_query query;
    waiting_faces *waiting;         /* for each worker */
    size_t capacity;                /* faces that may wait */
    const fm_liveness_check *check; /* or NULL */
} embedding;

static fm_status_t embed_picture(void *context, size_t index, size_t worker,
                                 const fm_image_t *image, fm_result *result)
{
    (void)index;
    const embedding *job = context;
    const fm_pipeline *pipeline = job->model->pipeline;
    FM_TRY(fm_locator_find(&pipeline->extractor->locator, image, job->query, &result->faces));
    const size_t count = result->faces->count, length = pipeline->template_length;
    FM_TRY(fm_judge_liveness(job->check, image, result->faces, count));
    for (size_t i = 0; i < count; i++)
        fm_liveness_warn(result->faces->faces[i].liveness);
    result->templates = fm_alloc(count * length, sizeof(float));
    if (!result->templates)
        return FM_ERROR_MEMORY;
    if (count != 1) {
        for (size_t i = 0; i < count; i++)
            FM_TRY(fm_embed_and_assess(job->model, image, result->faces, i,
                                       result->templates + i * length));
        return FM_OK;
    }
    waiting_faces *waiting = &job->waiting[worker];
    float *features =
        waiting->features + waiting->count * pipeline->views * pipeline->feature_length;
    FM_TRY(fm_extractor_describe(pipeline->extractor, image, result->faces, 0,
                                 fm_pipeline_request(pipeline), features));
    FM_TRY(fm_quality_begin(image, result->faces, 0));
    waiting->owners[waiting->count++] = result;
    return FM_OK;
}

static fm_status_t project_waiting(void *context, size_t worker, bool last)
{
    const embedding *job = context;
    const fm_pipeline *pipeline = job->model->pipeline;
    waiting_faces *waiting = &job->waiting[worker];
    if (waiting->count < (last ? 1 : job->capacity))
        return FM_OK;
    const size_t views = pipeline->views, length = pipeline->template_length;
    const fm_matrix features =
        fm_matrix_view(waiting->features, waiting->count * views, pipeline->feature_length);
    float *templates = fm_row(features, job->capacity * views);
    FM_TRY(fm_pipeline_project_matrix(pipeline, features, views, templates));
    for (size_t i = 0; i < waiting->count; i++) {
        const fm_result *owner = waiting->owners[i];
        memcpy(owner->templates, templates + i * length, length * sizeof *templates);
        fm_quality_finish(job->model, owner->templates, owner->faces->faces);
    }
    waiting->count = 0;
    return FM_OK;
}

/* `job` has its threads and options. */
static fm_status_t embed_all(const fm_model_t *model, const fm_pictures_t *pictures,
                             fm_face_choice_t choice, fm_picture_job job, fm_progress progress,
                             fm_results_t **results)
{
    const fm_pipeline *pipeline = model->pipeline;
    const fm_liveness_check *check = NULL;
    FM_TRY(fm_model_check_under(model, job.options, FM_LIVE_ON_REQUEST, &check));
    job.threads = FM_CLAMP(pictures->count, 1, job.threads);
    fm_arena scratch = {0};
    embedding state = {model, fm_extractor_query(pipeline->extractor, choice, job.options),
                       FM_NEW(&scratch, waiting_faces, job.threads),
                       FM_CLAMP(pictures->count / job.threads, 1, FM_SAMPLES_AT_ONCE), check};
    const size_t per_face = pipeline->views * pipeline->feature_length + pipeline->template_length;
    for (size_t worker = 0; !scratch.failed && worker < job.threads; worker++)
        state.waiting[worker].features = FM_NEW_MATRIX(&scratch, float, state.capacity, per_face);
    job.work = embed_picture;
    job.catch_up = project_waiting;
    job.context = &state;
    const fm_status_t status =
        scratch.failed ? FM_ERROR_MEMORY : fm_results_gather(pictures, &job, progress, results);
    if (status == FM_OK) {
        (*results)->template_length = pipeline->template_length;
        (*results)->fingerprint = pipeline->fingerprint;
    }
    fm_arena_free(&scratch);
    return status;
}

static fm_picture_job job_under(const fm_options_t *options)
{
    return (fm_picture_job){
        .threads = fm_thread_count(fm_option_count(options, FM_KEY_THREADS, FM_WHOLE_MODEL)),
        .options = options};
}

fm_status_t fm_embed_pictures(const fm_model_t *model, const fm_pictures_t *pictures,
                              fm_face_choice_t choice, const fm_options_t *options,
                              fm_progress progress, fm_results_t **results)
{
    return embed_all(model, pictures, choice, job_under(options), progress, results);
}

fm_status_t fm_model_embed_pictures(const fm_model_t *model, const fm_pictures_t *pictures,
                                    fm_face_choice_t choice, const fm_options_t *options,
                                    fm_progress_fn progress, void *user, fm_results_t **results)
{
    FM_ENTER_MAKING(results);
    FM_REQUIRE(model);
    FM_REQUIRE(pictures);
    if ((unsigned)choice > FM_FACE_ALL)
        return FM_FAIL(FM_ERROR_ARGUMENT, "%d is no fm_face_choice_t", (int)choice);
    FM_TRY(fm_pipeline_check_pictures(model->pipeline));
    if (choice == FM_FACE_ALL && model->pipeline->extractor->locator.input != FM_INPUT_PHOTO)
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "all faces need a model for whole photos; train one with input=photo");
    fm_listener listener = {progress, user};
    return fm_embed_pictures(model, pictures, choice, options,
                             (fm_progress){&listener, "embedding", 0, 1}, results);
}

fm_status_t fm_model_embed_batch(const fm_model_t *model, const fm_image_t *const *images,
                                 size_t count, size_t threads, float *templates, size_t capacity,
                                 fm_status_t *statuses)
{
    fm_enter();
    FM_REQUIRE(model);
    if (count == 0)
        return FM_OK;
    FM_REQUIRE(images);
    FM_REQUIRE(templates);
    const size_t length = model->pipeline->template_length;
    FM_TRY(fm_check_capacity(capacity, fm_product(count, length)));
    for (size_t i = 0; i < count; i++)
        FM_REQUIRE(images[i]);
    FM_TRY(fm_pipeline_check_pictures(model->pipeline));

    fm_arena scratch = {0};
    fm_pictures_t pictures;
    fm_results_t *results = NULL;
    fm_status_t status = fm_pictures_borrow(images, NULL, count, &scratch, &pictures);
    if (status == FM_OK)
        status = embed_all(model, &pictures, FM_FACE_LARGEST,
                           (fm_picture_job){.threads = fm_thread_count(threads)}, FM_NO_PROGRESS,
                           &results);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < length; k++)
            templates[i * length + k] =
                results && results->items[i].status == FM_OK ? results->items[i].templates[k] : NAN;
    status = fm_results_summarize(status, results, count, statuses);
    fm_results_destroy(results);
    fm_arena_free(&scratch);
    return status;
}

typedef struct {
    const fm_model_t *model;
    fm_detect_settings settings;
    const fm_liveness_check *check; /* or NULL */
} detection;

static fm_status_t detect_in_picture(void *context, size_t index, size_t worker,
                                     const fm_image_t *image, fm_result *result)
{
    (void)index, (void)worker;
    const detection *job = context;
    const fm_locator *locator = &job->model->pipeline->extractor->locator;
    FM_TRY(fm_locator_detect(locator, image, job->settings, &result->faces));
    return fm_assess_all(job->model, job->check, image, result->faces);
}

fm_status_t fm_model_detect_pictures(const fm_model_t *model, const fm_pictures_t *pictures,
                                     const fm_options_t *options, fm_progress_fn progress,
                                     void *user, fm_results_t **results)
{
    FM_ENTER_MAKING(results);
    FM_REQUIRE(model);
    FM_REQUIRE(pictures);
    FM_TRY(fm_pipeline_check_pictures(model->pipeline));
    const fm_locator *locator = &model->pipeline->extractor->locator;
    detection state = {model, fm_detect_settings_under(options, locator->detect)};
    FM_TRY(fm_model_check_under(model, options, FM_LIVE_IF_ABLE, &state.check));
    fm_picture_job job = job_under(options);
    job.work = detect_in_picture;
    job.context = &state;
    fm_listener listener = {progress, user};
    return fm_results_gather(pictures, &job, (fm_progress){&listener, "detecting", 0, 1}, results);
}
