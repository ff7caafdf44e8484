#include "learn/stage.h"

#include "kernels/dense.h"
#include "kernels/loops.h"

#include <math.h>
#include <string.h>

/* Rows that go through BLAS at once. */
enum { TRANSFORM_ROWS = 256 };

typedef enum { FIXED_ORDER, BY_BLAS } arithmetic;

/* Space for one map's inputs and sums, for each row of a batch. */
typedef struct {
    float *gathered, *sums;
} workspace;

fm_map fm_map_new(fm_arena *arena, const fm_span *spans, size_t span_count, size_t rows)
{
    fm_map map = {.span_count = span_count, .rows = rows};
    for (size_t i = 0; i < span_count; i++)
        map.columns += spans[i].length;
    map.spans = fm_arena_copy(arena, spans, span_count, sizeof *spans);
    map.weights = FM_NEW_MATRIX(arena, float, rows, map.columns);
    return map;
}

size_t fm_map_outputs(const fm_stage *stage, const fm_map *map)
{
    return stage->activation == FM_ACTIVATE_POOL ? map->rows / 2 : map->rows;
}

size_t fm_stage_outputs(const fm_stage *stage)
{
    size_t outputs = stage->map_count ? 0 : stage->inputs;
    for (size_t m = 0; m < stage->map_count; m++)
        outputs += fm_map_outputs(stage, &stage->maps[m]);
    return outputs;
}

size_t fm_stage_weight_count(const fm_stage *stage)
{
    size_t count = 0;
    for (const fm_map *map = stage->maps; map && map < stage->maps + stage->map_count; map++)
        count += map->weights || map->codes ? map->rows * map->columns : 0;
    return count;
}

void fm_normalize(float *values, size_t length)
{
    const float norm = sqrtf(fm_dense()->dot(values, values, length));
    const float factor = norm > 1e-18F ? 1 / norm : 1;
    for (size_t i = 0; i < length; i++)
        values[i] *= factor;
}

static void read_span(const fm_stage *stage, const fm_table *inputs, size_t row, fm_span span,
                      float *values)
{
    if (inputs->packed)
        fm_table_read(inputs, row, span, values);
    const float *source =
        inputs->packed ? values : (const float *)inputs->rows[row] + inputs->skipped + span.offset;
    fm_loops()->standardize(source, stage->centre ? stage->centre + span.offset : NULL,
                            stage->gain ? stage->gain + span.offset : NULL, values, span.length);
}

static void project(const fm_map *map, fm_matrix gathered, arithmetic how, fm_matrix sums)
{
    const fm_projection job = {map->rows,       map->columns, gathered.rows,
                               gathered.values, sums.values,  sums.stride};
    if (map->codes)
        fm_dense()->project_codes(map->codes, &job);
    else if (!map->weights)
        memcpy(sums.values, gathered.values, gathered.rows * map->columns * sizeof(float));
    else if (how == FIXED_ORDER)
        fm_dense()->project(map->weights, &job);
    else
        fm_multiply(1, gathered, FM_PLAIN, fm_map_matrix(map), FM_TRANSPOSED, 0, sums);
}

static void activate(const fm_stage *stage, const fm_map *map, float *sums, float *outputs)
{
    if (map->steps)
        for (size_t i = 0; i < map->rows; i++)
            sums[i] *= map->steps[i];
    if (map->bias)
        for (size_t i = 0; i < map->rows; i++)
            sums[i] += map->bias[i];

    const size_t count = fm_map_outputs(stage, map);
    switch (stage->activation) {
    case FM_ACTIVATE_SIGMOID:
        fm_dense()->sigmoid(sums, outputs, count);
        break;
    case FM_ACTIVATE_POOL:
        for (size_t i = 0; i < count; i++)
            outputs[i] = fm_pool(sums[2 * i], sums[2 * i + 1]);
        break;
    case FM_ACTIVATE_STEP:
        for (size_t i = 0; i < count; i++)
            outputs[i] = sums[i] > 0 ? 1 : 0;
        break;
    default:
        memcpy(outputs, sums, count * sizeof *outputs);
    }
    if (stage->normalization == FM_NORMALIZE_MAPS)
        fm_normalize(outputs, count);
}

static void run_map(const fm_stage *stage, const fm_map *map, const fm_table *inputs, size_t first,
                    arithmetic how, workspace buffers, fm_matrix outputs)
{
    const fm_matrix gathered = fm_matrix_view(buffers.gathered, outputs.rows, map->columns);
    const fm_matrix sums = fm_matrix_view(buffers.sums, outputs.rows, map->rows);
    for (size_t row = 0; row < outputs.rows; row++) {
        float *next = fm_row(gathered, row);
        for (size_t s = 0; s < map->span_count; next += map->spans[s++].length)
            read_span(stage, inputs, first + row, map->spans[s], next);
    }
    project(map, gathered, how, sums);
    for (size_t row = 0; row < outputs.rows; row++)
        activate(stage, map, fm_row(sums, row), fm_row(outputs, row));
}

/* Fills `outputs` from as many rows of the table, starting with row `first`. */
static void run_stage(const fm_stage *stage, const fm_table *inputs, size_t first, arithmetic how,
                      workspace buffers, fm_matrix outputs)
{
    size_t column = 0;
    for (size_t m = 0; m < stage->map_count; m++) {
        const size_t width = fm_map_outputs(stage, &stage->maps[m]);
        run_map(stage, &stage->maps[m], inputs, first, how, buffers,
                fm_matrix_columns(outputs, column, width));
        column += width;
    }
    for (size_t row = 0; row < outputs.rows; row++) {
        if (stage->map_count == 0)
            read_span(stage, inputs, first + row, (fm_span){0, stage->inputs},
                      fm_row(outputs, row));
        if (stage->normalization == FM_NORMALIZE_WHOLE)
            fm_normalize(fm_row(outputs, row), outputs.columns);
    }
}

static workspace workspace_new(const fm_stage *stage, size_t batch, fm_arena *arena)
{
    size_t rows = 0, columns = 0;
    for (size_t m = 0; m < stage->map_count; m++) {
        rows = FM_MAX(rows, stage->maps[m].rows);
        columns = FM_MAX(columns, stage->maps[m].columns);
    }
    float *gathered = FM_NEW_MATRIX(arena, float, batch, columns);
    return (workspace){gathered, FM_NEW_MATRIX(arena, float, batch, rows)};
}

fm_status_t fm_stage_apply(const fm_stage *stage, const fm_table *inputs, fm_arena *arena,
                           fm_matrix *outputs)
{
    const workspace buffers = workspace_new(stage, inputs->row_count, arena);
    *outputs = fm_matrix_new(arena, inputs->row_count, fm_stage_outputs(stage));
    if (arena->failed)
        return FM_ERROR_MEMORY;
    run_stage(stage, inputs, 0, FIXED_ORDER, buffers, *outputs);
    return FM_OK;
}

fm_status_t fm_stage_transform(const fm_stage *stage, const fm_table *inputs, fm_progress progress,
                               fm_arena *arena, fm_matrix *outputs)
{
    const size_t total = inputs->row_count;
    fm_arena scratch = {0};
    const workspace buffers = workspace_new(stage, FM_MIN(total, TRANSFORM_ROWS), &scratch);
    *outputs = fm_matrix_new(arena, total, fm_stage_outputs(stage));
    fm_status_t status = scratch.failed || arena->failed ? FM_ERROR_MEMORY : FM_OK;
    for (size_t first = 0; status == FM_OK && first < total; first += TRANSFORM_ROWS) {
        run_stage(stage, inputs, first, BY_BLAS, buffers,
                  fm_matrix_rows(*outputs, first, FM_MIN(total - first, TRANSFORM_ROWS)));
        status = fm_progress_report(progress, (double)first / (double)total);
    }
    fm_arena_free(&scratch);
    return status;
}

static float quantize_row(const float *weights, size_t count, int8_t *codes)
{
    float largest = 1e-30F;
    for (size_t i = 0; i < count; i++)
        largest = FM_MAX(largest, fabsf(weights[i]));
    const float step = largest / INT8_MAX;
    for (size_t i = 0; i < count; i++)
        codes[i] = (int8_t)lrintf(weights[i] / step);
    return step;
}

fm_status_t fm_stage_quantize(fm_stage *stage, fm_arena *arena)
{
    for (size_t m = 0; m < stage->map_count; m++) {
        fm_map *map = &stage->maps[m];
        if (!map->weights)
            continue;
        map->codes = FM_NEW_MATRIX(arena, int8_t, map->rows, map->columns);
        map->steps = FM_NEW(arena, float, map->rows);
        if (arena->failed)
            return FM_ERROR_MEMORY;
        for (size_t row = 0; row < map->rows; row++)
            map->steps[row] = quantize_row(map->weights + row * map->columns, map->columns,
                                           map->codes + row * map->columns);
        map->weights = NULL;
    }
    return FM_OK;
}
