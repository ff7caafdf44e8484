#include "gallery/probe.h"

#include "gallery/access.h"
#include "model/quality.h"

fm_status_t fm_gallery_embed(const fm_gallery_t *gallery, const fm_image_t *image,
                             fm_face_choice_t choice, const fm_options_t *options, fm_probe *probe)
{
    FM_TRY(fm_pipeline_find(gallery->pipeline, image, choice, options, &probe->faces));
    probe->face_template = fm_alloc(gallery->pipeline->template_length, sizeof(float));
    if (!probe->face_template)
        return FM_ERROR_MEMORY;
    fm_model_t *model = NULL;
    FM_TRY(fm_gallery_retain_model(gallery, &model));
    const fm_status_t status =
        fm_embed_and_assess(model, image, probe->faces, 0, probe->face_template);
    fm_model_destroy(model);
    return status;
}
