/*
 * An RBM's posteriors, and the way back from them.
 *
 * Its reconstruction, w + U'Q, lies among the reduced features. It is carried back through
 * each map y = W (x - centre) gain of the reduction to the x nearest to the centre that gives y:
 * x = centre + W' (W W')^-1 y / gain.
 */
#include "model/model.h"

#include <string.h>

/* A map's weights as floats; NULL if the arena fails. */
static fm_matrix weights_of(const fm_map *map, fm_arena *arena)
{
    if (!map->codes)
        return fm_map_matrix(map);
    const fm_matrix weights = fm_matrix_new(arena, map->rows, map->columns);
    for (size_t i = 0; weights.values && i < map->rows * map->columns; i++)
        weights.values[i] = (float)map->codes[i] * map->steps[i / map->columns];
    return weights;
}

/* Destroys `reduced`. */
static fm_status_t invert_map(const fm_map *map, float *reduced, fm_arena *scratch, float *features)
{
    if (!map->weights && !map->codes) {
        memcpy(features, reduced, map->rows * sizeof *features);
        return FM_OK;
    }
    const fm_matrix weights = weights_of(map, scratch);
    const fm_matrix gram = fm_matrix_new(scratch, map->rows, map->rows);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    const fm_matrix coefficients = fm_matrix_view(reduced, 1, map->rows);
    fm_multiply_self(1, weights, FM_PLAIN, 0, gram);
    FM_TRY(fm_solve(gram, coefficients));
    fm_multiply(1, coefficients, FM_PLAIN, weights, FM_PLAIN, 0,
                fm_matrix_view(features, 1, map->columns));
    return FM_OK;
}

static fm_status_t invert_reduction(const fm_stage *stage, float *reduced, fm_arena *scratch,
                                    float *features)
{
    for (const fm_map *map = stage->maps; map < stage->maps + stage->map_count; map++) {
        FM_TRY(invert_map(map, reduced, scratch, features + map->spans[0].offset));
        reduced += map->rows;
    }
    for (size_t i = 0; i < stage->inputs; i++)
        features[i] = features[i] / (stage->gain ? stage->gain[i] : 1) + stage->centre[i];
    return FM_OK;
}

static bool can_invert(const fm_stage *reduction)
{
    bool plain = reduction->activation == FM_ACTIVATE_NONE &&
                 reduction->normalization == FM_NORMALIZE_NONE && reduction->centre;
    for (size_t m = 0; m < reduction->map_count; m++)
        plain &= reduction->maps[m].span_count == 1 &&
                 reduction->maps[m].rows <= reduction->maps[m].columns;
    return plain;
}

static bool is_rbm(const fm_stage *stage)
{
    return stage->visible_bias && stage->map_count == 1 && stage->maps->columns == stage->inputs &&
           (stage->maps->weights || stage->maps->codes);
}

/* NULL unless it is the first stage, or follows a reduction. */
static const fm_stage *rbm_of(const fm_branch *branch)
{
    for (size_t s = 0; s < FM_MIN(branch->stage_count, 2); s++)
        if (is_rbm(&branch->stages[s]))
            return &branch->stages[s];
    return NULL;
}

static size_t hidden_count(const fm_branch *branch)
{
    const fm_stage *rbm = rbm_of(branch);
    return rbm ? rbm->maps->rows : 0;
}

/* Whatever kind of template the RBM gives. */
static fm_status_t infer(const fm_branch *branch, const float *vector, fm_arena *scratch,
                         float *posteriors)
{
    fm_matrix values =
        fm_matrix_view((float *)vector + branch->input.offset, 1, branch->input.length);
    FM_TRY(
        fm_stages_run(branch->stages, (size_t)(rbm_of(branch) - branch->stages), scratch, &values));
    fm_stage rbm = *rbm_of(branch);
    rbm.activation = FM_ACTIVATE_SIGMOID;
    rbm.normalization = FM_NORMALIZE_NONE;
    FM_TRY(fm_stages_run(&rbm, 1, scratch, &values));
    memcpy(posteriors, values.values, values.columns * sizeof *posteriors);
    return FM_OK;
}

static fm_status_t infer_all(const fm_pipeline *pipeline, const float *vector, fm_arena *scratch,
                             float *posteriors)
{
    for (size_t b = 0; b < pipeline->branch_count; b++) {
        const fm_branch *branch = &pipeline->branches[b];
        if (rbm_of(branch))
            FM_TRY(infer(branch, vector, scratch, posteriors));
        posteriors += hidden_count(branch);
    }
    return FM_OK;
}

static fm_status_t reconstruct_branch(const fm_branch *branch, const float *posteriors,
                                      fm_arena *scratch, float *reconstruction)
{
    const fm_stage *rbm = rbm_of(branch);
    const bool reduces = rbm != branch->stages;
    if (!rbm || (reduces && !can_invert(branch->stages)))
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "only a model with metric=rbm and reduce.normalize=false reconstructs");
    const fm_matrix weights = weights_of(rbm->maps, scratch);
    float *visible = fm_arena_copy(scratch, rbm->visible_bias, rbm->inputs, sizeof *visible);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_multiply(1, fm_matrix_view((float *)posteriors, 1, weights.rows), FM_PLAIN, weights,
                FM_PLAIN, 1, fm_matrix_view(visible, 1, rbm->inputs));
    if (reduces)
        return invert_reduction(branch->stages, visible, scratch, reconstruction);
    memcpy(reconstruction, visible, rbm->inputs * sizeof *visible);
    return FM_OK;
}

/* What only a baseline branch reads stays as it is in `features`. */
static fm_status_t reconstruct_all(const fm_pipeline *pipeline, const float *posteriors,
                                   fm_arena *scratch, float *features)
{
    FM_TRY(fm_blas_start());
    for (size_t b = 0; b < pipeline->branch_count; b++) {
        const fm_branch *branch = &pipeline->branches[b];
        if (branch->stage_count != 1 || branch->stages->kind < FM_STAGE_KEEP)
            FM_TRY(
                reconstruct_branch(branch, posteriors, scratch, features + branch->input.offset));
        else if (b == 0)
            fm_warn("training kept the vectors and no RBM, so each is its own reconstruction; "
                    "train with baseline=off");
        posteriors += hidden_count(branch);
    }
    return FM_OK;
}

size_t fm_model_hidden_count(const fm_model_t *model)
{
    size_t count = 0;
    for (size_t b = 0; model && b < model->pipeline->branch_count; b++)
        count += hidden_count(&model->pipeline->branches[b]);
    return count;
}

static fm_status_t check_has_rbm(const fm_model_t *model)
{
    if (fm_model_hidden_count(model) == 0)
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "the model has no RBM; train with metric=rbm and baseline=off");
    return FM_OK;
}

fm_status_t fm_model_posteriors(const fm_model_t *model, const float *vector, size_t length,
                                float *posteriors, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(vector);
    FM_REQUIRE(posteriors);
    FM_TRY(check_has_rbm(model));
    FM_TRY(fm_pipeline_check_vectors(model->pipeline, vector, 1, length));
    FM_TRY(fm_check_capacity(capacity, fm_model_hidden_count(model)));
    fm_arena scratch = {0};
    const fm_status_t status = infer_all(model->pipeline, vector, &scratch, posteriors);
    fm_arena_free(&scratch);
    return status;
}

fm_status_t fm_model_reconstruct(const fm_model_t *model, const float *vector, size_t length,
                                 float *reconstruction, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(vector);
    FM_REQUIRE(reconstruction);
    FM_TRY(fm_pipeline_check_vectors(model->pipeline, vector, 1, length));
    FM_TRY(fm_check_capacity(capacity, length));

    fm_arena scratch = {0};
    float *result = fm_arena_copy(&scratch, vector, length, sizeof *vector);
    float *posteriors = FM_NEW(&scratch, float, fm_model_hidden_count(model));
    fm_status_t status =
        scratch.failed ? FM_ERROR_MEMORY : infer_all(model->pipeline, vector, &scratch, posteriors);
    if (status == FM_OK)
        status = reconstruct_all(model->pipeline, posteriors, &scratch, result);
    if (status == FM_OK)
        memcpy(reconstruction, result, length * sizeof *result);
    fm_arena_free(&scratch);
    return status;
}

static fm_status_t check_posteriors(const fm_model_t *model, const float *posteriors, size_t count)
{
    FM_TRY(check_has_rbm(model));
    if (count != fm_model_hidden_count(model))
        return FM_FAIL(FM_ERROR_ARGUMENT, "the model has %zu posteriors and %zu features, not %zu",
                       fm_model_hidden_count(model), model->pipeline->feature_length, count);
    for (size_t i = 0; i < count; i++)
        if (!(posteriors[i] >= 0 && posteriors[i] <= 1))
            return FM_FAIL(FM_ERROR_ARGUMENT,
                           "posterior %zu is %g; give probabilities, and not a template", i,
                           posteriors[i]);
    return FM_OK;
}

fm_status_t fm_model_reconstruct_posteriors(const fm_model_t *model, const float *posteriors,
                                            size_t count, float *reconstruction, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(posteriors);
    FM_REQUIRE(reconstruction);
    const size_t length = model->pipeline->feature_length;
    FM_TRY(check_posteriors(model, posteriors, count));
    FM_TRY(fm_check_capacity(capacity, length));

    fm_arena scratch = {0};
    float *result = FM_NEW(&scratch, float, length);
    const fm_status_t status =
        result ? reconstruct_all(model->pipeline, posteriors, &scratch, result) : FM_ERROR_MEMORY;
    if (status == FM_OK)
        memcpy(reconstruction, result, length * sizeof *result);
    fm_arena_free(&scratch);
    return status;
}
