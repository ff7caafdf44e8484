#include "gallery/storage/file.h"

#include "core/file.h"
#include "core/save.h"
#include "gallery/storage/format.h"
#include "gallery/storage/index.h"
#include "gallery/storage/unsaved.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    fm_storage base;
    fm_file_lock lock;  /* held for the life of a handle that was opened for update */
    fm_path_state seen; /* before the file was last checked */
    bool has_file;      /* It has been read or written, and held this stamp. */
    fm_stamp stamp;
    fm_unsaved unsaved;
    bool is_overtaken; /* Another program has stored the file, so a save is a conflict. */
} file_storage;

static size_t size_limit(const fm_options_t *options)
{
    return fm_option_count(options, FM_KEY_LIMIT_GALLERY_BYTES, FM_WHOLE_MODEL);
}

fm_status_t fm_gallery_read_file(const char *path, const fm_options_t *options,
                                 fm_contents *contents, fm_stamp *stamp)
{
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_check_magic(&fm_gallery_file, path));
    FM_TRY(fm_file_read(path, size_limit(options), "limit.gallery_bytes", &bytes, &size));
    const fm_status_t status = fm_gallery_decode((fm_blob){bytes, size}, options, contents);
    if (status == FM_OK)
        *stamp = fm_stamp_of(bytes, size);
    free(bytes);
    return fm_error_context(status, path);
}

/* The index is of no use to a call that is about to change the gallery. */
static fm_status_t load(const file_storage *file, const char *path, bool to_write,
                        fm_contents *contents, fm_stamp *stamp)
{
    if (!to_write && !file->base.has_unsaved)
        FM_TRY(fm_error_context(fm_index_load(path, file->base.options, contents, stamp), path));
    return contents->pager ? FM_OK
                           : fm_gallery_read_file(path, file->base.options, contents, stamp);
}

static fm_status_t reload(file_storage *file, bool to_write, fm_contents *contents)
{
    fm_contents stored = fm_contents_like(contents);
    fm_stamp stamp = {0};
    fm_status_t status = load(file, file->base.path, to_write, &stored, &stamp);
    if (status == FM_OK)
        status = fm_unsaved_carry_over(&file->unsaved, contents, &stored);
    fm_contents_free(status == FM_OK ? contents : &stored);
    FM_TRY(status);
    *contents = stored;
    file->stamp = stamp;
    file->has_file = file->is_overtaken = true;
    return FM_OK;
}

static bool is_current(const fm_storage *storage)
{
    return !storage->path[0] ||
           fm_path_is_unchanged(storage->path, &((const file_storage *)storage)->seen);
}

/* If the file has been deleted, the handle keeps what it has. */
static fm_status_t catch_up(file_storage *file, bool to_write, fm_contents *contents)
{
    const fm_path_state now = fm_path_look(file->base.path);
    fm_stamp stamp = file->stamp;
    if (!now.is_absent)
        FM_TRY(fm_stamp_read(file->base.path, &stamp));
    if (!fm_stamps_equal(stamp, file->stamp))
        FM_TRY(reload(file, to_write, contents));
    file->seen = now;
    return FM_OK;
}

static fm_status_t begin(fm_storage *storage, bool to_write, fm_contents *contents)
{
    if (!is_current(storage))
        FM_TRY(catch_up((file_storage *)storage, to_write, contents));
    return to_write ? fm_index_load_fully(contents, storage->options) : FM_OK;
}

static fm_status_t read_more(fm_storage *storage, const fm_request *request, fm_contents *contents)
{
    (void)request;
    return fm_index_load_fully(contents, storage->options);
}

/* The first unsaved change builds on the file as it is now, whoever stored that. */
static fm_status_t commit(fm_storage *storage, const fm_contents *contents,
                          const fm_journal *journal)
{
    file_storage *file = (file_storage *)storage;
    if (!storage->path[0])
        return FM_OK;
    FM_TRY(fm_unsaved_add(&file->unsaved, contents, journal));
    if (!atomic_exchange(&storage->has_unsaved, true))
        file->is_overtaken = false;
    return FM_OK;
}

static fm_status_t end(fm_storage *storage, fm_contents *contents)
{
    (void)storage;
    (void)contents;
    return FM_OK;
}

fm_status_t fm_gallery_encode(const fm_contents *contents, const fm_options_t *options,
                              void **bytes, size_t *size)
{
    const size_t index_beyond =
        fm_option_count(options, FM_KEY_GALLERY_INDEX_BYTES, FM_WHOLE_MODEL);
    fm_record *records = NULL;
    size_t count = 0;
    FM_TRY(fm_contents_list(contents, NULL, &records, &count));
    fm_writer writer;
    fm_status_t status = fm_gallery_write(&writer, contents, records);
    if (status == FM_OK) {
        if (contents->quantized && count * contents->length * sizeof(float) > index_beyond)
            fm_index_write(contents, records, &writer);
        status = fm_gallery_seal(&writer, bytes, size);
    }
    free(records);
    if (status == FM_OK && *size > size_limit(options))
        fm_warn("the gallery has %zu bytes; raise limit.gallery_bytes to read it again", *size);
    return status;
}

static fm_status_t check_overwrite(const char *path, fm_overwrite rule)
{
    fm_stamp found = {0};
    const bool holds_something = fm_path_look(path).facts.st_size > 0;
    if (holds_something && rule.expected)
        FM_TRY(fm_stamp_read(path, &found));
    return fm_check_overwrite(path, rule, holds_something ? &found : NULL);
}

/* `lock` is NULL for a pipe or a device. */
static fm_status_t write_file(const char *path, const fm_file_lock *lock,
                              const fm_contents *contents, fm_overwrite rule,
                              const fm_options_t *options, fm_stamp *stamp)
{
    if (lock)
        FM_TRY(check_overwrite(lock->path, rule));
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_gallery_encode(contents, options, &bytes, &size));
    const fm_blob file = {bytes, size};
    const fm_status_t status = lock ? fm_file_replace(lock, file, FM_FILE_PRIVATE)
                                    : fm_file_write(path, file, FM_FILE_PRIVATE, NULL);
    if (status == FM_OK)
        *stamp = fm_stamp_of(bytes, size);
    free(bytes);
    return status;
}

fm_status_t fm_file_storage_copy(const char *path, const fm_contents *contents, fm_overwrite rule,
                                 const fm_options_t *options, fm_stamp *stamp)
{
    if (fm_path_is_special(path))
        return write_file(path, NULL, contents, rule, options, stamp);
    fm_file_lock lock = {0};
    FM_TRY(fm_file_lock_take(path, fm_timeout_of(options), &lock));
    const fm_status_t status = write_file(path, &lock, contents, rule, options, stamp);
    fm_file_lock_release(&lock);
    return status;
}

/* `seen` stays as it is, since other threads are reading it. The next call will find our stamp. */
static fm_status_t save(fm_storage *storage, fm_contents *contents, bool forced)
{
    file_storage *file = (file_storage *)storage;
    const fm_overwrite rule = {file->has_file ? &file->stamp : NULL, file->has_file, forced};
    char path[PATH_MAX];
    FM_TRY(fm_path_resolve(storage->path, path));
    if (file->is_overtaken && !forced)
        return fm_fail_changed_meanwhile(path);
    if (forced)
        FM_TRY(fm_index_load_fully(contents, storage->options));
    if (contents->pager) /* Nothing has changed, so the file only has to be there. */
        return check_overwrite(path, (fm_overwrite){&file->stamp, true});
    const bool has_lock = strcmp(path, file->lock.path) == 0 && fm_file_lock_is_held(&file->lock);
    FM_TRY(has_lock ? write_file(path, &file->lock, contents, rule, storage->options, &file->stamp)
                    : fm_file_storage_copy(path, contents, rule, storage->options, &file->stamp));
    fm_unsaved_clear(&file->unsaved);
    file->has_file = true;
    file->is_overtaken = false;
    storage->has_unsaved = false;
    return FM_OK;
}

static void close_file(fm_storage *storage)
{
    file_storage *file = (file_storage *)storage;
    fm_file_lock_release(&file->lock);
    fm_unsaved_clear(&file->unsaved);
    free(file);
}

static const fm_storage_methods METHODS = {is_current, begin, read_more, commit,
                                           end,        save,  close_file};

static fm_status_t start(file_storage *file, const char *path, bool for_update,
                         const fm_model_t *model, fm_contents *contents)
{
    FM_TRY(fm_path_absolute(path, file->base.path));
    if (for_update)
        FM_TRY(fm_file_lock_take(path, fm_timeout_of(file->base.options), &file->lock));
    file->seen = fm_path_look(path);
    const bool is_empty = file->seen.exists && file->seen.facts.st_size == 0;
    if (is_empty && for_update && !model)
        return FM_FAIL(FM_ERROR_NOT_FOUND, "%.600s holds no gallery yet; enrol somebody", path);
    file->has_file = (file->seen.exists && !is_empty) || !model;
    return file->has_file ? load(file, path, false, contents, &file->stamp)
                          : fm_contents_set_model(contents, model);
}

fm_status_t fm_file_storage_open(const char *path, bool for_update, const fm_model_t *model,
                                 const fm_options_t *options, fm_contents *contents,
                                 fm_storage **storage)
{
    file_storage *file = fm_alloc(1, sizeof *file);
    if (!file)
        return FM_ERROR_MEMORY;
    file->base.methods = &METHODS;
    file->base.options = options;
    *storage = &file->base;
    return path ? start(file, path, for_update, model, contents) : FM_OK;
}
