#include "model/liveness.h"

fm_status_t fm_model_check_under(const fm_model_t *model, const fm_options_t *options,
                                 fm_live_default usual, const fm_liveness_check **check)
{
    const bool is_demanded = fm_option_flag(options, FM_KEY_LIVE, FM_WHOLE_MODEL);
    const bool is_usual = usual == FM_LIVE_IF_ABLE && fm_option_is_empty(options, FM_KEY_LIVE);
    *check = is_demanded || is_usual ? model->liveness : NULL;
    if (is_demanded && !*check)
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "the model has no liveness check; add one with 'facemetric fetch liveness', "
                       "and -g GALLERY or -m MODEL");
    for (size_t i = 0; *check && i < (*check)->count; i++)
        FM_TRY(
            fm_error_context(fm_network_open((*check)->networks[i], NULL), "the liveness check"));
    return FM_OK;
}

fm_status_t fm_judge_liveness(const fm_liveness_check *check, const fm_image_t *image,
                              fm_faces_t *faces, size_t count)
{
    for (size_t i = 0; check && i < count; i++) {
        const fm_detection face = fm_faces_rescaled(faces, i, fm_plane_size(image->plane));
        FM_TRY(fm_liveness_judge(check, image, &face, &faces->faces[i].liveness));
    }
    return FM_OK;
}

fm_status_t fm_refuse_live(const fm_options_t *options)
{
    if (fm_option_flag(options, FM_KEY_LIVE, FM_WHOLE_MODEL))
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "a template does not show whether its face was live; give the picture");
    return FM_OK;
}
