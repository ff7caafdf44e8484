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
static const char LABEL_HEADING[] = "label|labels|person|name|identity|subject|class";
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
    table list;
    return table_parse(source, FILE_HEADING, 1, &list) && take_files(source.memory, &list, entries);
}

/* A column named `label` wins over one named `name`, which may be anything. */
static size_t label_column(const table *list)
{
    const size_t column = table_column(list, "label|labels");
    return column != NO_COLUMN ? column : table_column(list, LABEL_HEADING);
}

static const char *label_in(arena *memory, const table_row *row, size_t column)
{
    const char *label = table_cell(row, column);
    return *label && strcmp(label, "-") != 0 ? as_utf8(memory, label) : NULL;
}

typedef struct {
    const char *plain;
    entry *item;
} spelling;

static int by_spelling(const void *first, const void *second)
{
    const spelling *one = first;
    const spelling *other = second;
    const int order = strcmp(one->plain, other->plain);
    return order ? order : (one->item > other->item) - (one->item < other->item);
}

/* Labels that look alike are one person, who keeps the first spelling. */
static void merge_spellings(entry_list *entries)
{
    arena scratch = {0};
    spelling *sorted = arena_array(&scratch, entries->count, sizeof *sorted);
    size_t count = 0;
    for (entry *item = entries->items; item < entries->items + entries->count; item++)
        if (item->label)
            sorted[count++] = (spelling){plain_spelling(&scratch, item->label), item};
    qsort(sorted, count, sizeof *sorted, by_spelling);
    for (size_t i = 1; i < count; i++)
        if (strcmp(sorted[i - 1].plain, sorted[i].plain) == 0)
            sorted[i].item->label = sorted[i - 1].item->label;
    arena_free(&scratch);
}

bool parse_labelled_files(list_source source, entry_list *entries)
{
    table list;
    TRY(table_parse(source, FILE_HEADING, 2, &list));
    while (!list.header.count && list.count > 1 && list.rows->count == 1 &&
           !strpbrk(list.rows->cells[0], "./\\")) {
        warn("'%s', line %zu: taken for a title", list.name, list.rows->line);
        list.rows++;
        list.count--;
    }
    size_t column = list.header.count ? label_column(&list) : 1;
    if (column == NO_COLUMN && list.header.count == 2)
        column = 1 - table_column(&list, FILE_HEADING);
    if (column == NO_COLUMN)
        return FAIL_AT(&list, &list.header, "%s", "no column is named 'label'");
    TRY(take_files(source.memory, &list, entries));
    for (size_t i = 0; i < list.count; i++) {
        if (!list.header.count && list.rows[i].count > 2)
            return FAIL_AT(&list, &list.rows[i],
                           "%zu cells where 'file,label' is expected; put "
                           "quotes around a name that holds the separator, or add a header",
                           list.rows[i].count);
        entries->items[i].label = label_in(source.memory, &list.rows[i], column);
    }
    merge_spellings(entries);
    return true;
}

bool parse_labels(list_source source, entry_list *entries)
{
    table list;
    TRY(table_parse(source, LABEL_HEADING, 1, &list));
    const size_t column = list.header.count ? label_column(&list) : 0;
    entry *items = start_entries(source.memory, &list, entries);
    for (size_t i = 0; i < list.count; i++)
        items[i].label = label_in(source.memory, &list.rows[i], column);
    merge_spellings(entries);
    return true;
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
    item->point_count = count;
    return true;
}

bool parse_landmarks(list_source source, entry_list *entries)
{
    table list;
    TRY(table_parse(source, FILE_HEADING, 1 + 2 * EYE_POINTS, &list));
    if (!list.header.count)
        return FAIL("'%s' has no header; it needs one like 'file,right_eye_x,right_eye_y,"
                    "left_eye_x,left_eye_y'",
                    list.name);
    size_t columns[2 * FM_LANDMARK_COUNT] = {0};
    size_t count = FM_LANDMARK_COUNT;
    const char *missing = find_points(source.memory, &list, count, columns);
    if (missing)
        count = find_points(source.memory, &list, COUNT_OF(FIVE_POINTS), columns)
                    ? EYE_POINTS
                    : COUNT_OF(FIVE_POINTS);
    if (find_points(source.memory, &list, count, columns))
        return FAIL_AT(&list, &list.header,
                       "no column '%s'; give all 28 landmarks, or at least "
                       "right_eye_x, right_eye_y, left_eye_x and left_eye_y",
                       missing);
    TRY(take_files(source.memory, &list, entries));
    for (size_t i = 0; i < list.count; i++)
        TRY(take_points(source.memory, &list, &list.rows[i], columns, count, &entries->items[i]));
    return true;
}
