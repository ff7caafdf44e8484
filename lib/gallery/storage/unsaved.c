#include "gallery/storage/unsaved.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    fm_link link;
    uint64_t stored_digest; /* of the person in the file, when this handle first changed them */
    bool was_moved;
    char label[];
} changed_person;

typedef struct {
    fm_hash_table *people;
    uint64_t seed;
} noting;

static fm_status_t note_update(void *context, const fm_person_update *update)
{
    const noting *job = context;
    const size_t label_size = strlen(update->label) + 1;
    const uint64_t hash = fm_hash_bytes(job->seed, update->label, label_size);
    changed_person *known = (changed_person *)fm_hash_find(job->people, hash);
    if (known) {
        known->was_moved |= update->was_moved;
        if (!update->person && known->stored_digest == 0) { /* They came and went. */
            fm_hash_remove(job->people, &known->link);
            free(known);
        }
        return FM_OK;
    }
    FM_TRY(fm_hash_reserve(job->people, job->people->count + 1));
    changed_person *made = fm_alloc(1, sizeof *made + label_size);
    if (!made)
        return FM_ERROR_MEMORY;
    made->link.hash = hash;
    made->stored_digest = update->digest_before;
    made->was_moved = update->was_moved;
    memcpy(made->label, update->label, label_size);
    fm_hash_insert(job->people, &made->link);
    return FM_OK;
}

fm_status_t fm_unsaved_add(fm_unsaved *unsaved, const fm_contents *contents,
                           const fm_journal *journal)
{
    FM_TRY(fm_journal_report(journal, contents, note_update,
                             &(noting){&unsaved->people, contents->seed}));
    unsaved->has_model |= fm_journal_changes_model(journal);
    return FM_OK;
}

static bool has_changed_in_file(const changed_person *changed, const fm_contents *stored)
{
    return fm_person_digest(fm_contents_find(stored, changed->label)) != changed->stored_digest;
}

static fm_status_t carry_person(const changed_person *changed, const fm_contents *own,
                                fm_contents *stored)
{
    const fm_person *ours = fm_contents_find(own, changed->label);
    if (ours && has_changed_in_file(changed, stored))
        return FM_OK;
    fm_person *theirs = fm_contents_find(stored, changed->label);
    if (theirs)
        fm_contents_remove(stored, theirs, NULL);
    if (!ours)
        return FM_OK;
    fm_person_copy copy;
    FM_TRY(
        fm_contents_reserve(stored, stored->people.count + 1, stored->count + ours->entry_count));
    FM_TRY(fm_contents_copy_person(own, ours, &copy));
    fm_contents_insert(stored, &copy);
    return FM_OK;
}

fm_status_t fm_unsaved_carry_over(const fm_unsaved *unsaved, const fm_contents *own,
                                  fm_contents *stored)
{
    const fm_hash_table *people = &unsaved->people;
    bool keeps_moves = true;
    for (const fm_link *link = NULL; (link = fm_hash_next(people, link));) {
        const changed_person *changed = (const changed_person *)link;
        keeps_moves &= !changed->was_moved || !has_changed_in_file(changed, stored);
    }
    for (const fm_link *link = NULL; (link = fm_hash_next(people, link));) {
        const changed_person *changed = (const changed_person *)link;
        if (keeps_moves || !changed->was_moved)
            FM_TRY(carry_person(changed, own, stored));
    }
    return unsaved->has_model ? fm_contents_set_model(stored, own->model) : FM_OK;
}

void fm_unsaved_clear(fm_unsaved *unsaved)
{
    fm_hash_table people = unsaved->people;
    *unsaved = (fm_unsaved){0};
    fm_hash_free(&people);
}
