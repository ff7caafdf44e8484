/* Lists of pairs, and LFW's lists of people. */
#include "input/lists.h"

#include "support/numbers.h"

#include <string.h>

static const char SAME_HEADING[] = "same|issame|sameperson|match|label|target";
static const char FIRST_HEADING[] = "first|a|file1|filea|image1|imagea|path1|left";
static const char SECOND_HEADING[] = "second|b|file2|fileb|image2|imageb|path2|right";
static const char EXPECTED_PAIR[] =
    "expected 'first,second,same', or LFW's 'NAME I J' or 'NAME I NAME J'";

enum { PAIR_COLUMNS = 3, LFW_STRANGER_COLUMNS = 4 };

const char *lfw_picture_name(arena *memory, const char *person, size_t number)
{
    return arena_format(memory, "%s/%s_%04zu", person, person, number);
}

static bool read_lfw_pair(arena *memory, const table_row *row, named_pair *pair)
{
    size_t numbers[2];
    if (row->count < PAIR_COLUMNS || row->count > LFW_STRANGER_COLUMNS ||
        parse_count(row->cells[0], &numbers[0]) || !parse_count(row->cells[1], &numbers[0]) ||
        !parse_count(row->cells[row->count - 1], &numbers[1]))
        return false;
    pair->lfw = true;
    pair->same = row->count == PAIR_COLUMNS;
    pair->names[0] = lfw_picture_name(memory, row->cells[0], numbers[0]);
    pair->names[1] = lfw_picture_name(memory, row->cells[pair->same ? 0 : 2], numbers[1]);
    return true;
}

static bool read_same(const char *cell, bool *same)
{
    double number = 0;
    if (parse_number(cell, &number)) {
        *same = number == 1;
        return number == 1 || number == 0 || number == -1;
    }
    *same = is_named(cell, "true|yes|same|t|y");
    return *same || is_named(cell, "false|no|different|f|n");
}

/* The columns of the first name, the second name and the answer. */
static bool find_pair_columns(const table *list, size_t columns[PAIR_COLUMNS])
{
    columns[2] = list->header.count ? table_column(list, SAME_HEADING) : 2;
    columns[0] = table_column(list, FIRST_HEADING);
    columns[1] = table_column(list, SECOND_HEADING);
    if (columns[0] != NO_COLUMN && columns[1] != NO_COLUMN)
        return true;
    if (list->header.count > PAIR_COLUMNS)
        return FAIL_AT(list, &list->header, "%s", "name the pair's columns 'first' and 'second'");
    columns[0] = columns[2] == 0 ? 1 : 0;
    columns[1] = columns[2] == 2 ? 1 : 2;
    return true;
}

static bool read_pair(const table *list, const table_row *row, const size_t *columns,
                      named_pair *pair)
{
    pair->names[0] = table_cell(row, columns[0]);
    pair->names[1] = table_cell(row, columns[1]);
    if (!*pair->names[0] || !*pair->names[1] || (!list->header.count && row->count != PAIR_COLUMNS))
        return FAIL_AT(list, row, "%s", EXPECTED_PAIR);
    const char *answer = table_cell(row, columns[2]);
    return read_same(answer, &pair->same) ||
           FAIL_AT(list, row, "'%s' does not say whether it is one person; write 1 or 0", answer);
}

/*
 * Reads a short row above the pairs, which may be a title. LFW's first line gives the pairs of each
 * kind in a fold, after the number of folds if there are several.
 */
static bool read_short_row(const table *list, const table_row *row, pair_list *pairs)
{
    size_t folds = 1;
    size_t each = 0;
    const bool counts = parse_count(row->cells[row->count - 1], &each) &&
                        (row->count == 1 || parse_count(row->cells[0], &folds));
    if (!counts || !pairs->items->lfw) {
        /* Two numbers are half a pair only where pairs are of vectors. */
        if (is_data(row, PAIR_COLUMNS) && (!counts || !is_data(list->rows, 1)))
            return FAIL_AT(list, row, "%s", EXPECTED_PAIR);
        warn_of_title(list, row);
        return true;
    }
    if (2.0 * (double)each * (double)folds != (double)pairs->count)
        return FAIL_AT(list, row,
                       "it announces %zu x 2 x %zu pairs, but %zu follow; correct or "
                       "remove that line",
                       folds, each, pairs->count);
    pairs->folds = folds;
    return true;
}

bool parse_pairs(list_source source, pair_list *pairs)
{
    SCRATCH(scratch);
    table list;
    size_t columns[PAIR_COLUMNS];
    TRY(table_parse(&scratch, source, SAME_HEADING, PAIR_COLUMNS, &list));
    TRY(find_pair_columns(&list, columns));
    const table_row *top = list.rows;
    for (; !list.header.count && list.count > 1 && list.rows->count < PAIR_COLUMNS; list.count--)
        list.rows++;
    if (list.count == 0)
        return FAIL("'%s' lists no pairs", list.name);
    *pairs = (pair_list){list.name, arena_array(source.rows, list.count, sizeof(named_pair)),
                         list.count, 1};
    for (size_t i = 0; i < list.count; i++) {
        named_pair *pair = &pairs->items[i];
        pair->line = list.rows[i].line;
        if (list.header.count || !read_lfw_pair(source.memory, &list.rows[i], pair))
            TRY(read_pair(&list, &list.rows[i], columns, pair));
    }
    for (; top < list.rows; top++)
        TRY(read_short_row(&list, top, pairs));
    return true;
}

bool parse_people(list_source source, people_list *people)
{
    SCRATCH(scratch);
    table list;
    TRY(table_parse(&scratch, source, "", 2, &list)); /* a header may follow the first number */
    *people = (people_list){list.name, arena_array(source.rows, list.count, sizeof(lfw_person)), 0};
    size_t fold = 0;
    bool begun = false;
    for (size_t i = 0; i < list.count; i++) {
        const table_row *row = &list.rows[i];
        size_t number = 0;
        const bool ends_in_number = parse_count(row->cells[row->count - 1], &number);
        if (ends_in_number && row->count == 2)
            people->items[people->count++] = (lfw_person){row->cells[0], number, fold, row->line};
        else if (ends_in_number && row->count == 1)
            fold += people->count > 0;
        else if (begun && !is_named(row->cells[0], "name|person"))
            return FAIL_AT(&list, row, "%s", "expected a name and a number of pictures");
        else
            warn_of_title(&list, row);
        begun |= ends_in_number && row->count <= 2;
    }
    return people->count > 0 || FAIL("'%s' lists no people", list.name);
}
