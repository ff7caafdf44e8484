/*
 * A filter is what one projection of a learner weighs each feature by. Up to the first activation a
 * branch is a chain of linear maps, but for the lengths that it normalises, so a row of the last of
 * those maps is carried back through the transposes of the others.
 */
#include "model/model.h"

#include <string.h>

static size_t projection_count(const fm_stage *stage)
{
    size_t count = stage->map_count ? 0 : stage->inputs;
    for (size_t m = 0; m < stage->map_count; m++)
        count += stage->maps[m].rows;
    return count;
}

/* How many stages lead up to the first activation. */
static size_t linear_depth(const fm_branch *branch)
{
    size_t depth = 0;
    while (depth < branch->stage_count && branch->stages[depth++].activation == FM_ACTIVATE_NONE)
        continue;
    return depth;
}

static size_t filter_count(const fm_branch *branch)
{
    const size_t depth = linear_depth(branch);
    return depth ? projection_count(&branch->stages[depth - 1]) : branch->input.length;
}

static float weight_at(const fm_map *map, size_t row, size_t column)
{
    if (map->codes)
        return (float)map->codes[row * map->columns + column] * map->steps[row];
    return map->weights ? map->weights[row * map->columns + column] : (float)(row == column);
}

static void add_row(const fm_map *map, size_t row, float factor, float *inputs)
{
    size_t column = 0;
    for (const fm_span *span = map->spans; span < map->spans + map->span_count; span++)
        for (size_t i = 0; i < span->length; i++)
            inputs[span->offset + i] += factor * weight_at(map, row, column++);
}

/* `inputs` starts as zeros. */
static void carry_back(const fm_stage *stage, const float *projections, float *inputs)
{
    if (stage->map_count == 0)
        memcpy(inputs, projections, stage->inputs * sizeof *inputs);
    for (const fm_map *map = stage->maps; map < stage->maps + stage->map_count; map++)
        for (size_t row = 0; row < map->rows; row++, projections++)
            if (*projections != 0)
                add_row(map, row, *projections, inputs);
    for (size_t i = 0; stage->gain && i < stage->inputs; i++)
        inputs[i] *= stage->gain[i];
}

static fm_status_t write_filter(const fm_branch *branch, size_t index, fm_arena *scratch,
                                float *weights)
{
    float *values = FM_NEW(scratch, float, filter_count(branch));
    if (!values)
        return FM_ERROR_MEMORY;
    values[index] = 1;
    for (size_t s = linear_depth(branch); s-- > 0;) {
        float *inputs = FM_NEW(scratch, float, branch->stages[s].inputs);
        if (!inputs)
            return FM_ERROR_MEMORY;
        carry_back(&branch->stages[s], values, inputs);
        values = inputs;
    }
    memcpy(weights + branch->input.offset, values, branch->input.length * sizeof *values);
    return FM_OK;
}

size_t fm_model_filter_count(const fm_model_t *model)
{
    size_t count = 0;
    for (size_t b = 0; model && b < model->pipeline->branch_count; b++)
        count += filter_count(&model->pipeline->branches[b]);
    return count;
}

fm_status_t fm_model_filter(const fm_model_t *model, size_t index, float *weights, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(weights);
    const size_t count = fm_model_filter_count(model);
    if (index >= count)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there is no filter %zu; the model has %zu", index,
                       count);
    FM_TRY(fm_check_capacity(capacity, model->pipeline->feature_length));
    const fm_branch *branch = model->pipeline->branches;
    while (index >= filter_count(branch))
        index -= filter_count(branch++);
    memset(weights, 0, model->pipeline->feature_length * sizeof *weights);
    fm_arena scratch = {0};
    const fm_status_t status = write_filter(branch, index, &scratch, weights);
    fm_arena_free(&scratch);
    return status;
}
