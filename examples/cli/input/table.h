/*
 * The one reader of lists. It parses from memory, and touches no file.
 *
 * Cells are parted by tabs, semicolons, bars, commas or runs of spaces: by whichever makes a
 * header appear or, without one, gives most rows enough cells. Quoting is CSV's. Spaces around a
 * cell, empty rows, empty cells at a row's end, and comments are passed over. A row above the
 * header is kept if it is data, and is otherwise a title, which gets a warning.
 */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "support/console.h"
#include "support/files.h"

#include <stdint.h>

#define NO_COLUMN SIZE_MAX

/* A list's text, and what reading it may use. */
typedef struct {
    const char *name;
    char *text; /* from decode_text(). Parsing writes its cells over it. */
    size_t max_line_bytes;
    bool lists_people; /* to enrol, so that two people of one name would open one door */
    arena *memory;     /* for what rows point to */
    arena *rows;       /* for the array of them, which most callers soon free */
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
bool table_parse(arena *memory, list_source source, const char *heading, size_t columns,
                 table *list);

/* Whether a text is one of these names, whatever its letter case, spaces and punctuation. */
bool is_named(const char *text, const char *names);

/* The first column of one of these names, or NO_COLUMN. A second one gets a warning. */
size_t table_column(const table *list, const char *names);

/* Empty where the row has no such cell. */
const char *table_cell(const table_row *row, size_t column);

/* Whether a row names a picture or, in a list of over two `columns`, is numbers but for a cell. */
bool is_data(const table_row *row, size_t columns);

void warn_of_title(const table *list, const table_row *row);

#define FAIL_AT(list, row, format, ...)                                                            \
    FAIL("'%s', line %zu: " format, (list)->name, (row)->line, __VA_ARGS__)
#define WARN_AT(list, row, format, ...)                                                            \
    warn("'%s', line %zu: " format, (list)->name, (row)->line, __VA_ARGS__)

#endif
