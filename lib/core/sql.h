/* A connection to SQLite, whose errors are ours. One thread at a time. */
#ifndef FM_CORE_SQL_H
#define FM_CORE_SQL_H

#include "core/status.h"
#include "core/timeout.h"

#include <string.h>

typedef struct fm_sql fm_sql;

/* An argument or a column. Text ends in a NUL, which `size` leaves out. */
typedef struct {
    enum { FM_SQL_NULL, FM_SQL_NUMBER, FM_SQL_TEXT, FM_SQL_BLOB } type;
    int64_t number;
    const void *bytes;
    size_t size;
} fm_sql_value;

enum { FM_SQL_MOST_VALUES = 12 };

/* `statement` is a literal, by whose address the compiled form is kept. */
typedef struct {
    const char *statement;
    fm_sql_value arguments[FM_SQL_MOST_VALUES];
} fm_query;

typedef fm_status_t (*fm_row_reader)(void *context, const fm_sql_value *columns);

static inline fm_sql_value fm_sql_number(int64_t number)
{
    return (fm_sql_value){FM_SQL_NUMBER, number};
}

static inline fm_sql_value fm_sql_text(const char *text)
{
    return text ? (fm_sql_value){FM_SQL_TEXT, 0, text, strlen(text)} : (fm_sql_value){0};
}

static inline fm_sql_value fm_sql_blob(const void *bytes, size_t size)
{
    return (fm_sql_value){FM_SQL_BLOB, 0, bytes, size};
}

/* Opens a file that exists. `path` is borrowed. A signal can end the wait for a lock, except that
 * of a commit or a script. */
fm_status_t fm_sql_open(const char *path, fm_timeout timeout, fm_sql **sql);
void fm_sql_close(fm_sql *sql);

/* Runs one statement, and gives each row to the optional `reader`. */
fm_status_t fm_sql_run(fm_sql *sql, const fm_query *query, fm_row_reader reader, void *context);

/* Runs statements without arguments. */
fm_status_t fm_sql_script(fm_sql *sql, const char *statements);

/* The first column of a query's last row, or 0 if it has no row. */
fm_status_t fm_sql_ask(fm_sql *sql, const fm_query *query, int64_t *number);

/* Reads the start of any file through SQLite's own descriptor. Takes no lock and sets no message.
 */
bool fm_sql_peek(const char *path, void *start, size_t size);

/* Whether this process may hold locks through SQLite. */
bool fm_sql_is_in_use(void);

#endif
