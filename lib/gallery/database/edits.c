/* The triggers drop a person with their last template, and the templates with their person. */
#include "gallery/database/database.h"

#include <stdlib.h>

static fm_status_t run(fm_database *database, const fm_query *query)
{
    database->is_behind = true;
    return fm_sql_run(database->sql, query, NULL, NULL);
}

static fm_status_t find_person(fm_database *database, const char *label, int64_t *id)
{
    return fm_database_ask(
        database, &(fm_query){"SELECT id FROM people WHERE label = ?", {fm_sql_text(label)}}, id);
}

static fm_status_t require_person(fm_database *database, const char *label, int64_t *id)
{
    FM_TRY(find_person(database, label, id));
    return *id ? FM_OK : fm_fail_nobody(label);
}

fm_status_t fm_database_add(fm_database *database, const fm_pipeline *pipeline, fm_record record)
{
    const fm_sql_value label = fm_sql_text(record.label);
    FM_TRY(run(database, &(fm_query){"INSERT OR IGNORE INTO people (label, metadata) VALUES (?, ?)",
                                     {label, fm_sql_text(record.metadata)}}));
    const size_t size = record.length * sizeof(float), code_size = (record.length + 7) / 8;
    uint8_t *code = fm_alloc(code_size, 1);
    if (!code)
        return FM_ERROR_MEMORY;
    fm_pipeline_binary_code(pipeline, record.values, code);
    const fm_status_t status =
        run(database,
            &(fm_query){
                "INSERT INTO templates (person, source, code, checksum, vector) "
                "SELECT id, ?2, ?3, ?4, ?5 FROM people WHERE label = ?1 AND NOT EXISTS (SELECT 1 "
                "FROM templates WHERE code = ?3 AND person = people.id AND vector = ?5)",
                {label, fm_sql_text(record.source), fm_sql_blob(code, code_size),
                 fm_sql_number(fm_crc32(record.values, size)), fm_sql_blob(record.values, size)}});
    free(code);
    return status;
}

static fm_status_t remove_templates(fm_database *database, fm_edit edit, fm_sql_value person)
{
    int64_t removed = 0;
    FM_TRY(
        run(database,
            &(fm_query){"DELETE FROM templates WHERE person = ?1 AND (?2 IS NULL OR source = ?2)",
                        {person, fm_sql_text(edit.text)}}));
    FM_TRY(fm_database_ask(database, &(fm_query){"SELECT changes()"}, &removed));
    if (removed == 0 && edit.text)
        return fm_fail_no_source(edit.label, edit.text);
    database->has_traces = true;
    return FM_OK;
}

static fm_status_t rename_person(fm_database *database, fm_edit edit, fm_sql_value person)
{
    int64_t namesake = 0;
    FM_TRY(find_person(database, edit.text, &namesake));
    if (namesake)
        return namesake == person.number ? FM_OK : fm_fail_taken(edit.text);
    database->has_traces = true;
    return run(database, &(fm_query){"UPDATE people SET label = ?2 WHERE id = ?1",
                                     {person, fm_sql_text(edit.text)}});
}

static fm_status_t merge_people(fm_database *database, fm_edit edit, fm_sql_value person)
{
    int64_t other = 0, differ = 0;
    FM_TRY(require_person(database, edit.text, &other));
    if (other == person.number)
        return FM_OK;
    const fm_sql_value into = fm_sql_number(other);
    FM_TRY(fm_database_ask(database,
                           &(fm_query){"SELECT a.metadata != b.metadata FROM people a, people b "
                                       "WHERE a.id = ? AND b.id = ?",
                                       {person, into}},
                           &differ));
    if (differ)
        fm_warn_metadata_lost(edit.label, edit.text);
    database->has_traces = true;
    FM_TRY(run(database, &(fm_query){"UPDATE people SET metadata = (SELECT metadata FROM people "
                                     "WHERE id = ?1) WHERE id = ?2 AND metadata IS NULL",
                                     {person, into}}));
    FM_TRY(run(database, &(fm_query){"DELETE FROM templates WHERE person = ?1 AND vector IN "
                                     "(SELECT vector FROM templates WHERE person = ?2)",
                                     {person, into}}));
    return run(database,
               &(fm_query){"UPDATE templates SET person = ?2 WHERE person = ?1", {person, into}});
}

static fm_status_t set_metadata(fm_database *database, fm_edit edit, fm_sql_value person)
{
    const fm_sql_value text = fm_sql_text(edit.text);
    int64_t replaces = 0;
    FM_TRY(fm_database_ask(
        database,
        &(fm_query){"SELECT metadata != ifnull(?2, '') FROM people WHERE id = ?1", {person, text}},
        &replaces));
    database->has_traces |= replaces != 0;
    return run(database,
               &(fm_query){"UPDATE people SET metadata = ?2 WHERE id = ?1", {person, text}});
}

fm_status_t fm_database_edit(fm_database *database, fm_edit edit)
{
    static fm_status_t (*const EDITS[])(fm_database *, fm_edit,
                                        fm_sql_value) = {[FM_EDIT_REMOVE] = remove_templates,
                                                         [FM_EDIT_RENAME] = rename_person,
                                                         [FM_EDIT_MERGE] = merge_people,
                                                         [FM_EDIT_METADATA] = set_metadata};
    int64_t person = 0;
    FM_TRY(require_person(database, edit.label, &person));
    return EDITS[edit.kind](database, edit, fm_sql_number(person));
}

fm_status_t fm_database_set_model(fm_database *database, const fm_model_t *model)
{
    void *bytes = NULL;
    size_t size = 0;
    FM_TRY(fm_model_encode(model, &bytes, &size));
    const fm_status_t status =
        run(database, &(fm_query){"INSERT INTO model VALUES (1, ?1) ON CONFLICT (id) DO UPDATE "
                                  "SET file = ?1 WHERE file != ?1",
                                  {fm_sql_blob(bytes, size)}});
    free(bytes);
    return status;
}

fm_status_t fm_database_fill(fm_database *database, const fm_store *store)
{
    size_t earlier = 0;
    FM_TRY(fm_database_count(database, true, &earlier));
    database->has_traces |= earlier > 0;
    FM_TRY(run(database, &(fm_query){"DELETE FROM people"}));
    FM_TRY(fm_database_set_model(database, store->model));
    for (size_t row = 0; row < store->count; row++)
        FM_TRY(fm_database_add(database, store->model->pipeline, fm_store_record(store, row)));
    return FM_OK;
}
