/* Between a database's rows and contents in memory. Every row that is read is checked. */
#ifndef FM_GALLERY_STORAGE_DATABASE_ROWS_H
#define FM_GALLERY_STORAGE_DATABASE_ROWS_H

#include "gallery/storage/database/connection.h"
#include "gallery/storage/storage.h"

/* A query for fm_rows_read() is this, and any WHERE clause. */
#define FM_SELECT_ROWS                                                                             \
    "SELECT t.*, label, metadata FROM templates t LEFT JOIN people p ON p.id = t.person "

typedef struct {
    fm_connection *database;
    fm_contents *contents;
    const fm_hash_table *skipped; /* optional: people to pass over, with their ids as hashes */

    /* Optional. A damaged row that it removes is read as a placeholder, so that it can be removed.
     */
    const fm_request *removal;
    bool has_placeholders;
} fm_row_reading;

/* After a failure, some of the rows have been added. */
fm_status_t fm_rows_read(fm_row_reading *reading, const fm_query *query);

fm_status_t fm_rows_read_model(fm_connection *database, fm_contents *contents);

fm_status_t fm_rows_write_person(fm_connection *database, const fm_contents *contents,
                                 const fm_person_update *update);
fm_status_t fm_rows_write_model(fm_connection *database, const fm_model_t *model);

/* Turns the checksums of version 1 into those of version 2. A damaged row stays recognisable. */
fm_status_t fm_rows_extend_checksums(fm_connection *database);

#endif
