/* A model with the same pipeline, and a calibration on the caller's own people. */
#include "model/model.h"

#include "learn/labels.h"

#include <math.h>

/* Of the strangers that are accepted. A few dozen new people can exceed it by chance. */
static const double MOST_LOOSENING = 2;

/* The training people lie far apart, even in new photos, so a calibration on them is too loose. */
static fm_status_t warn_if_much_looser(const fm_calibration *before, const fm_calibration *after)
{
    if (!fm_calibration_is_measured(before))
        return FM_OK;
    const double rate = fmax(FM_DEFAULT_SEARCH_RATE, fmax(fm_calibration_finest_rate(before),
                                                          fm_calibration_finest_rate(after)));
    double threshold = 0;
    FM_TRY(fm_calibration_pair_threshold(after, rate, &threshold));
    const double loosening = fm_calibration_rate(before, threshold) / rate;
    if (loosening > MOST_LOOSENING)
        fm_warn(
            "the new calibration accepts %.1f times as many strangers as the earlier one would. "
            "If these are people that the model was trained on, do not use it",
            loosening);
    return FM_OK;
}

fm_status_t fm_model_recalibrate(fm_model_t *copy, const fm_model_t *earlier,
                                 const fm_dataset *templates, fm_progress progress)
{
    const fm_calibration_fold fold = {*templates, .measure = fm_pipeline_measure(copy->pipeline)};
    FM_TRY(fm_calibration_fit(&fold, 1, earlier->calibration, progress, &copy->arena,
                              &copy->calibration));
    FM_TRY(warn_if_much_looser(earlier->calibration, copy->calibration));
    /* What all of these pictures share is in the calibration now, and must not count twice. */
    if (earlier->degradation)
        FM_TRY(fm_degradation_recentre(earlier->degradation, &fold.unseen.table, fold.measure,
                                       &copy->arena, &copy->degradation));
    return fm_crowding_fit(&fold.unseen, fold.measure, &copy->arena, &copy->crowding);
}

static fm_status_t recalibrate(fm_model_t *copy, const fm_model_t *earlier, fm_matrix templates,
                               const char *const *labels, fm_progress progress, fm_arena *scratch)
{
    fm_dataset people = {fm_table_of(templates, scratch), templates.rows, 1};
    people.people = fm_number_labels(labels, templates.rows, scratch, &people.person_count);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_model_recalibrate(copy, earlier, &people, progress));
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
    fm_model_t *copy = fm_model_new(model->pipeline);
    if (!copy)
        return FM_ERROR_MEMORY;
    fm_listener listener = {progress, user};
    fm_arena scratch = {0};
    const fm_status_t status =
        recalibrate(copy, model, fm_matrix_view((float *)templates, count, length), labels,
                    (fm_progress){&listener, "calibrating", 0, 1}, &scratch);
    fm_arena_free(&scratch);
    return fm_model_hand_over(status, copy, calibrated);
}
