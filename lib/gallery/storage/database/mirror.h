/*
 * Keeping contents in memory equal to a database. They start partial, with nobody. A change reads
 * only the people that it needs, so one enrolment does not pay for a large database. The first
 * search reads everybody, and after that only what other programs have changed is read again.
 */
#ifndef FM_GALLERY_STORAGE_DATABASE_MIRROR_H
#define FM_GALLERY_STORAGE_DATABASE_MIRROR_H

#include "gallery/storage/database/partial.h"

/* A row of the table `changes`. Its random token tells this history from a restored backup's. */
typedef struct {
    int64_t number, token;
} fm_revision;

/* A zeroed one has read nothing. */
typedef struct {
    fm_revision revision; /* that the contents have */
    fm_partial partial;
} fm_mirror;

fm_status_t fm_latest_revision(fm_connection *database, fm_revision *revision);

/* These are the steps begin, read and end of storage.h. */
fm_status_t fm_mirror_catch_up(fm_mirror *mirror, fm_connection *database, fm_contents *contents);
fm_status_t fm_mirror_read(fm_mirror *mirror, fm_connection *database, const fm_request *request,
                           fm_contents *contents);
void fm_mirror_end(fm_mirror *mirror, fm_contents *contents);

#endif
