/* A model with the same pipeline, and a calibration on the caller's own people or the original one.
 */
#include "model/model.h"

#include "learn/labels.h"

#include <math.h>
#include <stdlib.h>

/* Of the strangers that are accepted. A few dozen new people can exceed it by chance. */
static const double MOST_LOOSENING = 2;

/* The training people lie far apart, even in new photos, so a calibration on them is too loose. */
static void warn_if_much_looser(const fm_calibration *before, const fm_calibration *after)
{
    if (!before)
        return;
    const double rate = fmax(FM_DEFAULT_SEARCH_RATE, fmax(fm_calibration_finest_rate(before),
                                                          fm_calibration_finest_rate(after)));
    const double loosening =
        fm_calibration_rate(before, fm_calibration_quantile(after, rate)) / rate;
    if (loosening > MOST_LOOSENING)
        fm_warn(
            "the new calibration accepts %.1f times as many strangers as the earlier one would. "
            "If these are people that the model was trained on, do not use it",
            loosening);
}

static fm_status_t calibrate_scores(fm_model_t *copy, const fm_dataset *people,
                                    fm_progress progress)
{
    fm_decider *decider = &copy->decider;
    fm_normalizer *normalizers = fm_alloc(people->samples, sizeof *normalizers);
    if (!normalizers)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < people->samples; row++)
        normalizers[row] = fm_normalizer_of(decider->reference, people->table.rows[row]);
    const fm_status_t status = fm_calibrate_scores(people, normalizers, decider->plain, progress,
                                                   &copy->arena, &decider->calibration);
    free(normalizers);
    return status;
}

fm_status_t fm_model_recalibrate(fm_model_t *copy, const fm_dataset *templates,
                                 fm_progress progress)
{
    const fm_decider earlier = copy->decider;
    fm_decider *decider = &copy->decider;
    if (!copy->original.calibration)
        copy->original = earlier;
    const size_t steps = decider->reference ? 2 : 1;
    const fm_calibration_fold fold = {*templates, .measure = decider->measure};
    FM_TRY(fm_calibration_fit(&fold, 1, earlier.plain, fm_progress_step(progress, 0, steps),
                              &copy->arena, &decider->plain));
    warn_if_much_looser(earlier.plain, decider->plain);
    decider->calibration = decider->plain;
    decider->margin = 0;
    if (decider->reference)
        FM_TRY(calibrate_scores(copy, templates, fm_progress_step(progress, 1, steps)));
    /*
     * The degradation that all these pictures share is now part of the calibration, so it must not
     * be counted a second time.
     */
    return earlier.degradation ? fm_degradation_recentre(earlier.degradation, &templates->table,
                                                         &copy->arena, &decider->degradation)
                               : FM_OK;
}

static fm_status_t recalibrate(fm_model_t *copy, fm_matrix templates, const char *const *labels,
                               fm_progress progress, fm_arena *scratch)
{
    fm_dataset people = {fm_table_of(templates, scratch), templates.rows, 1};
    people.people = fm_number_labels(labels, templates.rows, scratch, &people.person_count);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_model_recalibrate(copy, &people, progress));
    return fm_model_describe(copy);
}

fm_status_t fm_model_calibrate(const fm_model_t *model, const float *templates, size_t count,
                               size_t length, const char *const *labels, fm_progress_fn progress,
                               void *user, fm_model_t **calibrated)
{
    FM_ENTER_MAKING(calibrated);
    FM_REQUIRE(model);
    FM_REQUIRE(templates);
    FM_REQUIRE(labels);
    for (size_t i = 0; i < count; i++) {
        FM_REQUIRE(labels[i]);
        FM_TRY(fm_pipeline_check_own(model->pipeline, templates + i * length, length));
    }
    fm_model_t *copy = fm_model_copy(model);
    if (!copy)
        return FM_ERROR_MEMORY;
    fm_listener listener = {progress, user};
    fm_arena scratch = {0};
    const fm_status_t status =
        recalibrate(copy, fm_matrix_view((float *)templates, count, length), labels,
                    (fm_progress){&listener, "calibrating", 0, 1}, &scratch);
    fm_arena_free(&scratch);
    return fm_model_hand_over(status, copy, calibrated);
}

fm_status_t fm_model_restore_calibration(const fm_model_t *model, fm_model_t **restored)
{
    FM_ENTER_MAKING(restored);
    FM_REQUIRE(model);
    if (!model->original.calibration)
        return FM_FAIL(FM_ERROR_CALIBRATION, "the model keeps no earlier calibration to restore");
    fm_model_t *copy = fm_model_copy(model);
    if (!copy)
        return FM_ERROR_MEMORY;
    copy->decider = model->original;
    copy->original = (fm_decider){0};
    return fm_model_hand_over(fm_model_describe(copy), copy, restored);
}
