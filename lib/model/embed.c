/* From pictures and feature vectors to templates. */
#include "model/pipeline.h"

#include "core/parallel.h"
#include "kernels/dense.h"
#include "model/batch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Samples that share one pass over the weights. */
enum { SAMPLES_AT_ONCE = 8 };

/* Squares of such values, and sums of millions of those, stay finite in floats. */
static const float LARGEST_VALUE = 1e12F;

fm_status_t fm_check_values(const float *values, size_t count, const char *what)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(values[i]) <= LARGEST_VALUE))
            return FM_FAIL(FM_ERROR_ARGUMENT,
                           "value %zu of the %s is %g; each must be a number from -1e12 to 1e12", i,
                           what, values[i]);
    return FM_OK;
}

fm_status_t fm_stages_run(const fm_stage *stages, size_t stage_count, fm_arena *arena,
                          fm_matrix *values)
{
    for (size_t s = 0; s < stage_count; s++) {
        const fm_table inputs = fm_table_of(*values, arena);
        FM_TRY(fm_stage_apply(&stages[s], &inputs, arena, values));
    }
    return FM_OK;
}

/* A vector without a direction gets an arbitrary one, since zero would be near everybody. */
static void force_unit_length(float *values, size_t length)
{
    fm_normalize(values, length);
    if (fm_dense()->dot(values, values, length) < 0.5F) {
        memset(values, 0, length * sizeof *values);
        values[0] = 1;
    }
}

void fm_branch_merge(const fm_branch *branch, fm_matrix views, float *output)
{
    for (size_t i = 0; i < views.columns; i++)
        output[i] = (fm_row(views, 0)[i] + fm_row(views, views.rows - 1)[i]) / 2;
    if (branch->normalize)
        force_unit_length(output, views.columns);
    for (size_t i = 0; i < views.columns; i++)
        output[i] *= branch->scale;
}

static fm_status_t project_branch(const fm_branch *branch, const fm_table *features, size_t views,
                                  fm_arena *scratch, fm_matrix embeddings)
{
    fm_matrix values = fm_matrix_new(scratch, features->row_count, branch->input.length);
    if (!values.values)
        return FM_ERROR_MEMORY;
    fm_table_gather(features, NULL, branch->input.offset, values);
    FM_TRY(fm_stages_run(branch->stages, branch->stage_count, scratch, &values));
    for (size_t i = 0; i < embeddings.rows; i++)
        fm_branch_merge(branch, fm_matrix_rows(values, i * views, views),
                        fm_row(embeddings, i) + branch->output.offset);
    return FM_OK;
}

fm_status_t fm_model_project(const fm_model_t *model, const fm_table *features, size_t views,
                             fm_progress progress, float *embeddings)
{
    const size_t total = features->row_count / views;
    const fm_matrix all = fm_matrix_view(embeddings, total, model->template_length);
    for (size_t first = 0; first < total; first += SAMPLES_AT_ONCE) {
        const fm_matrix some = fm_matrix_rows(all, first, FM_MIN(total - first, SAMPLES_AT_ONCE));
        fm_table rows = *features;
        rows.rows += first * views;
        rows.row_count = some.rows * views;
        for (size_t b = 0; b < model->branch_count; b++) {
            fm_arena scratch = {0};
            const fm_status_t status =
                project_branch(&model->branches[b], &rows, views, &scratch, some);
            fm_arena_free(&scratch);
            FM_TRY(status);
        }
        FM_TRY(fm_check_values(some.values, some.rows * some.columns, "resulting template"));
        FM_TRY(fm_progress_report(progress, (double)first / (double)total));
    }
    return FM_OK;
}

static fm_status_t project_matrix(const fm_model_t *model, fm_matrix features, size_t views,
                                  float *embeddings)
{
    fm_arena scratch = {0};
    const fm_table table = fm_table_of(features, &scratch);
    const fm_status_t status =
        table.rows ? fm_model_project(model, &table, views, FM_NO_PROGRESS, embeddings)
                   : FM_ERROR_MEMORY;
    fm_arena_free(&scratch);
    return status;
}

static fm_status_t check_takes_pictures(const fm_model_t *model)
{
    if (!model->extractor)
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "the model was trained on vectors of %zu values, and takes no pictures",
                       model->feature_length);
    return FM_OK;
}

fm_status_t fm_model_embed_image(const fm_model_t *model, const fm_image_t *image, float *embedding,
                                 fm_faces_t **found)
{
    if (found)
        *found = NULL;
    FM_TRY(check_takes_pictures(model));
    float *values = fm_alloc(model->views * model->feature_length, sizeof *values);
    if (!values)
        return FM_ERROR_MEMORY;
    fm_status_t status = fm_extractor_run(model->extractor, image, model->views, values, found);
    if (status == FM_OK)
        status = project_matrix(model, fm_matrix_view(values, model->views, model->feature_length),
                                model->views, embedding);
    if (status != FM_OK && found) {
        fm_faces_destroy(*found);
        *found = NULL;
    }
    free(values);
    return status;
}

fm_status_t fm_model_embed(const fm_model_t *model, const fm_image_t *image, float *embedding,
                           size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(image);
    FM_REQUIRE(embedding);
    FM_TRY(fm_check_capacity(capacity, model->template_length));
    return fm_model_embed_image(model, image, embedding, NULL);
}

typedef struct {
    const fm_model_t *model;
    const fm_image_t *const *images;
    size_t count, group_size;
    float *embeddings;
    fm_batch_outcome *outcome;
} image_batch;

/* A picture that fails keeps features of zero, which share the product and are then overwritten. */
static fm_status_t embed_group(void *context, size_t group)
{
    const image_batch *batch = context;
    const fm_model_t *model = batch->model;
    const size_t first = group * batch->group_size;
    const size_t count = FM_MIN(batch->count - first, batch->group_size);
    const size_t sample_length = model->views * model->feature_length;
    float *embeddings = batch->embeddings + first * model->template_length;

    float *values = fm_alloc(count * sample_length, sizeof *values);
    fm_status_t extracted[SAMPLES_AT_ONCE] = {FM_OK};
    for (size_t i = 0; values && i < count; i++) {
        extracted[i] = fm_extractor_run(model->extractor, batch->images[first + i], model->views,
                                        values + i * sample_length, NULL);
        fm_batch_record(batch->outcome, first + i, extracted[i]);
    }
    const fm_matrix features = fm_matrix_view(values, count * model->views, model->feature_length);
    const fm_status_t projected =
        values ? project_matrix(model, features, model->views, embeddings) : FM_ERROR_MEMORY;
    free(values);

    for (size_t i = 0; i < count; i++) {
        if (extracted[i] == FM_OK)
            fm_batch_record(batch->outcome, first + i, projected);
        if (extracted[i] != FM_OK || projected != FM_OK)
            for (size_t k = 0; k < model->template_length; k++)
                embeddings[i * model->template_length + k] = NAN;
    }
    return FM_OK;
}

fm_status_t fm_model_embed_batch(const fm_model_t *model, const fm_image_t *const *images,
                                 size_t count, size_t threads, float *embeddings, size_t capacity,
                                 fm_status_t *statuses)
{
    fm_enter();
    FM_REQUIRE(model);
    if (count == 0)
        return FM_OK;
    FM_REQUIRE(images);
    FM_REQUIRE(embeddings);
    FM_TRY(fm_check_capacity(capacity, fm_product(count, model->template_length)));
    for (size_t i = 0; i < count; i++)
        FM_REQUIRE(images[i]);
    FM_TRY(check_takes_pictures(model));

    /* Small batches are cut finer, so that every thread has several groups to take. */
    threads = fm_thread_count(threads);
    const size_t share = threads == 1 ? count : count / threads / 4;
    fm_batch_outcome outcome = FM_BATCH_OUTCOME(statuses);
    image_batch batch = {model,      images,  count, FM_CLAMP(share, 1, SAMPLES_AT_ONCE),
                         embeddings, &outcome};
    const size_t groups = (count + batch.group_size - 1) / batch.group_size;
    fm_parallel_for(groups, threads, embed_group, &batch, FM_NO_PROGRESS);
    return fm_batch_finish(&outcome);
}

fm_status_t fm_model_check_vectors(const fm_model_t *model, const float *vectors, size_t count,
                                   size_t length)
{
    if (length != model->feature_length)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the model takes vectors of %zu values, not %zu",
                       model->feature_length, length);
    return fm_check_values(vectors, count * length, "vectors");
}

fm_status_t fm_model_embed_vectors(const fm_model_t *model, const float *vectors, size_t count,
                                   size_t length, float *embeddings, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    if (count == 0)
        return FM_OK;
    FM_REQUIRE(vectors);
    FM_REQUIRE(embeddings);
    FM_TRY(fm_check_capacity(capacity, fm_product(count, model->template_length)));
    FM_TRY(fm_model_check_vectors(model, vectors, count, length));
    return project_matrix(model, fm_matrix_view((float *)vectors, count, length), 1, embeddings);
}

fm_status_t fm_model_extractor(const fm_model_t *model, fm_extractor_t **extractor)
{
    FM_ENTER_MAKING(extractor);
    FM_REQUIRE(model);
    FM_TRY(check_takes_pictures(model));
    *extractor = fm_extractor_retain(model->extractor);
    return FM_OK;
}

fm_status_t fm_model_detect(const fm_model_t *model, const fm_image_t *image,
                            const fm_options_t *options, fm_faces_t **faces)
{
    FM_ENTER_MAKING(faces);
    FM_REQUIRE(model);
    FM_REQUIRE(image);
    FM_TRY(check_takes_pictures(model));
    if (!model->extractor->finder)
        return FM_FAIL(FM_ERROR_UNSUPPORTED, "neither the model nor this build has a face finder; "
                                             "build with -Dbuiltin_model=true");
    return fm_finder_detect(model->extractor->finder, image->plane,
                            options ? options : model->extractor->options, faces);
}
