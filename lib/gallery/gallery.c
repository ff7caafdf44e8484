/* Making a gallery, its model, and removing people. */
#include "gallery/gallery.h"

#include "model/quality.h"

#include <inttypes.h>
#include <stdlib.h>

fm_status_t fm_gallery_new(const fm_model_t *model, const fm_options_t *options,
                           fm_gallery_t **gallery)
{
    struct {
        fm_gallery_t gallery;
        fm_guard guard;
        fm_search_memo memo;
    } *block = fm_alloc(1, sizeof *block);
    if (!block)
        return FM_ERROR_MEMORY;
    fm_gallery_t *made = &block->gallery;
    made->guard = &block->guard;
    made->memo = &block->memo;
    fm_guard_init(made->guard);
    fm_store_init(&made->store, model);
    fm_options_warn_untrained(options);
    made->pipeline = fm_pipeline_retain(model->pipeline);
    made->checks = fm_option_choice(options, FM_KEY_ENROLL_CHECKS, FM_WHOLE_MODEL);
    made->label_limit = fm_option_count(options, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL);
    made->file_limit = fm_option_count(options, FM_KEY_LIMIT_GALLERY_BYTES, FM_WHOLE_MODEL);
    made->lock_timeout = fm_option_number(options, FM_KEY_GALLERY_LOCK_TIMEOUT, FM_WHOLE_MODEL);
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

void fm_gallery_destroy(fm_gallery_t *gallery)
{
    if (!gallery)
        return;
    if (fm_guard_is_usable(gallery->guard))
        fm_store_free(&gallery->store);
    fm_pipeline_release(gallery->pipeline);
    fm_guard_destroy(gallery->guard);
    fm_file_lock_release(&gallery->lock);
    for (fm_origin *origin = gallery->origins, *next = NULL; origin; origin = next) {
        next = origin->next;
        free(origin);
    }
    free(gallery);
}

static fm_status_t retain_model(const fm_gallery_t *gallery, fm_model_t **model)
{
    FM_TRY(fm_guard_enter(gallery->guard, FM_READING));
    *model = fm_model_retain(gallery->store.model);
    fm_guard_leave(gallery->guard, FM_READING);
    return FM_OK;
}

fm_status_t fm_gallery_model(const fm_gallery_t *gallery, fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(gallery);
    return retain_model(gallery, model);
}

fm_status_t fm_gallery_embed(const fm_gallery_t *gallery, const fm_image_t *image,
                             fm_face_choice_t choice, const fm_options_t *options, fm_probe *probe)
{
    FM_TRY(fm_pipeline_find(gallery->pipeline, image, choice, options, &probe->faces));
    probe->face_template = fm_alloc(gallery->pipeline->template_length, sizeof(float));
    if (!probe->face_template)
        return FM_ERROR_MEMORY;
    fm_model_t *model = NULL;
    FM_TRY(retain_model(gallery, &model));
    const fm_status_t status =
        fm_embed_and_assess(model, image, probe->faces, 0, probe->face_template);
    fm_model_destroy(model);
    return status;
}

fm_status_t fm_gallery_check_origin(const fm_pipeline *own, uint64_t fingerprint, size_t length)
{
    if (own->fingerprint == fingerprint && own->template_length == length)
        return FM_OK;
    return FM_FAIL(FM_ERROR_CONFLICT,
                   "the gallery's templates are from another model (%016" PRIx64 ", not %016" PRIx64
                   "); use its own model, or enrol the photos into a new gallery",
                   own->fingerprint, fingerprint);
}

fm_status_t fm_gallery_check_model(const fm_model_t *own, const fm_model_t *other)
{
    return fm_gallery_check_origin(own->pipeline, other->pipeline->fingerprint,
                                   other->pipeline->template_length);
}

fm_status_t fm_gallery_set_model(fm_gallery_t *gallery, const fm_model_t *model)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(model);
    FM_TRY(fm_guard_enter(gallery->guard, FM_WRITING));
    fm_model_t *earlier = gallery->store.model;
    const fm_status_t status = fm_gallery_check_model(earlier, model);
    if (status == FM_OK) {
        gallery->store.model = fm_model_retain(model);
        fm_model_destroy(earlier);
    }
    fm_guard_leave(gallery->guard, FM_WRITING);
    return status;
}

static fm_status_t remove_templates(fm_gallery_t *gallery, const char *label, const char *source)
{
    FM_TRY(fm_guard_enter(gallery->guard, FM_WRITING));
    const fm_status_t status = fm_store_remove(&gallery->store, label, source);
    fm_guard_leave(gallery->guard, FM_WRITING);
    return status;
}

fm_status_t fm_gallery_remove(fm_gallery_t *gallery, const char *label)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    return remove_templates(gallery, label, NULL);
}

fm_status_t fm_gallery_remove_source(fm_gallery_t *gallery, const char *label, const char *source)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    FM_REQUIRE(source);
    return remove_templates(gallery, label, source);
}

/* A getter leaves the thread's messages alone, so it looks before it enters. */
static size_t read_count(const fm_gallery_t *gallery, const size_t *count)
{
    if (!fm_guard_is_usable(gallery->guard) || fm_guard_enter(gallery->guard, FM_READING) != FM_OK)
        return 0;
    const size_t value = *count;
    fm_guard_leave(gallery->guard, FM_READING);
    return value;
}

size_t fm_gallery_person_count(const fm_gallery_t *gallery)
{
    return gallery ? read_count(gallery, &gallery->store.people.count) : 0;
}

size_t fm_gallery_template_count(const fm_gallery_t *gallery)
{
    return gallery ? read_count(gallery, &gallery->store.count) : 0;
}
