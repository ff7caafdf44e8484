/*
 * A connection lasts for one transaction. So SQLite has no cached pages of a file that has been
 * replaced since, a link is followed anew each time, and a forked child inherits no connection.
 *
 * Deleted rows are overwritten, but a page may hold stale copies of rows that were moved. That is
 * why a commit that erases anything is followed by a VACUUM.
 */
#include "gallery/storage/database/database.h"

#include "core/save.h"
#include "gallery/storage/database/mirror.h"
#include "gallery/storage/database/rows.h"
#include "gallery/storage/database/schema.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    fm_storage base;
    fm_mirror mirror;
    fm_path_state seen; /* a state whose commits the contents have; zeroed if there is none */

    /* These last for one transaction. */
    fm_connection connection;
    pid_t process;
    fm_path_state locked; /* the file, once its lock was taken */
    bool is_write_ahead;  /* which an administrator may choose; commits then go to another file */
    bool has_erased;
} database_storage;

/* Until a commit starts, no page is spilled, so a change to the file can only be another program's.
 */
static const char SETTINGS[] = "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;"
                               "PRAGMA cell_size_check = ON; PRAGMA cache_spill = 999999999";
static const char ALLOW_SPILLING[] = "PRAGMA cache_spill = 1";

/* A handle that is further behind than the log reaches reads everybody again. */
static const char PRUNE_LOG[] =
    "DELETE FROM changes WHERE revision < (SELECT max(revision) FROM changes) - "
    "(SELECT max(128, templates / 16) FROM totals)";

static fm_status_t run(const database_storage *database, const char *statement)
{
    return fm_sql_run(database->connection.sql, &(fm_query){statement}, NULL, NULL);
}

static fm_status_t read_journal_mode(void *is_write_ahead, const fm_sql_value *columns)
{
    *(bool *)is_write_ahead = columns->type == FM_SQL_TEXT && strcmp(columns->bytes, "wal") == 0;
    return FM_OK;
}

/* The caller disconnects, even after a failure. */
static fm_status_t connect(database_storage *database, bool to_write)
{
    fm_connection *connection = &database->connection;
    *connection = (fm_connection){.options = database->base.options};
    database->process = getpid();
    database->has_erased = false;
    FM_TRY(fm_path_resolve(database->base.path, connection->path));
    FM_TRY(fm_sql_open(connection->path, fm_timeout_of(connection->options), &connection->sql));
    FM_TRY(fm_sql_script(connection->sql, SETTINGS));
    FM_TRY(run(database, to_write ? "BEGIN IMMEDIATE" : "BEGIN"));
    FM_TRY(fm_schema_identify(connection));
    database->locked = fm_path_look(connection->path);
    return fm_sql_run(connection->sql, &(fm_query){"PRAGMA journal_mode"}, read_journal_mode,
                      &database->is_write_ahead);
}

/* This rolls back what is not committed. A forked child must not do that to its parent. */
static void disconnect(database_storage *database)
{
    if (database->process == getpid())
        fm_sql_close(database->connection.sql);
    database->connection.sql = NULL;
}

static bool is_current(const fm_storage *storage)
{
    return fm_path_is_unchanged(storage->path, &((const database_storage *)storage)->seen);
}

static fm_status_t catch_up(database_storage *database, bool to_write, fm_contents *contents)
{
    const fm_path_state before = fm_path_look(database->base.path);
    if (before.is_absent && contents->model)
        return FM_FAIL(FM_ERROR_CONFLICT, "%.600s was deleted after it was opened; open it again",
                       database->base.path);
    FM_TRY(connect(database, to_write));
    if (database->connection.version == 0)
        return FM_FAIL(FM_ERROR_NOT_FOUND, "%.600s holds no gallery yet; enrol somebody",
                       database->connection.path);
    FM_TRY(fm_mirror_catch_up(&database->mirror, &database->connection, contents));
    if (to_write)
        return fm_schema_update(&database->connection);
    if (!database->is_write_ahead)
        database->seen = before;
    return FM_OK;
}

static fm_status_t begin(fm_storage *storage, bool to_write, fm_contents *contents)
{
    database_storage *database = (database_storage *)storage;
    database->seen = (fm_path_state){0};
    const fm_status_t status = catch_up(database, to_write, contents);
    if (status != FM_OK)
        disconnect(database);
    return status;
}

static fm_status_t read_more(fm_storage *storage, const fm_request *request, fm_contents *contents)
{
    database_storage *database = (database_storage *)storage;
    return fm_mirror_read(&database->mirror, &database->connection, request, contents);
}

static fm_status_t finish_writing(database_storage *database, bool erases)
{
    fm_revision revision;
    FM_TRY(run(database, PRUNE_LOG));
    FM_TRY(fm_latest_revision(&database->connection, &revision));
    FM_TRY(run(database, "COMMIT"));
    database->mirror.revision = revision;
    database->has_erased = erases;
    return FM_OK;
}

typedef struct {
    fm_connection *connection;
    const fm_contents *contents;
} writing;

static fm_status_t write_update(void *context, const fm_person_update *update)
{
    const writing *job = context;
    return fm_rows_write_person(job->connection, job->contents, update);
}

/* A program such as `cp` takes no lock, and may have replaced the file during the transaction. */
static fm_status_t commit(fm_storage *storage, const fm_contents *contents,
                          const fm_journal *journal)
{
    database_storage *database = (database_storage *)storage;
    fm_connection *connection = &database->connection;
    const fm_path_state now = fm_path_look(storage->path);
    if (!database->is_write_ahead && !fm_path_states_match(&database->locked, &now))
        return fm_fail_changed_meanwhile(connection->path);
    FM_TRY(fm_sql_script(connection->sql, ALLOW_SPILLING));
    if (fm_journal_changes_model(journal))
        FM_TRY(fm_rows_write_model(connection, contents->model));
    FM_TRY(fm_journal_report(journal, contents, write_update, &(writing){connection, contents}));
    return finish_writing(database, fm_journal_erases(journal));
}

static fm_status_t wipe_traces(const database_storage *database)
{
    const fm_connection *connection = &database->connection;
    FM_TRY(fm_error_context(fm_sql_script(connection->sql, "VACUUM"),
                            "the change is made, but traces of what it removed stay until the next "
                            "removal, or a VACUUM in sqlite3"));
    int64_t is_blocked = 0;
    if (database->is_write_ahead)
        FM_TRY(fm_sql_ask(connection->sql, &(fm_query){"PRAGMA wal_checkpoint(TRUNCATE)"},
                          &is_blocked));
    if (!is_blocked)
        return FM_OK;
    return FM_FAIL(FM_ERROR_CONFLICT,
                   "the change is made, but what it removed is still in %.600s, because another "
                   "program is reading it. Once that has finished, run in sqlite3: PRAGMA "
                   "wal_checkpoint(TRUNCATE)",
                   connection->path);
}

static fm_status_t release(database_storage *database)
{
    const fm_status_t status = database->has_erased ? wipe_traces(database) : FM_OK;
    disconnect(database);
    return status;
}

static fm_status_t end(fm_storage *storage, fm_contents *contents)
{
    database_storage *database = (database_storage *)storage;
    fm_mirror_end(&database->mirror, contents);
    return release(database);
}

static fm_status_t save(fm_storage *storage, fm_contents *contents, bool forced)
{
    (void)storage;
    (void)contents;
    (void)forced;
    return FM_OK;
}

static void close_database(fm_storage *storage)
{
    database_storage *database = (database_storage *)storage;
    disconnect(database);
    fm_partial_end(&database->mirror.partial);
    free(database);
}

static const fm_storage_methods METHODS = {is_current, begin, read_more,     commit,
                                           end,        save,  close_database};

static fm_stamp stamp_of(fm_revision revision)
{
    fm_stamp stamp = {0};
    memcpy(stamp.bytes, &revision.token, sizeof revision.token);
    return stamp;
}

/* Replaces the model and everybody. Without a rule, a gallery that is there already is left alone.
 */
static fm_status_t fill(database_storage *database, const fm_contents *contents,
                        const fm_overwrite *rule)
{
    fm_connection *connection = &database->connection;
    FM_TRY(connect(database, true));
    const bool exists = connection->version > 0;
    fm_revision revision = {0};
    if (exists && !rule)
        return FM_OK;
    if (exists)
        FM_TRY(fm_latest_revision(connection, &revision));
    const fm_stamp found = stamp_of(revision);
    if (rule)
        FM_TRY(fm_check_overwrite(connection->path, *rule, exists ? &found : NULL));
    FM_TRY(fm_sql_script(connection->sql, ALLOW_SPILLING));
    FM_TRY(fm_schema_update(connection));
    FM_TRY(fm_sql_script(connection->sql, "DELETE FROM templates; DELETE FROM people;"
                                          "UPDATE totals SET people = 0, templates = 0"));
    FM_TRY(fm_rows_write_model(connection, contents->model));
    for (size_t row = 0; row < contents->count; row++) {
        const fm_entry *entry = fm_contents_entry(contents, row);
        const fm_person *person = entry->person;
        if (entry == person->entries)
            FM_TRY(fm_rows_write_person(
                connection, contents,
                &(fm_person_update){person->label, 0, person, person->entry_count}));
    }
    return finish_writing(database, exists);
}

/* The file is made here, since SQLite would make it readable by all. Journals take its mode. */
static fm_status_t create_and_fill(const char *path, const fm_contents *contents,
                                   const fm_overwrite *rule, const fm_options_t *options,
                                   fm_stamp *stamp)
{
    database_storage database = {.base.options = options};
    bool is_new = false;
    FM_TRY(fm_path_resolve(path, database.base.path));
    FM_TRY(fm_file_create_private(database.base.path, &is_new));
    const fm_status_t status = fill(&database, contents, rule);
    const fm_status_t released = release(&database);
    if (status != FM_OK && is_new)
        fm_file_delete_if_empty(database.base.path);
    *stamp = stamp_of(database.mirror.revision);
    return status == FM_OK ? released : status;
}

fm_status_t fm_database_copy(const char *path, const fm_contents *contents, fm_overwrite rule,
                             const fm_options_t *options, fm_stamp *stamp)
{
    return create_and_fill(path, contents, &rule, options, stamp);
}

static fm_status_t create(const char *path, const fm_model_t *model, const fm_options_t *options)
{
    fm_contents empty = {0};
    fm_stamp stamp;
    FM_TRY(fm_contents_set_model(&empty, model));
    const fm_status_t status = create_and_fill(path, &empty, NULL, options, &stamp);
    fm_contents_free(&empty);
    return status;
}

fm_status_t fm_database_open(const char *path, const fm_model_t *model, const fm_options_t *options,
                             fm_contents *contents, fm_storage **storage)
{
    database_storage *database = fm_alloc(1, sizeof *database);
    if (!database)
        return FM_ERROR_MEMORY;
    database->base.methods = &METHODS;
    database->base.options = options;
    *storage = &database->base;
    FM_TRY(fm_path_absolute(path, database->base.path));
    contents->is_partial = true;
    fm_status_t status = begin(*storage, false, contents);
    if (status == FM_ERROR_NOT_FOUND && model) {
        fm_error_set("%s", "");
        FM_TRY(create(path, model, options));
        status = begin(*storage, false, contents);
    }
    return status == FM_OK ? end(*storage, contents) : status;
}
