/* Reading only the people that one change needs. */
#ifndef FM_GALLERY_STORAGE_DATABASE_PARTIAL_H
#define FM_GALLERY_STORAGE_DATABASE_PARTIAL_H

#include "gallery/storage/database/connection.h"
#include "gallery/storage/storage.h"

/* A zeroed one has read nothing. */
typedef struct {
    size_t spent; /* on such reads in the handle's life, counted in templates */

    /* These last for one transaction. */
    fm_hash_table fetched; /* the ids of the people who have been read, and the names asked for */
    bool is_reindexed, has_placeholders;
} fm_partial;

/* False where everybody is needed, or where it has become cheaper to read everybody once. */
bool fm_partial_serves(const fm_partial *partial, const fm_request *request,
                       const fm_contents *contents);

fm_status_t fm_partial_read(fm_partial *partial, fm_connection *database, const fm_request *request,
                            fm_contents *contents);

/* Ends a transaction. */
void fm_partial_end(fm_partial *partial);

#endif
