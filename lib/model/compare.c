/* From templates to distances, probabilities and decisions. */
#include "model/pipeline.h"

#include "kernels/dense.h"
#include "learn/labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

float fm_branch_distance(const fm_branch *branch, const float *first, const float *second)
{
    const fm_dense_kernels *kernels = fm_dense();
    const fm_span part = branch->output;
    return (branch->distance == FM_EUCLIDEAN ? kernels->squared_distance : kernels->chi_square)(
        first + part.offset, second + part.offset, part.length);
}

float fm_model_distance(const fm_model_t *model, const float *first, const float *second)
{
    float distance = 0;
    for (size_t b = 0; b < model->branch_count; b++)
        distance += fm_branch_distance(&model->branches[b], first, second);
    return distance;
}

static float measure_between(const void *model, const float *first, const float *second)
{
    return fm_model_distance(model, first, second);
}

fm_measure fm_model_measure(const fm_model_t *model)
{
    return (fm_measure){measure_between, model};
}

fm_status_t fm_model_check_template(const fm_model_t *model, const float *embedding, size_t length)
{
    if (length != model->template_length)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the model's templates have %zu values, not %zu",
                       model->template_length, length);
    return fm_check_values(embedding, length, "template");
}

/* A shorter template is near everybody, so it would let strangers in. */
fm_status_t fm_model_check_length(const fm_model_t *model, const float *embedding)
{
    const float least_share = 0.95F, rounding = 1e-3F;
    for (size_t b = 0; b < model->branch_count; b++) {
        const fm_branch *branch = &model->branches[b];
        const float *part = embedding + branch->output.offset;
        const float length = sqrtf(fm_dense()->dot(part, part, branch->output.length));
        if (branch->normalize && length < least_share * branch->scale - rounding)
            return FM_FAIL(FM_ERROR_ARGUMENT,
                           "the model did not make this template: its length is %g, not %g. Enrol "
                           "each photo's own template, and not their mean",
                           length, branch->scale);
    }
    return FM_OK;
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
    FM_TRY(fm_model_check_template(model, first, length));
    FM_TRY(fm_model_check_template(model, second, length));
    *distance = fm_model_distance(model, first, second);
    return FM_OK;
}

void fm_model_binary_code(const fm_model_t *model, const float *embedding, uint8_t *code)
{
    memset(code, 0, (model->template_length + 7) / 8);
    for (size_t i = 0; i < model->template_length; i++)
        code[i / 8] |= (uint8_t)((embedding[i] > model->midpoints[i]) << i % 8);
}

fm_status_t fm_model_binarize(const fm_model_t *model, const float *embedding, size_t length,
                              uint8_t *code, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(model);
    FM_REQUIRE(embedding);
    FM_REQUIRE(code);
    FM_TRY(fm_model_check_template(model, embedding, length));
    FM_TRY(fm_check_capacity(capacity, (length + 7) / 8));
    fm_model_binary_code(model, embedding, code);
    return FM_OK;
}

double fm_model_probability(const fm_model_t *model, double distance)
{
    return fm_calibration_probability(model ? model->calibration : NULL, distance);
}

fm_status_t fm_model_threshold(const fm_model_t *model, double rate, double *threshold)
{
    fm_enter();
    FM_REQUIRE(threshold);
    *threshold = NAN;
    FM_REQUIRE(model);
    return fm_calibration_pair_threshold(model->calibration, rate, threshold);
}

static fm_status_t compare_images(const fm_model_t *model, const fm_image_t *first,
                                  const fm_image_t *second, double *distance)
{
    float *embeddings = fm_alloc(2 * model->template_length, sizeof *embeddings);
    if (!embeddings)
        return FM_ERROR_MEMORY;
    float *other = embeddings + model->template_length;
    fm_status_t status =
        fm_error_context(fm_model_embed_image(model, first, embeddings, NULL), "the first picture");
    if (status == FM_OK)
        status = fm_error_context(fm_model_embed_image(model, second, other, NULL),
                                  "the second picture");
    if (status == FM_OK)
        *distance = fm_model_distance(model, embeddings, other);
    free(embeddings);
    return status;
}

fm_status_t fm_model_verify(const fm_model_t *model, const fm_image_t *first,
                            const fm_image_t *second, double rate, int *same, double *distance,
                            double *threshold)
{
    fm_enter();
    FM_REQUIRE(same);
    *same = 0;
    FM_REQUIRE(model);
    FM_REQUIRE(first);
    FM_REQUIRE(second);
    double measured = NAN, limit = NAN;
    FM_TRY(fm_calibration_pair_threshold(model->calibration, rate, &limit));
    FM_TRY(compare_images(model, first, second, &measured));
    *same = measured <= limit;
    if (distance)
        *distance = measured;
    if (threshold)
        *threshold = limit;
    return FM_OK;
}

/* The training people lie far apart, so a calibration on them accepts nearly every stranger. */
static fm_status_t warn_if_much_looser(const fm_calibration *before, const fm_calibration *after)
{
    if (!fm_calibration_is_measured(before))
        return FM_OK;
    const double rate = fmax(FM_DEFAULT_SEARCH_RATE, fmax(fm_calibration_finest_rate(before),
                                                          fm_calibration_finest_rate(after)));
    double threshold = 0, loose = 0;
    FM_TRY(fm_calibration_pair_threshold(after, rate, &threshold));
    FM_TRY(fm_calibration_pair_threshold(before, fmax(rate, fmin(10 * rate, 0.5)), &loose));
    if (threshold > loose)
        fm_warn("the new calibration accepts ten times as many strangers as the earlier one would. "
                "If these are people that the model was trained on, do not use it");
    return FM_OK;
}

static fm_status_t recalibrate(fm_model_t *copy, const fm_calibration *earlier,
                               fm_matrix embeddings, const char *const *labels,
                               fm_progress progress, fm_arena *scratch)
{
    fm_calibration_fold fold = {.measure = fm_model_measure(copy)};
    fold.unseen = (fm_dataset){fm_table_of(embeddings, scratch), embeddings.rows, 1};
    fold.unseen.people =
        fm_number_labels(labels, embeddings.rows, scratch, &fold.unseen.person_count);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_calibration_fit(&fold, 1, progress, &copy->arena, &copy->calibration));
    FM_TRY(warn_if_much_looser(earlier, copy->calibration));
    return fm_model_describe(copy);
}

/* A model that borrows everything from `model`, or from the one that that borrows from. */
static fm_model_t *borrowing_copy(const fm_model_t *model)
{
    fm_model_t *copy = fm_model_new();
    if (copy) {
        const size_t borrowed = offsetof(fm_model_t, calibration) - offsetof(fm_model_t, options);
        memcpy(&copy->options, &model->options, borrowed);
        copy->original = fm_model_retain(model->original ? model->original : model);
    }
    return copy;
}

fm_status_t fm_model_calibrate(const fm_model_t *model, const float *embeddings, size_t count,
                               size_t length, const char *const *labels, fm_progress_fn progress,
                               void *user, fm_model_t **calibrated)
{
    FM_ENTER_MAKING(calibrated);
    FM_REQUIRE(model);
    FM_REQUIRE(embeddings);
    FM_REQUIRE(labels);
    for (size_t i = 0; i < count; i++) {
        FM_REQUIRE(labels[i]);
        FM_TRY(fm_model_check_template(model, embeddings + i * length, length));
    }
    fm_model_t *copy = borrowing_copy(model);
    if (!copy)
        return FM_ERROR_MEMORY;
    fm_listener listener = {progress, user};
    fm_arena scratch = {0};
    const fm_status_t status =
        recalibrate(copy, model->calibration, fm_matrix_view((float *)embeddings, count, length),
                    labels, (fm_progress){&listener, "calibrating", 0, 1}, &scratch);
    fm_arena_free(&scratch);
    return fm_model_hand_over(status, copy, calibrated);
}
