/*
 * The people whom a handle has changed and not saved. When another program replaces the file, the
 * handle reads it again and carries these people over. Where both have changed one person, a
 * removal by either side stands, and otherwise the file's version is taken. Renames and merges tie
 * people together, so if one of their people has changed in the file, none of them is carried over.
 */
#ifndef FM_GALLERY_STORAGE_UNSAVED_H
#define FM_GALLERY_STORAGE_UNSAVED_H

#include "gallery/contents/journal.h"

/* A zeroed one is empty. */
typedef struct {
    fm_hash_table people;
    bool has_model;
} fm_unsaved;

fm_status_t fm_unsaved_add(fm_unsaved *unsaved, const fm_contents *contents,
                           const fm_journal *journal);

/* Both contents have one seed, and no pager. After a failure, `stored` can only be freed. */
fm_status_t fm_unsaved_carry_over(const fm_unsaved *unsaved, const fm_contents *own,
                                  fm_contents *stored);

void fm_unsaved_clear(fm_unsaved *unsaved);

#endif
