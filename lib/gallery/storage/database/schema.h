/* The tables of a gallery's database; docs/file-formats.md explains them. */
#ifndef FM_GALLERY_STORAGE_DATABASE_SCHEMA_H
#define FM_GALLERY_STORAGE_DATABASE_SCHEMA_H

#include "gallery/storage/database/connection.h"

/* The labels that may differ from their key. They have an index of their own. */
#define FM_IRREGULAR_LABEL "(label GLOB '*[^ -~]*' OR label != trim(label))"

/* Sets the connection's `version`. It refuses another program's database, and a newer one. */
fm_status_t fm_schema_identify(fm_connection *database);

/* Makes the tables, or migrates them, in a transaction that writes. */
fm_status_t fm_schema_update(fm_connection *database);

#endif
