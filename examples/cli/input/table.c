#include "input/table.h"

#include "support/numbers.h"

#include <ctype.h>
#include <string.h>

enum { ROWS_SAMPLED = 64, BYTES_SAMPLED = 1 << 20, MOST_TITLE_ROWS = 8 };

/* In order of preference: the rarer a character is in names, the likelier that it parts cells. */
static const char SEPARATORS[] = "\t;|, ";
static const char WHOLE_LINE = '\n';
static const char FILE_EXTENSIONS[] = "jpg|jpeg|png|pgm|ppm|pnm|bmp|tif|tiff|webp|heic|avif|npy";

typedef struct {
    const char *next;
    size_t line;
    char separator;
    size_t line_bytes;
    char *out;           /* where the next cell's text goes: never beyond `next` */
    const char **cells;  /* where the next row's cells are listed */
    const char *problem; /* what was wrong with the latest row */
} cursor;

/* The bytes of the space, visible or not, that the text starts with; 0 if there is none. */
static size_t blank_length(const char *text, char separator)
{
    static const char *const WIDE_BLANKS[] = {"\xC2\xA0", "\xE2\x80\x8B", "\xE2\x80\xAF",
                                              "\xE3\x80\x80"};
    if (*text == ' ' || (*text == '\t' && separator != '\t'))
        return 1;
    for (size_t i = 0; (unsigned char)*text >= 0x80 && i < COUNT_OF(WIDE_BLANKS); i++)
        if (strncmp(text, WIDE_BLANKS[i], strlen(WIDE_BLANKS[i])) == 0)
            return strlen(WIDE_BLANKS[i]);
    return 0;
}

static const char *after_blanks(const char *text, char separator)
{
    while (blank_length(text, separator))
        text += blank_length(text, separator);
    return text;
}

static bool ends_cell(const char *text, char separator)
{
    return !*text || *text == '\n' || *text == separator || (separator == ' ' && *text == '\t');
}

/* Reads a cell in quotes. False, with nothing read, if the quotes are only part of its text. */
static bool read_quoted(cursor *at)
{
    const char *close = at->next + 1;
    for (; *close != '"' || close[1] == '"'; close += *close == '"' ? 2 : 1) {
        if (!*close) {
            at->problem = "a quote is never closed; close it, or double it if it is part of a name";
            return false;
        }
    }
    const char *end = at->separator == ' ' ? close + 1 : after_blanks(close + 1, at->separator);
    if (!ends_cell(end, at->separator))
        return false;
    for (const char *next = at->next + 1; next < close; next++) {
        next += *next == '"';
        at->line += *next == '\n';
        *at->out++ = *next;
    }
    at->next = end;
    return true;
}

static void read_bare(cursor *at)
{
    char *end = at->out;
    while (!ends_cell(at->next, at->separator)) {
        const size_t blank = blank_length(at->next, at->separator);
        for (size_t i = 0; i < LARGER(blank, 1); i++)
            *at->out++ = *at->next++;
        end = blank ? end : at->out;
    }
    at->out = end;
}

/* Writes a row's cells one after another, and counts them up to the last that is not empty. */
static size_t read_cells(cursor *at)
{
    const char *start = at->next;
    size_t filled = 0;
    for (size_t count = 1; !at->problem; count++) {
        const char *cell = at->out;
        at->next = after_blanks(at->next, at->separator);
        if (*at->next != '"' || !read_quoted(at))
            read_bare(at);
        const char ending = *at->next;
        *at->out++ = '\0';
        filled = *cell ? count : filled;
        if ((size_t)(at->next - start) > at->line_bytes)
            at->problem = "the line is too long; raise --max-line-bytes if it is meant";
        at->next += ending != '\0';
        if (!ending || ending == '\n')
            break;
    }
    at->line++;
    return filled;
}

static bool is_comment(const char *line)
{
    return (line[0] == '#' && strchr("# \t\n", line[1])) || strncmp(line, "sep=", 4) == 0;
}

static table_row read_row(cursor *at)
{
    table_row row = {at->cells, 0, at->line};
    if (is_comment(at->next)) {
        at->next += strcspn(at->next, "\n");
        at->next += *at->next == '\n';
        at->line++;
        return row;
    }
    const char *cell = at->out;
    row.count = read_cells(at);
    at->cells += row.count;
    for (size_t i = 0; i < row.count; i++, cell += strlen(cell) + 1)
        row.cells[i] = cell;
    return row;
}

/* Reads up to `most` rows that are not empty. After a problem, the last one is where it lies. */
static const char *split(arena *memory, list_source source, char separator, size_t most,
                         table *list)
{
    size_t most_cells = 1;
    for (const char *next = source.text; *next; next++)
        most_cells += ends_cell(next, separator);
    *list = (table){.name = source.name};
    cursor at = {source.text, 1,
                 separator,   source.max_line_bytes,
                 source.text, arena_array(memory, most_cells, sizeof *at.cells)};
    while (*at.next && !at.problem && list->count < most) {
        const table_row row = read_row(&at);
        if (row.count > 0 || at.problem)
            *APPEND(memory, list->rows, list->count) = row;
    }
    return at.problem;
}

static const char *after_punctuation(const char *text)
{
    while (*text && strchr(" _-#:*'", *text))
        text++;
    return text;
}

bool is_named(const char *text, const char *names)
{
    for (const char *name = names; *name; name += *name == '|') {
        const char *next = after_punctuation(text);
        while (*next && *name != '|' && tolower((unsigned char)*next) == *name) {
            next = after_punctuation(next + 1);
            name = after_punctuation(name + 1);
        }
        if (!*next && (!*name || *name == '|'))
            return true;
        name += strcspn(name, "|");
    }
    return false;
}

static size_t column_in(const table_row *row, size_t first, const char *names)
{
    for (size_t i = first; i < row->count; i++)
        if (is_named(row->cells[i], names))
            return i;
    return NO_COLUMN;
}

bool is_data(const table_row *row, size_t columns)
{
    size_t numbers = 0;
    for (size_t i = 0; i < row->count; i++) {
        const char *dot = strrchr(row->cells[i], '.');
        if (dot && is_named(dot + 1, FILE_EXTENSIONS))
            return true;
        numbers += parse_number(row->cells[i], &(double){0});
    }
    return columns > 2 && numbers >= LARGER(row->count, 3) - 1;
}

/* A heading may also be a word in a name, or an answer, so a header has no file and no number. */
static bool is_header(const table_row *row, const char *heading, size_t columns)
{
    for (size_t i = 0; i < row->count; i++) {
        const char *dot = strrchr(row->cells[i], '.');
        if ((dot && isalpha((unsigned char)dot[1])) || parse_number(row->cells[i], &(double){0}))
            return false;
    }
    return row->count >= columns && !strchr(table_cell(row, 0), '/') &&
           column_in(row, 0, heading) != NO_COLUMN;
}

/* It follows a few titles, or stands anywhere among the data of a sorted list. */
static const table_row *find_header(const table *list, const char *heading, size_t columns)
{
    const bool starts_with_data = list->count > 0 && is_data(list->rows, columns);
    for (size_t i = 0; i < list->count; i++)
        if ((i <= MOST_TITLE_ROWS || (starts_with_data && list->rows[i].count > 1)) &&
            is_header(&list->rows[i], heading, columns))
            return &list->rows[i];
    return NULL;
}

/* How well a separator fits the first rows. Any header outweighs any number of full rows. */
static size_t separator_fit(list_source source, char separator, const char *heading, size_t columns)
{
    SCRATCH(scratch);
    source.text = arena_format(&scratch, "%.*s", BYTES_SAMPLED, source.text);
    table sample;
    split(&scratch, source, separator, ROWS_SAMPLED, &sample);
    const table_row *header = find_header(&sample, heading, columns);
    size_t fit = 0;
    for (size_t i = 0; (header || columns > 1) && i < sample.count; i++)
        fit += sample.rows[i].count >= LARGER(columns, 2);
    if (separator == ' ') {
        /* Spaces are common in names and titles, so they have to fit twice as well. */
        fit = columns == 1 ? 0 : (fit + 1) / 2;
        header = fit ? header : NULL;
    }
    fit += header && header->count > 1 ? ROWS_SAMPLED : 0;
    return fit;
}

static char choose_separator(list_source source, const char *heading, size_t columns)
{
    char best = columns == 1 ? WHOLE_LINE : ',';
    size_t best_fit = columns == 1 ? ROWS_SAMPLED : 0;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        const size_t fit = separator_fit(source, *separator, heading, columns);
        if (fit > best_fit) {
            best = *separator;
            best_fit = fit;
        }
    }
    return best;
}

static bool rows_equal(const table_row *first, const table_row *second)
{
    for (size_t i = 0; i < LARGER(first->count, second->count); i++)
        if (strcmp(table_cell(first, i), table_cell(second, i)) != 0)
            return false;
    return true;
}

void warn_of_title(const table *list, const table_row *row)
{
    WARN_AT(list, row, "%s", "taken for a title");
}

/* Keeps all rows but the titles, the header and its repeats, which joined files have. */
static bool keep_body(table *list, const table_row *header, size_t columns)
{
    list->header = *header;
    const table_row *end = list->rows + list->count;
    const bool data_is_evident = columns == 1 || is_data(end - 1, columns);
    list->count = 0;
    for (const table_row *row = list->rows; row < end; row++) {
        if (row == header && list->count > 0)
            WARN_AT(list, row, "%s", "taken for the header, also of the rows above it");
        if (row < header && !is_data(row, columns)) {
            if (row->count == list->header.count && !data_is_evident)
                return FAIL_AT(list, row, "this may be a title or data; make line %zu the first",
                               list->header.line);
            warn_of_title(list, row);
            continue;
        }
        if (row->count > list->header.count)
            return FAIL_AT(list, row,
                           "%zu cells under a header of %zu; put quotes around a name or "
                           "a number that holds the separator",
                           row->count, list->header.count);
        if (!rows_equal(row, &list->header))
            list->rows[list->count++] = *row;
    }
    return true;
}

bool table_parse(arena *memory, list_source source, const char *heading, size_t columns,
                 table *list)
{
    const char separator = choose_separator(source, heading, columns);
    const char *problem = split(memory, source, separator, SIZE_MAX, list);
    if (problem)
        return FAIL_AT(list, &list->rows[list->count - 1], "%s", problem);
    const table_row *header = find_header(list, heading, columns);
    return !header || keep_body(list, header, columns);
}

size_t table_column(const table *list, const char *names)
{
    const table_row *header = &list->header;
    const size_t column = column_in(header, 0, names);
    const size_t other = column == NO_COLUMN ? column : column_in(header, column + 1, names);
    if (other != NO_COLUMN)
        WARN_AT(list, header, "the column '%s' is read, and not the later '%s'",
                header->cells[column], header->cells[other]);
    return column;
}

const char *table_cell(const table_row *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}
