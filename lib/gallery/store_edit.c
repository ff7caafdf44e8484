/* Removing, renaming and merging a store's people. A failure changes nothing. */
#include "gallery/store.h"

#include <stdlib.h>
#include <string.h>

fm_status_t fm_fail_nobody(const char *label)
{
    return FM_FAIL(FM_ERROR_NOT_FOUND, "the gallery has nobody named '%.600s'", label);
}

fm_status_t fm_fail_no_source(const char *label, const char *source)
{
    return FM_FAIL(FM_ERROR_NOT_FOUND, "'%.300s' has no template from the source '%.600s'", label,
                   source);
}

fm_status_t fm_fail_taken(const char *label)
{
    return FM_FAIL(FM_ERROR_DUPLICATE,
                   "the gallery already has somebody named '%.600s'; if they are one person, merge "
                   "them",
                   label);
}

void fm_warn_metadata_lost(const char *label, const char *into)
{
    fm_warn("'%.200s' keeps their own metadata, and that of '%.200s' is dropped", into, label);
}

/* The last row moves into the gap. */
static void drop_entry(fm_store *store, fm_entry *entry)
{
    const size_t last = --store->count;
    fm_store_entry(store, last)->row = entry->row;
    for (fm_form form = 0; form < FM_FORM_COUNT; form++) {
        const size_t size = store->forms[form].row_size;
        memmove(fm_store_row(store, form, entry->row), fm_store_row(store, form, last), size);
        memset(fm_store_row(store, form, last), 0, size);
    }
    fm_hash_remove(&store->entries, &entry->link);
    free(entry);
}

static void leave_with(fm_store *store, fm_person *person, size_t entry_count)
{
    fm_census_change(&store->census, person->entry_count, entry_count);
    person->entry_count = entry_count;
    if (entry_count == 0) {
        fm_hash_remove(&store->people, &person->link);
        free(person->metadata);
        free(person);
    }
}

static fm_status_t remove_templates(fm_store *store, fm_person *person, const char *source)
{
    size_t kept = 0;
    bool sampled = false;
    for (fm_entry **place = &person->entries; *place;) {
        fm_entry *entry = *place;
        if (source && strcmp(entry->source, source) != 0) {
            place = &entry->next;
            kept++;
        } else {
            *place = entry->next;
            sampled |= fm_sample_has(&store->sample, entry);
            drop_entry(store, entry);
        }
    }
    if (source && kept == person->entry_count)
        return fm_fail_no_source(person->label, source);
    leave_with(store, person, kept);
    if (sampled)
        fm_sample_redraw(store);
    return FM_OK;
}

static void hand_over(fm_store *store, fm_person *from, fm_person *to)
{
    for (fm_entry *entry = from->entries, *next = NULL; entry; entry = next) {
        next = entry->next;
        const float *values = fm_store_row(store, FM_FORM_FLOATS, entry->row);
        const uint64_t hash = fm_store_hash(store, to->link.hash, values);
        if (fm_store_has_template(store, to, values, hash)) {
            drop_entry(store, entry);
        } else {
            fm_hash_remove(&store->entries, &entry->link);
            fm_store_attach(store, entry, to, hash);
        }
    }
    if (!to->metadata) {
        to->metadata = from->metadata;
        from->metadata = NULL;
    } else if (from->metadata && strcmp(from->metadata, to->metadata) != 0) {
        fm_warn_metadata_lost(from->label, to->label);
    }
    leave_with(store, from, 0);
    fm_sample_redraw(store);
}

static fm_status_t set_metadata(fm_person *person, const char *text)
{
    char *copy = text ? fm_alloc(strlen(text) + 1, 1) : NULL;
    if (text && !copy)
        return FM_ERROR_MEMORY;
    free(person->metadata);
    person->metadata = text ? memcpy(copy, text, strlen(text) + 1) : NULL;
    return FM_OK;
}

fm_status_t fm_store_edit(fm_store *store, fm_edit edit)
{
    fm_person *person = fm_store_find(store, edit.label);
    if (!person)
        return fm_fail_nobody(edit.label);
    if (edit.kind == FM_EDIT_REMOVE)
        return remove_templates(store, person, edit.text);
    if (edit.kind == FM_EDIT_METADATA)
        return set_metadata(person, edit.text);
    fm_person *other = fm_store_find(store, edit.text);
    if (other == person)
        return FM_OK;
    if (edit.kind == FM_EDIT_MERGE && !other)
        return fm_fail_nobody(edit.text);
    if (edit.kind == FM_EDIT_RENAME)
        FM_TRY(other ? fm_fail_taken(edit.text) : fm_store_new_person(store, edit.text, &other));
    hand_over(store, person, other);
    return FM_OK;
}
