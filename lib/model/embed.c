/* From pictures and feature vectors to templates. */
#include "model/model.h"

#include "kernels/dense.h"

#include <stdlib.h>
#include <string.h>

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
                                  fm_arena *scratch, fm_matrix templates)
{
    /* The first stage reads the features where they lie. Without stages, one passes them on. */
    const fm_stage keep = {FM_STAGE_KEEP, branch->input.length};
    const bool has_stages = branch->stage_count > 0;
    fm_table inputs = *features;
    inputs.skipped += branch->input.offset;
    fm_matrix values;
    FM_TRY(fm_stage_apply(has_stages ? branch->stages : &keep, &inputs, scratch, &values));
    if (has_stages)
        FM_TRY(fm_stages_run(branch->stages + 1, branch->stage_count - 1, scratch, &values));
    for (size_t i = 0; i < templates.rows; i++)
        fm_branch_merge(branch, fm_matrix_rows(values, i * views, views),
                        fm_row(templates, i) + branch->output.offset);
    return FM_OK;
}

static fm_status_t project_branches(const fm_pipeline *pipeline, const fm_table *features,
                                    size_t views, fm_matrix templates)
{
    for (size_t b = 0; b < pipeline->branch_count; b++) {
        fm_arena scratch = {0};
        const fm_status_t status =
            project_branch(&pipeline->branches[b], features, views, &scratch, templates);
        fm_arena_free(&scratch);
        FM_TRY(status);
    }
    return fm_check_values(templates.values, templates.rows * templates.columns,
                           "resulting template");
}

fm_status_t fm_pipeline_project(const fm_pipeline *pipeline, const fm_table *features, size_t views,
                                fm_progress progress, float *templates)
{
    const size_t total = features->row_count / views;
    const fm_matrix all = fm_matrix_view(templates, total, pipeline->template_length);
    for (size_t first = 0; first < total; first += FM_SAMPLES_AT_ONCE) {
        fm_arena scratch = {0};
        fm_table rows = fm_table_rows(*features, first * views, FM_SAMPLES_AT_ONCE * views);
        fm_status_t status = fm_table_fetch(&rows, FM_NO_PROGRESS, &scratch);
        if (status == FM_OK)
            status = project_branches(pipeline, &rows, views,
                                      fm_matrix_rows(all, first, rows.row_count / views));
        fm_arena_free(&scratch);
        FM_TRY(status);
        FM_TRY(fm_progress_report(progress, (double)first / (double)total));
    }
    return FM_OK;
}

fm_status_t fm_pipeline_project_matrix(const fm_pipeline *pipeline, fm_matrix features,
                                       size_t views, float *templates)
{
    fm_arena scratch = {0};
    const fm_table table = fm_table_of(features, &scratch);
    const fm_status_t status =
        table.rows ? fm_pipeline_project(pipeline, &table, views, FM_NO_PROGRESS, templates)
                   : FM_ERROR_MEMORY;
    fm_arena_free(&scratch);
    return status;
}

fm_status_t fm_pipeline_embed_face(const fm_pipeline *pipeline, const fm_image_t *image,
                                   const fm_faces_t *faces, size_t index, float *face_template)
{
    const size_t views = pipeline->views;
    /* Not zeroed, since it is large, and no branch reads what is not written. */
    float *features =
        fm_grow(NULL, &(size_t){0}, views * pipeline->feature_length, sizeof *features);
    if (!features)
        return FM_ERROR_MEMORY;
    fm_status_t status = fm_extractor_describe(pipeline->extractor, image, faces, index,
                                               fm_pipeline_request(pipeline), features);
    if (status == FM_OK)
        status = fm_pipeline_project_matrix(
            pipeline, fm_matrix_view(features, views, pipeline->feature_length), views,
            face_template);
    free(features);
    return status;
}

fm_status_t fm_pipeline_find(const fm_pipeline *pipeline, const fm_image_t *image,
                             fm_face_choice_t choice, const fm_options_t *options,
                             fm_faces_t **faces)
{
    FM_TRY(fm_pipeline_check_pictures(pipeline));
    const fm_extractor_t *extractor = pipeline->extractor;
    FM_TRY(fm_locator_find(&extractor->locator, image,
                           fm_extractor_query(extractor, choice, options), faces));
    return fm_require_face(*faces);
}

fm_status_t fm_pipeline_embed(const fm_pipeline *pipeline, const fm_image_t *image,
                              float *face_template)
{
    fm_faces_t *faces = NULL;
    fm_status_t status = fm_pipeline_find(pipeline, image, FM_FACE_LARGEST, NULL, &faces);
    if (status == FM_OK)
        status = fm_pipeline_embed_face(pipeline, image, faces, 0, face_template);
    free(faces);
    return status;
}

fm_status_t fm_model_embed(const fm_model_t *model, const fm_image_t *image, float *face_template,
                           size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(image);
    FM_REQUIRE(face_template);
    FM_TRY(fm_check_capacity(capacity, model->pipeline->template_length));
    return fm_pipeline_embed(model->pipeline, image, face_template);
}

fm_status_t fm_model_embed_face(const fm_model_t *model, const fm_image_t *image,
                                const fm_faces_t *faces, size_t index, float *face_template,
                                size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(image);
    FM_REQUIRE(faces);
    FM_REQUIRE(face_template);
    FM_TRY(fm_faces_check_index(faces, index));
    FM_TRY(fm_check_capacity(capacity, model->pipeline->template_length));
    FM_TRY(fm_pipeline_check_pictures(model->pipeline));
    FM_TRY(fm_faces_check_picture(faces, image));
    return fm_pipeline_embed_face(model->pipeline, image, faces, index, face_template);
}

fm_status_t fm_model_embed_vectors(const fm_model_t *model, const float *vectors, size_t count,
                                   size_t length, float *templates, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    if (count == 0)
        return FM_OK;
    FM_REQUIRE(vectors);
    FM_REQUIRE(templates);
    FM_TRY(fm_check_capacity(capacity, fm_product(count, model->pipeline->template_length)));
    FM_TRY(fm_pipeline_check_vectors(model->pipeline, vectors, count, length));
    return fm_pipeline_project_matrix(
        model->pipeline, fm_matrix_view((float *)vectors, count, length), 1, templates);
}

fm_status_t fm_model_extractor(const fm_model_t *model, fm_extractor_t **extractor)
{
    FM_ENTER_MAKING(extractor);
    FM_REQUIRE(model);
    FM_TRY(fm_pipeline_check_pictures(model->pipeline));
    *extractor = fm_extractor_retain(model->pipeline->extractor);
    return FM_OK;
}

fm_status_t fm_model_detect(const fm_model_t *model, const fm_image_t *image,
                            const fm_options_t *options, fm_faces_t **faces)
{
    FM_ENTER_MAKING(faces);
    FM_REQUIRE(model);
    FM_REQUIRE(image);
    FM_TRY(fm_pipeline_check_pictures(model->pipeline));
    const fm_locator *locator = &model->pipeline->extractor->locator;
    return fm_locator_detect(locator, image, fm_detect_settings_under(options, locator->detect),
                             faces);
}
