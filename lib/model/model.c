/* A model's life, and what it tells of itself. */
#include "model/model.h"

#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const INFO_KEYS[FM_INFO_COUNT] = {
    "fingerprint",      "input",      "stages",    "template_length",
    "feature_length",   "weights",    "euclidean", "calibrated",
    "finest_rate",      "samples",    "people",    "knows_degradation",
    "finder",           "front_ends", "network",   "options",
    "reference_people", "restorable", "replaces",  "base",
    "training",         "liveness",
};

fm_model_t *fm_model_new(const fm_pipeline *pipeline)
{
    fm_model_t *model = fm_alloc(1, sizeof *model);
    if (!model)
        return NULL;
    model->references = 1;
    model->training = "";
    model->pipeline = pipeline ? fm_pipeline_retain(pipeline) : fm_pipeline_new();
    model->decider.measure = fm_pipeline_measure(model->pipeline);
    if (model->pipeline)
        return model;
    free(model);
    return NULL;
}

fm_model_t *fm_model_copy(const fm_model_t *model)
{
    fm_model_t *copy = fm_model_new(model->pipeline);
    if (copy) {
        copy->decider = model->decider;
        copy->original = model->original;
        copy->training = model->training;
        copy->liveness = model->liveness;
        copy->source = fm_model_retain(model);
    }
    return copy;
}

fm_model_t *fm_model_retain(const fm_model_t *model)
{
    fm_model_t *shared = (fm_model_t *)model;
    shared->references++;
    return shared;
}

void fm_model_destroy(fm_model_t *model)
{
    for (fm_model_t *source = NULL; model && --model->references == 0; model = source) {
        source = model->source;
        fm_pipeline_release(model->pipeline);
        fm_arena_free(&model->arena);
        free(model);
    }
}

fm_status_t fm_model_hand_over(fm_status_t status, fm_model_t *made, fm_model_t **model)
{
    if (status == FM_OK)
        *model = made;
    else
        fm_model_destroy(made);
    return status;
}

fm_decider fm_model_decider(const fm_model_t *model, const fm_options_t *options)
{
    return fm_option_choice(options, FM_KEY_THRESHOLD_RULE, FM_WHOLE_MODEL) == FM_RULE_FIXED
               ? fm_decider_fixed(&model->decider)
               : model->decider;
}

/* "5192 > reduce 250 > rbm 500", with "; " between the branches. */
static const char *describe_stages(fm_model_t *model)
{
    static const char *const KINDS[FM_STAGE_KIND_COUNT] = {"reduce", "rbm",  "isa",   "linear",
                                                           "centre", "keep", "whiten"};
    enum { LONGEST_ITEM = 32 };
    size_t items = 0;
    for (size_t b = 0; b < model->pipeline->branch_count; b++)
        items += 1 + model->pipeline->branches[b].stage_count;
    char *text = FM_NEW_MATRIX(&model->arena, char, items, LONGEST_ITEM);
    char *end = text;
    for (size_t b = 0; text && b < model->pipeline->branch_count; b++) {
        const fm_branch *branch = &model->pipeline->branches[b];
        end += fm_format(end, LONGEST_ITEM, "%s%zu", b ? "; " : "", branch->input.length);
        for (size_t s = 0; s < branch->stage_count; s++)
            end += fm_format(end, LONGEST_ITEM, " > %s %zu", KINDS[branch->stages[s].kind],
                             fm_stage_outputs(&branch->stages[s]));
    }
    return text;
}

static size_t count_weights(const fm_model_t *model)
{
    size_t count = 0;
    for (size_t b = 0; b < model->pipeline->branch_count; b++)
        for (size_t s = 0; s < model->pipeline->branches[b].stage_count; s++)
            count += fm_stage_weight_count(&model->pipeline->branches[b].stages[s]);
    return count;
}

static const char *name_input(const fm_extractor_t *extractor)
{
    if (!extractor)
        return "vector";
    return extractor->locator.input == FM_INPUT_PHOTO ? "photo" : "crop";
}

static const char *name_front_ends(const fm_model_t *model)
{
    const fm_extractor_t *extractor = model->pipeline->extractor;
    if (!extractor)
        return "";
    const bool is_alone = fm_pipeline_request(model->pipeline).embedding_only;
    if (extractor->base)
        return is_alone ? "base" : "descriptors,base";
    if (extractor->network)
        return is_alone ? "network" : "descriptors,network";
    return "descriptors";
}

FM_PRINTF(2) static const char *print(fm_model_t *model, const char *format, ...)
{
    char text[32];
    va_list arguments;
    va_start(arguments, format);
    fm_format_list(text, sizeof text, format, arguments);
    va_end(arguments);
    return fm_arena_string(&model->arena, text);
}

fm_status_t fm_model_describe(fm_model_t *model)
{
    const fm_calibration *calibration = model->decider.calibration;
    const fm_extractor_t *extractor = model->pipeline->extractor;
    const fm_finder_type *finder = extractor ? extractor->locator.finder.type : NULL;
    const fm_liveness_check *check = model->liveness;
    const char *const values[FM_INFO_COUNT] = {
        print(model, "%016" PRIx64, model->pipeline->fingerprint),
        name_input(extractor),
        describe_stages(model),
        print(model, "%zu", model->pipeline->template_length),
        print(model, "%zu", model->pipeline->feature_length),
        print(model, "%zu", count_weights(model)),
        fm_pipeline_is_euclidean(model->pipeline) ? "true" : "false",
        calibration ? "true" : "false",
        calibration ? print(model, "%.3g", fm_calibration_finest_rate(calibration)) : "",
        print(model, "%" PRIu64, model->pipeline->provenance.samples),
        print(model, "%" PRIu64, model->pipeline->provenance.people),
        model->decider.degradation ? "true" : "false",
        extractor && extractor->locator.owns_finder && finder ? finder->kind.name : "",
        name_front_ends(model),
        extractor && extractor->network ? extractor->network->summary : "",
        model->pipeline->provenance.options,
        print(model, "%zu", fm_reference_people(model->decider.reference)),
        model->original.calibration ? "true" : "false",
        model->pipeline->replaces ? print(model, "%016" PRIx64, model->pipeline->replaces) : "",
        extractor && extractor->base ? fm_model_info(extractor->base, "fingerprint") : "",
        model->training,
        check ? print(model, "%zu network%s, live from %.3g", check->count,
                      check->count > 1 ? "s" : "", check->threshold)
              : "",
    };
    memcpy(model->info, values, sizeof values);
    return model->arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

const char *fm_model_info(const fm_model_t *model, const char *key)
{
    for (size_t i = 0; model && key && i < FM_INFO_COUNT; i++)
        if (strcmp(key, INFO_KEYS[i]) == 0)
            return model->info[i];
    return NULL;
}

const char *fm_model_info_key(size_t index)
{
    return index < FM_INFO_COUNT ? INFO_KEYS[index] : NULL;
}

size_t fm_model_template_length(const fm_model_t *model)
{
    return model ? model->pipeline->template_length : 0;
}

size_t fm_model_feature_length(const fm_model_t *model)
{
    return model ? model->pipeline->feature_length : 0;
}
