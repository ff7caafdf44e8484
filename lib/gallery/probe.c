#include "gallery/probe.h"

#include "gallery/access.h"
#include "model/liveness.h"
#include "model/quality.h"

static fm_status_t embed(const fm_model_t *model, const fm_image_t *image, fm_face_choice_t choice,
                         const fm_options_t *options, fm_probe *probe)
{
    const fm_liveness_check *check = NULL;
    FM_TRY(fm_model_check_under(model, options, FM_LIVE_ON_REQUEST, &check));
    FM_TRY(fm_pipeline_find(model->pipeline, image, choice, options, &probe->faces));
    probe->face_template = fm_alloc(model->pipeline->template_length, sizeof(float));
    if (!probe->face_template)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_judge_liveness(check, image, probe->faces, 1));
    fm_liveness_warn(probe->faces->faces->liveness);
    return fm_embed_and_assess(model, image, probe->faces, 0, probe->face_template);
}

fm_status_t fm_gallery_embed(const fm_gallery_t *gallery, const fm_image_t *image,
                             fm_face_choice_t choice, const fm_options_t *options, fm_probe *probe)
{
    fm_model_t *model = NULL;
    FM_TRY(fm_gallery_retain_model(gallery, &model));
    const fm_status_t status = embed(model, image, choice, options, probe);
    fm_model_destroy(model);
    return status;
}
