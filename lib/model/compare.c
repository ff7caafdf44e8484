/* From templates to distances and binary codes. */
#include "model/model.h"

#include "core/text.h"
#include "kernels/dense.h"

#include <math.h>
#include <string.h>

float fm_branch_distance(const fm_branch *branch, const float *first, const float *second)
{
    const fm_dense_kernels *kernels = fm_dense();
    const fm_span part = branch->output;
    return (branch->distance == FM_DISTANCE_EUCLIDEAN
                ? kernels->squared_distance
                : kernels->chi_square)(first + part.offset, second + part.offset, part.length);
}

float fm_pipeline_distance(const fm_pipeline *pipeline, const float *first, const float *second)
{
    float distance = 0;
    for (size_t b = 0; b < pipeline->branch_count; b++)
        distance += fm_branch_distance(&pipeline->branches[b], first, second);
    return distance;
}

static float measure_between(const void *pipeline, const float *first, const float *second)
{
    return fm_pipeline_distance(pipeline, first, second);
}

fm_measure fm_pipeline_measure(const fm_pipeline *pipeline)
{
    return (fm_measure){measure_between, pipeline};
}

void fm_pipeline_binary_code(const fm_pipeline *pipeline, const float *face_template, uint8_t *code)
{
    memset(code, 0, (pipeline->template_length + 7) / 8);
    for (size_t i = 0; i < pipeline->template_length; i++)
        code[i / 8] |= (uint8_t)((face_template[i] > pipeline->midpoints[i]) << i % 8);
}

fm_status_t fm_model_compare(const fm_model_t *model, const float *first, const float *second,
                             size_t length, double *distance)
{
    fm_enter();
    FM_REQUIRE(distance);
    *distance = NAN;
    FM_REQUIRE(model);
    FM_REQUIRE(first);
    FM_REQUIRE(second);
    FM_TRY(fm_pipeline_check_template(model->pipeline, first, length));
    FM_TRY(fm_pipeline_check_template(model->pipeline, second, length));
    *distance = fm_pipeline_distance(model->pipeline, first, second);
    return FM_OK;
}

static fm_status_t check_set(const fm_pipeline *pipeline, const char *name, const float *templates,
                             size_t count, size_t length)
{
    for (size_t row = 0; row < count; row++) {
        const fm_status_t status =
            fm_pipeline_check_template(pipeline, templates + row * length, length);
        if (status != FM_OK) {
            char context[sizeof "row 18446744073709551615 of the second set"];
            fm_format(context, sizeof context, "row %zu of the %s set", row, name);
            return fm_error_context(status, context);
        }
    }
    return FM_OK;
}

fm_status_t fm_model_distances(const fm_model_t *model, const float *first, size_t first_count,
                               const float *second, size_t second_count, size_t length,
                               float *distances, size_t capacity)
{
    enum { CACHED_ROWS = 64 };
    fm_enter();
    FM_REQUIRE(model);
    if (first_count == 0 || second_count == 0)
        return FM_OK;
    FM_REQUIRE(first);
    FM_REQUIRE(second);
    FM_REQUIRE(distances);
    FM_TRY(fm_check_capacity(capacity, fm_product(first_count, second_count)));
    FM_TRY(check_set(model->pipeline, "first", first, first_count, length));
    FM_TRY(check_set(model->pipeline, "second", second, second_count, length));
    for (size_t left = 0; left < second_count; left += CACHED_ROWS)
        for (size_t i = 0; i < first_count; i++)
            for (size_t j = left; j < FM_MIN(left + CACHED_ROWS, second_count); j++)
                distances[i * second_count + j] =
                    fm_pipeline_distance(model->pipeline, first + i * length, second + j * length);
    return FM_OK;
}

fm_status_t fm_model_binarize(const fm_model_t *model, const float *face_template, size_t length,
                              uint8_t *code, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(face_template);
    FM_REQUIRE(code);
    FM_TRY(fm_pipeline_check_template(model->pipeline, face_template, length));
    FM_TRY(fm_check_capacity(capacity, (length + 7) / 8));
    fm_pipeline_binary_code(model->pipeline, face_template, code);
    return FM_OK;
}
