/* Copies of a model with another liveness check. */
#include <facemetric/liveness.h>

#include "core/file.h"
#include "model/model.h"
#include "network/onnx.h"

#include <stdlib.h>
#include <string.h>

static const double USUAL_CONTEXT = 2.7, V1SE_CONTEXT = 4;

/* Like the publisher's own code, this tells the two MiniFASNets apart by their files' names. */
static double context_of(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') : path;
    return strstr(name, "V1SE") || strstr(name, "v1se") ? V1SE_CONTEXT : USUAL_CONTEXT;
}

/* Gives `liveness.context` one number for each file. */
static fm_status_t settle_contexts(const char *const *paths, size_t count, fm_options_t *options)
{
    double given[FM_MOST_LIVENESS_NETWORKS];
    const bool is_inferred = fm_option_is_empty(options, FM_KEY_LIVENESS_CONTEXT);
    const size_t listed = fm_option_numbers(options, FM_KEY_LIVENESS_CONTEXT, FM_WHOLE_MODEL, given,
                                            FM_COUNT_OF(given));
    if (listed != 1 && listed != count)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "option 'liveness.context' has %zu numbers; give 1, or one for each network",
                       listed);
    char text[FM_WARNING_SIZE];
    for (size_t i = 0, length = 0; i < count; i++)
        length += fm_format(text + length, sizeof text - length, "%s%g", i ? "," : "",
                            is_inferred ? context_of(paths[i]) : given[i % listed]);
    return fm_options_assign(options, "liveness.context", text);
}

static fm_status_t read_networks(const char *const *paths, size_t count, fm_options_t *options,
                                 fm_arena *scratch, fm_model_t *copy)
{
    fm_blob files[FM_MOST_LIVENESS_NETWORKS];
    const size_t limit = fm_option_count(options, FM_KEY_LIMIT_MODEL_BYTES, FM_WHOLE_MODEL);
    for (size_t i = 0; i < count; i++) {
        void *bytes = NULL;
        FM_TRY(fm_file_read(paths[i], limit, "limit.model_bytes", &bytes, &files[i].size));
        FM_TRY(fm_arena_adopt(scratch, bytes, free));
        files[i].bytes = bytes;
        FM_TRY(fm_error_context(fm_onnx_check(files[i]), paths[i]));
    }
    FM_TRY(settle_contexts(paths, count, options));
    FM_TRY(fm_liveness_make(files, options, &copy->arena, &copy->liveness));
    for (size_t i = 0; i < count; i++)
        FM_TRY(fm_error_context(fm_liveness_try(copy->liveness, i), paths[i]));
    return FM_OK;
}

static fm_status_t import_networks(const char *const *paths, size_t count,
                                   const fm_options_t *callers, fm_model_t *copy)
{
    fm_options_t *options = NULL;
    FM_TRY(fm_options_select(callers, "liveness", &options));
    fm_arena scratch = {0};
    const fm_status_t status = read_networks(paths, count, options, &scratch, copy);
    fm_arena_free(&scratch);
    fm_options_destroy(options);
    return status;
}

static fm_status_t take_check(const fm_model_t *from, fm_model_t *copy)
{
    if (!from->liveness)
        return FM_FAIL(FM_ERROR_ARGUMENT, "that model has no liveness check to take");
    return fm_liveness_read(from->liveness->record, &copy->arena, &copy->liveness);
}

static fm_status_t import_from_model(const char *path, const fm_options_t *options,
                                     fm_model_t *copy)
{
    fm_model_t *from = NULL;
    FM_TRY(fm_model_read(path, options, &from));
    const fm_status_t status = fm_error_context(take_check(from, copy), path);
    fm_model_destroy(from);
    return status;
}

static fm_status_t check_takes_photos(const fm_model_t *model)
{
    const fm_extractor_t *extractor = model->pipeline->extractor;
    if (!extractor || extractor->locator.input != FM_INPUT_PHOTO)
        return FM_FAIL(FM_ERROR_UNSUPPORTED, "a liveness check looks at what is around a face, so "
                                             "it needs a model for whole photos");
    return FM_OK;
}

static fm_status_t finish(fm_status_t status, fm_model_t *made, fm_model_t **copy)
{
    return fm_model_hand_over(status == FM_OK ? fm_model_describe(made) : status, made, copy);
}

fm_status_t fm_model_import_liveness(const fm_model_t *model, const char *const *files,
                                     size_t count, const fm_options_t *options, fm_model_t **copy)
{
    FM_ENTER_MAKING(copy);
    FM_REQUIRE(model);
    FM_REQUIRE(files);
    if (count == 0 || count > FM_MOST_LIVENESS_NETWORKS)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a liveness check has 1 to %d networks, not %zu",
                       FM_MOST_LIVENESS_NETWORKS, count);
    for (size_t i = 0; i < count; i++)
        FM_REQUIRE(files[i]);
    FM_TRY(check_takes_photos(model));
    fm_model_t *made = fm_model_copy(model);
    if (!made)
        return FM_ERROR_MEMORY;
    return finish(count == 1 && fm_file_is_of_kind(*files, &fm_model_file)
                      ? import_from_model(*files, options, made)
                      : import_networks(files, count, options, made),
                  made, copy);
}

fm_status_t fm_model_copy_liveness(const fm_model_t *model, const fm_model_t *from,
                                   fm_model_t **copy)
{
    FM_ENTER_MAKING(copy);
    FM_REQUIRE(model);
    FM_REQUIRE(from);
    FM_TRY(check_takes_photos(model));
    fm_model_t *made = fm_model_copy(model);
    return made ? finish(take_check(from, made), made, copy) : FM_ERROR_MEMORY;
}

fm_status_t fm_model_drop_liveness(const fm_model_t *model, fm_model_t **copy)
{
    FM_ENTER_MAKING(copy);
    FM_REQUIRE(model);
    fm_model_t *made = fm_model_copy(model);
    if (!made)
        return FM_ERROR_MEMORY;
    made->liveness = NULL;
    return finish(FM_OK, made, copy);
}
