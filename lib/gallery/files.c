/* Loading and saving a gallery, so that nobody's change to its file is overwritten unseen. */
#include "gallery/gallery.h"

#include "gallery/index.h"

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

/* Takes over the stored model. `expected` is optional: a model whose templates these must be. */
static fm_status_t start(fm_model_t *model, const fm_model_t *expected, const fm_options_t *options,
                         fm_gallery_t **gallery)
{
    fm_status_t status = expected ? fm_gallery_check_model(model, expected) : FM_OK;
    if (status == FM_OK && expected &&
        !(fm_calibrations_equal(model->decider.calibration, expected->decider.calibration) &&
          fm_calibrations_equal(model->decider.plain, expected->decider.plain)))
        fm_warn("the gallery keeps its own calibration, and not that of the model given. To change "
                "it, calibrate the gallery or set its model");
    if (status == FM_OK)
        status = fm_gallery_new(model, options, gallery);
    fm_model_destroy(model);
    return status;
}

static fm_status_t start_from_database(fm_database *database, const fm_model_t *expected,
                                       const fm_options_t *options, bool with_templates,
                                       fm_gallery_t **gallery)
{
    fm_model_t *model = NULL;
    FM_TRY(fm_database_revision(database, &database->revision));
    FM_TRY(fm_database_model(database, &model));
    FM_TRY(fm_error_context(start(model, expected, options, gallery), database->path));
    return fm_database_follow(database, with_templates, &(*gallery)->store);
}

static fm_status_t open_database(const char *path, const fm_model_t *model,
                                 const fm_options_t *options, bool with_templates,
                                 fm_gallery_t **gallery)
{
    fm_database *database = NULL;
    FM_TRY(fm_database_open(path, model, options, &database));
    fm_gallery_t *made = NULL;
    fm_status_t status = fm_database_begin(database, false);
    if (status == FM_OK)
        status = fm_database_end(
            database, start_from_database(database, model, options, with_templates, &made));
    if (status == FM_OK && made) {
        made->database = database;
        *gallery = made;
    } else {
        fm_gallery_destroy(made);
        fm_database_close(database);
    }
    return status;
}

static fm_status_t decode(const void *bytes, size_t size, const char *origin,
                          const fm_model_t *expected, const fm_options_t *options,
                          fm_gallery_t **gallery)
{
    fm_model_t *model = NULL;
    fm_reader rest;
    FM_TRY(fm_gallery_decode_model(bytes, size, options, &model, &rest));
    fm_gallery_t *made = NULL;
    fm_status_t status = start(model, expected, options, &made);
    if (status == FM_OK)
        status = fm_gallery_decode_people(rest, made->label_limit, &made->store);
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

/* Takes over the index. */
static fm_status_t start_from_index(fm_index *index, const char *origin,
                                    const fm_options_t *options, fm_gallery_t **gallery)
{
    const fm_stamp stamp = index->stamp;
    fm_model_t *model = NULL;
    fm_gallery_t *made = NULL;
    fm_status_t status = fm_model_decode(index->model.bytes, index->model.size, options, &model);
    if (status == FM_OK)
        status = start(model, NULL, options, &made);
    if (status == FM_OK)
        status = fm_index_attach(index, made->label_limit, &made->store);
    else
        fm_index_close(index);
    return finish(status, made, origin, stamp, gallery);
}

fm_status_t fm_gallery_load(const char *path, const fm_options_t *options, fm_gallery_t **gallery)
{
    FM_ENTER_MAKING(gallery);
    FM_REQUIRE(path);
    if (fm_file_is_special(path))
        return read_file(path, MEMORY, NULL, options, gallery);
    bool is_database = false;
    FM_TRY(fm_path_is_database(path, &is_database));
    if (is_database)
        return open_database(path, NULL, options, true, gallery);
    char resolved[PATH_MAX];
    FM_TRY(fm_file_resolve(path, resolved));
    fm_index *index = NULL;
    FM_TRY(fm_index_open(path, fm_option_count(options, FM_KEY_GALLERY_INDEX_BYTES, FM_WHOLE_MODEL),
                         file_limit(options), &index));
    return index ? fm_error_context(start_from_index(index, resolved, options, gallery), path)
                 : read_file(path, resolved, NULL, options, gallery);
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
    bool is_database = false;
    FM_TRY(fm_path_is_database(path, &is_database));
    if (is_database)
        return open_database(path, model, options, false, gallery);
    fm_file_lock lock = {0};
    FM_TRY(fm_file_lock_take(path, fm_patience_of(options), &lock));
    const fm_status_t status = read_or_start(path, lock.path, model, options, gallery);
    if (*gallery)
        (*gallery)->lock = lock;
    else
        fm_file_lock_release(&lock);
    return status;
}

static fm_status_t encode(const fm_gallery_t *gallery, void **bytes, size_t *size)
{
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_TEMPLATES));
    const fm_status_t status =
        fm_gallery_encode(&gallery->store, gallery->index_beyond, bytes, size);
    fm_gallery_stop_reading(gallery);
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

/* `stamp` is what the file holds now. */
static fm_status_t check_unchanged(const fm_gallery_t *gallery, const char *path, fm_stamp stamp,
                                   bool exists)
{
    const fm_origin *own = find_origin(gallery, path);
    const fm_origin *expected = own ? own : find_origin(gallery, MEMORY);
    if (!expected)
        return FM_OK;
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
static fm_origin *origin_for(const fm_gallery_t *gallery, const char *path)
{
    fm_origin *known = find_origin(gallery, path);
    return known ? known : new_origin(gallery, path, (fm_stamp){0});
}

static fm_status_t note_saving(fm_gallery_t *gallery, fm_origin *origin, fm_stamp stamp,
                               fm_status_t status)
{
    const bool is_new = origin != find_origin(gallery, origin->path);
    if (status == FM_OK)
        origin->stamp = stamp;
    if (is_new && status == FM_OK)
        gallery->origins = origin;
    else if (is_new)
        free(origin);
    return status;
}

static fm_status_t replace(fm_gallery_t *gallery, const fm_file_lock *lock, const void *bytes,
                           size_t size)
{
    fm_origin *origin = origin_for(gallery, lock->path);
    if (!origin)
        return FM_ERROR_MEMORY;
    return note_saving(gallery, origin, fm_stamp_of(bytes, size),
                       fm_file_replace(lock, bytes, size, FM_FILE_PRIVATE));
}

/* `lock` is NULL for a pipe or a device. */
static fm_status_t write_file(fm_gallery_t *gallery, const char *path, const fm_file_lock *lock)
{
    if (lock && gallery->origins) {
        fm_stamp stamp;
        bool exists = false;
        FM_TRY(fm_stamp_read(lock->path, &stamp, &exists));
        FM_TRY(check_unchanged(gallery, lock->path, stamp, exists));
    }
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(encode(gallery, &bytes, &size));
    const fm_status_t status = lock ? replace(gallery, lock, bytes, size)
                                    : fm_file_write(path, bytes, size, FM_FILE_PRIVATE);
    free(bytes);
    return status;
}

/* Another thread's change during the save counts as unsaved. */
static fm_status_t write_own_file(fm_gallery_t *gallery, const char *path)
{
    const size_t changes = gallery->changes;
    FM_TRY(write_file(gallery, path, &gallery->lock));
    gallery->saved_changes = changes;
    return FM_OK;
}

/* A database's stamp is the token of its revision. One that has only its model is new. */
static fm_status_t stamp_database(fm_database *database, fm_stamp *stamp, bool *exists)
{
    fm_revision revision;
    FM_TRY(fm_database_revision(database, &revision));
    memcpy(stamp->tail, &revision.token, sizeof revision.token);
    *exists = revision.number > 1;
    return FM_OK;
}

static fm_status_t fill_database(const fm_gallery_t *gallery, fm_database *copy, fm_stamp *stamp)
{
    bool exists = false;
    FM_TRY(stamp_database(copy, stamp, &exists));
    FM_TRY(check_unchanged(gallery, copy->path, *stamp, exists));
    FM_TRY(fm_database_fill(copy, &gallery->store));
    return stamp_database(copy, stamp, &exists);
}

static fm_status_t write_database(fm_gallery_t *gallery, const char *path)
{
    fm_origin *origin = origin_for(gallery, path);
    if (!origin)
        return FM_ERROR_MEMORY;
    fm_stamp stamp = {0};
    fm_status_t status = fm_gallery_start_reading(gallery, FM_NEED_TEMPLATES);
    if (status == FM_OK) {
        fm_database *copy = NULL;
        status = fm_database_open(path, gallery->store.model, NULL, &copy);
        if (status == FM_OK)
            status = fm_database_begin(copy, true);
        if (status == FM_OK)
            status = fm_database_end(copy, fill_database(gallery, copy, &stamp));
        fm_database_close(copy);
        fm_gallery_stop_reading(gallery);
    }
    return note_saving(gallery, origin, stamp, status);
}

static fm_status_t check_committed(const fm_gallery_t *gallery)
{
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_MODEL));
    const bool in_batch = gallery->batches > 0;
    fm_gallery_stop_reading(gallery);
    return in_batch ? FM_FAIL(FM_ERROR_CONFLICT, "a transaction is open; commit it first") : FM_OK;
}

static fm_status_t save(fm_gallery_t *gallery, const char *path)
{
    if (fm_file_is_special(path))
        return write_file(gallery, path, NULL);
    fm_file_lock lock = {0};
    FM_TRY(fm_file_resolve(path, lock.path));
    if (gallery->database && strcmp(lock.path, gallery->database->path) == 0)
        return check_committed(gallery);
    bool is_database = false;
    FM_TRY(fm_path_is_database(path, &is_database));
    if (is_database)
        return write_database(gallery, lock.path);
    if (strcmp(lock.path, gallery->lock.path) == 0 && fm_file_lock_is_held(&gallery->lock))
        return write_own_file(gallery, path);
    FM_TRY(fm_file_lock_take(path, gallery->patience, &lock));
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

int fm_gallery_unsaved(const fm_gallery_t *gallery)
{
    return gallery && gallery->changes != gallery->saved_changes &&
           fm_file_lock_is_held(&gallery->lock);
}
