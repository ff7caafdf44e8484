/*
 * The nearest person is found by binary codes, and then exactly among a shortlist. The codes have
 * an index of their own, which is a thirtieth of the templates to read.
 */
#include "gallery/storage/database/partial.h"

#include "core/name.h"
#include "gallery/storage/database/rows.h"
#include "gallery/storage/database/schema.h"
#include "kernels/scan.h"

#include <math.h>
#include <stdlib.h>

enum {
    SHORTLIST = 64,
    FEWEST_TO_SHORTLIST =
        4096,               /* templates; a smaller database is read whole and searched exactly */
    CODES_PER_TEMPLATE = 16 /* that are scanned in the time that reading one template takes */
};

typedef struct {
    fm_partial *partial;
    fm_connection *database;
    const fm_request *request;
    fm_contents *contents;
    uint64_t name_hash;
} reading;

/* A removal never reads everybody, since a damaged row of somebody else would stop it. */
bool fm_partial_serves(const fm_partial *partial, const fm_request *request,
                       const fm_contents *contents)
{
    const size_t unread = contents->unread_templates;
    if (request->need == FM_NEED_PERSON)
        return request->is_removal || partial->spent < unread;
    return request->need == FM_NEED_NEIGHBOURS && partial->spent < unread &&
           unread >= FEWEST_TO_SHORTLIST;
}

/* The link is for fm_hash_insert(), which then cannot fail. */
static fm_link *new_link(fm_hash_table *table, uint64_t hash)
{
    fm_link *link =
        fm_hash_reserve(table, table->count + 1) == FM_OK ? fm_alloc(1, sizeof *link) : NULL;
    if (link)
        link->hash = hash;
    return link;
}

/* The first column is the person's id. */
static fm_status_t fetch_person(void *context, const fm_sql_value *columns)
{
    const reading *job = context;
    fm_partial *partial = job->partial;
    fm_contents *contents = job->contents;
    if (fm_hash_find(&partial->fetched, (uint64_t)columns->number))
        return FM_OK;
    fm_link *link = new_link(&partial->fetched, (uint64_t)columns->number);
    if (!link)
        return FM_ERROR_MEMORY;
    const size_t templates = contents->count, people = contents->people.count;
    fm_row_reading rows = {job->database, contents, NULL,
                           job->request->is_removal ? job->request : NULL};
    const fm_status_t status =
        fm_rows_read(&rows, &(fm_query){FM_SELECT_ROWS "WHERE t.person = ?", {*columns}});
    if (status != FM_OK) {
        fm_contents_drop_rows(contents, templates);
        free(link);
        return status;
    }
    fm_hash_insert(&partial->fetched, link);
    partial->has_placeholders |= rows.has_placeholders;
    partial->spent += contents->count - templates;
    contents->unread_templates -= FM_MIN(contents->count - templates, contents->unread_templates);
    contents->unread_people -= FM_MIN(contents->people.count - people, contents->unread_people);
    return FM_OK;
}

static fm_status_t fetch_if_named(void *context, const fm_sql_value *columns)
{
    const reading *job = context;
    job->partial->spent++;
    const bool is_named = columns[1].type == FM_SQL_TEXT &&
                          fm_contents_hash_name(job->contents, columns[1].bytes) == job->name_hash;
    return is_named ? fetch_person(context, columns) : FM_OK;
}

/* If damage has changed a row's label or person, the indexes lead to it only once rebuilt. */
static fm_status_t reindex(const reading *job)
{
    FM_TRY(fm_sql_script(job->database->sql, "REINDEX people; REINDEX templates_by_person"));
    job->partial->is_reindexed = true;
    return FM_OK;
}

static fm_status_t fetch_spellings(reading *job)
{
    fm_hash_table *fetched = &job->partial->fetched;
    job->name_hash = fm_contents_hash_name(job->contents, job->request->name);
    if (fm_hash_find(fetched, job->name_hash))
        return FM_OK;
    if (job->request->is_removal && !job->partial->is_reindexed)
        FM_TRY(reindex(job));
    fm_name_buffer buffer;
    const fm_name key = fm_name_normalize(job->request->name, &buffer);
    job->partial->spent++;
    FM_TRY(fm_sql_run(job->database->sql,
                      &(fm_query){"SELECT id, label FROM people WHERE label = ? UNION ALL "
                                  "SELECT id, label FROM people INDEXED BY irregular_labels "
                                  "WHERE " FM_IRREGULAR_LABEL,
                                  {{FM_SQL_TEXT, 0, key.bytes, key.size}}},
                      fetch_if_named, job));
    fm_link *link = new_link(fetched, job->name_hash);
    if (link)
        fm_hash_insert(fetched, link);
    return link ? FM_OK : FM_ERROR_MEMORY;
}

typedef struct {
    const reading *job;
    uint64_t *code, *row;
    float *values;
    size_t words, count;
    int64_t ids[SHORTLIST + 1];
    size_t bits[SHORTLIST + 1];
    float least_distance;
    fm_sql_value nearest_person;
} shortlist;

static fm_status_t offer_code(void *context, const fm_sql_value *columns)
{
    shortlist *list = context;
    if (columns[1].size == 0 || columns[1].size > list->words * sizeof *list->row)
        return FM_OK;
    memcpy(list->row, columns[1].bytes, columns[1].size);
    const size_t bits = fm_hamming(list->row, list->code, list->words);
    size_t place = list->count;
    for (; place > 0 && list->bits[place - 1] > bits; place--) {
        list->bits[place] = list->bits[place - 1];
        list->ids[place] = list->ids[place - 1];
    }
    list->bits[place] = bits;
    list->ids[place] = columns[0].number;
    list->count += list->count < SHORTLIST;
    return FM_OK;
}

static fm_status_t offer_template(void *context, const fm_sql_value *columns)
{
    shortlist *list = context;
    const fm_contents *contents = list->job->contents;
    if (columns[1].size != contents->length * sizeof(float))
        return FM_OK;
    memcpy(list->values, columns[1].bytes, columns[1].size);
    const float distance =
        fm_pipeline_distance(contents->model->pipeline, list->job->request->probe, list->values);
    if (distance < list->least_distance) {
        list->least_distance = distance;
        list->nearest_person = fm_sql_number(columns[0].number);
    }
    return FM_OK;
}

/* The rest of the shortlist is not fetched, since it would make the cohort seem near. */
static fm_status_t fetch_neighbours(reading *job, fm_arena *scratch)
{
    const fm_contents *contents = job->contents;
    fm_sql *sql = job->database->sql;
    const size_t words = contents->forms[FM_FORM_BITS].row_size / sizeof(uint64_t);
    shortlist list = {job,
                      FM_NEW(scratch, uint64_t, words),
                      FM_NEW(scratch, uint64_t, words),
                      FM_NEW(scratch, float, contents->length),
                      words,
                      .least_distance = INFINITY};
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_pipeline_binary_code(contents->model->pipeline, job->request->probe, (uint8_t *)list.code);
    job->partial->spent += contents->unread_templates / CODES_PER_TEMPLATE;
    FM_TRY(fm_sql_run(sql, &(fm_query){"SELECT id, code FROM templates ORDER BY code"}, offer_code,
                      &list));
    for (size_t i = 0; i < list.count; i++)
        FM_TRY(fm_sql_run(sql,
                          &(fm_query){"SELECT person, vector FROM templates WHERE id = ?",
                                      {fm_sql_number(list.ids[i])}},
                          offer_template, &list));
    FM_TRY(fetch_person(job, &list.nearest_person));
    return fm_sql_run(sql,
                      &(fm_query){"SELECT id FROM people ORDER BY id DESC LIMIT ?",
                                  {fm_sql_number(FM_COHORT_SIZE)}},
                      fetch_person, job);
}

fm_status_t fm_partial_read(fm_partial *partial, fm_connection *database, const fm_request *request,
                            fm_contents *contents)
{
    reading job = {partial, database, request, contents};
    if (request->need == FM_NEED_PERSON)
        return fetch_spellings(&job);
    fm_arena scratch = {0};
    const fm_status_t status = fetch_neighbours(&job, &scratch);
    fm_arena_free(&scratch);
    return status;
}

void fm_partial_end(fm_partial *partial)
{
    fm_hash_free(&partial->fetched);
    *partial = (fm_partial){partial->spent};
}
