#include "model/assemble.h"

#include "core/file.h"
#include "core/ignored.h"
#include "core/text.h"
#include "model/supplement.h"

#include <stdlib.h>
#include <string.h>

/* A file that an option names. It holds bare weights unless it has an extractor. */
typedef struct {
    const char *path; /* NULL for none */
    void *bytes;
    size_t size;
    fm_extractor_t *extractor;
} named_file;

static bool is_of_kind(const named_file *file, const fm_file_kind *kind)
{
    const size_t size = strlen(kind->magic);
    return file->bytes && file->size >= size && memcmp(file->bytes, kind->magic, size) == 0;
}

static fm_status_t read_named(const fm_options_t *options, fm_key key, named_file *file)
{
    const char *path = fm_option_text(options, key, FM_WHOLE_MODEL);
    if (!*path)
        return FM_OK;
    file->path = path;
    FM_TRY(fm_file_read(path, fm_option_count(options, FM_KEY_LIMIT_MODEL_BYTES, FM_WHOLE_MODEL),
                        "limit.model_bytes", &file->bytes, &file->size));
    if (file->size == 0)
        return FM_FAIL(FM_ERROR_FORMAT, "%s: the file is empty; download it again", path);
    if (!is_of_kind(file, &fm_model_file))
        return FM_OK;
    fm_model_t *model = NULL;
    FM_TRY(fm_error_context(fm_model_decode(file->bytes, file->size, options, &model), path));
    const fm_extractor_t *held = model->pipeline->extractor;
    const bool suits =
        held && (key == FM_KEY_NETWORK ? held->network != NULL
                                       : held->locator.weights.end > held->locator.weights.begin);
    file->extractor = suits ? fm_extractor_retain(held) : NULL;
    if (suits && key == FM_KEY_NETWORK && model->pipeline->provenance.samples > 0)
        fm_warn("only the network of %s is taken, and not what that model has learned", path);
    fm_model_destroy(model);
    if (!suits)
        return FM_FAIL(FM_ERROR_FORMAT, "%s: the model holds no %s", path,
                       fm_key_describe(key)->name);
    return FM_OK;
}

static bool lists(const fm_options_t *options, const fm_front_end_type *type)
{
    for (size_t b = 0; b < fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL); b++)
        for (const char *list = fm_option_text(options, FM_KEY_FEATURES, fm_in_branch(b)); list;)
            if (fm_word_among(fm_next_word(&list), type->kind.name) == 0)
                return true;
    return false;
}

static fm_status_t give_network_a_branch(fm_options_t *options)
{
    if (lists(options, &fm_network_front_end))
        return FM_OK;
    const size_t count = fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL);
    char text[sizeof "branch.64.features"];
    fm_format(text, sizeof text, "branch.%zu.features", count);
    FM_TRY(fm_options_assign(options, text, fm_network_front_end.kind.name));
    fm_format(text, sizeof text, "%zu", count + 1);
    return fm_options_assign(options, "branches", text);
}

/* False where the file brings no finder. */
static bool finder_in(const named_file *file, fm_finder_weights *finder)
{
    const fm_locator *locator = file->extractor ? &file->extractor->locator : NULL;
    const fm_finder_type *bare =
        is_of_kind(file, &fm_finder_file) ? &fm_cascade_finder_type : &fm_yunet_finder_type;
    if (!locator)
        *finder = (fm_finder_weights){bare->kind.name, {file->bytes, file->size}, file->path};
    else if (locator->owns_finder && locator->finder.type)
        *finder = (fm_finder_weights){
            locator->finder.type->kind.name,
            fm_record_slice(file->extractor->locator_record, locator->weights), file->path};
    return finder->weights.size > 0;
}

static fm_status_t build(fm_options_t *options, const named_file *network, const named_file *finder,
                         fm_extractor_t **extractor)
{
    if ((network->path || finder->path) && fm_option_is_empty(options, FM_KEY_INPUT))
        FM_TRY(fm_options_assign(options, "input", "photo"));
    if (network->path)
        FM_TRY(give_network_a_branch(options));
    fm_finder_weights weights = {0};
    const bool brought =
        finder_in(finder->path || !network->extractor ? finder : network, &weights);
    fm_extractor_source source = {.options = options, .finder = brought ? &weights : NULL};
    if (network->extractor)
        source.network_record = fm_record_slice(network->extractor->front_end_record,
                                                network->extractor->network->parameters);
    else
        source.network = (fm_blob){network->bytes, network->size};
    FM_TRY(fm_extractor_build(source, options, extractor));

    const fm_extractor_t *made = *extractor;
    if (finder->path && !made->locator.owns_finder)
        fm_warn("the finder had no effect: cropped faces need none, unless face.landmarks=locate");
    if (made->network && made->network->guess && !fm_supplement_knows(made))
        fm_warn("%s was taken for a network of the family %s, by its shapes alone. If it takes "
                "its pixels otherwise, its templates are poor: set network.family, or network.mean "
                "and network.scale, as its publisher says",
                network->path, made->network->guess);
    return FM_OK;
}

fm_status_t fm_assemble_extractor(fm_options_t *options, fm_extractor_t **extractor)
{
    named_file network = {0}, finder = {0};
    fm_status_t status = read_named(options, FM_KEY_NETWORK, &network);
    if (status == FM_OK)
        status = read_named(options, FM_KEY_FINDER, &finder);
    if (status == FM_OK)
        status = build(options, &network, &finder, extractor);
    free(network.bytes);
    free(finder.bytes);
    fm_extractor_destroy(network.extractor);
    fm_extractor_destroy(finder.extractor);
    return status;
}

static fm_status_t list_base(fm_options_t *options)
{
    if (lists(options, &fm_base_front_end))
        return FM_OK;
    const char *others = fm_option_text(options, FM_KEY_FEATURES, fm_in_branch(0));
    const size_t size = strlen(others) + sizeof ",base";
    char *list = fm_alloc(size, 1);
    if (!list)
        return FM_ERROR_MEMORY;
    fm_format(list, size, "%s,base", others);
    const bool is_alone = fm_option_count(options, FM_KEY_BRANCHES, FM_WHOLE_MODEL) == 1;
    const fm_status_t status =
        fm_options_assign(options, is_alone ? "features" : "branch.0.features", list);
    free(list);
    return status;
}

fm_status_t fm_assemble_on_base(fm_options_t *options, const fm_model_t *base,
                                fm_extractor_t **extractor)
{
    FM_TRY(list_base(options));
    named_file file = {.extractor = base->pipeline->extractor};
    fm_finder_weights weights = {0};
    const bool brought = finder_in(&file, &weights);
    /* The file is part of the new model's fingerprint, which a liveness check must not be. */
    const fm_model_t unchecked = {.pipeline = base->pipeline,
                                  .decider = base->decider,
                                  .original = base->original,
                                  .training = base->training};
    FM_TRY(fm_model_encode(&unchecked, &file.bytes, &file.size));
    const fm_extractor_source source = {.options = options,
                                        .finder = brought ? &weights : NULL,
                                        .base = {file.bytes, file.size},
                                        .base_methods = &fm_model_as_base};
    const fm_status_t status = fm_extractor_build(source, options, extractor);
    free(file.bytes);
    return status;
}

fm_status_t fm_extractor_create(const fm_options_t *options, fm_extractor_t **extractor)
{
    FM_ENTER_MAKING(extractor);
    fm_options_t *own = NULL;
    FM_TRY(fm_options_copy(options, &own));
    const fm_status_t status = fm_assemble_extractor(own, extractor);
    if (status == FM_OK) {
        (*extractor)->central =
            fm_option_choice(own, FM_KEY_DETECT_CHOOSE, FM_WHOLE_MODEL) == FM_CHOOSE_CENTRAL;
        fm_options_warn_of_ignored(own, "extract");
    }
    fm_options_destroy(own);
    return status;
}
