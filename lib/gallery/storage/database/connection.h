/* One transaction's connection to a gallery's database. */
#ifndef FM_GALLERY_STORAGE_DATABASE_CONNECTION_H
#define FM_GALLERY_STORAGE_DATABASE_CONNECTION_H

#include "core/sql.h"

#include <limits.h>

typedef struct {
    fm_sql *sql;
    char path[PATH_MAX];
    const fm_options_t *options;
    int64_t version; /* of the schema; 0 for an empty file */
} fm_connection;

static inline fm_status_t fm_fail_database(const fm_connection *database, const char *what)
{
    return FM_FAIL(FM_ERROR_FORMAT, "the database %.600s is damaged (%s); restore a backup",
                   database->path, what);
}

#endif
