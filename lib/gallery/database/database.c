/*
 * The journal is SQLite's rollback journal, which is gone after each commit. Deleted rows are
 * overwritten, but a page may hold stale copies of rows that were moved; hence the VACUUM.
 */
#include "gallery/database/database.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define APPLICATION_ID 1179469636 /* "FMGD" */
#define SCHEMA_VERSION 1
#define QUOTED(text) #text
#define DIGITS(number) QUOTED(number)

/* docs/file-formats.md explains it. */
/* clang-format off */
static const char SCHEMA[] =
    "PRAGMA application_id = " DIGITS(APPLICATION_ID) ";"
    "PRAGMA user_version = " DIGITS(SCHEMA_VERSION) ";"
    "CREATE TABLE model (id INTEGER PRIMARY KEY CHECK (id = 1), file BLOB NOT NULL);"
    "CREATE TABLE people (id INTEGER PRIMARY KEY, label TEXT NOT NULL UNIQUE, metadata TEXT);"
    "CREATE TABLE templates (id INTEGER PRIMARY KEY, person INTEGER NOT NULL,\n"
    "  source TEXT NOT NULL, code BLOB NOT NULL, checksum INTEGER NOT NULL, vector BLOB NOT NULL);"
    "CREATE INDEX templates_by_person ON templates (person);"
    "CREATE INDEX templates_by_code ON templates (code);"
    "CREATE TABLE changes (revision INTEGER PRIMARY KEY, person INTEGER, template INTEGER,\n"
    "  token INTEGER NOT NULL DEFAULT (random()));"
    "CREATE TRIGGER model_set AFTER INSERT ON model BEGIN\n"
    "  INSERT INTO changes (person) VALUES (NULL); END;"
    "CREATE TRIGGER model_changed AFTER UPDATE ON model BEGIN\n"
    "  INSERT INTO changes (person) VALUES (NULL); END;"
    "CREATE TRIGGER person_changed AFTER UPDATE ON people BEGIN\n"
    "  INSERT INTO changes (person) VALUES (old.id); END;"
    "CREATE TRIGGER person_removed AFTER DELETE ON people BEGIN\n"
    "  DELETE FROM templates WHERE person = old.id; END;"
    "CREATE TRIGGER template_added AFTER INSERT ON templates BEGIN\n"
    "  INSERT INTO changes (person, template) VALUES (new.person, new.id); END;"
    "CREATE TRIGGER template_changed AFTER UPDATE ON templates BEGIN\n"
    "  INSERT INTO changes (person) VALUES (old.person), (new.person);\n"
    "  DELETE FROM people WHERE id = old.person\n"
    "    AND NOT EXISTS (SELECT 1 FROM templates WHERE person = old.person); END;"
    "CREATE TRIGGER template_removed AFTER DELETE ON templates BEGIN\n"
    "  INSERT INTO changes (person) VALUES (old.person);\n"
    "  DELETE FROM people WHERE id = old.person\n"
    "    AND NOT EXISTS (SELECT 1 FROM templates WHERE person = old.person); END;";
/* clang-format on */

static const char SETTINGS[] =
    "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; PRAGMA cell_size_check = ON";

static const char MAGIC[] = "SQLite format 3";

/* A file that cannot be opened is left to the caller, who will say why. */
static fm_status_t peek(const char *path, char start[sizeof MAGIC])
{
    if (!fm_sql_is_in_use()) {
        fm_file_peek(path, start, sizeof MAGIC);
        return FM_OK;
    }
    fm_sql *sql = NULL;
    const fm_status_t status = fm_sql_open(path, (fm_patience){0}, &sql);
    if (status == FM_ERROR_MEMORY)
        return status;
    if (status == FM_OK)
        memcpy(start, fm_sql_look(sql).header, sizeof MAGIC);
    fm_error_set("%s", "");
    fm_sql_close(sql);
    return FM_OK;
}

/* Until its first commit is through, a database starts with zeros. */
static bool is_named_as_database(const char *path)
{
    static const char *const SUFFIXES[] = {".db", ".sqlite", ".sqlite3"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < FM_COUNT_OF(SUFFIXES); i++)
        if (strcasecmp(dot, SUFFIXES[i]) == 0)
            return true;
    return false;
}

fm_status_t fm_path_is_database(const char *path, bool *is_database)
{
    char start[sizeof MAGIC] = {0};
    FM_TRY(peek(path, start));
    *is_database =
        memcmp(start, MAGIC, sizeof MAGIC) == 0 ||
        (is_named_as_database(path) && memcmp(start, (char[sizeof MAGIC]){0}, sizeof MAGIC) == 0);
    return FM_OK;
}

static fm_status_t read_number(void *number, const fm_sql_value *columns)
{
    *(int64_t *)number = columns->number;
    return FM_OK;
}

fm_status_t fm_database_ask(fm_database *database, const fm_query *query, int64_t *number)
{
    *number = 0;
    return fm_sql_run(database->sql, query, read_number, number);
}

static fm_status_t connect(fm_database *database)
{
    fm_sql *sql = NULL;
    FM_TRY(fm_sql_open(database->path, fm_patience_of(database->options), &sql));
    const fm_status_t status = fm_sql_script(sql, SETTINGS);
    fm_sql_close(status == FM_OK ? database->sql : sql);
    if (status == FM_OK) {
        database->sql = sql;
        database->process = getpid();
    }
    return status;
}

static fm_status_t identify(fm_database *database, bool *is_empty)
{
    int64_t application = 0, version = 0, parts = 0;
    FM_TRY(fm_database_ask(database, &(fm_query){"PRAGMA application_id"}, &application));
    FM_TRY(fm_database_ask(database, &(fm_query){"PRAGMA user_version"}, &version));
    FM_TRY(fm_database_ask(database, &(fm_query){"SELECT count(*) FROM sqlite_master"}, &parts));
    *is_empty = application == 0 && version == 0 && parts == 0;
    if (!*is_empty && (application != APPLICATION_ID || version < 1))
        return FM_FAIL(FM_ERROR_FORMAT, "%.600s is another program's database, and no gallery",
                       database->path);
    if (version > SCHEMA_VERSION)
        return FM_FAIL(FM_ERROR_VERSION,
                       "%.600s is a database of version %" PRId64 ", from a newer release; update "
                       "facemetric",
                       database->path, version);
    return FM_OK;
}

/* Another program may be first. */
static fm_status_t lay_out(fm_database *database, const fm_model_t *model)
{
    bool is_empty = false;
    FM_TRY(identify(database, &is_empty));
    if (!is_empty)
        return FM_OK;
    FM_TRY(fm_sql_script(database->sql, SCHEMA));
    return fm_database_set_model(database, model);
}

static bool is_own_key(fm_key key)
{
    return fm_key_has_prefix(key, "gallery.") || fm_key_has_prefix(key, "limit.");
}

/* The file is made here, since SQLite would make it readable by all. Journals take its mode. */
static fm_status_t start(fm_database *database, const char *path, const fm_model_t *model,
                         const fm_options_t *options)
{
    FM_TRY(fm_options_select(options, is_own_key, &database->options));
    FM_TRY(fm_file_resolve(path, database->path));
    const int file =
        model ? open(database->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    if (file >= 0)
        close(file);
    else if (model ? errno != EEXIST : access(path, R_OK) != 0)
        return fm_fail_errno(model ? "create" : "read", path);
    FM_TRY(connect(database));
    bool is_empty = false;
    FM_TRY(fm_database_begin(database, false));
    FM_TRY(fm_database_end(database, identify(database, &is_empty)));
    if (!is_empty)
        return FM_OK;
    if (!model)
        return FM_FAIL(FM_ERROR_NOT_FOUND, "%.600s holds no gallery yet; enrol somebody", path);
    FM_TRY(fm_database_begin(database, true));
    return fm_database_end(database, lay_out(database, model));
}

fm_status_t fm_database_open(const char *path, const fm_model_t *model, const fm_options_t *options,
                             fm_database **database)
{
    fm_database *made = fm_alloc(1, sizeof *made);
    const fm_status_t status = made ? start(made, path, model, options) : FM_ERROR_MEMORY;
    if (status == FM_OK)
        *database = made;
    else
        fm_database_close(made);
    return status;
}

/* A child that closed its parent's transaction would roll that back. */
void fm_database_close(fm_database *database)
{
    if (!database)
        return;
    if (database->depth == 0 || database->process == getpid())
        fm_sql_close(database->sql);
    fm_options_destroy(database->options);
    fm_hash_free(&database->labels);
    free(database);
}

static fm_status_t run(fm_database *database, const char *statement)
{
    return fm_sql_run(database->sql, &(fm_query){statement}, NULL, NULL);
}

static fm_status_t check_transaction(fm_database *database)
{
    if (database->process != getpid())
        return FM_FAIL(FM_ERROR_CONFLICT, "this process was forked during a transaction of the "
                                          "gallery; open it again");
    if (!fm_sql_look(database->sql).in_transaction)
        return FM_FAIL(FM_ERROR_IO, "a failure to write %.600s has undone this transaction",
                       database->path);
    return FM_OK;
}

fm_status_t fm_database_begin(fm_database *database, bool to_write)
{
    if (database->depth > 0)
        FM_TRY(check_transaction(database));
    else if (fm_sql_look(database->sql).has_moved)
        return FM_FAIL(FM_ERROR_CONFLICT,
                       "%.600s was deleted or replaced after it was opened; open it again",
                       database->path);
    else if (database->process != getpid())
        FM_TRY(connect(database));
    FM_TRY(run(database, database->depth > 0 ? "SAVEPOINT change"
                         : to_write          ? "BEGIN IMMEDIATE"
                                             : "BEGIN"));
    database->depth++;
    database->is_behind |= to_write;
    return FM_OK;
}

static void undo(fm_database *database)
{
    const fm_messages reasons = *fm_thread_messages();
    if (check_transaction(database) == FM_OK)
        fm_sql_script(database->sql,
                      database->depth > 0 ? "ROLLBACK TO change; RELEASE change" : "ROLLBACK");
    *fm_thread_messages() = reasons;
    database->is_behind = true;
    database->has_traces &= database->depth > 0;
}

fm_status_t fm_database_end(fm_database *database, fm_status_t status)
{
    if (database->process != getpid())
        return check_transaction(database);
    database->depth--;
    if (status == FM_OK)
        status = check_transaction(database);
    if (status == FM_OK)
        status = run(database, database->depth > 0 ? "RELEASE change" : "COMMIT");
    if (status != FM_OK)
        undo(database);
    if (database->depth > 0 || !database->has_traces)
        return status;
    database->has_traces = false;
    if (fm_sql_script(database->sql, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)") != FM_OK) {
        fm_warn("the change is made, but traces of what it removed may stay until the next "
                "removal, or a VACUUM: %.300s",
                fm_thread_messages()->error);
        fm_error_set("%s", "");
    }
    return FM_OK;
}
