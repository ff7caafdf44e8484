/*
 * An RBM's reconstruction, w + U'Q, lies among the reduced features. It is carried back through
 * each map y = W (x - centre) gain of the reduction to the x nearest to the centre that gives y:
 * x = centre + W' (W W')^-1 y / gain.
 */
#include "model/pipeline.h"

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

/* Whether a branch is a reduction that can be undone, and then an RBM. */
static bool can_reconstruct(const fm_branch *branch)
{
    if (branch->stage_count < 2)
        return false;
    const fm_stage *reduction = &branch->stages[0], *rbm = &branch->stages[1];
    bool plain = reduction->activation == FM_ACTIVATE_NONE &&
                 reduction->normalization == FM_NORMALIZE_NONE && reduction->centre;
    for (const fm_map *map = reduction->maps; map < reduction->maps + reduction->map_count; map++)
        plain = plain && map->span_count == 1 && map->rows <= map->columns;
    return plain && rbm->visible_bias && rbm->map_count == 1 && rbm->maps->columns == rbm->inputs &&
           (rbm->maps->weights || rbm->maps->codes);
}

static fm_status_t reconstruct_branch(const fm_branch *branch, const float *vector,
                                      fm_arena *scratch, float *reconstruction)
{
    if (!can_reconstruct(branch))
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "only a model with metric=rbm and reduce.normalize=false reconstructs");
    /* Whatever kind of template the RBM gives, the reconstruction is from its posterior. */
    fm_stage stages[] = {branch->stages[0], branch->stages[1]};
    stages[1].activation = FM_ACTIVATE_SIGMOID;
    stages[1].normalization = FM_NORMALIZE_NONE;
    const fm_branch to_posterior = {.stages = stages};
    fm_matrix posterior = fm_matrix_view((float *)vector, 1, branch->input.length);
    FM_TRY(fm_branch_run(&to_posterior, FM_COUNT_OF(stages), scratch, &posterior));

    const fm_stage *rbm = &stages[1];
    const fm_matrix weights = weights_of(rbm->maps, scratch);
    float *visible = fm_arena_copy(scratch, rbm->visible_bias, rbm->inputs, sizeof *visible);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_multiply(1, posterior, FM_PLAIN, weights, FM_PLAIN, 1,
                fm_matrix_view(visible, 1, rbm->inputs));
    return invert_reduction(&stages[0], visible, scratch, reconstruction);
}

fm_status_t fm_model_reconstruct(const fm_model_t *model, const float *vector, size_t length,
                                 float *reconstruction, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(vector);
    FM_REQUIRE(reconstruction);
    FM_TRY(fm_model_check_vectors(model, vector, 1, length));
    FM_TRY(fm_check_capacity(capacity, length));

    fm_arena scratch = {0};
    float *result = FM_NEW(&scratch, float, length);
    fm_status_t status = result ? FM_OK : FM_ERROR_MEMORY;
    for (size_t b = 0; status == FM_OK && b < model->branch_count; b++) {
        const size_t offset = model->branches[b].input.offset;
        status =
            reconstruct_branch(&model->branches[b], vector + offset, &scratch, result + offset);
    }
    if (status == FM_OK)
        memcpy(reconstruction, result, length * sizeof *result);
    fm_arena_free(&scratch);
    return status;
}
