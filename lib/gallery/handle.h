/* The gallery's handle, for the files that share its public calls. */
#ifndef FM_GALLERY_HANDLE_H
#define FM_GALLERY_HANDLE_H

#include "gallery/guard.h"
#include "gallery/storage/stamp.h"
#include "gallery/storage/storage.h"

#include <facemetric/gallery.h>
#include <sys/types.h>

/* What another path held when this gallery was last saved to it. */
typedef struct fm_known_copy {
    struct fm_known_copy *next;
    fm_stamp stamp;
    char path[]; /* resolved */
} fm_known_copy;

typedef struct {
    size_t depth;  /* the calls of fm_gallery_begin() that have not ended, by all threads */
    pid_t process; /* that made them */
    fm_journal journal;
    struct fm_event *events; /* see transaction.c */
    size_t event_count, event_capacity;
    struct fm_claim *claims;
    size_t claim_count, claim_capacity;
} fm_transactions;

typedef enum { FM_NO_SAVE, FM_PLAIN_SAVE, FM_FORCED_SAVE } fm_save_kind;

struct fm_gallery {
    atomic_size_t references;
    fm_guard guard;
    fm_search_memo memos[2]; /* those of fm_search_size */

    /* These are under FM_READING and FM_WRITING. */
    fm_contents contents;
    fm_storage *storage;
    fm_transactions transactions;
    atomic_int postponed_save; /* an fm_save_kind */

    /* These are under FM_SAVING. */
    fm_known_copy *copies;
    atomic_bool has_copies;
    atomic_size_t commits, copied_commits; /* all so far, and those that the latest copy has */

    /* These never change. */
    fm_pipeline *pipeline; /* so that templates are checked without a lock */
    fm_options_t *options; /* `limit.*` and `gallery.*` */
    fm_checks_choice checks;
    size_t label_limit;
    bool is_for_update;
    bool is_from_bytes; /* of a gallery file that had this stamp */
    fm_stamp bytes_stamp;
};

/* Even a call on a const gallery takes its locks, and brings its contents up to date. */
static inline fm_gallery_t *fm_gallery_mutable(const fm_gallery_t *handle)
{
    return (fm_gallery_t *)handle;
}

#endif
