/* From a pair to a probability and a decision. */
#include "model/liveness.h"

#include <math.h>
#include <stdlib.h>

double fm_model_probability(const fm_model_t *model, double distance)
{
    return model
               ? fm_calibration_probability(fm_decider_fixed(&model->decider).calibration, distance)
               : NAN;
}

fm_status_t fm_model_threshold(const fm_model_t *model, double rate, double *threshold)
{
    fm_enter();
    FM_REQUIRE(threshold);
    *threshold = NAN;
    FM_REQUIRE(model);
    const fm_decider fixed = fm_decider_fixed(&model->decider);
    fm_thresholds thresholds;
    FM_TRY(fm_pair_thresholds(&fixed, rate, &thresholds));
    *threshold = thresholds.cautious;
    return FM_OK;
}

static fm_verdict_t judge(const fm_decider *decider, const float *first, const float *second,
                          fm_thresholds thresholds)
{
    const double distance = decider->measure.between(decider->measure.context, first, second);
    const fm_verdict_t verdict =
        fm_decide_pair(decider, (fm_trial){first, second, distance, thresholds});
    if (!fm_verdict_same(&verdict) && distance <= verdict.threshold + verdict.degraded)
        fm_warn("the two faces are not accepted as one person, since they are degraded alike "
                "(blurred, dark, covered or the like), and strangers then look the same; use a "
                "better picture for at least one");
    if (isinf(thresholds.score))
        fm_warn("a false-accept rate of 1 is 100%%, and calls every pair the same; 1%% is 0.01");
    return verdict;
}

fm_status_t fm_model_verify_templates(const fm_model_t *model, const float *first,
                                      const float *second, size_t length, double rate,
                                      const fm_options_t *options, fm_verdict_t **verdict)
{
    FM_ENTER_MAKING(verdict);
    FM_REQUIRE(model);
    FM_REQUIRE(first);
    FM_REQUIRE(second);
    FM_TRY(fm_refuse_live(options));
    FM_TRY(fm_pipeline_check_own(model->pipeline, first, length));
    FM_TRY(fm_pipeline_check_own(model->pipeline, second, length));
    const fm_decider decider = fm_model_decider(model, options);
    fm_thresholds thresholds;
    FM_TRY(fm_pair_thresholds(&decider, rate, &thresholds));
    *verdict = fm_alloc(1, sizeof **verdict);
    if (!*verdict)
        return FM_ERROR_MEMORY;
    **verdict = judge(&decider, first, second, thresholds);
    return FM_OK;
}

/* The check is optional. */
static fm_status_t embed_and_check(const fm_model_t *model, const fm_liveness_check *check,
                                   const fm_image_t *image, float *face_template,
                                   fm_liveness *found)
{
    fm_faces_t *faces = NULL;
    fm_status_t status = fm_pipeline_find(model->pipeline, image, FM_FACE_LARGEST, NULL, &faces);
    if (status == FM_OK)
        status = fm_pipeline_embed_face(model->pipeline, image, faces, 0, face_template);
    if (status == FM_OK)
        status = fm_judge_liveness(check, image, faces, 1);
    if (status == FM_OK)
        *found = faces->faces->liveness;
    free(faces);
    return status;
}

static fm_status_t judge_images(const fm_model_t *model, const fm_image_t *first,
                                const fm_image_t *second, double rate, const fm_options_t *options,
                                fm_verdict_t *verdict)
{
    const fm_decider decider = fm_model_decider(model, options);
    const fm_liveness_check *check = NULL;
    fm_thresholds thresholds;
    FM_TRY(fm_pair_thresholds(&decider, rate, &thresholds));
    FM_TRY(fm_model_check_under(model, options, FM_LIVE_ON_REQUEST, &check));
    float *templates = fm_alloc(2 * model->pipeline->template_length, sizeof *templates);
    if (!templates)
        return FM_ERROR_MEMORY;
    float *other = templates + model->pipeline->template_length;
    fm_liveness found = {0};
    fm_status_t status =
        fm_error_context(fm_pipeline_embed(model->pipeline, first, templates), "the first picture");
    if (status == FM_OK)
        status = fm_error_context(embed_and_check(model, check, second, other, &found),
                                  "the second picture");
    if (status == FM_OK)
        *verdict = judge(&decider, templates, other, thresholds);
    free(templates);
    if (status == FM_OK && check && !found.live) {
        fm_verdict_withhold(verdict, verdict->distance, FM_BASIS_LIVENESS);
        fm_liveness_warn(found);
    }
    return status;
}

fm_status_t fm_model_verify_images(const fm_model_t *model, const fm_image_t *first,
                                   const fm_image_t *second, double rate,
                                   const fm_options_t *options, fm_verdict_t **verdict)
{
    FM_ENTER_MAKING(verdict);
    FM_REQUIRE(model);
    FM_REQUIRE(first);
    FM_REQUIRE(second);
    fm_verdict_t made = {0};
    FM_TRY(judge_images(model, first, second, rate, options, &made));
    *verdict = fm_alloc(1, sizeof made);
    if (!*verdict)
        return FM_ERROR_MEMORY;
    **verdict = made;
    return FM_OK;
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
    fm_verdict_t verdict = {0};
    FM_TRY(judge_images(model, first, second, rate, NULL, &verdict));
    *same = fm_verdict_same(&verdict);
    if (distance)
        *distance = verdict.distance;
    if (threshold)
        *threshold = verdict.threshold;
    return FM_OK;
}
