/* Changes to people who are enrolled. */
#include "gallery/gallery.h"

#include <string.h>

static fm_status_t edit_person(fm_gallery_t *gallery, fm_edit edit)
{
    if (edit.kind == FM_EDIT_RENAME)
        FM_TRY(fm_check_label(edit.text, gallery->label_limit));
    FM_TRY(fm_gallery_start_change(gallery));
    return fm_gallery_finish_change(gallery, gallery->database
                                                 ? fm_database_edit(gallery->database, edit)
                                                 : fm_store_edit(&gallery->store, edit));
}

fm_status_t fm_gallery_remove(fm_gallery_t *gallery, const char *label)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    return edit_person(gallery, (fm_edit){FM_EDIT_REMOVE, label});
}

fm_status_t fm_gallery_remove_source(fm_gallery_t *gallery, const char *label, const char *source)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    FM_REQUIRE(source);
    return edit_person(gallery, (fm_edit){FM_EDIT_REMOVE, label, source});
}

fm_status_t fm_gallery_rename(fm_gallery_t *gallery, const char *label, const char *new_label)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    FM_REQUIRE(new_label);
    return edit_person(gallery, (fm_edit){FM_EDIT_RENAME, label, new_label});
}

fm_status_t fm_gallery_merge(fm_gallery_t *gallery, const char *label, const char *into)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    FM_REQUIRE(into);
    if (strcmp(label, into) == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a merge takes two people, and both are '%.200s'", label);
    return edit_person(gallery, (fm_edit){FM_EDIT_MERGE, label, into});
}

fm_status_t fm_gallery_set_metadata(fm_gallery_t *gallery, const char *label, const char *metadata)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(label);
    if (metadata && strnlen(metadata, FM_MOST_METADATA + 1) > FM_MOST_METADATA)
        return FM_FAIL(FM_ERROR_LIMIT, "the metadata is longer than %d bytes; store a key to it",
                       FM_MOST_METADATA);
    return edit_person(gallery,
                       (fm_edit){FM_EDIT_METADATA, label, metadata && *metadata ? metadata : NULL});
}
