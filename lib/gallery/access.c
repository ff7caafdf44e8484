#include "gallery/access.h"

#include <unistd.h>

fm_status_t fm_gallery_lock(fm_gallery_t *gallery, fm_guard_use use)
{
    FM_TRY(fm_guard_enter(&gallery->guard, use));
    if (gallery->transactions.depth == 0 || gallery->transactions.process == getpid())
        return FM_OK;
    fm_guard_leave(&gallery->guard, use);
    return FM_FAIL(FM_ERROR_CONFLICT,
                   "this process was forked during a transaction of the gallery; open it again");
}

fm_status_t fm_gallery_fetch(fm_gallery_t *gallery, fm_request request)
{
    if (fm_need_is_met(request.need, &gallery->contents))
        return FM_OK;
    return gallery->storage->methods->read(gallery->storage, &request, &gallery->contents);
}

static fm_status_t catch_up(fm_gallery_t *gallery, fm_need need)
{
    if (gallery->transactions.depth > 0)
        return fm_gallery_fetch(gallery, (fm_request){need});
    fm_storage *storage = gallery->storage;
    FM_TRY(storage->methods->begin(storage, false, &gallery->contents));
    const fm_status_t status = fm_gallery_fetch(gallery, (fm_request){need});
    storage->methods->end(storage, &gallery->contents);
    return status;
}

/* Another thread may drop what was read between the two locks; hence the loop. */
fm_status_t fm_gallery_start_reading(const fm_gallery_t *gallery, fm_need need)
{
    fm_gallery_t *shared = fm_gallery_mutable(gallery);
    for (bool caught_up = false;; caught_up = true) {
        FM_TRY(fm_gallery_lock(shared, FM_READING));
        if (fm_need_is_met(need, &shared->contents) &&
            (caught_up || shared->transactions.depth > 0 ||
             shared->storage->methods->is_current(shared->storage)))
            return FM_OK;
        fm_guard_leave(&shared->guard, FM_READING);
        FM_TRY(fm_gallery_lock(shared, FM_WRITING));
        const fm_status_t status = catch_up(shared, need);
        fm_guard_leave(&shared->guard, FM_WRITING);
        FM_TRY(status);
    }
}

void fm_gallery_stop_reading(const fm_gallery_t *gallery)
{
    fm_guard_leave(&fm_gallery_mutable(gallery)->guard, FM_READING);
}

fm_status_t fm_gallery_retain_model(const fm_gallery_t *gallery, fm_model_t **model)
{
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_MODEL));
    *model = fm_model_retain(gallery->contents.model);
    fm_gallery_stop_reading(gallery);
    return FM_OK;
}

fm_status_t fm_gallery_model(const fm_gallery_t *gallery, fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(gallery);
    return fm_gallery_retain_model(gallery, model);
}

/* A getter leaves the thread's messages alone. */
static size_t count(const fm_gallery_t *gallery, bool of_people)
{
    const fm_messages before = *fm_thread_messages();
    size_t number = 0;
    if (gallery && fm_gallery_start_reading(gallery, FM_NEED_MODEL) == FM_OK) {
        const fm_contents *contents = &gallery->contents;
        number = of_people ? contents->people.count + contents->unread_people
                           : contents->count + contents->unread_templates;
        fm_gallery_stop_reading(gallery);
    }
    *fm_thread_messages() = before;
    return number;
}

size_t fm_gallery_person_count(const fm_gallery_t *gallery)
{
    return count(gallery, true);
}

size_t fm_gallery_template_count(const fm_gallery_t *gallery)
{
    return count(gallery, false);
}
