/* Opening an album, and its schema. */
#include "album/album.h"

#include "cluster/groups.h"
#include "core/file.h"
#include "core/save.h"

#include <inttypes.h>
#include <stdlib.h>

#define APPLICATION_ID 1179468116 /* "FMAT" */
#define SCHEMA_VERSION 1
#define QUOTED(text) #text
#define DIGITS(number) QUOTED(number)

static const char MAGIC[] = "SQLite format 3";

static const char SETTINGS[] = "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;"
                               "PRAGMA cell_size_check = ON; PRAGMA foreign_keys = ON";

/* clang-format off */
static const char SCHEMA[] =
    "CREATE TABLE model (id INTEGER PRIMARY KEY CHECK (id = 1),\n"
    "  fingerprint INTEGER NOT NULL, file BLOB NOT NULL);"
    "CREATE TABLE photos (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE,\n"
    "  size INTEGER NOT NULL, modified INTEGER NOT NULL, crc INTEGER NOT NULL,\n"
    "  width INTEGER, height INTEGER, orientation INTEGER,\n"
    "  was_named INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX photos_by_crc ON photos (crc);"
    "CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT);"
    "CREATE TABLE faces (id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
    "  photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,\n"
    "  person INTEGER REFERENCES people,\n"
    "  state TEXT NOT NULL DEFAULT 'found'\n"
    "    CHECK (state IN ('found', 'confirmed', 'ignored', 'forgotten')),\n"
    "  is_new INTEGER NOT NULL DEFAULT 1,\n"
    "  x INTEGER NOT NULL, y INTEGER NOT NULL, side INTEGER NOT NULL, points BLOB, template BLOB);"
    "CREATE INDEX faces_by_photo ON faces (photo);"
    "CREATE INDEX faces_by_person ON faces (person);"
    "CREATE TABLE rejections (face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,\n"
    "  person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE, PRIMARY KEY (face, person));"
    "CREATE TRIGGER face_named AFTER UPDATE OF person ON faces\n"
    "  WHEN (SELECT name FROM people WHERE id = new.person) NOT NULL\n"
    "  BEGIN UPDATE photos SET was_named = 1 WHERE id = new.photo; END;"
    "CREATE TRIGGER group_named AFTER UPDATE OF name ON people WHEN new.name NOT NULL\n"
    "  BEGIN UPDATE photos SET was_named = 1\n"
    "    WHERE id IN (SELECT photo FROM faces WHERE person = new.id); END;"
    "PRAGMA application_id = " DIGITS(APPLICATION_ID) ";"
    "PRAGMA user_version = " DIGITS(SCHEMA_VERSION) ";";
/* clang-format on */

static fm_sql_value fingerprint_of(const fm_model_t *model)
{
    return fm_sql_number((int64_t)model->pipeline->fingerprint);
}

fm_status_t fm_album_begin(fm_album_t *album, bool to_write)
{
    FM_TRY(FM_ALBUM_RUN(album, to_write ? "BEGIN IMMEDIATE" : "BEGIN"));
    int64_t agrees = !album->model;
    fm_status_t status = agrees ? FM_OK
                                : fm_sql_ask(album->sql,
                                             &(fm_query){"SELECT fingerprint = ? FROM model",
                                                         {fingerprint_of(album->model)}},
                                             &agrees);
    if (status == FM_OK && !agrees)
        status = FM_FAIL(FM_ERROR_CONFLICT, "%.600s has been given another model; open it again",
                         album->path);
    return status == FM_OK ? FM_OK : fm_album_end(album, status);
}

fm_status_t fm_album_end(fm_album_t *album, fm_status_t status)
{
    if (status == FM_OK)
        status = FM_ALBUM_RUN(album, "COMMIT");
    if (status != FM_OK) {
        const fm_messages said = *fm_thread_messages();
        fm_sql_script(album->sql, "ROLLBACK");
        *fm_thread_messages() = said;
    }
    return status;
}

fm_status_t fm_album_require_group(fm_album_t *album, uint64_t group)
{
    int64_t found = 0;
    FM_TRY(fm_sql_ask(
        album->sql, &(fm_query){"SELECT 1 FROM people WHERE id = ?", {fm_sql_id(group)}}, &found));
    return found ? FM_OK
                 : FM_FAIL(FM_ERROR_NOT_FOUND, "%.600s has no group %" PRIu64, album->path, group);
}

fm_status_t fm_album_fail_damaged(const fm_album_t *album, int64_t face)
{
    return FM_FAIL(FM_ERROR_FORMAT,
                   "the index %.600s is damaged at face %" PRId64 "; restore a backup", album->path,
                   face);
}

static fm_status_t check_model(const fm_model_t *model)
{
    const fm_extractor_t *extractor = model->pipeline->extractor;
    if (!extractor || extractor->locator.input != FM_INPUT_PHOTO)
        return FM_FAIL(FM_ERROR_UNSUPPORTED, "an index of photos needs a model for whole photos");
    return fm_check_can_group(model);
}

static fm_status_t fail_absent(const fm_album_t *album)
{
    return FM_FAIL(FM_ERROR_NOT_FOUND, "there is no index of photos at %.600s", album->path);
}

static fm_status_t fail_foreign(const fm_album_t *album)
{
    return FM_FAIL(FM_ERROR_FORMAT, "%.600s is no index of photos; name another file", album->path);
}

/* An album is absent from a database without any table. */
static fm_status_t identify(fm_album_t *album, bool *is_absent)
{
    int64_t tables = 0, application = 0, version = 0;
    FM_TRY(fm_sql_ask(album->sql, &(fm_query){"SELECT count(*) FROM sqlite_master"}, &tables));
    FM_TRY(fm_sql_ask(album->sql, &(fm_query){"PRAGMA application_id"}, &application));
    FM_TRY(fm_sql_ask(album->sql, &(fm_query){"PRAGMA user_version"}, &version));
    *is_absent = tables == 0;
    if (tables > 0 && application != APPLICATION_ID)
        return fail_foreign(album);
    if (version > SCHEMA_VERSION)
        return FM_FAIL(FM_ERROR_VERSION, "%.600s is from a newer release; update facemetric",
                       album->path);
    return FM_OK;
}

static fm_status_t write_model(fm_album_t *album, const fm_model_t *model)
{
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_model_encode(model, &bytes, &size));
    const fm_status_t status = FM_ALBUM_RUN(album, "REPLACE INTO model VALUES (1, ?, ?)",
                                            {fingerprint_of(model), fm_sql_blob(bytes, size)});
    free(bytes);
    return status;
}

/* Another program may have been first. */
static fm_status_t create(fm_album_t *album, const fm_model_t *model)
{
    bool is_absent = false;
    FM_TRY(identify(album, &is_absent));
    if (!is_absent)
        return FM_OK;
    FM_TRY(fm_sql_script(album->sql, SCHEMA));
    return write_model(album, model);
}

typedef struct {
    fm_album_t *album;
    const fm_options_t *limits;
} model_reading;

static fm_status_t read_model(void *context, const fm_sql_value *columns)
{
    const model_reading *job = context;
    return fm_error_context(
        fm_model_decode(columns->bytes, columns->size, job->limits, &job->album->model),
        job->album->path);
}

/* The file is made here, since SQLite would make it readable by all. */
static fm_status_t connect(fm_album_t *album, const fm_model_t *model, const fm_options_t *options)
{
    char start[sizeof MAGIC] = "";
    const size_t size = fm_file_peek(album->path, start, sizeof start);
    if (fm_path_is_special(album->path) || (size > 0 && memcmp(start, MAGIC, sizeof MAGIC) != 0))
        return fail_foreign(album);
    if (!model && fm_path_look(album->path).is_absent)
        return fail_absent(album);
    if (model && size == 0)
        FM_TRY(fm_file_create_private(album->path, &(bool){false}));
    FM_TRY(fm_sql_open(album->path, fm_timeout_of(options), &album->sql));
    FM_TRY(fm_sql_script(album->sql, SETTINGS));
    bool is_absent = false;
    FM_TRY(identify(album, &is_absent));
    if (!is_absent)
        return FM_OK;
    if (!model)
        return fail_absent(album);
    FM_TRY(fm_album_begin(album, true));
    return fm_album_end(album, create(album, model));
}

static fm_status_t open_album(fm_album_t *album, const fm_model_t *model,
                              const fm_options_t *options)
{
    FM_TRY(connect(album, model, options));
    FM_TRY(fm_sql_run(album->sql, &(fm_query){"SELECT file FROM model LIMIT 1"}, read_model,
                      &(model_reading){album, options}));
    if (!album->model)
        return fail_foreign(album);
    if (model && model->pipeline->fingerprint != album->model->pipeline->fingerprint)
        return FM_FAIL(
            FM_ERROR_CONFLICT,
            "%.600s was made with another model; leave the model out, or force the change",
            album->path);
    return check_model(album->model);
}

fm_status_t fm_album_open(const char *path, const fm_model_t *model, const fm_options_t *options,
                          fm_album_t **album)
{
    FM_ENTER_MAKING(album);
    FM_REQUIRE(path);
    if (model)
        FM_TRY(check_model(model));
    fm_album_t *made = fm_alloc(1, sizeof *made);
    if (!made)
        return FM_ERROR_MEMORY;
    made->name_limit = fm_option_count(options, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL);
    fm_status_t status = fm_path_resolve(path, made->path);
    const bool is_new = status == FM_OK && fm_path_look(made->path).is_absent;
    if (status == FM_OK)
        status = open_album(made, model, options);
    if (status == FM_OK) {
        *album = made;
        return FM_OK;
    }
    if (is_new)
        fm_file_delete_if_empty(made->path);
    fm_album_destroy(made);
    return status;
}

void fm_album_destroy(fm_album_t *album)
{
    if (!album)
        return;
    fm_sql_close(album->sql);
    fm_model_destroy(album->model);
    free(album);
}

fm_status_t fm_album_model(const fm_album_t *album, fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(album);
    *model = fm_model_retain(album->model);
    return FM_OK;
}

/* No file has a size of -1, so each photo counts as changed. */
static fm_status_t set_model(fm_album_t *album, const fm_model_t *model)
{
    if (model->pipeline->fingerprint != album->model->pipeline->fingerprint)
        FM_TRY(fm_sql_script(
            album->sql,
            "UPDATE faces SET template = NULL; UPDATE photos SET size = -1 WHERE path NOT NULL"));
    return write_model(album, model);
}

fm_status_t fm_album_set_model(fm_album_t *album, const fm_model_t *model)
{
    fm_enter();
    FM_REQUIRE(album);
    FM_REQUIRE(model);
    FM_TRY(check_model(model));
    FM_TRY(fm_album_begin(album, true));
    FM_TRY(fm_album_end(album, set_model(album, model)));
    fm_model_t *earlier = album->model;
    album->model = fm_model_retain(model);
    fm_model_destroy(earlier);
    return FM_OK;
}

size_t fm_album_tally(const fm_album_t *album, fm_album_tally_t tally)
{
    return album && (unsigned)tally < FM_ALBUM_TALLIES ? album->tallies[tally] : 0;
}
