/* Loading and saving a gallery, so that nobody's change to its file is overwritten unseen. */
#include "gallery/gallery.h"

#include <stdlib.h>
#include <string.h>

/* The path of the origin that is no file. */
static const char MEMORY[] = "";

static fm_origin *find_origin(const fm_gallery_t *gallery, const char *path)
{
    fm_origin *origin = gallery->origins;
    while (origin && strcmp(origin->path, path) != 0)
        origin = origin->next;
    return origin;
}

static fm_origin *new_origin(const fm_gallery_t *gallery, const char *path, fm_stamp stamp)
{
    const size_t path_size = strlen(path) + 1;
    fm_origin *origin = fm_alloc(1, sizeof *origin + path_size);
    if (origin) {
        origin->next = gallery->origins;
        origin->stamp = stamp;
        memcpy(origin->path, path, path_size);
    }
    return origin;
}

/* Hands over a gallery that is being made, with its first origin; or destroys it. */
static fm_status_t finish(fm_status_t status, fm_gallery_t *made, const char *origin,
                          fm_stamp stamp, fm_gallery_t **gallery)
{
    if (status == FM_OK) {
        made->origins = new_origin(made, origin, stamp);
        status = made->origins ? FM_OK : FM_ERROR_MEMORY;
    }
    if (status == FM_OK)
        *gallery = made;
    else
        fm_gallery_destroy(made);
    return status;
}

/* `expected` is optional: a model whose templates these must be. */
static fm_status_t decode(const void *bytes, size_t size, const char *origin,
                          const fm_model_t *expected, const fm_options_t *options,
                          fm_gallery_t **gallery)
{
    fm_model_t *model = NULL;
    fm_reader templates;
    FM_TRY(fm_gallery_decode_model(bytes, size, options, &model, &templates));
    fm_gallery_t *made = NULL;
    fm_status_t status = expected ? fm_gallery_check_model(model, expected) : FM_OK;
    if (status == FM_OK && expected &&
        !fm_calibrations_equal(model->calibration, expected->calibration))
        fm_warn("the gallery keeps its own calibration, and not that of the model given. To change "
                "it, calibrate the gallery or set its model");
    if (status == FM_OK)
        status = fm_gallery_new(model, options, &made);
    fm_model_destroy(model);
    if (status == FM_OK)
        status = fm_gallery_decode_templates(templates, made->label_limit, &made->store);
    return finish(status, made, origin, fm_stamp_of(bytes, size), gallery);
}

static size_t file_limit(const fm_options_t *options)
{
    return fm_option_count(options, FM_KEY_LIMIT_GALLERY_BYTES, FM_WHOLE_MODEL);
}

static fm_status_t read_file(const char *path, const char *origin, const fm_model_t *expected,
                             const fm_options_t *options, fm_gallery_t **gallery)
{
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_check_magic(&fm_gallery_file, path));
    FM_TRY(fm_file_read(path, file_limit(options), "limit.gallery_bytes", &bytes, &size));
    const fm_status_t status = decode(bytes, size, origin, expected, options, gallery);
    free(bytes);
    return fm_error_context(status, path);
}

fm_status_t fm_gallery_load(const char *path, const fm_options_t *options, fm_gallery_t **gallery)
{
    FM_ENTER_MAKING(gallery);
    FM_REQUIRE(path);
    if (fm_file_is_special(path))
        return read_file(path, MEMORY, NULL, options, gallery);
    char resolved[PATH_MAX];
    FM_TRY(fm_file_resolve(path, resolved));
    return read_file(path, resolved, NULL, options, gallery);
}

fm_status_t fm_gallery_load_memory(const void *bytes, size_t size, const fm_options_t *options,
                                   fm_gallery_t **gallery)
{
    FM_ENTER_MAKING(gallery);
    FM_REQUIRE(bytes);
    if (size > file_limit(options))
        return FM_FAIL(FM_ERROR_LIMIT,
                       "the gallery is larger than %zu bytes; raise limit.gallery_bytes to read it",
                       file_limit(options));
    return decode(bytes, size, MEMORY, NULL, options, gallery);
}

static fm_status_t read_or_start(const char *path, const char *resolved, const fm_model_t *model,
                                 const fm_options_t *options, fm_gallery_t **gallery)
{
    fm_stamp stamp;
    bool exists = false;
    FM_TRY(fm_stamp_read(resolved, &stamp, &exists));
    if (exists || !model)
        return read_file(path, resolved, model, options, gallery);
    fm_gallery_t *made = NULL;
    FM_TRY(fm_gallery_new(model, options, &made));
    return finish(FM_OK, made, resolved, stamp, gallery);
}

fm_status_t fm_gallery_open(const char *path, const fm_model_t *model, const fm_options_t *options,
                            fm_gallery_t **gallery)
{
    FM_ENTER_MAKING(gallery);
    FM_REQUIRE(path);
    if (fm_file_is_special(path))
        return FM_FAIL(FM_ERROR_IO, "%.600s is not a regular file, so it cannot be updated", path);
    const double timeout = fm_option_number(options, FM_KEY_GALLERY_LOCK_TIMEOUT, FM_WHOLE_MODEL);
    fm_file_lock lock = {0};
    FM_TRY(fm_file_lock_take(path, timeout, &lock));
    const fm_status_t status = read_or_start(path, lock.path, model, options, gallery);
    if (*gallery)
        (*gallery)->lock = lock;
    else
        fm_file_lock_release(&lock);
    return status;
}

static fm_status_t encode(const fm_gallery_t *gallery, void **bytes, size_t *size)
{
    FM_TRY(fm_guard_enter(gallery->guard, FM_READING));
    const fm_status_t status = fm_gallery_encode(&gallery->store, bytes, size);
    fm_guard_leave(gallery->guard, FM_READING);
    if (status == FM_OK && *size > gallery->file_limit)
        fm_warn("the gallery has %zu bytes; raise limit.gallery_bytes to read it again", *size);
    return status;
}

fm_status_t fm_gallery_save_memory(const fm_gallery_t *gallery, void **bytes, size_t *size)
{
    FM_ENTER_MAKING(bytes);
    FM_REQUIRE(size);
    *size = 0;
    FM_REQUIRE(gallery);
    return encode(gallery, bytes, size);
}

static fm_status_t check_unchanged(const fm_gallery_t *gallery, const char *path)
{
    const fm_origin *own = find_origin(gallery, path);
    const fm_origin *expected = own ? own : find_origin(gallery, MEMORY);
    if (!expected)
        return FM_OK;
    fm_stamp stamp;
    bool exists = false;
    FM_TRY(fm_stamp_read(path, &stamp, &exists));
    if ((!own && !exists) || memcmp(&stamp, &expected->stamp, sizeof stamp) == 0)
        return FM_OK;
    if (!exists)
        return FM_FAIL(FM_ERROR_CONFLICT,
                       "%.600s was deleted after this gallery was loaded; save under another name "
                       "to keep its people",
                       path);
    return FM_FAIL(FM_ERROR_CONFLICT,
                   "%.600s has changed since this gallery was loaded; load it again, and repeat "
                   "your changes",
                   path);
}

/* A new origin is made first, so that nothing can fail once the file is replaced. */
static fm_status_t replace(fm_gallery_t *gallery, const fm_file_lock *lock, const void *bytes,
                           size_t size)
{
    const fm_stamp stamp = fm_stamp_of(bytes, size);
    fm_origin *known = find_origin(gallery, lock->path);
    fm_origin *added = known ? NULL : new_origin(gallery, lock->path, stamp);
    if (!known && !added)
        return FM_ERROR_MEMORY;
    const fm_status_t status = fm_file_replace(lock, bytes, size, FM_FILE_PRIVATE);
    if (status != FM_OK)
        free(added);
    else if (known)
        known->stamp = stamp;
    else
        gallery->origins = added;
    return status;
}

/* `lock` is NULL for a pipe or a device. */
static fm_status_t write_file(fm_gallery_t *gallery, const char *path, const fm_file_lock *lock)
{
    if (lock)
        FM_TRY(check_unchanged(gallery, lock->path));
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(encode(gallery, &bytes, &size));
    const fm_status_t status = lock ? replace(gallery, lock, bytes, size)
                                    : fm_file_write(path, bytes, size, FM_FILE_PRIVATE);
    free(bytes);
    return status;
}

static fm_status_t save(fm_gallery_t *gallery, const char *path)
{
    if (fm_file_is_special(path))
        return write_file(gallery, path, NULL);
    fm_file_lock lock = {0};
    FM_TRY(fm_file_resolve(path, lock.path));
    if (strcmp(lock.path, gallery->lock.path) == 0 && fm_file_lock_is_held(&gallery->lock))
        return write_file(gallery, path, &gallery->lock);
    FM_TRY(fm_file_lock_take(path, gallery->lock_timeout, &lock));
    const fm_status_t status = write_file(gallery, path, &lock);
    fm_file_lock_release(&lock);
    return status;
}

fm_status_t fm_gallery_save(fm_gallery_t *gallery, const char *path)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(path);
    FM_TRY(fm_guard_enter(gallery->guard, FM_SAVING));
    const fm_status_t status = save(gallery, path);
    fm_guard_leave(gallery->guard, FM_SAVING);
    return status;
}
