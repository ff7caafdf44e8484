/* Making a gallery, and its model. */
#include "gallery/gallery.h"

#include "model/quality.h"

#include <stdlib.h>

fm_status_t fm_gallery_new(const fm_model_t *model, const fm_options_t *options,
                           fm_gallery_t **gallery)
{
    struct {
        fm_gallery_t gallery;
        fm_guard guard;
        fm_search_memo memos[2];
    } *block = fm_alloc(1, sizeof *block);
    if (!block)
        return FM_ERROR_MEMORY;
    fm_gallery_t *made = &block->gallery;
    atomic_init(&made->references, 1);
    made->guard = &block->guard;
    made->memos = block->memos;
    fm_guard_init(made->guard);
    fm_store_init(&made->store, model);
    fm_options_warn_untrained(options);
    made->pipeline = fm_pipeline_retain(model->pipeline);
    made->checks = fm_option_choice(options, FM_KEY_ENROLL_CHECKS, FM_WHOLE_MODEL);
    made->label_limit = fm_option_count(options, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL);
    made->file_limit = fm_option_count(options, FM_KEY_LIMIT_GALLERY_BYTES, FM_WHOLE_MODEL);
    made->index_beyond = fm_option_count(options, FM_KEY_GALLERY_INDEX_BYTES, FM_WHOLE_MODEL);
    made->patience = fm_patience_of(options);
    *gallery = made;
    return FM_OK;
}

fm_status_t fm_gallery_create(const fm_model_t *model, const fm_options_t *options,
                              fm_gallery_t **gallery)
{
    FM_ENTER_MAKING(gallery);
    FM_REQUIRE(model);
    return fm_gallery_new(model, options, gallery);
}

fm_gallery_t *fm_gallery_retain(const fm_gallery_t *gallery)
{
    fm_gallery_t *shared = (fm_gallery_t *)gallery;
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void fm_gallery_destroy(fm_gallery_t *gallery)
{
    if (!gallery || atomic_fetch_sub(&gallery->references, 1) > 1)
        return;
    if (fm_guard_is_usable(gallery->guard)) {
        fm_store_free(&gallery->store);
        fm_database_close(gallery->database);
    }
    fm_pipeline_release(gallery->pipeline);
    fm_guard_destroy(gallery->guard);
    fm_file_lock_release(&gallery->lock);
    for (fm_origin *origin = gallery->origins, *next = NULL; origin; origin = next) {
        next = origin->next;
        free(origin);
    }
    free(gallery);
}

fm_status_t fm_gallery_retain_model(const fm_gallery_t *gallery, fm_model_t **model)
{
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_MODEL));
    *model = fm_model_retain(gallery->store.model);
    fm_gallery_stop_reading(gallery);
    return FM_OK;
}

fm_status_t fm_gallery_model(const fm_gallery_t *gallery, fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(gallery);
    return fm_gallery_retain_model(gallery, model);
}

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

/* A calibration that is too coarse is still taken if the present one is no finer. */
static fm_status_t check_calibration(const fm_store *store, const fm_model_t *model)
{
    const fm_census census = store->count > 0 ? store->census : fm_census_of_equals(1, 1);
    const double finest = fm_calibration_finest_search_rate(model->decider.calibration, &census);
    if (fm_rate_is_supported(FM_DEFAULT_SEARCH_RATE, finest) ||
        finest <= fm_calibration_finest_search_rate(store->model->decider.calibration, &census))
        return FM_OK;
    return FM_FAIL(FM_ERROR_CALIBRATION,
                   "this calibration is too coarse for the gallery, whose searches would fail at "
                   "the default false-accept rate of 1%%: the finest would be %.3g%%. Nothing was "
                   "changed; calibrate on more people, or force it",
                   100 * FM_MIN(finest, 1));
}

static fm_status_t store_model(fm_gallery_t *gallery, const fm_model_t *model, bool forced)
{
    if (gallery->database && !forced)
        FM_TRY(fm_database_follow(gallery->database, true, &gallery->store));
    if (!forced)
        FM_TRY(check_calibration(&gallery->store, model));
    return gallery->database ? fm_database_set_model(gallery->database, model)
                             : fm_store_set_model(&gallery->store, model);
}

static fm_status_t set_model(fm_gallery_t *gallery, const fm_model_t *model, bool forced)
{
    FM_TRY(fm_gallery_check_origin(gallery->pipeline, model->pipeline->fingerprint,
                                   model->pipeline->template_length));
    FM_TRY(fm_gallery_start_change(gallery));
    return fm_gallery_finish_change(gallery, store_model(gallery, model, forced));
}

fm_status_t fm_gallery_set_model(fm_gallery_t *gallery, const fm_model_t *model)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(model);
    return set_model(gallery, model, false);
}

fm_status_t fm_gallery_force_model(fm_gallery_t *gallery, const fm_model_t *model)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(model);
    return set_model(gallery, model, true);
}
