/*
 * Where a gallery is stored, as one table of functions. The gallery changes only its contents in
 * memory. A storage fills those, keeps them up to date, and records what a transaction has changed:
 *
 *     begin, then any number of reads, then perhaps commit, then end
 *
 * One thread at a time, except that is_current() may run beside itself and an unforced save().
 */
#ifndef FM_GALLERY_STORAGE_STORAGE_H
#define FM_GALLERY_STORAGE_STORAGE_H

#include "gallery/contents/journal.h"

#include <limits.h>
#include <stdatomic.h>

/* What a call needs in memory, beside the model and the counts. A storage may read more. */
typedef enum {
    FM_NEED_MODEL,
    FM_NEED_PERSON,     /* whoever has any spelling of one name; only while writing */
    FM_NEED_NEIGHBOURS, /* the person nearest to a probe, and a cohort; likewise */
    FM_NEED_SEARCH,     /* everybody, though their templates may be behind a pager */
    FM_NEED_TEMPLATES   /* everything */
} fm_need;

typedef struct {
    fm_need need;
    const char *name;
    const float *probe;

    /* The person's templates from `source`, or for NULL all, are to go and so may be damaged. */
    bool is_removal;
    const char *source;
} fm_request;

static inline bool fm_need_is_met(fm_need need, const fm_contents *contents)
{
    return need == FM_NEED_MODEL ||
           (!contents->is_partial && (need == FM_NEED_SEARCH || !contents->pager));
}

typedef struct fm_storage fm_storage;

typedef struct {
    /* True only if begin() would leave the contents as they are. It is cheap, and never waits. */
    bool (*is_current)(const fm_storage *storage);

    /* Takes the locks, and catches up with other programs. After a failure, end() is not called. */
    fm_status_t (*begin)(fm_storage *storage, bool to_write, fm_contents *contents);

    /* Meets a need, and leaves alone the people who have been changed since begin(). */
    fm_status_t (*read)(fm_storage *storage, const fm_request *request, fm_contents *contents);

    /* Records the journal's changes, all or none. If it fails, the caller undoes them. */
    fm_status_t (*commit)(fm_storage *storage, const fm_contents *contents,
                          const fm_journal *journal);

    /* Releases the locks. It fails only where a commit stands, but what that removed is readable.
     */
    fm_status_t (*end)(fm_storage *storage, fm_contents *contents);

    /*
     * Puts every commit on the disk, outside a transaction. `forced` overrides a conflict, and only
     * then may the contents be read in further.
     */
    fm_status_t (*save)(fm_storage *storage, fm_contents *contents, bool forced);

    void (*close)(fm_storage *storage);
} fm_storage_methods;

struct fm_storage {
    const fm_storage_methods *methods;
    const fm_options_t *options; /* borrowed: `limit.*` and `gallery.*` */
    char path[PATH_MAX];         /* absolute, with its links left in it; empty for none */
    atomic_bool has_unsaved;     /* Some commits are not on the disk. */
};

#endif
