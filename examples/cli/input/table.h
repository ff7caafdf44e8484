/*
 * The one reader of lists. It parses from memory, and touches no file.
 *
 * Cells are parted by tabs, semicolons, bars, commas or runs of spaces: by whichever makes a
 * header appear or, without one, gives most rows enough cells. Quoting is CSV's. Spaces around a
 * cell, empty rows, empty cells at a row's end, comments and whatever stands above the header are
 * passed over.
 */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "support/console.h"
#include "support/files.h"

#include <stdint.h>

#define NO_COLUMN SIZE_MAX

typedef struct {
    size_t list_bytes, line_bytes;
} list_limits;

/* A list's bytes, and what reading it may use. */
typedef struct {
    arena *memory;
    contents file;
    list_limits limits;
    const char *encoding; /* NULL unless the user names one */
} list_source;

typedef struct {
    const char **cells;
    size_t count;
    size_t line; /* counted from 1 */
} table_row;

typedef struct {
    const char *name;
    table_row header; /* without cells if there is none */
    table_row *rows;
    size_t count;
} table;

/*
 * `heading` tells the header: the names, with | between them, that one of its columns may have.
 * A full row has `columns` cells or more; with 1 and no header, each line is one cell.
 */
bool table_parse(list_source source, const char *heading, size_t columns, table *list);

/* Whether a text is one of these names, whatever its letter case, spaces and punctuation. */
bool is_named(const char *text, const char *names);

/* The header's column of one of these names, or NO_COLUMN. */
size_t table_column(const table *list, const char *names);

/* Empty where the row has no such cell. */
const char *table_cell(const table_row *row, size_t column);

/* Drops the rows of fewer cells that a list without a header starts with, and says so. */
void table_drop_titles(table *list, size_t columns);

#define FAIL_AT(list, row, format, ...)                                                            \
    FAIL("'%s', line %zu: " format, (list)->name, (row)->line, __VA_ARGS__)

#endif
