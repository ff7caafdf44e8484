#include "core/sql.h"

#include "core/library.h"
#include "core/memory.h"
#include "core/progress.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static const char PURPOSE[] = "databases", PACKAGE[] = "libsqlite3-dev";

#ifdef FM_HAVE_SQLITE
#include <sqlite3.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(sqlite3_open_v2) X(sqlite3_close) X(sqlite3_db_config) X(sqlite3_busy_handler) \
    X(sqlite3_file_control) X(sqlite3_exec) X(sqlite3_prepare_v2) \
    X(sqlite3_bind_parameter_count) X(sqlite3_bind_null) X(sqlite3_bind_int64) \
    X(sqlite3_bind_text64) X(sqlite3_bind_blob64) X(sqlite3_step) X(sqlite3_reset) \
    X(sqlite3_finalize) X(sqlite3_column_count) X(sqlite3_column_type) X(sqlite3_column_int64) \
    X(sqlite3_column_text) X(sqlite3_column_blob) X(sqlite3_column_bytes) X(sqlite3_errmsg) \
    X(sqlite3_system_errno)
static struct { FUNCTIONS(FM_POINTER_TO) } api;
/* clang-format on */

static fm_library library = FM_LIBRARY("libsqlite3.so.0", FUNCTIONS, api, PURPOSE, PACKAGE);

enum { KEPT_STATEMENTS = 48 };

struct fm_sql {
    sqlite3 *connection;
    const char *path;
    fm_timeout timeout;
    double waiting_since;
    bool may_be_interrupted, interrupted;
    struct {
        const char *text;
        sqlite3_stmt *compiled;
    } kept[KEPT_STATEMENTS];
};

static fm_status_t check(const fm_sql *sql, int code)
{
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return FM_OK;
    const char *path = sql->path, *reason = api.sqlite3_errmsg(sql->connection);
    switch (code) {
    case SQLITE_NOMEM:
        return FM_FAIL(FM_ERROR_MEMORY, "out of memory in the database %.600s", path);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        if (sql->interrupted)
            return fm_fail_interrupted(path);
        return FM_FAIL(FM_ERROR_CONFLICT,
                       "%.600s is locked by another program; try again, or raise "
                       "gallery.lock_timeout",
                       path);
    case SQLITE_FULL:
        return FM_FAIL(FM_ERROR_IO, "cannot write %.600s: the disk is full", path);
    case SQLITE_READONLY:
        return FM_FAIL(FM_ERROR_IO, "cannot change %.600s: it or its folder is read-only", path);
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
    case SQLITE_PERM:
        errno = api.sqlite3_system_errno(sql->connection);
        errno = errno ? errno : EIO;
        return fm_fail_errno("use the database", path);
    default:
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the database %.600s is damaged (%s); move it away, and restore a backup",
                       path, reason);
    }
}

static int wait_for_lock(void *context, int tries)
{
    fm_sql *sql = context;
    sql->waiting_since = tries == 0 ? fm_seconds_now() : sql->waiting_since;
    const fm_status_t status = fm_timeout_wait(sql->timeout, sql->waiting_since);
    sql->interrupted = status == FM_ERROR_CANCELLED && sql->may_be_interrupted;
    return status != FM_ERROR_CONFLICT && !sql->interrupted;
}

/* The file may come from anywhere, so its schema is given no powers. */
fm_status_t fm_sql_open(const char *path, fm_timeout timeout, fm_sql **sql)
{
    FM_TRY(fm_library_load(&library));
    fm_sql *made = fm_alloc(1, sizeof *made);
    if (!made)
        return FM_ERROR_MEMORY;
    *made = (fm_sql){.path = path, .timeout = timeout};
    const fm_status_t status =
        check(made, api.sqlite3_open_v2(path, &made->connection,
                                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    if (status != FM_OK) {
        fm_sql_close(made);
        return status;
    }
    api.sqlite3_db_config(made->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    api.sqlite3_db_config(made->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    api.sqlite3_db_config(made->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    api.sqlite3_busy_handler(made->connection, wait_for_lock, made);
    *sql = made;
    return FM_OK;
}

void fm_sql_close(fm_sql *sql)
{
    if (!sql)
        return;
    for (size_t i = 0; i < KEPT_STATEMENTS; i++)
        api.sqlite3_finalize(sql->kept[i].compiled);
    api.sqlite3_close(sql->connection);
    free(sql);
}

static fm_status_t compile(fm_sql *sql, const char *text, sqlite3_stmt **statement)
{
    size_t i = 0;
    while (i + 1 < KEPT_STATEMENTS && sql->kept[i].text && sql->kept[i].text != text)
        i++;
    if (sql->kept[i].text != text) {
        sqlite3_stmt *compiled = NULL;
        FM_TRY(check(sql, api.sqlite3_prepare_v2(sql->connection, text, -1, &compiled, NULL)));
        api.sqlite3_finalize(sql->kept[i].compiled);
        sql->kept[i].compiled = compiled;
        sql->kept[i].text = text;
    }
    *statement = sql->kept[i].compiled;
    return FM_OK;
}

static int bind(sqlite3_stmt *statement, int place, fm_sql_value value)
{
    switch (value.type) {
    case FM_SQL_NUMBER:
        return api.sqlite3_bind_int64(statement, place, value.number);
    case FM_SQL_TEXT:
        return api.sqlite3_bind_text64(statement, place, value.bytes, value.size, SQLITE_STATIC,
                                       SQLITE_UTF8);
    case FM_SQL_BLOB:
        return api.sqlite3_bind_blob64(statement, place, value.bytes, value.size, SQLITE_STATIC);
    default:
        return api.sqlite3_bind_null(statement, place);
    }
}

static fm_sql_value column(sqlite3_stmt *statement, int place)
{
    fm_sql_value value = {0};
    switch (api.sqlite3_column_type(statement, place)) {
    case SQLITE_INTEGER:
        return fm_sql_number(api.sqlite3_column_int64(statement, place));
    case SQLITE_TEXT:
        value = (fm_sql_value){FM_SQL_TEXT, 0, api.sqlite3_column_text(statement, place)};
        break;
    case SQLITE_BLOB:
        value = (fm_sql_value){FM_SQL_BLOB, 0, api.sqlite3_column_blob(statement, place)};
        break;
    default:
        return value;
    }
    value.size = (size_t)api.sqlite3_column_bytes(statement, place);
    return value.bytes ? value : (fm_sql_value){0};
}

static fm_status_t step(const fm_sql *sql, sqlite3_stmt *statement, const fm_query *query,
                        fm_row_reader reader, void *context)
{
    for (int i = 0; i < api.sqlite3_bind_parameter_count(statement); i++)
        FM_TRY(check(sql, bind(statement, i + 1, query->arguments[i])));
    const int width = api.sqlite3_column_count(statement);
    fm_sql_value columns[FM_SQL_MOST_VALUES] = {0};
    int code = SQLITE_OK;
    while ((code = api.sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; i < FM_MIN(width, FM_SQL_MOST_VALUES); i++)
            columns[i] = column(statement, i);
        if (reader)
            FM_TRY(reader(context, columns));
    }
    return check(sql, code);
}

fm_status_t fm_sql_run(fm_sql *sql, const fm_query *query, fm_row_reader reader, void *context)
{
    sqlite3_stmt *statement = NULL;
    sql->may_be_interrupted = strcmp(query->statement, "COMMIT") != 0;
    FM_TRY(compile(sql, query->statement, &statement));
    const fm_status_t status = step(sql, statement, query, reader, context);
    api.sqlite3_reset(statement);
    return status;
}

fm_status_t fm_sql_script(fm_sql *sql, const char *statements)
{
    sql->may_be_interrupted = false;
    return check(sql, api.sqlite3_exec(sql->connection, statements, NULL, NULL, NULL));
}

bool fm_sql_peek(const char *path, void *start, size_t size)
{
    char absolute[PATH_MAX]; /* SQLite would take a relative "file:..." for a URI. */
    if (!realpath(path, absolute) || fm_library_load(&library) != FM_OK)
        return false;
    sqlite3 *connection = NULL;
    sqlite3_file *file = NULL;
    if (api.sqlite3_open_v2(absolute, &connection, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK)
        api.sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    const bool is_read =
        file && file->pMethods && file->pMethods->xRead(file, start, (int)size, 0) == SQLITE_OK;
    api.sqlite3_close(connection);
    return is_read;
}

bool fm_sql_is_in_use(void)
{
    return fm_library_is_resident(&library);
}
#else
/* No connection is ever made, so of these only fm_sql_open() and fm_sql_is_in_use() are called. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

fm_status_t fm_sql_open(const char *path, fm_timeout timeout, fm_sql **sql)
{
    return fm_library_left_out(PURPOSE, PACKAGE);
}

void fm_sql_close(fm_sql *sql)
{
}

fm_status_t fm_sql_run(fm_sql *sql, const fm_query *query, fm_row_reader reader, void *context)
{
    return fm_library_left_out(PURPOSE, PACKAGE);
}

fm_status_t fm_sql_script(fm_sql *sql, const char *statements)
{
    return fm_library_left_out(PURPOSE, PACKAGE);
}

bool fm_sql_peek(const char *path, void *start, size_t size)
{
    return false;
}

bool fm_sql_is_in_use(void)
{
    return false;
}
#endif

static fm_status_t read_number(void *number, const fm_sql_value *columns)
{
    *(int64_t *)number = columns->number;
    return FM_OK;
}

fm_status_t fm_sql_ask(fm_sql *sql, const fm_query *query, int64_t *number)
{
    *number = 0;
    return fm_sql_run(sql, query, read_number, number);
}
