#include "gallery/save.h"

#include "core/path.h"
#include "gallery/storage/file.h"
#include "gallery/storage/open.h"

#include <stdlib.h>
#include <string.h>

fm_status_t fm_gallery_save_memory(const fm_gallery_t *gallery, void **bytes, size_t *size)
{
    FM_ENTER_MAKING(bytes);
    FM_REQUIRE(size);
    *size = 0;
    FM_REQUIRE(gallery);
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_TEMPLATES));
    const fm_status_t status = fm_gallery_encode(&gallery->contents, gallery->options, bytes, size);
    if (status == FM_OK)
        fm_gallery_mutable(gallery)->copied_commits = gallery->commits;
    fm_gallery_stop_reading(gallery);
    return status;
}

/*
 * The gallery's own file never holds half of a transaction. A forced save does not catch up with
 * the file, since it is meant to replace what is there.
 */
static fm_status_t save_own(fm_gallery_t *gallery, bool forced)
{
    fm_storage *storage = gallery->storage;
    FM_TRY(forced ? fm_gallery_lock(gallery, FM_WRITING)
                  : fm_gallery_start_reading(gallery, FM_NEED_MODEL));
    fm_status_t status = FM_OK;
    if (gallery->transactions.depth > 0)
        gallery->postponed_save = forced ? FM_FORCED_SAVE : FM_PLAIN_SAVE;
    else
        status = storage->methods->save(storage, &gallery->contents, forced);
    fm_guard_leave(&gallery->guard, forced ? FM_WRITING : FM_READING);
    return status;
}

fm_status_t fm_gallery_save_postponed(fm_gallery_t *gallery)
{
    const int kind = atomic_exchange(&gallery->postponed_save, FM_NO_SAVE);
    if (kind == FM_NO_SAVE)
        return FM_OK;
    FM_TRY(fm_guard_enter(&gallery->guard, FM_SAVING));
    const fm_status_t status = save_own(gallery, kind == FM_FORCED_SAVE);
    fm_guard_leave(&gallery->guard, FM_SAVING);
    return status;
}

static fm_status_t write_copy(fm_gallery_t *gallery, const char *path, fm_overwrite rule,
                              fm_stamp *stamp)
{
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_TEMPLATES));
    const fm_status_t status =
        fm_storage_copy(path, &gallery->contents, rule, gallery->options, stamp);
    if (status == FM_OK)
        gallery->copied_commits = gallery->commits;
    fm_gallery_stop_reading(gallery);
    return status;
}

/* A new record is allocated first, so that nothing can fail once the file is replaced. */
static fm_status_t save_copy(fm_gallery_t *gallery, const char *path, bool forced)
{
    fm_known_copy *known = gallery->copies;
    while (known && strcmp(known->path, path) != 0)
        known = known->next;
    const size_t path_size = strlen(path) + 1;
    fm_known_copy *copy = known ? known : fm_alloc(1, sizeof *copy + path_size);
    if (!copy)
        return FM_ERROR_MEMORY;
    const fm_stamp *expected = known                    ? &known->stamp
                               : gallery->is_from_bytes ? &gallery->bytes_stamp
                                                        : NULL;
    fm_stamp stamp = {0};
    const fm_status_t status =
        write_copy(gallery, path, (fm_overwrite){expected, known != NULL, forced}, &stamp);
    if (status == FM_OK)
        copy->stamp = stamp;
    if (!known && status == FM_OK) {
        memcpy(copy->path, path, path_size);
        copy->next = gallery->copies;
        gallery->copies = copy;
        gallery->has_copies = true;
    } else if (!known) {
        free(copy);
    }
    return status;
}

static bool is_own_path(const fm_storage *storage, const char *resolved)
{
    char own[PATH_MAX];
    const bool is_own = storage->path[0] && fm_path_resolve(storage->path, own) == FM_OK &&
                        strcmp(own, resolved) == 0;
    fm_error_set("%s", "");
    return is_own;
}

static fm_status_t save(fm_gallery_t *gallery, const char *path, bool forced)
{
    if (fm_path_is_special(path))
        return write_copy(gallery, path, (fm_overwrite){0}, &(fm_stamp){0});
    char resolved[PATH_MAX];
    FM_TRY(fm_path_resolve(path, resolved));
    FM_TRY(fm_guard_enter(&gallery->guard, FM_SAVING));
    const fm_status_t status = is_own_path(gallery->storage, resolved)
                                   ? save_own(gallery, forced)
                                   : save_copy(gallery, resolved, forced);
    fm_guard_leave(&gallery->guard, FM_SAVING);
    return status;
}

fm_status_t fm_gallery_save(fm_gallery_t *gallery, const char *path)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(path);
    return save(gallery, path, false);
}

fm_status_t fm_gallery_force_save(fm_gallery_t *gallery, const char *path)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(path);
    return save(gallery, path, true);
}
