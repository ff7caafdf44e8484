/*
 * The undo log of a transaction. Each change first notes the state of the people that it touches.
 * The notes then serve to undo it, which cannot fail, or to tell the storage what to write.
 */
#ifndef FM_GALLERY_CONTENTS_JOURNAL_H
#define FM_GALLERY_CONTENTS_JOURNAL_H

#include "gallery/contents/contents.h"

/* A zeroed one is empty. Its `count` marks a state to go back to. */
typedef struct {
    struct fm_note **notes;
    size_t count, capacity;
} fm_journal;

typedef enum {
    FM_TOUCH_ADD,    /* The person gets a template, and may be new. */
    FM_TOUCH_MODIFY, /* They get metadata, and had none. */
    FM_TOUCH_ERASE,  /* Templates or metadata are dropped. */
    FM_TOUCH_MOVE    /* They give or receive in a rename or a merge, which drops a name. */
} fm_touch;

/* What a transaction has done to the person of one label. */
typedef struct {
    const char *label;
    uint64_t digest_before;
    const fm_person *person; /* as they are now; NULL if there is nobody */
    size_t added;            /* the number of their newest entries that are new, or FM_REWRITTEN */
    bool was_moved;
} fm_person_update;

#define FM_REWRITTEN SIZE_MAX

fm_status_t fm_journal_note_person(fm_journal *journal, fm_contents *contents, const char *label,
                                   fm_touch touch);
fm_status_t fm_journal_note_model(fm_journal *journal, const fm_contents *contents);

/* Undoes the changes that were noted since the journal had `mark` notes. */
void fm_journal_undo(fm_journal *journal, fm_contents *contents, size_t mark);

/* Keeps the changes, and leaves the journal empty. */
void fm_journal_clear(fm_journal *journal, fm_contents *contents);

bool fm_journal_changes_model(const fm_journal *journal);
bool fm_journal_erases(const fm_journal *journal);

typedef fm_status_t (*fm_update_fn)(void *context, const fm_person_update *update);

/*
 * Reports each label that was touched, until `report` fails. A label that now names nobody may be
 * reported again, and only its first report has the digest from before the transaction.
 */
fm_status_t fm_journal_report(const fm_journal *journal, const fm_contents *contents,
                              fm_update_fn report, void *context);

#endif
