/*
 * A template's checksum is the CRC-32 of its vector, and then of its person's label, its source and
 * its person's metadata, each with a NUL. So a row that has moved to another person fails it. In
 * version 1 of the schema it ends after the vector.
 */
#include "gallery/storage/database/rows.h"

#include "gallery/contents/change.h"
#include "gallery/storage/format.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ID, PERSON, SOURCE, CODE, CHECKSUM, VECTOR, LABEL, METADATA };

/* A placeholder starts with its own multiple of this. No valid template has so large a value. */
static const float PLACEHOLDER_STEP = 2e12F;

typedef struct {
    fm_row_reading *reading;
    float *values;
    size_t label_limit;
} row_job;

static uint32_t extend_checksum(uint32_t of_vector, fm_record record)
{
    const char *const texts[] = {record.label, record.source,
                                 record.metadata ? record.metadata : ""};
    uint32_t checksum = of_vector;
    for (size_t i = 0; i < FM_COUNT_OF(texts); i++)
        checksum = fm_crc32_extend(checksum, texts[i], strlen(texts[i]) + 1);
    return checksum;
}

static bool is_text(fm_sql_value value)
{
    return value.type == FM_SQL_TEXT && strlen(value.bytes) == value.size;
}

static const char *text_of(fm_sql_value value)
{
    return value.type == FM_SQL_TEXT ? value.bytes : "";
}

static fm_record names_of(const fm_sql_value *columns)
{
    const char *metadata = text_of(columns[METADATA]);
    return (fm_record){text_of(columns[LABEL]), text_of(columns[SOURCE]),
                       .metadata = *metadata ? metadata : NULL};
}

static bool is_intact(const fm_row_reading *reading, const fm_sql_value *columns)
{
    const fm_sql_value vector = columns[VECTOR];
    if (!is_text(columns[LABEL]) || !is_text(columns[SOURCE]) ||
        (columns[METADATA].type != FM_SQL_NULL && !is_text(columns[METADATA])) ||
        vector.size != reading->contents->length * sizeof(float))
        return false;
    const uint32_t of_vector = fm_crc32(vector.bytes, vector.size);
    return columns[CHECKSUM].number == (reading->database->version == 1
                                            ? of_vector
                                            : extend_checksum(of_vector, names_of(columns)));
}

static fm_status_t fail_row(const fm_connection *database, int64_t id, fm_record record)
{
    if (!*record.label)
        return FM_FAIL(
            FM_ERROR_FORMAT,
            "the database %.400s is damaged: template %" PRId64 " has no person. Restore "
            "a backup, or run in sqlite3: REINDEX; DELETE FROM templates WHERE id = %" PRId64,
            database->path, id, id);
    return FM_FAIL(FM_ERROR_FORMAT,
                   "the database %.400s is damaged: template %" PRId64 ", of '%.150s' from the "
                   "source '%.250s', does not match its checksum. Restore a backup, or remove that "
                   "source or that person",
                   database->path, id, record.label, record.source);
}

static fm_status_t check_row(const row_job *job, const fm_sql_value *columns, fm_record record)
{
    const fm_contents *contents = job->reading->contents;
    if (!is_intact(job->reading, columns))
        return FM_ERROR_ARGUMENT;
    memcpy(job->values, columns[VECTOR].bytes, columns[VECTOR].size);
    return fm_check_record(contents->model->pipeline, record, job->label_limit);
}

static fm_status_t read_row(void *context, const fm_sql_value *columns)
{
    const row_job *job = context;
    fm_row_reading *reading = job->reading;
    fm_contents *contents = reading->contents;
    if (reading->skipped && fm_hash_find(reading->skipped, (uint64_t)columns[PERSON].number))
        return FM_OK;
    fm_record record = names_of(columns);
    record.values = job->values;
    record.length = contents->length;
    const fm_status_t status = check_row(job, columns, record);
    if (status == FM_ERROR_ARGUMENT) {
        const fm_request *removal = reading->removal;
        if (!removal || (removal->source && strcmp(removal->source, record.source) != 0))
            return fail_row(reading->database, columns[ID].number, record);
        memset(job->values, 0, record.length * sizeof *job->values);
        job->values[0] = PLACEHOLDER_STEP * (float)(contents->count + 1);
        reading->has_placeholders = true;
    } else {
        FM_TRY(status);
    }
    const size_t people = contents->people.count;
    FM_TRY(fm_contents_add(contents, record));
    return contents->people.count > people && record.metadata
               ? fm_person_set_metadata(fm_contents_find(contents, record.label), record.metadata)
               : FM_OK;
}

fm_status_t fm_rows_read(fm_row_reading *reading, const fm_query *query)
{
    const fm_connection *database = reading->database;
    row_job job = {reading, fm_alloc(reading->contents->length, sizeof(float)),
                   fm_option_count(database->options, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL)};
    const fm_status_t status =
        job.values ? fm_sql_run(database->sql, query, read_row, &job) : FM_ERROR_MEMORY;
    free(job.values);
    return status;
}

static fm_status_t read_model(void *context, const fm_sql_value *columns)
{
    const fm_row_reading *reading = context;
    return fm_error_context(fm_gallery_decode_model((fm_blob){columns->bytes, columns->size},
                                                    reading->database->options, reading->contents),
                            reading->database->path);
}

fm_status_t fm_rows_read_model(fm_connection *database, fm_contents *contents)
{
    const fm_model_t *earlier = contents->model;
    FM_TRY(fm_sql_run(database->sql, &(fm_query){"SELECT file FROM model WHERE id = 1 LIMIT 1"},
                      read_model, &(fm_row_reading){database, contents}));
    return contents->model != earlier ? FM_OK : fm_fail_database(database, "it has no model");
}

static fm_status_t change(fm_connection *database, const fm_query *query)
{
    return fm_sql_run(database->sql, query, NULL, NULL);
}

static fm_status_t write_template(fm_connection *database, const fm_contents *contents,
                                  const fm_entry *entry)
{
    const fm_record record = {entry->person->label, entry->source,
                              .metadata = entry->person->metadata};
    const fm_sql_value vector = fm_sql_blob(fm_contents_row(contents, FM_FORM_FLOATS, entry->row),
                                            contents->length * sizeof(float));
    const fm_sql_value code = fm_sql_blob(fm_contents_row(contents, FM_FORM_BITS, entry->row),
                                          (contents->length + 7) / 8);
    if (*(const float *)vector.bytes >= PLACEHOLDER_STEP)
        return fm_fail_database(database, "a person who was changed has a bad template");
    const uint32_t checksum = extend_checksum(fm_crc32(vector.bytes, vector.size), record);
    return change(database,
                  &(fm_query){"INSERT INTO templates (person, source, code, crc, vector) "
                              "VALUES ((SELECT id FROM people WHERE label = ?), ?, ?, ?, ?)",
                              {fm_sql_text(record.label), fm_sql_text(record.source), code,
                               fm_sql_number(checksum), vector}});
}

/* Rows are never updated: a person who has changed is deleted, and inserted again. */
fm_status_t fm_rows_write_person(fm_connection *database, const fm_contents *contents,
                                 const fm_person_update *update)
{
    const fm_sql_value label = fm_sql_text(update->label);
    const fm_person *person = update->person;
    if (update->added == FM_REWRITTEN)
        FM_TRY(change(database, &(fm_query){"DELETE FROM people WHERE label = ?", {label}}));
    if (!person)
        return FM_OK;
    if (update->added >= person->entry_count)
        FM_TRY(change(database, &(fm_query){"INSERT INTO people (label, metadata) VALUES (?, ?)",
                                            {label, fm_sql_text(person->metadata)}}));
    const fm_entry *entry = person->entries;
    for (size_t i = 0; entry && i < update->added; entry = entry->next, i++)
        FM_TRY(write_template(database, contents, entry));
    return FM_OK;
}

fm_status_t fm_rows_write_model(fm_connection *database, const fm_model_t *model)
{
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_model_encode(model, &bytes, &size));
    const fm_status_t status =
        change(database, &(fm_query){"INSERT INTO model VALUES (1, ?1) ON CONFLICT (id) DO UPDATE "
                                     "SET file = ?1 WHERE file != ?1",
                                     {fm_sql_blob(bytes, size)}});
    free(bytes);
    return status;
}

static fm_status_t extend_row(void *database, const fm_sql_value *columns)
{
    const uint32_t checksum =
        extend_checksum((uint32_t)columns[CHECKSUM].number, names_of(columns));
    return change(database, &(fm_query){"UPDATE templates SET crc = ? WHERE id = ?",
                                        {fm_sql_number(checksum), columns[ID]}});
}

fm_status_t fm_rows_extend_checksums(fm_connection *database)
{
    return fm_sql_run(database->sql, &(fm_query){FM_SELECT_ROWS}, extend_row, database);
}
