/* The binary codes have an index of their own, which is a thirtieth of the templates to read. */
#include "gallery/database/database.h"
#include "kernels/scan.h"

#include <math.h>

/* A handle that enrols many, or a small gallery, is better served by reading everything once. */
enum { SHORTLIST = 64, FEWEST_TEMPLATES = 4096, MOST_EXCERPTS = 16 };

typedef struct {
    const uint64_t *code;
    uint64_t *row;
    size_t words, count;
    int64_t ids[SHORTLIST + 1];
    size_t bits[SHORTLIST + 1];
} shortlist;

typedef struct {
    fm_database *database;
    fm_store *store;
} cohort_reading;

fm_status_t fm_database_count(fm_database *database, bool of_people, size_t *count)
{
    int64_t number = 0;
    FM_TRY(fm_database_ask(
        database,
        &(fm_query){of_people ? "SELECT count(*) FROM people" : "SELECT count(*) FROM templates"},
        &number));
    *count = (size_t)number;
    return FM_OK;
}

static fm_status_t offer(void *context, const fm_sql_value *columns)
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

static fm_status_t read_shortlist(fm_database *database, const float *probe, fm_arena *scratch,
                                  fm_store *store)
{
    const size_t words = store->forms[FM_FORM_BITS].row_size / sizeof(uint64_t);
    uint64_t *code = FM_NEW(scratch, uint64_t, words);
    shortlist list = {code, FM_NEW(scratch, uint64_t, words), words};
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_pipeline_binary_code(store->model->pipeline, probe, (uint8_t *)code);
    FM_TRY(fm_sql_run(database->sql, &(fm_query){"SELECT id, code FROM templates ORDER BY code"},
                      offer, &list));
    for (size_t i = 0; i < list.count; i++)
        FM_TRY(fm_database_read_template(database, list.ids[i], store));
    return FM_OK;
}

/* The rest of the shortlist stays out, since it would make the cohort seem near. */
static fm_status_t add_nearest(fm_database *database, const float *probe, fm_store *excerpt)
{
    fm_arena scratch = {0};
    fm_store near;
    fm_store_init(&near, excerpt->model);
    fm_status_t status = read_shortlist(database, probe, &scratch, &near);
    size_t nearest = 0;
    float least = INFINITY;
    for (size_t row = 0; row < near.count; row++) {
        const float distance = fm_pipeline_distance(near.model->pipeline, probe,
                                                    fm_store_row(&near, FM_FORM_FLOATS, row));
        nearest = distance < least ? row : nearest;
        least = fminf(least, distance);
    }
    if (status == FM_OK && near.count > 0)
        status = fm_store_add(excerpt, fm_store_record(&near, nearest), INT32_MAX);
    fm_store_free(&near);
    fm_arena_free(&scratch);
    return status;
}

static fm_status_t add_to_cohort(void *context, const fm_sql_value *columns)
{
    const cohort_reading *job = context;
    return fm_database_read_template(job->database, columns->number, job->store);
}

fm_status_t fm_database_excerpt(fm_database *database, const float *probe, fm_store *excerpt)
{
    size_t people = 0, templates = 0;
    FM_TRY(fm_database_count(database, false, &templates));
    if (templates < FEWEST_TEMPLATES || ++database->excerpts > MOST_EXCERPTS)
        return FM_OK;
    FM_TRY(fm_database_count(database, true, &people));
    FM_TRY(add_nearest(database, probe, excerpt));
    FM_TRY(fm_sql_run(database->sql,
                      &(fm_query){"SELECT min(id) FROM templates GROUP BY person "
                                  "ORDER BY person DESC LIMIT ?",
                                  {fm_sql_number(FM_COHORT_SIZE)}},
                      add_to_cohort, &(cohort_reading){database, excerpt}));
    excerpt->census = fm_census_of_equals(FM_CLAMP(people, 1, templates), templates);
    return FM_OK;
}
