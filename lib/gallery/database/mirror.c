/*
 * Triggers note each change: a template that was added, a person who is to be read again, or the
 * model. A revision has a random token, so a store whose history was undone or replaced sees that,
 * and reads everything.
 */
#include "gallery/database/database.h"

#include <stdlib.h>

#define ROWS                                                                                       \
    "SELECT t.person, label, metadata, source, checksum, vector FROM templates t "                 \
    "LEFT JOIN people p ON p.id = t.person "
#define CHANGED_PEOPLE                                                                             \
    "SELECT person FROM changes WHERE revision > ?1 AND template IS NULL AND person IS NOT NULL"

enum { PERSON, LABEL, METADATA, SOURCE, CHECKSUM, VECTOR };

/* In write-ahead mode, which an administrator may choose, commits leave the header as it is. */
enum { JOURNAL_KIND = 18, ROLLBACK_JOURNAL = 1 };

typedef struct {
    fm_link link;
    int64_t id;
    char label[];
} known_person;

typedef struct {
    fm_database *database;
    fm_store *store;
    bool is_mirror;
    float *values;
    size_t label_limit;
} reading;

bool fm_database_is_current(const fm_database *database, bool with_templates)
{
    if (database->is_behind || (with_templates && !database->has_templates))
        return false;
    const fm_sql_state now = fm_sql_look(database->sql);
    return now.readable && !now.has_moved && now.header[JOURNAL_KIND] == ROLLBACK_JOURNAL &&
           memcmp(now.header, database->seen.header, sizeof now.header) == 0;
}

static fm_status_t fail_damaged(const fm_database *database, const char *what)
{
    return FM_FAIL(FM_ERROR_FORMAT, "the database %.600s is damaged (%s); restore a backup",
                   database->path, what);
}

static fm_status_t read_revision(void *revision, const fm_sql_value *columns)
{
    *(fm_revision *)revision = (fm_revision){columns[0].number, columns[1].number};
    return FM_OK;
}

fm_status_t fm_database_revision(fm_database *database, fm_revision *revision)
{
    *revision = (fm_revision){0};
    return fm_sql_run(database->sql,
                      &(fm_query){"SELECT revision, token FROM changes ORDER BY 1 DESC LIMIT 1"},
                      read_revision, revision);
}

typedef struct {
    const fm_database *database;
    fm_model_t **model;
} model_reading;

static fm_status_t read_model(void *context, const fm_sql_value *columns)
{
    const model_reading *job = context;
    return fm_error_context(fm_error_context(fm_model_decode(columns->bytes, columns->size,
                                                             job->database->options, job->model),
                                             "the gallery's model"),
                            job->database->path);
}

fm_status_t fm_database_model(fm_database *database, fm_model_t **model)
{
    FM_TRY(fm_sql_run(database->sql, &(fm_query){"SELECT file FROM model WHERE id = 1 LIMIT 1"},
                      read_model, &(model_reading){database, model}));
    return *model ? FM_OK : fail_damaged(database, "it has no model");
}

static uint64_t hash_id(const reading *job, int64_t id)
{
    return fm_hash_bytes(job->store->seed, &id, sizeof id);
}

static known_person *find_person(const reading *job, int64_t id)
{
    fm_link *link = fm_hash_chain(&job->database->labels, hash_id(job, id));
    while (link && ((known_person *)link)->id != id)
        link = link->next;
    return (known_person *)link;
}

static fm_status_t note_person(const reading *job, int64_t id, fm_sql_value label)
{
    fm_hash_table *labels = &job->database->labels;
    FM_TRY(fm_hash_reserve(labels, labels->count + 1));
    known_person *person = fm_alloc(1, sizeof *person + label.size + 1);
    if (!person)
        return FM_ERROR_MEMORY;
    person->link.hash = hash_id(job, id);
    person->id = id;
    memcpy(person->label, label.bytes, label.size);
    fm_hash_insert(labels, &person->link);
    return FM_OK;
}

static bool is_text(fm_sql_value value)
{
    return value.type == FM_SQL_TEXT && strlen(value.bytes) == value.size;
}

static fm_status_t read_row(void *context, const fm_sql_value *columns)
{
    const reading *job = context;
    const fm_sql_value vector = columns[VECTOR], metadata = columns[METADATA];
    if (!is_text(columns[LABEL]) || !is_text(columns[SOURCE]) ||
        (metadata.type != FM_SQL_NULL && !is_text(metadata)))
        return fail_damaged(job->database, "a template has no person, or a name is no text");
    if (vector.size != job->store->length * sizeof(float) ||
        fm_crc32(vector.bytes, vector.size) != columns[CHECKSUM].number)
        return fail_damaged(job->database, "a template does not match its checksum");
    memcpy(job->values, vector.bytes, vector.size);
    const fm_record record = {columns[LABEL].bytes, columns[SOURCE].bytes, job->values,
                              job->store->length};
    const fm_status_t status = fm_store_add(job->store, record, job->label_limit);
    if (status != FM_OK)
        return status == FM_ERROR_ARGUMENT ? fail_damaged(job->database, "a record is not valid")
                                           : status;
    if (!job->is_mirror || find_person(job, columns[PERSON].number))
        return FM_OK;
    if (metadata.size > 0)
        FM_TRY(
            fm_store_edit(job->store, (fm_edit){FM_EDIT_METADATA, record.label, metadata.bytes}));
    return note_person(job, columns[PERSON].number, columns[LABEL]);
}

static fm_status_t read_rows(reading job, const fm_query *query)
{
    job.label_limit =
        fm_option_count(job.database->options, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL);
    job.values = fm_alloc(job.store->length, sizeof *job.values);
    const fm_status_t status =
        job.values ? fm_sql_run(job.database->sql, query, read_row, &job) : FM_ERROR_MEMORY;
    free(job.values);
    return status;
}

fm_status_t fm_database_read_template(fm_database *database, int64_t id, fm_store *store)
{
    return read_rows((reading){database, store},
                     &(fm_query){ROWS "WHERE t.id = ?", {fm_sql_number(id)}});
}

fm_status_t fm_database_read_person(fm_database *database, const char *label, fm_store *store)
{
    return read_rows((reading){database, store},
                     &(fm_query){ROWS "WHERE t.person = (SELECT id FROM people WHERE label = ?)",
                                 {fm_sql_text(label)}});
}

static fm_status_t forget_person(void *context, const fm_sql_value *columns)
{
    const reading *job = context;
    known_person *person = find_person(job, columns->number);
    if (!person)
        return FM_OK;
    if (fm_store_find(job->store, person->label))
        FM_TRY(fm_store_edit(job->store, (fm_edit){FM_EDIT_REMOVE, person->label}));
    fm_hash_remove(&job->database->labels, &person->link);
    free(person);
    return FM_OK;
}

/* All are forgotten before any is read again, since people may have swapped names. */
static fm_status_t read_changes(reading job)
{
    const fm_sql_value since = fm_sql_number(job.database->revision.number);
    FM_TRY(
        fm_sql_run(job.database->sql, &(fm_query){CHANGED_PEOPLE, {since}}, forget_person, &job));
    FM_TRY(read_rows(job, &(fm_query){ROWS "WHERE t.person IN (" CHANGED_PEOPLE ")", {since}}));
    return read_rows(
        job, &(fm_query){ROWS "WHERE t.id IN (SELECT template FROM changes WHERE revision > ?)",
                         {since}});
}

static void forget_all(fm_database *database, fm_store *store)
{
    fm_store old = *store;
    fm_store_init(store, old.model);
    fm_store_free(&old);
    fm_hash_free(&database->labels);
    database->has_templates = false;
}

static fm_status_t read_all(reading job)
{
    size_t count = 0;
    FM_TRY(fm_database_count(job.database, false, &count));
    const size_t limit =
        fm_option_count(job.database->options, FM_KEY_LIMIT_GALLERY_BYTES, FM_WHOLE_MODEL);
    if (fm_product(count, job.store->length * sizeof(float)) > limit)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "%.600s is larger than %zu bytes; raise limit.gallery_bytes to read it",
                       job.database->path, limit);
    FM_TRY(fm_store_reserve(job.store, count));
    return read_rows(job, &(fm_query){ROWS});
}

static fm_status_t follow_model(fm_database *database, fm_store *store)
{
    fm_model_t *model = NULL;
    fm_status_t status = fm_database_model(database, &model);
    if (status == FM_OK)
        status = fm_error_context(fm_store_set_model(store, model),
                                  "the database was given another model; open it again");
    fm_model_destroy(model);
    return status;
}

static fm_status_t follow(fm_database *database, bool with_templates, fm_store *store)
{
    const fm_sql_value since = fm_sql_number(database->revision.number);
    int64_t continues = 0, new_model = 0;
    FM_TRY(fm_database_ask(database,
                           &(fm_query){"SELECT 1 FROM changes WHERE revision = ? AND token = ?",
                                       {since, fm_sql_number(database->revision.token)}},
                           &continues));
    FM_TRY(fm_database_ask(
        database,
        &(fm_query){"SELECT 1 FROM changes WHERE revision > ? AND person IS NULL LIMIT 1", {since}},
        &new_model));
    if (new_model || !continues)
        FM_TRY(follow_model(database, store));
    if (!continues)
        forget_all(database, store);
    const reading job = {database, store, true};
    if (database->has_templates || with_templates)
        FM_TRY(database->has_templates ? read_changes(job) : read_all(job));
    database->has_templates |= with_templates;
    return fm_database_revision(database, &database->revision);
}

fm_status_t fm_database_follow(fm_database *database, bool with_templates, fm_store *store)
{
    const fm_status_t status = follow(database, with_templates, store);
    if (status != FM_OK)
        forget_all(database, store);
    database->seen = fm_sql_look(database->sql);
    database->is_behind = status != FM_OK;
    return status;
}
