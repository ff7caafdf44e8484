/* Lists with a row for each picture or vector. */
#include "input/lists.h"

#include "input/encoding.h"
#include "support/numbers.h"

#include <facemetric/image.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char FILE_HEADING[] =
    "file|files|filename|path|filepath|image|imagepath|photo|picture";
static const char LABEL_HEADING[] = "label|labels|person|name|fullname|identity|subject|class";
/* The columns that may tell two people of one label apart. */
static const char PERSON_HEADING[] =
    "person|name|identity|subject|class|surname|lastname|familyname|firstname|givenname|forename|"
    "middlename|fullname|student|pupil|employee|personid|subjectid|studentid|employeeid";
/* In a list of people to enrol, one name must not have two of these, whatever its heading. */
static const char ID_HEADING[] = "metadata|id|personid|subjectid|studentid|employeeid|staffid|"
                                 "userid|memberid|employeenumber|studentnumber|badge|badgeid";
static const char FORMULA_ERRORS[] = "n/a|ref!|value!|name?|div/0!|num!|null!";
static const char *const FIVE_POINTS[] = {"right_eye", "left_eye", "nose_tip", "mouth_right",
                                          "mouth_left"};
static const double LARGEST_COORDINATE = 1e7;

enum { EYE_POINTS = 2 };

static entry *start_entries(arena *memory, const table *list, entry_list *entries)
{
    *entries =
        (entry_list){list->name, arena_array(memory, list->count, sizeof(entry)), list->count};
    for (size_t i = 0; i < list->count; i++)
        entries->items[i].line = list->rows[i].line;
    return entries->items;
}

static bool take_files(arena *memory, const table *list, entry_list *entries)
{
    const size_t column = list->header.count ? table_column(list, FILE_HEADING) : 0;
    entry *items = start_entries(memory, list, entries);
    for (size_t i = 0; i < list->count; i++) {
        items[i].file = table_cell(&list->rows[i], column);
        if (!*items[i].file)
            return FAIL_AT(list, &list->rows[i], "%s", "the file's name is missing");
    }
    return true;
}

bool parse_file_list(list_source source, entry_list *entries)
{
    SCRATCH(scratch);
    table list;
    return table_parse(&scratch, source, FILE_HEADING, 1, &list) &&
           take_files(source.rows, &list, entries);
}

/* `label` wins over `name`, which may be anything. `class`, which may be a school's, comes last. */
static size_t label_column(const table *list)
{
    size_t column = table_column(list, "label|labels");
    for (size_t i = 0; column == NO_COLUMN && i < list->header.count; i++)
        if (is_named(list->header.cells[i], "person|name|identity|subject"))
            column = i;
    return column != NO_COLUMN ? column : table_column(list, "class");
}

typedef struct {
    const char *plain;
    const table_row *row;
    entry *item;
} spelling;

static int by_spelling(const void *first, const void *second)
{
    const spelling *one = first;
    const spelling *other = second;
    const int order = strcmp(one->plain, other->plain);
    return order ? order : (one->item > other->item) - (one->item < other->item);
}

static bool are_spelt_alike(const char *first, const char *second)
{
    SCRATCH(scratch);
    return strcmp(first, second) == 0 ||
           strcmp(plain_spelling(&scratch, first), plain_spelling(&scratch, second)) == 0;
}

/* The first two rows of one label whose cells in a column differ; false if there are none. */
static bool find_disagreement(const spelling *sorted, size_t count, size_t column,
                              const spelling *found[2])
{
    for (const spelling *known = NULL, *next = sorted; next < sorted + count; next++) {
        const char *cell = table_cell(next->row, column);
        found[0] = known;
        found[1] = next;
        if (*cell && known && strcmp(known->plain, next->plain) == 0 &&
            !are_spelt_alike(table_cell(known->row, column), cell))
            return true;
        known = *cell ? next : known;
    }
    return false;
}

static bool check_ids(const table *list, const spelling *sorted, size_t count)
{
    const spelling *rows[2];
    for (size_t column = 0; column < list->header.count; column++) {
        const char *heading = list->header.cells[column];
        if (is_named(heading, ID_HEADING) && find_disagreement(sorted, count, column, rows))
            return FAIL_AT(list, rows[1]->row,
                           "'%s' is also on line %zu, with another '%s'. If they are two people, "
                           "give each a name of their own; if that column tells photos apart, head "
                           "it 'photo_id'",
                           rows[1]->item->label, rows[0]->row->line, heading);
    }
    return true;
}

/* Unless the user has headed `column` as `label`, no other column may tell its people apart. */
static bool check_namesakes(const table *list, size_t column, const spelling *sorted, size_t count)
{
    const char *heading = table_cell(&list->header, column);
    const bool is_person = is_named(heading, "person|identity");
    bool doubt = false;
    for (size_t other = 0; other < list->header.count; other++) {
        const char *name = list->header.cells[other];
        if (other == column || is_named(heading, "label|labels") || is_named(name, FILE_HEADING) ||
            is_named(name, "metadata"))
            continue;
        const bool rival = is_named(name, PERSON_HEADING) && !(is_person && is_named(name, "name"));
        doubt |= rival || !is_person;
        const spelling *rows[2];
        if (rival && find_disagreement(sorted, count, other, rows))
            return FAIL_AT(list, rows[1]->row,
                           "the '%s' is '%s' as on line %zu, but the '%s' differs; give each "
                           "person one name of their own, in a column headed 'label'",
                           heading, rows[1]->item->label, rows[0]->row->line, name);
    }
    if (doubt)
        WARN_AT(list, &list->header,
                "only the column '%s' says who is who; head the right one 'label'", heading);
    return true;
}

/* Labels that look alike are one person, who keeps the first spelling. */
static bool take_labels(list_source source, const table *list, size_t column, entry *items)
{
    SCRATCH(scratch);
    const size_t metadata = table_column(list, "metadata");
    spelling *sorted = arena_array(&scratch, list->count, sizeof *sorted);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const table_row *row = &list->rows[i];
        const char *cell = table_cell(row, column);
        if (!*cell || strcmp(cell, "-") == 0)
            continue;
        if (*cell == '#' && is_named(cell, FORMULA_ERRORS))
            return FAIL_AT(list, row, "'%s' is a formula's error; give a name, or - for none",
                           cell);
        if (strchr(cell, '\n'))
            return FAIL_AT(list, row, "the name '%s' spans lines; check its quotes", cell);
        items[i].label = cell;
        if (metadata != NO_COLUMN && metadata != column && *table_cell(row, metadata))
            items[i].metadata = table_cell(row, metadata);
        const bool repeats = count > 0 && strcmp(sorted[count - 1].item->label, cell) == 0;
        const char *plain = repeats ? sorted[count - 1].plain : plain_spelling(&scratch, cell);
        sorted[count++] = (spelling){plain, row, &items[i]};
    }
    qsort(sorted, count, sizeof *sorted, by_spelling);
    for (size_t i = 1; i < count; i++)
        if (strcmp(sorted[i - 1].plain, sorted[i].plain) == 0)
            sorted[i].item->label = sorted[i - 1].item->label;
    return check_namesakes(list, column, sorted, count) &&
           (!source.lists_people || check_ids(list, sorted, count));
}

bool parse_labelled_files(list_source source, entry_list *entries)
{
    SCRATCH(scratch);
    table list;
    TRY(table_parse(&scratch, source, FILE_HEADING, 2, &list));
    for (; !list.header.count && list.count > 1 && list.rows->count == 1 &&
           !strpbrk(list.rows->cells[0], "./\\");
         list.rows++, list.count--)
        warn_of_title(&list, list.rows);
    size_t column = list.header.count ? label_column(&list) : 1;
    if (column == NO_COLUMN && list.header.count == 2)
        column = 1 - table_column(&list, FILE_HEADING);
    if (column == NO_COLUMN)
        return FAIL_AT(&list, &list.header, "%s", "no column is named 'label'");
    TRY(take_files(source.rows, &list, entries));
    for (size_t i = 0; i < list.count; i++)
        if (!list.header.count && list.rows[i].count > 2)
            return FAIL_AT(&list, &list.rows[i],
                           "%zu cells where 'file,label' is expected; put "
                           "quotes around a name that holds the separator, or add a header",
                           list.rows[i].count);
    return take_labels(source, &list, column, entries->items);
}

bool parse_labels(list_source source, entry_list *entries)
{
    SCRATCH(scratch);
    table list;
    TRY(table_parse(&scratch, source, LABEL_HEADING, 1, &list));
    /* Labels go by their order, so none stands above the header unless sorting has spoilt that. */
    for (; list.count > 0 && list.rows->line < list.header.line; list.rows++, list.count--)
        warn_of_title(&list, list.rows);
    return take_labels(source, &list, list.header.count ? label_column(&list) : 0,
                       start_entries(source.rows, &list, entries));
}

/* Finds the columns of `count` points. Gives the first name that is missing, or NULL. */
static const char *find_points(arena *memory, const table *list, size_t count, size_t *columns)
{
    for (size_t i = 0; i < 2 * count; i++) {
        const char *point =
            count == FM_LANDMARK_COUNT ? fm_landmark_name(i / 2) : FIVE_POINTS[i / 2];
        const char *name = arena_format(memory, "%s_%c", point, i % 2 ? 'y' : 'x');
        columns[i] = table_column(list, name);
        if (columns[i] == NO_COLUMN)
            return name;
    }
    return NULL;
}

/* A row whose points are all empty has none. */
static bool take_points(arena *memory, const table *list, const table_row *row,
                        const size_t *columns, size_t count, entry *item)
{
    size_t filled = 0;
    for (size_t i = 0; i < 2 * count; i++)
        filled += *table_cell(row, columns[i]) != '\0';
    if (filled == 0)
        return true;
    float *points = arena_array(memory, 2 * count, sizeof *points);
    for (size_t i = 0; i < 2 * count; i++) {
        const char *cell = table_cell(row, columns[i]);
        double value = 0;
        if (!parse_number(cell, &value) || fabs(value) > LARGEST_COORDINATE)
            return FAIL_AT(list, row, "%s is '%s'; it must be a number of pixels",
                           list->header.cells[columns[i]], cell);
        points[i] = (float)value;
    }
    item->points = points;
    return true;
}

bool parse_landmarks(list_source source, entry_list *entries)
{
    SCRATCH(scratch);
    table list;
    TRY(table_parse(&scratch, source, FILE_HEADING, 1 + 2 * EYE_POINTS, &list));
    if (!list.header.count)
        return FAIL("'%s' has no header; it needs one like 'file,right_eye_x,right_eye_y,"
                    "left_eye_x,left_eye_y'",
                    list.name);
    size_t columns[2 * FM_LANDMARK_COUNT] = {0};
    size_t count = FM_LANDMARK_COUNT;
    const char *missing = find_points(&scratch, &list, count, columns);
    if (missing)
        count = find_points(&scratch, &list, COUNT_OF(FIVE_POINTS), columns)
                    ? EYE_POINTS
                    : COUNT_OF(FIVE_POINTS);
    if (find_points(&scratch, &list, count, columns))
        return FAIL_AT(&list, &list.header,
                       "no column '%s'; give all 28 landmarks, or at least "
                       "right_eye_x, right_eye_y, left_eye_x and left_eye_y",
                       missing);
    TRY(take_files(source.rows, &list, entries));
    entries->point_count = count;
    for (size_t i = 0; i < list.count; i++)
        TRY(take_points(source.memory, &list, &list.rows[i], columns, count, &entries->items[i]));
    return true;
}
