/*
 * An RBM's reconstruction, w + U'Q, lies among the reduced features. It is carried back through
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

static fm_status_t reconstruct_branch(const fm_branch *branch, const float *vector,
                                      fm_arena *scratch, float *reconstruction)
{
    const bool reduces = branch->stage_count > 1 && can_invert(&branch->stages[0]);
    if (branch->stage_count == 0 || !is_rbm(&branch->stages[reduces]))
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "only a model with metric=rbm and reduce.normalize=false reconstructs");
    fm_matrix values = fm_matrix_view((float *)vector, 1, branch->input.length);
    FM_TRY(fm_stages_run(branch->stages, reduces, scratch, &values));

    /* Whatever kind of template the RBM gives, the reconstruction is from its posterior. */
    fm_stage rbm = branch->stages[reduces];
    rbm.activation = FM_ACTIVATE_SIGMOID;
    rbm.normalization = FM_NORMALIZE_NONE;
    FM_TRY(fm_stages_run(&rbm, 1, scratch, &values));
    const fm_matrix weights = weights_of(rbm.maps, scratch);
    float *visible = fm_arena_copy(scratch, rbm.visible_bias, rbm.inputs, sizeof *visible);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_multiply(1, values, FM_PLAIN, weights, FM_PLAIN, 1, fm_matrix_view(visible, 1, rbm.inputs));
    if (reduces)
        return invert_reduction(branch->stages, visible, scratch, reconstruction);
    memcpy(reconstruction, visible, rbm.inputs * sizeof *visible);
    return FM_OK;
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
    FM_TRY(fm_blas_start());

    fm_arena scratch = {0};
    float *result = fm_arena_copy(&scratch, vector, length, sizeof *vector);
    fm_status_t status = result ? FM_OK : FM_ERROR_MEMORY;
    for (size_t b = 0; status == FM_OK && b < model->pipeline->branch_count; b++) {
        const fm_branch *branch = &model->pipeline->branches[b];
        const size_t offset = branch->input.offset;
        if (branch->stage_count != 1 || branch->stages->kind < FM_STAGE_KEEP)
            status = reconstruct_branch(branch, vector + offset, &scratch, result + offset);
        else if (b == 0)
            fm_warn("training kept the vectors and no RBM, so each is its own reconstruction; "
                    "train with baseline=off");
    }
    if (status == FM_OK)
        memcpy(reconstruction, result, length * sizeof *result);
    fm_arena_free(&scratch);
    return status;
}
