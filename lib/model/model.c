/* A model's life, and what it tells of itself. */
#include "model/pipeline.h"

#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const INFO_KEYS[FM_INFO_COUNT] = {
    "fingerprint", "input",      "stages",      "template_length", "feature_length", "weights",
    "euclidean",   "calibrated", "finest_rate", "samples",         "people",         "options",
};

fm_model_t *fm_model_new(void)
{
    fm_model_t *model = fm_alloc(1, sizeof *model);
    if (model)
        model->references = 1;
    return model;
}

fm_model_t *fm_model_retain(const fm_model_t *model)
{
    fm_model_t *shared = (fm_model_t *)model;
    shared->references++;
    return shared;
}

void fm_model_destroy(fm_model_t *model)
{
    while (model && --model->references == 0) {
        fm_model_t *original = model->original;
        if (!original) {
            fm_extractor_destroy(model->extractor);
            fm_options_destroy(model->options);
        }
        fm_arena_free(&model->arena);
        free(model);
        model = original;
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

fm_status_t fm_check_dimensions(const fm_options_t *limits, size_t length)
{
    if (length > fm_option_count(limits, FM_KEY_LIMIT_DIMENSIONS, FM_WHOLE_MODEL))
        return FM_FAIL(FM_ERROR_LIMIT, "%zu values are too many; raise limit.dimensions", length);
    return FM_OK;
}

fm_status_t fm_model_set_options(fm_model_t *model, const char *lines)
{
    FM_TRY(fm_options_parse(lines, &model->options));
    const fm_options_t *options = model->options;
    model->option_lines = fm_arena_string(&model->arena, lines);
    model->views = fm_option_flag(options, FM_KEY_MIRROR, FM_WHOLE_MODEL) ? 2 : 1;
    model->branch_count = fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL);
    model->branches = FM_NEW(&model->arena, fm_branch, model->branch_count);
    return model->arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

fm_span fm_model_branch_input(const fm_model_t *model, size_t branch)
{
    if (!model->extractor)
        return (fm_span){0, model->feature_length};
    fm_span input = {0};
    for (size_t b = 0; b <= branch; b++)
        input = (fm_span){input.offset + input.length,
                          fm_features_layout(model->extractor->branches[b]).length};
    return input;
}

bool fm_branch_normalizes(const fm_options_t *options, size_t branch)
{
    return fm_option_choice(options, FM_KEY_DISTANCE, fm_in_branch(branch)) == FM_EUCLIDEAN &&
           fm_option_flag(options, FM_KEY_NORMALIZE, fm_in_branch(branch));
}

void fm_model_place_branch(fm_model_t *model, size_t branch)
{
    fm_branch *placed = &model->branches[branch];
    placed->input = fm_model_branch_input(model, branch);
    placed->output = (fm_span){model->template_length, placed->input.length};
    if (placed->stage_count > 0)
        placed->output.length = fm_stage_outputs(&placed->stages[placed->stage_count - 1]);
    model->template_length += placed->output.length;
    placed->distance = fm_option_choice(model->options, FM_KEY_DISTANCE, fm_in_branch(branch));
    placed->normalize = fm_branch_normalizes(model->options, branch);
}

/* "5192 > reduce 250 > rbm 500", with "; " between the branches. */
static const char *describe_stages(fm_model_t *model)
{
    static const char *const KINDS[FM_STAGE_KIND_COUNT] = {"reduce", "rbm", "isa", "linear",
                                                           "centre"};
    enum { LONGEST_ITEM = 32 };
    size_t items = 0;
    for (size_t b = 0; b < model->branch_count; b++)
        items += 1 + model->branches[b].stage_count;
    char *text = FM_NEW_MATRIX(&model->arena, char, items, LONGEST_ITEM);
    char *end = text;
    for (size_t b = 0; text && b < model->branch_count; b++) {
        const fm_branch *branch = &model->branches[b];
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
    for (size_t b = 0; b < model->branch_count; b++)
        for (size_t s = 0; s < model->branches[b].stage_count; s++)
            count += fm_stage_weight_count(&model->branches[b].stages[s]);
    return count;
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
    const bool calibrated = fm_calibration_is_measured(model->calibration);
    const char *const values[FM_INFO_COUNT] = {
        print(model, "%016" PRIx64, model->fingerprint),
        fm_option_text(model->options, FM_KEY_INPUT, FM_WHOLE_MODEL),
        describe_stages(model),
        print(model, "%zu", model->template_length),
        print(model, "%zu", model->feature_length),
        print(model, "%zu", count_weights(model)),
        fm_model_is_euclidean(model) ? "true" : "false",
        calibrated ? "true" : "false",
        calibrated ? print(model, "%.3g", fm_calibration_finest_rate(model->calibration)) : "",
        print(model, "%" PRIu64, model->samples),
        print(model, "%" PRIu64, model->people),
        model->option_lines,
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
    return model ? model->template_length : 0;
}

size_t fm_model_feature_length(const fm_model_t *model)
{
    return model ? model->feature_length : 0;
}

uint64_t fm_model_fingerprint(const fm_model_t *model)
{
    return model->fingerprint;
}

const fm_calibration *fm_model_calibration(const fm_model_t *model)
{
    return model->calibration;
}

bool fm_model_is_euclidean(const fm_model_t *model)
{
    for (size_t b = 0; b < model->branch_count; b++)
        if (model->branches[b].distance != FM_EUCLIDEAN)
            return false;
    return true;
}
