/* A pipeline's life, its shape, and what it accepts. */
#include "model/pipeline.h"

#include "kernels/dense.h"

#include <math.h>
#include <stdlib.h>

/* Squares of such values, and sums of millions of those, stay finite in floats. */
static const float LARGEST_VALUE = 1e12F;

fm_pipeline *fm_pipeline_new(void)
{
    fm_pipeline *pipeline = fm_alloc(1, sizeof *pipeline);
    if (pipeline)
        pipeline->references = 1;
    return pipeline;
}

fm_pipeline *fm_pipeline_retain(const fm_pipeline *pipeline)
{
    fm_pipeline *shared = (fm_pipeline *)pipeline;
    shared->references++;
    return shared;
}

void fm_pipeline_release(fm_pipeline *pipeline)
{
    if (!pipeline || --pipeline->references > 0)
        return;
    fm_extractor_destroy(pipeline->extractor);
    fm_arena_free(&pipeline->arena);
    free(pipeline);
}

fm_branch fm_branch_of_options(const fm_options_t *options, size_t branch)
{
    const fm_distance_choice distance =
        fm_option_choice(options, FM_KEY_DISTANCE, fm_in_branch(branch));
    return (fm_branch){.distance = distance,
                       .normalize = distance == FM_DISTANCE_EUCLIDEAN &&
                                    fm_option_flag(options, FM_KEY_NORMALIZE, fm_in_branch(branch)),
                       .scale = 1};
}

fm_status_t fm_pipeline_lay_out(fm_pipeline *pipeline, const fm_options_t *options)
{
    pipeline->views =
        pipeline->extractor && fm_option_flag(options, FM_KEY_MIRROR, FM_WHOLE_MODEL) ? 2 : 1;
    pipeline->branch_count = fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL);
    pipeline->branches = FM_NEW(&pipeline->arena, fm_branch, pipeline->branch_count);
    if (!pipeline->branches)
        return FM_ERROR_MEMORY;
    for (size_t b = 0, offset = 0; b < pipeline->branch_count; b++) {
        fm_branch *branch = &pipeline->branches[b];
        *branch = fm_branch_of_options(options, b);
        if (pipeline->extractor)
            branch->input = (fm_span){offset, pipeline->extractor->branches[b].layout.length};
        else
            branch->input.length = pipeline->feature_length;
        offset += branch->input.length;
    }
    return FM_OK;
}

fm_span fm_pipeline_embedding(const fm_pipeline *pipeline)
{
    const fm_extractor_t *extractor = pipeline->extractor;
    return extractor ? extractor->embedding : (fm_span){0, pipeline->feature_length};
}

void fm_pipeline_place_branch(fm_pipeline *pipeline, size_t branch)
{
    fm_branch *placed = &pipeline->branches[branch];
    placed->output = (fm_span){pipeline->template_length, placed->input.length};
    if (placed->stage_count > 0)
        placed->output.length = fm_stage_outputs(&placed->stages[placed->stage_count - 1]);
    pipeline->template_length += placed->output.length;
}

bool fm_pipeline_is_euclidean(const fm_pipeline *pipeline)
{
    for (size_t b = 0; b < pipeline->branch_count; b++)
        if (pipeline->branches[b].distance != FM_DISTANCE_EUCLIDEAN)
            return false;
    return true;
}

bool fm_pipeline_reads_network(const fm_pipeline *pipeline)
{
    return pipeline->extractor && pipeline->extractor->reads_network;
}

fm_feature_request fm_pipeline_request(const fm_pipeline *pipeline)
{
    const fm_span network = fm_pipeline_embedding(pipeline);
    fm_feature_request wanted = {pipeline->views, true};
    for (size_t b = 0; b < pipeline->branch_count; b++)
        wanted.embedding_only &= pipeline->branches[b].input.offset == network.offset &&
                                 pipeline->branches[b].input.length == network.length;
    return wanted;
}

fm_status_t fm_pipeline_check_pictures(const fm_pipeline *pipeline)
{
    if (!pipeline->extractor)
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "the model was trained on vectors of %zu values, and takes no pictures",
                       pipeline->feature_length);
    return fm_extractor_prepare(pipeline->extractor);
}

fm_status_t fm_pipeline_check_vectors(const fm_pipeline *pipeline, const float *vectors,
                                      size_t count, size_t length)
{
    if (length != pipeline->feature_length)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the model takes vectors of %zu values, not %zu",
                       pipeline->feature_length, length);
    return fm_check_values(vectors, count * length, "vectors");
}

fm_status_t fm_pipeline_check_template(const fm_pipeline *pipeline, const float *face_template,
                                       size_t length)
{
    if (length != pipeline->template_length)
        return FM_FAIL(
            FM_ERROR_ARGUMENT,
            "the model's templates have %zu values, not %zu; this one is another model's",
            pipeline->template_length, length);
    return fm_check_values(face_template, length, "template");
}

/* A template of too small a norm is near to everybody, so it would let strangers in. */
fm_status_t fm_pipeline_check_own(const fm_pipeline *pipeline, const float *face_template,
                                  size_t length)
{
    const float tolerance = 0.05F, rounding = 1e-3F;
    FM_TRY(fm_pipeline_check_template(pipeline, face_template, length));
    for (size_t b = 0; b < pipeline->branch_count; b++) {
        const fm_branch *branch = &pipeline->branches[b];
        const float *part = face_template + branch->output.offset;
        const float norm = sqrtf(fm_dense()->dot(part, part, branch->output.length));
        if (!branch->normalize ||
            fabsf(norm - branch->scale) <= tolerance * branch->scale + rounding)
            continue;
        if (norm < branch->scale)
            return FM_FAIL(FM_ERROR_ARGUMENT,
                           "the model did not make this template: its length is %g, not %g. Use "
                           "each photo's own template, and not their mean",
                           norm, branch->scale);
        fm_warn("the model did not make this template: its length is %g, not %g, so it may match "
                "nobody",
                norm, branch->scale);
    }
    return FM_OK;
}

fm_status_t fm_check_values(const float *values, size_t count, const char *what)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(values[i]) <= LARGEST_VALUE))
            return FM_FAIL(FM_ERROR_ARGUMENT,
                           "value %zu of the %s is %g; each must be a number from -1e12 to 1e12", i,
                           what, values[i]);
    return FM_OK;
}

fm_status_t fm_check_dimensions(const fm_options_t *limits, size_t length)
{
    if (length > fm_option_count(limits, FM_KEY_LIMIT_DIMENSIONS, FM_WHOLE_MODEL))
        return FM_FAIL(FM_ERROR_LIMIT, "%zu values are too many; raise limit.dimensions", length);
    return FM_OK;
}
