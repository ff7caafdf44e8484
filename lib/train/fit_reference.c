/*
 * Each photo gives two references: its face, and a degraded copy of that. The copies let the
 * normalisation see where blurred, dark and covered faces crowd. The scores among the faces
 * themselves give the calibration.
 */
#include "train/fit_reference.h"

#include "batch/results.h"
#include "core/parallel.h"
#include "image/degrade.h"
#include "model/quality.h"
#include "train/check_network.h"
#include "train/thumbnail.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_FACES = 200, MOST_PHOTOS = FM_MOST_REFERENCES / 2 };

/*
 * A shared camera changes the scores of descriptors far more than those of a network.
 * docs/results-rates.md says what both margins were chosen on.
 */
static const fm_margin NETWORK_MARGIN = {1.55F, 0.02F}, DESCRIPTOR_MARGIN = {1.29F, 0.311F};

typedef struct {
    const fm_model_t *model;
    const fm_pipeline *pipeline; /* its own */
    fm_reference_request request;
    fm_face_query query;
    uint64_t seed;
    size_t taken;     /* of the photos, evenly */
    fm_matrix copies; /* a row for each of those */
    bool *copied;     /* likewise */
    fm_arena scratch;
} fitting;

static fm_margin default_margin(const fm_pipeline *pipeline)
{
    return fm_pipeline_reads_network(pipeline) && fm_pipeline_request(pipeline).embedding_only
               ? NETWORK_MARGIN
               : DESCRIPTOR_MARGIN;
}

/* How many photos are taken before this one. */
static size_t place_of(const fitting *job, size_t index)
{
    return (size_t)((uint64_t)index * job->taken / job->request.pictures->count);
}

static fm_status_t embed_copy(const fitting *job, size_t place, const fm_image_t *image,
                              const fm_faces_t *faces)
{
    fm_thumbnail *thumbnail = NULL;
    fm_status_t status = fm_thumbnail_take(image, faces, &thumbnail);
    const fm_matrix row = fm_matrix_rows(job->copies, place, 1);
    const fm_degraded_copies copy = {.thumbnails = (const fm_thumbnail *const *)&thumbnail,
                                     .thumbnail_count = 1,
                                     .copy_count = 1,
                                     .seed = job->seed + place,
                                     .threads = 1,
                                     .first_kind = place % FM_DEGRADATIONS,
                                     .kind_count = 1,
                                     .pipelines = &job->pipeline,
                                     .templates = &row,
                                     .pipeline_count = 1,
                                     .made = &job->copied[place]};
    if (status == FM_OK)
        status = fm_degraded_copies_embed(&copy, FM_NO_PROGRESS);
    free(thumbnail);
    return status;
}

static fm_status_t embed_photo(void *context, size_t index, size_t worker, const fm_image_t *image,
                               fm_result *result)
{
    (void)worker;
    const fitting *job = context;
    const size_t place = place_of(job, index);
    if (place == place_of(job, index + 1))
        return fm_faces_new(image, NULL, 0, &result->faces);
    FM_TRY(fm_locator_find(&job->pipeline->extractor->locator, image, job->query, &result->faces));
    result->templates = fm_alloc(job->pipeline->template_length, sizeof(float));
    if (!result->templates)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_embed_and_assess(job->model, image, result->faces, 0, result->templates));
    return embed_copy(job, place, image, result->faces);
}

/* A photo that is there twice would count as a pair of strangers who look just alike. */
static void append_unless_held(fm_matrix *rows, const float *values)
{
    const size_t size = rows->columns * sizeof(float);
    for (size_t row = 0; row < rows->rows; row++)
        if (memcmp(fm_row(*rows, row), values, size) == 0)
            return;
    memcpy(fm_row(*rows, rows->rows++), values, size);
}

/* Packs the faces' templates and then the copies', and gives the number of faces. */
static size_t collect(const fitting *job, const fm_results_t *results, fm_matrix *rows)
{
    const size_t size = rows->columns * sizeof(float);
    rows->rows = 0;
    for (const fm_result *item = results->items; item < results->items + results->count; item++)
        if (item->status == FM_OK && item->templates)
            append_unless_held(rows, item->templates);
    const size_t faces = rows->rows;
    for (size_t place = 0; place < job->taken; place++)
        if (job->copied[place])
            memcpy(fm_row(*rows, rows->rows++), fm_row(job->copies, place), size);
    return faces;
}

/*
 * A student's template is short, so its subspace of degradation also holds much of what tells
 * people apart. Once references take on part of that work, more of the faces count as ordinary.
 */
static const double ORDINARY_SHARE_OF_STUDENT = 0.9;

static bool is_student(const fm_pipeline *pipeline)
{
    return strstr(pipeline->provenance.options, "\ndistill=true\n") != NULL;
}

static fm_status_t learn_degradation(const fm_table *faces, fm_matrix copies, fm_model_t *model)
{
    fm_decider *decider = &model->decider;
    const double threshold = fm_calibration_quantile(decider->calibration, FM_DEFAULT_PAIR_RATE);
    fm_degradation *made = NULL;
    FM_TRY(fm_pipeline_reads_network(model->pipeline)
               ? fm_degradation_fit_network(copies, faces, threshold, &model->arena, &made)
               : fm_degradation_fit(copies, faces, decider->measure, &model->arena, &made));
    if (made && is_student(model->pipeline))
        FM_TRY(fm_degradation_usual(made, faces, ORDINARY_SHARE_OF_STUDENT, &made->usual));
    decider->degradation = made;
    return FM_OK;
}

/* What was measured on the user's own people stays, as a limit on distances. */
static fm_status_t fit(fitting *job, fm_matrix rows, size_t count, fm_progress progress,
                       fm_model_t *model)
{
    fm_normalizer *normalizers = FM_NEW(&job->scratch, fm_normalizer, count);
    int32_t *people = FM_NEW(&job->scratch, int32_t, count);
    const fm_dataset faces = {fm_table_of(fm_matrix_rows(rows, 0, count), &job->scratch), count, 1,
                              people, count};
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < count; row++)
        people[row] = (int32_t)row;

    fm_decider *decider = &model->decider;
    const fm_calibration *measured = NULL;
    FM_TRY(fm_reference_make(rows, count, job->request.is_public, &model->arena, normalizers,
                             &decider->reference));
    FM_TRY(fm_calibrate_scores(&faces, normalizers, decider->plain, progress, &model->arena,
                               &measured));
    FM_TRY(fm_margin_apply(job->request.margin, measured, &model->arena, &decider->calibration));
    decider->margin = job->request.margin.share;
    if (!decider->degradation || is_student(model->pipeline))
        FM_TRY(
            learn_degradation(&faces.table, fm_matrix_rows(rows, count, rows.rows - count), model));

    /* The earlier scores were those of another reference set, and cannot be restored. */
    const fm_decider earlier = model->original;
    if (earlier.calibration) {
        model->original = *decider;
        model->original.plain = earlier.plain;
        model->original.degradation =
            earlier.degradation ? earlier.degradation : decider->degradation;
    }
    return fm_model_describe(model);
}

static fm_status_t check_request(const fm_model_t *model, size_t photos)
{
    const fm_pipeline *pipeline = model->pipeline;
    if (!fm_pipeline_is_euclidean(pipeline) || pipeline->template_length > FM_LONGEST_REFERENCE)
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "a reference set needs a Euclidean distance, and templates of at most %d "
                       "values; calibrate this model on named people",
                       FM_LONGEST_REFERENCE);
    if (photos < FEWEST_FACES)
        return FM_FAIL(FM_ERROR_DATA,
                       "a reference set needs photos of at least %d different people, and is best "
                       "with 2,000 or more; these are %zu",
                       FEWEST_FACES, photos);
    return model->decider.degradation && !is_student(pipeline) ? FM_OK : fm_blas_start();
}

static fm_status_t run(fitting *job, fm_progress progress, fm_results_t **results,
                       fm_model_t *model)
{
    const fm_options_t *options = job->request.options;
    const size_t length = job->pipeline->template_length;
    job->query = fm_extractor_query(job->pipeline->extractor, FM_FACE_LARGEST, options);
    job->seed = fm_option_count(options, FM_KEY_SEED, FM_WHOLE_MODEL) << 32;
    job->taken = FM_MIN(job->request.pictures->count, MOST_PHOTOS);
    job->copies = fm_matrix_new(&job->scratch, job->taken, length);
    job->copied = FM_NEW(&job->scratch, bool, job->taken);
    fm_matrix rows = fm_matrix_new(&job->scratch, 2 * job->taken, length);
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    const fm_picture_job work = {
        embed_photo, NULL, job,
        fm_thread_count(fm_option_count(options, FM_KEY_THREADS, FM_WHOLE_MODEL)), options};
    FM_TRY(fm_results_gather(job->request.pictures, &work,
                             fm_progress_part(progress, 0, 0.97, "embedding"), results));
    (*results)->template_length = length;
    (*results)->fingerprint = job->pipeline->fingerprint;
    const size_t count = collect(job, *results, &rows);
    if (count < FEWEST_FACES)
        return FM_FAIL(
            FM_ERROR_DATA,
            "only %zu of %zu reference photos show a face that the model finds; it needs "
            "at least %d",
            count, job->taken, FEWEST_FACES);
    return fit(job, rows, count, fm_progress_part(progress, 0.97, 1, NULL), model);
}

fm_status_t fm_fit_reference(const fm_model_t *model, fm_reference_request request,
                             fm_progress progress, fm_results_t **results, fm_model_t **calibrated)
{
    FM_TRY(check_request(model, request.pictures->count));
    FM_TRY(fm_check_network(model, request.pictures, request.options));
    fitting job = {model, model->pipeline, request};
    fm_model_t *copy = fm_model_copy(model);
    const fm_status_t status = copy ? run(&job, progress, results, copy) : FM_ERROR_MEMORY;
    fm_arena_free(&job.scratch);
    if (status != FM_OK) {
        fm_results_destroy(*results);
        *results = NULL;
    }
    return fm_model_hand_over(status, copy, calibrated);
}

fm_status_t fm_model_calibrate_reference(const fm_model_t *model, const fm_pictures_t *pictures,
                                         const fm_options_t *options, fm_progress_fn progress,
                                         void *user, fm_results_t **results,
                                         fm_model_t **calibrated)
{
    if (results)
        *results = NULL;
    FM_ENTER_MAKING(calibrated);
    FM_REQUIRE(results);
    FM_REQUIRE(model);
    FM_REQUIRE(pictures);
    FM_TRY(fm_pipeline_check_pictures(model->pipeline));
    fm_listener listener = {progress, user};
    const fm_reference_request request = {pictures, options, default_margin(model->pipeline)};
    FM_TRY(fm_fit_reference(model, request, (fm_progress){&listener, "calibrating", 0, 1}, results,
                            calibrated));
    return FM_OK;
}
