#include "gallery/contents/journal.h"

#include <stdlib.h>
#include <string.h>

typedef struct fm_note {
    fm_model_t *model; /* the earlier model; or NULL, and the note is of a person */
    fm_touch touch;
    uint64_t digest;
    size_t entry_count;  /* which is enough to undo FM_TOUCH_ADD */
    fm_person_copy copy; /* for any other touch, if the person existed */
    char label[];
} fm_note;

static void free_note(fm_note *note)
{
    fm_model_destroy(note->model);
    fm_person_copy_free(&note->copy);
    free(note);
}

/* The note is not counted yet. */
static fm_note *new_note(fm_journal *journal, const char *label)
{
    fm_note **notes =
        fm_grow(journal->notes, &journal->capacity, journal->count + 1, sizeof(fm_note *));
    if (!notes)
        return NULL;
    journal->notes = notes;
    const size_t label_size = strlen(label) + 1;
    fm_note *note = fm_alloc(1, sizeof *note + label_size);
    if (note)
        memcpy(note->label, label, label_size);
    return note;
}

fm_status_t fm_journal_note_person(fm_journal *journal, fm_contents *contents, const char *label,
                                   fm_touch touch)
{
    const fm_person *person = fm_contents_find(contents, label);
    fm_note *note = new_note(journal, label);
    if (!note || (person && touch != FM_TOUCH_ADD &&
                  fm_contents_copy_person(contents, person, &note->copy) != FM_OK)) {
        free(note);
        return FM_ERROR_MEMORY;
    }
    note->touch = touch;
    note->digest = fm_person_digest(person);
    note->entry_count = person ? person->entry_count : 0;
    contents->spare_rows += note->copy.person ? note->entry_count : 0;
    journal->notes[journal->count++] = note;
    return FM_OK;
}

fm_status_t fm_journal_note_model(fm_journal *journal, const fm_contents *contents)
{
    fm_note *note = new_note(journal, "");
    if (!note)
        return FM_ERROR_MEMORY;
    note->model = fm_model_retain(contents->model);
    journal->notes[journal->count++] = note;
    return FM_OK;
}

static void undo(fm_note *note, fm_contents *contents)
{
    if (note->model) {
        fm_contents_set_model(contents, note->model);
        return;
    }
    fm_person *person = fm_contents_find(contents, note->label);
    if (person)
        fm_contents_truncate(contents, person, note->touch == FM_TOUCH_ADD ? note->entry_count : 0);
    if (note->copy.person) {
        fm_contents_insert(contents, &note->copy);
        contents->spare_rows -= note->entry_count;
    }
}

void fm_journal_undo(fm_journal *journal, fm_contents *contents, size_t mark)
{
    while (journal->count > mark) {
        fm_note *note = journal->notes[--journal->count];
        undo(note, contents);
        free_note(note);
    }
}

void fm_journal_clear(fm_journal *journal, fm_contents *contents)
{
    contents->spare_rows = 0;
    for (size_t i = 0; i < journal->count; i++)
        free_note(journal->notes[i]);
    free(journal->notes);
    *journal = (fm_journal){0};
}

bool fm_journal_changes_model(const fm_journal *journal)
{
    for (size_t i = 0; i < journal->count; i++)
        if (journal->notes[i]->model)
            return true;
    return false;
}

bool fm_journal_erases(const fm_journal *journal)
{
    for (size_t i = 0; i < journal->count; i++)
        if (journal->notes[i]->touch >= FM_TOUCH_ERASE)
            return true;
    return false;
}

/* The first pass sums up each person's notes, and the second resets that sum, even after a failure.
 */
fm_status_t fm_journal_report(const fm_journal *journal, const fm_contents *contents,
                              fm_update_fn report, void *context)
{
    for (size_t i = 0; i < journal->count; i++) {
        const fm_note *note = journal->notes[i];
        fm_person *person = note->model ? NULL : fm_contents_find(contents, note->label);
        if (person)
            person->was_moved |= note->touch == FM_TOUCH_MOVE;
        if (person && person->unwritten != FM_REWRITTEN)
            person->unwritten = note->touch == FM_TOUCH_ADD ? person->unwritten + 1 : FM_REWRITTEN;
    }
    fm_status_t status = FM_OK;
    for (size_t i = 0; i < journal->count; i++) {
        const fm_note *note = journal->notes[i];
        if (note->model)
            continue;
        fm_person *person = fm_contents_find(contents, note->label);
        const fm_person_update update = {note->label, note->digest, person,
                                         person ? person->unwritten : FM_REWRITTEN,
                                         person ? person->was_moved : note->touch == FM_TOUCH_MOVE};
        if (status == FM_OK && update.added > 0)
            status = report(context, &update);
        if (person) {
            person->unwritten = 0;
            person->was_moved = false;
        }
    }
    return status;
}
