#include "gallery/gallery.h"

#include "core/path.h"
#include "gallery/storage/file.h"
#include "gallery/storage/format.h"
#include "gallery/storage/open.h"
#include "gallery/transaction.h"

#include <stdlib.h>

/* A handle without contents or storage, which hand_over() finishes or frees. */
static fm_status_t start(const fm_options_t *options, fm_gallery_t **made)
{
    fm_gallery_t *gallery = *made = fm_alloc(1, sizeof *gallery);
    if (!gallery)
        return FM_ERROR_MEMORY;
    atomic_init(&gallery->references, 1);
    fm_guard_init(&gallery->guard);
    gallery->checks = fm_option_choice(options, FM_KEY_ENROLL_CHECKS, FM_WHOLE_MODEL);
    gallery->label_limit = fm_option_count(options, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL);
    return fm_options_select(options, "open", &gallery->options);
}

static fm_status_t hand_over(fm_status_t status, fm_gallery_t *made, fm_gallery_t **gallery)
{
    if (status == FM_OK && !made->storage)
        status = fm_storage_create(made->options, &made->storage);
    if (status == FM_OK) {
        made->pipeline = fm_pipeline_retain(made->contents.model->pipeline);
        *gallery = made;
    } else {
        fm_gallery_destroy(made);
    }
    return status;
}

fm_status_t fm_gallery_create(const fm_model_t *model, const fm_options_t *options,
                              fm_gallery_t **gallery)
{
    FM_ENTER_MAKING(gallery);
    FM_REQUIRE(model);
    fm_gallery_t *made = NULL;
    fm_status_t status = start(options, &made);
    if (status == FM_OK)
        status = fm_contents_set_model(&made->contents, model);
    return hand_over(status, made, gallery);
}

static fm_status_t load(fm_gallery_t *gallery, const char *path)
{
    if (fm_path_is_special(path)) {
        gallery->is_from_bytes = true;
        return fm_gallery_read_file(path, gallery->options, &gallery->contents,
                                    &gallery->bytes_stamp);
    }
    FM_TRY(fm_storage_open(path, false, NULL, gallery->options, &gallery->contents,
                           &gallery->storage));
    if (fm_need_is_met(FM_NEED_SEARCH, &gallery->contents))
        return FM_OK;
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_SEARCH));
    fm_gallery_stop_reading(gallery);
    return FM_OK;
}

fm_status_t fm_gallery_load(const char *path, const fm_options_t *options, fm_gallery_t **gallery)
{
    FM_ENTER_MAKING(gallery);
    FM_REQUIRE(path);
    fm_gallery_t *made = NULL;
    fm_status_t status = start(options, &made);
    if (status == FM_OK)
        status = load(made, path);
    return hand_over(status, made, gallery);
}

static fm_status_t decode(fm_gallery_t *gallery, fm_blob file)
{
    const size_t limit =
        fm_option_count(gallery->options, FM_KEY_LIMIT_GALLERY_BYTES, FM_WHOLE_MODEL);
    if (file.size > limit)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "the gallery is larger than %zu bytes; raise limit.gallery_bytes to read it",
                       limit);
    FM_TRY(fm_gallery_decode(file, gallery->options, &gallery->contents));
    gallery->is_from_bytes = true;
    gallery->bytes_stamp = fm_stamp_of(file.bytes, file.size);
    return FM_OK;
}

fm_status_t fm_gallery_load_memory(const void *bytes, size_t size, const fm_options_t *options,
                                   fm_gallery_t **gallery)
{
    FM_ENTER_MAKING(gallery);
    FM_REQUIRE(bytes);
    fm_gallery_t *made = NULL;
    fm_status_t status = start(options, &made);
    if (status == FM_OK)
        status = decode(made, (fm_blob){bytes, size});
    return hand_over(status, made, gallery);
}

static fm_status_t check_expected_model(const fm_model_t *own, const fm_model_t *expected)
{
    if (expected->liveness && !own->liveness)
        fm_warn("the gallery keeps its own model, which has no liveness check, unlike the model "
                "given. To add it, set the gallery's model");
    if (expected->pipeline->replaces && expected->pipeline->replaces == own->pipeline->fingerprint)
        return FM_OK;
    FM_TRY(fm_gallery_check_origin(own->pipeline, expected->pipeline->fingerprint,
                                   expected->pipeline->template_length));
    if (!fm_calibrations_equal(own->decider.calibration, expected->decider.calibration) ||
        !fm_calibrations_equal(own->decider.plain, expected->decider.plain))
        fm_warn("the gallery keeps its own calibration, and not that of the model given. To change "
                "it, calibrate the gallery or set its model");
    return FM_OK;
}

fm_status_t fm_gallery_open(const char *path, const fm_model_t *model, const fm_options_t *options,
                            fm_gallery_t **gallery)
{
    FM_ENTER_MAKING(gallery);
    FM_REQUIRE(path);
    if (fm_path_is_special(path))
        return FM_FAIL(FM_ERROR_IO, "%.600s is not a regular file, so it cannot be updated", path);
    fm_gallery_t *made = NULL;
    fm_status_t status = start(options, &made);
    if (status == FM_OK) {
        made->is_for_update = true;
        status = fm_storage_open(path, true, model, made->options, &made->contents, &made->storage);
    }
    if (status == FM_OK && model)
        status = fm_error_context(check_expected_model(made->contents.model, model), path);
    return hand_over(status, made, gallery);
}

fm_gallery_t *fm_gallery_retain(const fm_gallery_t *gallery)
{
    fm_gallery_t *shared = fm_gallery_mutable(gallery);
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

/* A gallery without a path of its own counts as a file's once it has been saved to one. */
int fm_gallery_unsaved(const fm_gallery_t *gallery)
{
    if (!gallery || !gallery->storage)
        return 0;
    const bool lacks_a_copy = gallery->commits != gallery->copied_commits;
    if (!gallery->storage->path[0])
        return gallery->has_copies && lacks_a_copy;
    return gallery->storage->has_unsaved && (gallery->is_for_update || lacks_a_copy);
}

void fm_gallery_destroy(fm_gallery_t *gallery)
{
    if (!gallery || atomic_fetch_sub(&gallery->references, 1) > 1)
        return;
    if (fm_gallery_unsaved(gallery))
        fm_warn("a gallery file was closed without its changes; save it first");
    if (fm_guard_is_usable(&gallery->guard)) {
        fm_gallery_forget_transactions(gallery);
        fm_contents_free(&gallery->contents);
        if (gallery->storage)
            gallery->storage->methods->close(gallery->storage);
    }
    for (fm_known_copy *copy = gallery->copies, *next = NULL; copy; copy = next) {
        next = copy->next;
        free(copy);
    }
    fm_pipeline_release(gallery->pipeline);
    fm_options_destroy(gallery->options);
    fm_guard_destroy(&gallery->guard);
    free(gallery);
}
