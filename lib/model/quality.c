/*
 *     quality = the template's (degradation.h) x sqrt(the finder's score / a clear one) x cos(yaw)
 *
 * A factor that is not known is 1. The limits of flaws.c are those of photos. Cropped faces may all
 * be small or dark, and their model be trained for that; so there a flaw counts only as the reason
 * for a poor template.
 */
#include "model/quality.h"

#include "face/flaws.h"
#include "model/liveness.h"

#include <math.h>
#include <stdlib.h>

static const double MOST_IF_FLAWED = 0.5;
static const double LEAST_SCORE_SHARE = 0.01;

fm_status_t fm_quality_begin(const fm_image_t *image, fm_faces_t *faces, size_t index)
{
    const fm_detection face = fm_faces_rescaled(faces, index, fm_plane_size(image->plane));
    return fm_find_flaws(image->plane, &face, &faces->faces[index].flaws);
}

void fm_quality_finish(const fm_model_t *model, const float *face_template, fm_detection *face)
{
    const fm_locator *locator = &model->pipeline->extractor->locator;
    const fm_degradation *degradation = model->decider.degradation;
    double quality = degradation ? fm_degradation_quality(degradation, face_template) : 1;
    if (quality < FM_POOR_TEMPLATE && !face->flaws)
        face->flaws = FM_FLAW_OTHER;
    else if (quality >= FM_POOR_TEMPLATE && locator->input == FM_INPUT_CROP)
        face->flaws = 0;
    if (!isnan(face->score) && locator->finder.type)
        quality *=
            sqrt(FM_CLAMP(face->score / locator->finder.type->clear_score, LEAST_SCORE_SHARE, 1));
    quality *= cosf(fm_shape_yaw(&face->shape));
    face->quality = (float)FM_CLAMP(quality, 0, face->flaws ? MOST_IF_FLAWED : 1);
    face->assessed = true;
}

fm_status_t fm_embed_and_assess(const fm_model_t *model, const fm_image_t *image, fm_faces_t *faces,
                                size_t index, float *face_template)
{
    FM_TRY(fm_pipeline_embed_face(model->pipeline, image, faces, index, face_template));
    FM_TRY(fm_quality_begin(image, faces, index));
    fm_quality_finish(model, face_template, &faces->faces[index]);
    return FM_OK;
}

static fm_status_t assess(const fm_model_t *model, const fm_image_t *image, fm_faces_t *faces,
                          size_t index, float *face_template)
{
    const fm_status_t status = fm_embed_and_assess(model, image, faces, index, face_template);
    if (status != FM_ERROR_NO_FACE)
        return status;
    /* A face that is too blank to embed gets the lowest quality, and the call succeeds. */
    fm_error_set("%s", "");
    fm_detection *face = &faces->faces[index];
    face->assessed = true;
    face->quality = 0;
    face->flaws = FM_FLAW_OTHER;
    return FM_OK;
}

fm_status_t fm_assess_all(const fm_model_t *model, const fm_liveness_check *check,
                          const fm_image_t *image, fm_faces_t *faces)
{
    FM_TRY(fm_judge_liveness(check, image, faces, faces->count));
    float *face_template = fm_alloc(model->pipeline->template_length, sizeof *face_template);
    fm_status_t status = face_template ? FM_OK : FM_ERROR_MEMORY;
    for (size_t i = 0; status == FM_OK && i < faces->count; i++)
        status = assess(model, image, faces, i, face_template);
    free(face_template);
    return status;
}

fm_status_t fm_model_assess(const fm_model_t *model, const fm_image_t *image,
                            const fm_faces_t *faces, fm_faces_t **assessed)
{
    FM_ENTER_MAKING(assessed);
    FM_REQUIRE(model);
    FM_REQUIRE(image);
    FM_REQUIRE(faces);
    FM_TRY(fm_pipeline_check_pictures(model->pipeline));
    FM_TRY(fm_faces_check_picture(faces, image));
    fm_faces_t *copy = NULL;
    FM_TRY(fm_faces_new(image, faces->faces, faces->count, &copy));
    *copy = *faces;
    const fm_status_t status = fm_assess_all(model, model->liveness, image, copy);
    if (status == FM_OK)
        *assessed = copy;
    else
        free(copy);
    return status;
}
