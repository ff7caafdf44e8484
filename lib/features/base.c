#include "features/base.h"

static fm_status_t configure(fm_parameters *source, fm_feature_sets sets, fm_arena *arena,
                             fm_front_end *made)
{
    const fm_blob file = fm_parameter_bytes(source, "base.model", source->base);
    if (!source->base_methods && source->stored)
        return FM_FAIL(FM_ERROR_FORMAT, "the model's base has a base of its own");
    if (!source->base_methods)
        return FM_FAIL(FM_ERROR_ARGUMENT, "`features` lists a base model, which only training on "
                                          "photos has; see the option `base`");
    fm_base *base = FM_NEW(arena, fm_base, 1);
    if (!base)
        return FM_ERROR_MEMORY;
    FM_TRY(source->base_methods->open(file, arena, base));
    base->methods = source->base_methods;
    made->state = base;
    made->is_embedding = true;
    return fm_front_end_one_block(made, base->template_length, sets.budget, arena);
}

static fm_status_t embed(const void *state, const fm_image_t *image, const fm_faces_t *faces,
                         size_t index, float *values)
{
    const fm_base *base = state;
    return base->methods->embed(base->model, image, faces, index, values);
}

static fm_status_t prepare(const void *state)
{
    const fm_base *base = state;
    return base->methods->prepare(base->model);
}

const fm_front_end_type fm_base_front_end = {
    {"base", 1}, configure, .prepare = prepare, .embed = embed};
