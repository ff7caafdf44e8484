/* The inside of an album; docs/file-formats.md gives its schema. */
#ifndef FM_ALBUM_ALBUM_H
#define FM_ALBUM_ALBUM_H

#include "core/path.h"
#include "core/sql.h"
#include "model/model.h"

#include <facemetric/album.h>

enum { FM_ALBUM_TALLIES = FM_ALBUM_REMOVED + 1 };

struct fm_album {
    char path[PATH_MAX];
    fm_sql *sql;
    fm_model_t *model;
    size_t name_limit;
    size_t tallies[FM_ALBUM_TALLIES];
};

/* The column `points` of a face: its box, its score and its landmarks. */
typedef struct {
    fm_box box;
    float score;
    fm_shape shape;
} fm_stored_points;

/* Runs a statement that gives no rows. The arguments are those of an fm_query. */
#define FM_ALBUM_RUN(album, ...) fm_sql_run((album)->sql, &(fm_query){__VA_ARGS__}, NULL, NULL)

static inline fm_sql_value fm_sql_id(uint64_t id)
{
    return id ? fm_sql_number((int64_t)id) : (fm_sql_value){0};
}

/* A transaction. It is committed if the work came to a `status` of FM_OK, and else rolled back. */
fm_status_t fm_album_begin(fm_album_t *album, bool to_write);
fm_status_t fm_album_end(fm_album_t *album, fm_status_t status);

/* FM_ERROR_NOT_FOUND unless the album has it. */
fm_status_t fm_album_require_group(fm_album_t *album, uint64_t group);

fm_status_t fm_album_fail_damaged(const fm_album_t *album, int64_t face);

#endif
