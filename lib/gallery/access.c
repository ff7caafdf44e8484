/* Getting at a gallery's contents: its locks, and for a database its transactions. */
#include "gallery/gallery.h"

#include "gallery/index.h"

/* The store is a copy, which even a call on a const gallery brings up to date. */
static fm_status_t catch_up(const fm_gallery_t *gallery, fm_need need)
{
    fm_store *store = (fm_store *)&gallery->store;
    if (!gallery->database)
        return fm_index_dissolve(store);
    FM_TRY(fm_database_begin(gallery->database, false));
    return fm_database_end(gallery->database,
                           fm_database_follow(gallery->database, need > FM_NEED_MODEL, store));
}

static bool is_ready(const fm_gallery_t *gallery, fm_need need, bool caught_up)
{
    const fm_database *database = gallery->database;
    if (!database)
        return !gallery->store.index || need < FM_NEED_TEMPLATES;
    return caught_up ? database->has_templates || need == FM_NEED_MODEL
                     : fm_database_is_current(database, need > FM_NEED_MODEL);
}

/* Another thread's failure may empty the store between the two locks; hence the loop. */
fm_status_t fm_gallery_start_reading(const fm_gallery_t *gallery, fm_need need)
{
    for (bool caught_up = false;; caught_up = true) {
        FM_TRY(fm_guard_enter(gallery->guard, FM_READING));
        if (is_ready(gallery, need, caught_up))
            return FM_OK;
        fm_guard_leave(gallery->guard, FM_READING);
        FM_TRY(fm_guard_enter(gallery->guard, FM_WRITING));
        const fm_status_t status = catch_up(gallery, need);
        fm_guard_leave(gallery->guard, FM_WRITING);
        FM_TRY(status);
    }
}

void fm_gallery_stop_reading(const fm_gallery_t *gallery)
{
    fm_guard_leave(gallery->guard, FM_READING);
}

fm_status_t fm_gallery_start_change(fm_gallery_t *gallery)
{
    FM_TRY(fm_guard_enter(gallery->guard, FM_WRITING));
    fm_status_t status = gallery->database ? fm_database_begin(gallery->database, true)
                                           : fm_index_dissolve(&gallery->store);
    if (status != FM_OK)
        fm_guard_leave(gallery->guard, FM_WRITING);
    if (status != FM_OK || !gallery->database)
        return status;
    status = fm_database_follow(gallery->database, false, &gallery->store);
    return status == FM_OK ? FM_OK : fm_gallery_finish_change(gallery, status);
}

static fm_status_t stop_writing(fm_gallery_t *gallery, fm_status_t status)
{
    if (gallery->database)
        status = fm_database_end(gallery->database, status);
    fm_guard_leave(gallery->guard, FM_WRITING);
    return status;
}

fm_status_t fm_gallery_finish_change(fm_gallery_t *gallery, fm_status_t status)
{
    gallery->changes += status == FM_OK;
    return stop_writing(gallery, status);
}

fm_status_t fm_gallery_begin(fm_gallery_t *gallery)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_TRY(fm_gallery_start_change(gallery));
    gallery->batches++;
    fm_guard_leave(gallery->guard, FM_WRITING);
    return FM_OK;
}

static fm_status_t end_batch(fm_gallery_t *gallery, fm_status_t outcome)
{
    FM_TRY(fm_guard_enter(gallery->guard, FM_WRITING));
    if (gallery->batches == 0) {
        fm_guard_leave(gallery->guard, FM_WRITING);
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "there is no transaction to end; call fm_gallery_begin()");
    }
    gallery->batches--;
    return stop_writing(gallery, outcome);
}

fm_status_t fm_gallery_commit(fm_gallery_t *gallery)
{
    fm_enter();
    FM_REQUIRE(gallery);
    return end_batch(gallery, FM_OK);
}

fm_status_t fm_gallery_rollback(fm_gallery_t *gallery)
{
    fm_enter();
    FM_REQUIRE(gallery);
    const fm_status_t status = end_batch(gallery, FM_ERROR_CANCELLED);
    if (status != FM_ERROR_CANCELLED)
        return status;
    if (!gallery->database)
        fm_warn(
            "only a database can undo changes; this gallery keeps them until it is loaded again");
    return FM_OK;
}

static fm_status_t count(const fm_gallery_t *gallery, bool of_people, size_t *number)
{
    fm_database *database = gallery->database;
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_MODEL));
    *number = of_people ? gallery->store.people.count : gallery->store.count;
    const bool is_known = !database || database->has_templates;
    fm_gallery_stop_reading(gallery);
    if (is_known)
        return FM_OK;
    FM_TRY(fm_guard_enter(gallery->guard, FM_WRITING));
    fm_status_t status = fm_database_begin(database, false);
    if (status == FM_OK)
        status = fm_database_end(database, fm_database_count(database, of_people, number));
    fm_guard_leave(gallery->guard, FM_WRITING);
    return status;
}

/* A getter leaves the thread's messages alone. */
static size_t count_quietly(const fm_gallery_t *gallery, bool of_people)
{
    const fm_messages before = *fm_thread_messages();
    size_t number = 0;
    const fm_status_t status = count(gallery, of_people, &number);
    *fm_thread_messages() = before;
    return status == FM_OK ? number : 0;
}

size_t fm_gallery_person_count(const fm_gallery_t *gallery)
{
    return gallery ? count_quietly(gallery, true) : 0;
}

size_t fm_gallery_template_count(const fm_gallery_t *gallery)
{
    return gallery ? count_quietly(gallery, false) : 0;
}
