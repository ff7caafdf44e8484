/* Making a gallery, and changing who is in it. */
#include "gallery/gallery.h"

#include <inttypes.h>
#include <stdlib.h>

/* A second face of at least this share of the first one's width makes the choice a close call. */
static const float CLOSE_CALL = 0.8F;

fm_status_t fm_gallery_new(const fm_model_t *model, const fm_options_t *options,
                           fm_gallery_t **gallery)
{
    struct {
        fm_gallery_t gallery;
        fm_guard guard;
    } *block = fm_alloc(1, sizeof *block);
    if (!block)
        return FM_ERROR_MEMORY;
    fm_gallery_t *made = &block->gallery;
    made->guard = &block->guard;
    fm_guard_init(made->guard);
    fm_store_init(&made->store, model);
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

fm_status_t fm_gallery_check_model(const fm_model_t *own, const fm_model_t *other)
{
    if (fm_model_fingerprint(own) == fm_model_fingerprint(other) &&
        fm_model_template_length(own) == fm_model_template_length(other))
        return FM_OK;
    return FM_FAIL(FM_ERROR_CONFLICT,
                   "the gallery's templates are from another model (%016" PRIx64 ", not %016" PRIx64
                   "); use its own model, or enrol the photos into a new gallery",
                   fm_model_fingerprint(own), fm_model_fingerprint(other));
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

fm_status_t fm_gallery_embed(const fm_gallery_t *gallery, const fm_image_t *image,
                             float **embedding, fm_faces_t **faces)
{
    fm_model_t *model = NULL;
    FM_TRY(retain_model(gallery, &model));
    *embedding = fm_alloc(gallery->store.length, sizeof **embedding);
    const fm_status_t status =
        *embedding ? fm_model_embed_image(model, image, *embedding, faces) : FM_ERROR_MEMORY;
    fm_model_destroy(model);
    return status;
}

static fm_status_t enroll(fm_gallery_t *gallery, const float *embedding, size_t length,
                          const char *label, const char *source)
{
    const fm_record record = {label, source ? source : "", embedding, length};
    FM_TRY(fm_guard_enter(gallery->guard, FM_WRITING));
    const fm_status_t status = fm_store_add(&gallery->store, record, gallery->label_limit);
    fm_guard_leave(gallery->guard, FM_WRITING);
    return status;
}

static fm_status_t check_one_face(const fm_faces_t *faces)
{
    if (!faces || faces->count < 2)
        return FM_OK;
    const float first = faces->faces[0].box.width, second = faces->faces[1].box.width;
    if (second < CLOSE_CALL * first)
        return FM_OK;
    return FM_FAIL(FM_ERROR_AMBIGUOUS,
                   "the picture shows several faces of about one size (%.0f and %.0f pixels wide); "
                   "crop it to the one to enrol",
                   first, second);
}

fm_status_t fm_gallery_enroll(fm_gallery_t *gallery, const fm_image_t *image, const char *label,
                              const char *source)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(image);
    FM_REQUIRE(label);
    float *embedding = NULL;
    fm_faces_t *faces = NULL;
    fm_status_t status = fm_gallery_embed(gallery, image, &embedding, &faces);
    if (status == FM_OK)
        status = check_one_face(faces);
    if (status == FM_OK)
        status = enroll(gallery, embedding, gallery->store.length, label, source);
    fm_faces_destroy(faces);
    free(embedding);
    return status;
}

static fm_status_t check_foreign_template(const fm_gallery_t *gallery, const float *embedding,
                                          size_t length)
{
    fm_model_t *model = NULL;
    FM_TRY(retain_model(gallery, &model));
    fm_status_t status = fm_model_check_template(model, embedding, length);
    if (status == FM_OK)
        status = fm_model_check_length(model, embedding);
    fm_model_destroy(model);
    return status;
}

fm_status_t fm_gallery_enroll_template(fm_gallery_t *gallery, const float *embedding, size_t length,
                                       const char *label, const char *source)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(embedding);
    FM_REQUIRE(label);
    FM_TRY(check_foreign_template(gallery, embedding, length));
    return enroll(gallery, embedding, length, label, source);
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
