#include "gallery/storage/database/mirror.h"

#include "core/path.h"
#include "gallery/storage/database/rows.h"

#include <stdlib.h>

#define CHANGED_PEOPLE "(SELECT person FROM changes WHERE revision > ?)"

typedef struct {
    int64_t first, second;
} two_numbers;

static fm_status_t read_two(void *numbers, const fm_sql_value *columns)
{
    *(two_numbers *)numbers = (two_numbers){columns[0].number, columns[1].number};
    return FM_OK;
}

fm_status_t fm_latest_revision(fm_connection *database, fm_revision *revision)
{
    two_numbers row = {0};
    FM_TRY(fm_sql_run(database->sql,
                      &(fm_query){"SELECT revision, token FROM changes ORDER BY 1 DESC LIMIT 1"},
                      read_two, &row));
    *revision = (fm_revision){row.first, row.second};
    return FM_OK;
}

typedef struct {
    size_t people, templates;
} totals;

static fm_status_t read_totals(fm_connection *database, totals *stored)
{
    two_numbers row = {-1, -1};
    FM_TRY(fm_sql_run(database->sql,
                      &(fm_query){database->version == 1
                                      ? "SELECT count(DISTINCT person), count(*) FROM templates"
                                      : "SELECT people, templates FROM totals"},
                      read_two, &row));
    *stored = (totals){(size_t)row.first, (size_t)row.second};
    return row.first >= 0 && row.second >= row.first
               ? FM_OK
               : fm_fail_database(database, "its totals are impossible");
}

static void forget_people(fm_contents *contents)
{
    fm_contents empty = fm_contents_like(contents);
    empty.is_partial = true;
    empty.unread_people = contents->unread_people + contents->people.count;
    empty.unread_templates = contents->unread_templates + contents->count;
    fm_contents_free(contents);
    *contents = empty;
}

static fm_person *person_of(const fm_contents *contents, fm_sql_value label)
{
    return label.type == FM_SQL_TEXT ? fm_contents_find(contents, label.bytes) : NULL;
}

static fm_status_t forget_person(void *contents, const fm_sql_value *columns)
{
    fm_person *person = person_of(contents, *columns);
    if (person)
        fm_contents_remove(contents, person, NULL);
    return FM_OK;
}

typedef struct {
    const fm_contents *contents;
    fm_person **absent; /* each in the row of their newest entry, until their label is seen */
} roll_call;

static fm_status_t tick_off(void *context, const fm_sql_value *columns)
{
    const roll_call *call = context;
    const fm_person *person = person_of(call->contents, *columns);
    if (person)
        call->absent[person->entries->row] = NULL;
    return FM_OK;
}

/* The log does not name a removed person, since their name must leave no trace. */
static fm_status_t forget_removed_people(fm_connection *database, fm_contents *contents)
{
    const size_t count = contents->count;
    roll_call call = {contents, fm_alloc(count, sizeof(fm_person *))};
    if (!call.absent)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < count; row++) {
        fm_person *person = fm_contents_entry(contents, row)->person;
        call.absent[person->entries->row] = person;
    }
    const fm_status_t status =
        fm_sql_run(database->sql, &(fm_query){"SELECT label FROM people"}, tick_off, &call);
    for (size_t row = 0; status == FM_OK && row < count; row++)
        if (call.absent[row])
            fm_contents_remove(contents, call.absent[row], NULL);
    free((void *)call.absent);
    return status;
}

static fm_status_t check_totals(const fm_connection *database, const fm_contents *contents,
                                totals stored)
{
    return contents->people.count == stored.people && contents->count == stored.templates
               ? FM_OK
               : fm_fail_database(database, "rows are missing, or its totals are wrong");
}

static fm_status_t read_changes(fm_connection *database, fm_sql_value since, totals stored,
                                fm_contents *contents)
{
    FM_TRY(fm_sql_run(database->sql,
                      &(fm_query){"SELECT label FROM people WHERE id IN " CHANGED_PEOPLE, {since}},
                      forget_person, contents));
    FM_TRY(fm_rows_read(&(fm_row_reading){database, contents},
                        &(fm_query){FM_SELECT_ROWS "WHERE t.person IN " CHANGED_PEOPLE, {since}}));
    if (contents->people.count > stored.people)
        FM_TRY(forget_removed_people(database, contents));
    return check_totals(database, contents, stored);
}

/*
 * The contents start again with nobody if their revision is not in the log, as after a restored
 * backup. They also do if a changed row is damaged, so that the row can still be removed.
 */
fm_status_t fm_mirror_catch_up(fm_mirror *mirror, fm_connection *database, fm_contents *contents)
{
    const fm_sql_value since = fm_sql_number(mirror->revision.number);
    int64_t continues = 0, has_new_model = 0;
    fm_revision latest;
    totals stored;
    FM_TRY(fm_latest_revision(database, &latest));
    FM_TRY(read_totals(database, &stored));
    FM_TRY(fm_sql_ask(database->sql,
                      &(fm_query){"SELECT 1 FROM changes WHERE revision = ? AND token = ?",
                                  {since, fm_sql_number(mirror->revision.token)}},
                      &continues));
    FM_TRY(fm_sql_ask(
        database->sql,
        &(fm_query){"SELECT 1 FROM changes WHERE revision > ? AND person IS NULL LIMIT 1", {since}},
        &has_new_model));
    if (has_new_model || !continues || !contents->model)
        FM_TRY(fm_rows_read_model(database, contents));
    fm_status_t status = FM_OK;
    if (continues && !contents->is_partial && latest.number != mirror->revision.number)
        status = read_changes(database, since, stored, contents);
    if (!continues || contents->is_partial || status != FM_OK) {
        forget_people(contents);
        contents->unread_people = stored.people;
        contents->unread_templates = stored.templates;
    }
    mirror->revision = latest;
    if (status != FM_ERROR_FORMAT)
        return status;
    fm_error_set("%s", "");
    return FM_OK;
}

static fm_status_t read_everybody(const fm_mirror *mirror, fm_connection *database,
                                  fm_contents *contents)
{
    const totals expected = {contents->people.count + contents->unread_people,
                             contents->count + contents->unread_templates};
    const size_t limit =
        fm_option_count(database->options, FM_KEY_LIMIT_GALLERY_BYTES, FM_WHOLE_MODEL);
    const size_t row_size = contents->length * sizeof(float);
    if (fm_product(expected.templates, row_size) > limit)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "%.600s is larger than %zu bytes; raise limit.gallery_bytes to read it",
                       database->path, limit);
    const size_t most_in_file = (size_t)fm_path_look(database->path).facts.st_size / row_size;
    FM_TRY(fm_contents_reserve(contents, 0, FM_MIN(expected.templates, most_in_file)));
    FM_TRY(fm_rows_read(&(fm_row_reading){database, contents, &mirror->partial.fetched},
                        &(fm_query){FM_SELECT_ROWS}));
    FM_TRY(check_totals(database, contents, expected));
    contents->is_partial = false;
    contents->unread_people = contents->unread_templates = 0;
    return FM_OK;
}

fm_status_t fm_mirror_read(fm_mirror *mirror, fm_connection *database, const fm_request *request,
                           fm_contents *contents)
{
    if (fm_partial_serves(&mirror->partial, request, contents))
        return fm_partial_read(&mirror->partial, database, request, contents);
    const size_t before = contents->count;
    const fm_status_t status = read_everybody(mirror, database, contents);
    if (status != FM_OK)
        fm_contents_drop_rows(contents, before);
    return status;
}

void fm_mirror_end(fm_mirror *mirror, fm_contents *contents)
{
    if (contents->is_partial || mirror->partial.has_placeholders)
        forget_people(contents);
    fm_partial_end(&mirror->partial);
}
