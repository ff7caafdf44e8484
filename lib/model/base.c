#include "model/base.h"

#include "model/builtin.h"

#include <string.h>

static bool can_be_base(const fm_model_t *model)
{
    const fm_extractor_t *extractor = model->pipeline->extractor;
    return extractor && extractor->locator.input == FM_INPUT_PHOTO && !extractor->base &&
           model->decider.reference;
}

fm_status_t fm_base_open(const fm_options_t *options, fm_model_t **base)
{
    const char *name = fm_option_text(options, FM_KEY_BASE, FM_WHOLE_MODEL);
    const bool has_other_source = *fm_option_text(options, FM_KEY_NETWORK, FM_WHOLE_MODEL) ||
                                  *fm_option_text(options, FM_KEY_FINDER, FM_WHOLE_MODEL) ||
                                  fm_option_flag(options, FM_KEY_DISTILL, FM_WHOLE_MODEL);
    *base = NULL;
    if (strcmp(name, "none") == 0)
        return FM_OK;
    if (strcmp(name, "auto") == 0) {
        name = fm_option_text(options, FM_KEY_BASE_DEFAULT, FM_WHOLE_MODEL);
        if (has_other_source || strcmp(name, "none") == 0 ||
            (strcmp(name, "builtin") == 0 && fm_builtin_model().size == 0))
            return FM_OK;
    }
    if (has_other_source)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a base model brings its own finder, and takes the place "
                                          "of a network or a teacher; leave those out");
    fm_model_t *model = NULL;
    fm_status_t status = strcmp(name, "builtin") == 0 ? fm_model_open_builtin(&model)
                                                      : fm_model_read(name, options, &model);
    if (status == FM_OK && !can_be_base(model))
        status = FM_FAIL(FM_ERROR_UNSUPPORTED,
                         "%.600s cannot be built on: that takes a model for photos with a "
                         "reference set, and with no base of its own; set base=builtin or none",
                         name);
    return fm_model_hand_over(status, model, base);
}

static void release(void *model)
{
    fm_model_destroy(model);
}

/* A base has no base of its own, so no file can nest them deeply enough to use up the stack. */
static fm_status_t decode(fm_blob file, fm_model_t **model)
{
    static _Thread_local bool is_decoding;
    if (is_decoding)
        return FM_FAIL(FM_ERROR_FORMAT, "the model's base has a base of its own");
    is_decoding = true;
    const fm_status_t status = fm_model_decode(file.bytes, file.size, NULL, model);
    is_decoding = false;
    return status;
}

static fm_status_t configure(fm_parameters *source, fm_feature_sets sets, fm_arena *arena,
                             fm_front_end *made)
{
    const fm_blob file = fm_parameter_bytes(source, "base.model", source->base);
    if (!source->stored && file.size == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "`features` lists a base model, which only training on "
                                          "photos has; see the option `base`");
    fm_model_t *model = NULL;
    FM_TRY(decode(file, &model));
    FM_TRY(fm_arena_adopt(arena, model, release));
    if (!can_be_base(model))
        return FM_FAIL(FM_ERROR_FORMAT, "the model's base is none for photos");
    made->state = model;
    made->is_embedding = true;
    return fm_front_end_one_block(made, model->pipeline->template_length, sets.budget, arena);
}

static fm_status_t embed(const void *state, const fm_image_t *image, const fm_faces_t *faces,
                         size_t index, float *values)
{
    const fm_model_t *model = state;
    return fm_pipeline_embed_face(model->pipeline, image, faces, index, values);
}

static fm_status_t prepare(const void *state)
{
    return fm_pipeline_check_pictures(((const fm_model_t *)state)->pipeline);
}

const fm_front_end_type fm_base_front_end = {
    {"base", 1}, configure, .prepare = prepare, .embed = embed};
