/* The contents as a whole, and reading them. edit.c changes their people. */
#include "gallery/contents/contents.h"

#include "core/name.h"
#include "kernels/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static size_t round_up(size_t count, size_t unit)
{
    return (count + unit - 1) / unit * unit;
}

static void lay_out(fm_contents *contents, const fm_model_t *model)
{
    const size_t length = fm_model_template_length(model);
    const bool quantized = fm_pipeline_is_euclidean(model->pipeline) && fm_query_levels(length) > 0;
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    contents->length = length;
    contents->quantized = quantized;
    contents->seed = fm_hash_bytes((uintptr_t)contents, &now, sizeof now);
    contents->forms[FM_FORM_ENTRY].row_size = sizeof(fm_entry *);
    contents->forms[FM_FORM_FLOATS].row_size = length * sizeof(float);
    contents->forms[FM_FORM_BITS].row_size = round_up(length, 64) / 8;
    contents->forms[FM_FORM_CODES].row_size = quantized ? round_up(length, FM_SCAN_STEP) : 0;
    contents->forms[FM_FORM_SCALE].row_size = quantized ? sizeof(fm_scale) : 0;
}

fm_contents fm_contents_like(const fm_contents *other)
{
    fm_contents made = {0};
    if (other->model)
        fm_contents_set_model(&made, other->model);
    made.seed = other->seed;
    return made;
}

void fm_contents_free(fm_contents *contents)
{
    for (fm_link *link = NULL; (link = fm_hash_next(&contents->people, link));)
        free(((fm_person *)link)->metadata);
    fm_hash_free(&contents->entries);
    fm_hash_free(&contents->people);
    for (fm_form form = 0; form < FM_FORM_COUNT; form++)
        if (!contents->pager || form == FM_FORM_ENTRY)
            free(contents->forms[form].bytes);
    if (contents->pager)
        contents->pager->close(contents->pager);
    fm_model_destroy(contents->model);
}

fm_status_t fm_gallery_check_origin(const fm_pipeline *own, uint64_t fingerprint, size_t length)
{
    if (own->fingerprint == fingerprint && own->template_length == length)
        return FM_OK;
    return FM_FAIL(FM_ERROR_CONFLICT,
                   "the gallery's templates are from another model (%016" PRIx64 ", not %016" PRIx64
                   "); use its own model, or enrol the photos into a new gallery",
                   own->fingerprint, fingerprint);
}

fm_status_t fm_contents_set_model(fm_contents *contents, const fm_model_t *model)
{
    fm_model_t *earlier = contents->model;
    if (earlier)
        FM_TRY(fm_gallery_check_origin(earlier->pipeline, model->pipeline->fingerprint,
                                       model->pipeline->template_length));
    else
        lay_out(contents, model);
    contents->model = fm_model_retain(model);
    fm_model_destroy(earlier);
    return FM_OK;
}

fm_status_t fm_contents_reserve(fm_contents *contents, size_t people, size_t templates)
{
    for (fm_form form = 0; templates > 0 && form < FM_FORM_COUNT; form++) {
        if (contents->pager && form != FM_FORM_ENTRY)
            continue;
        fm_rows *rows = &contents->forms[form];
        uint8_t *grown = fm_grow(rows->bytes, &rows->capacity,
                                 fm_product(templates + contents->spare_rows, rows->row_size), 1);
        if (!grown)
            return FM_ERROR_MEMORY;
        rows->bytes = grown;
    }
    FM_TRY(fm_hash_reserve(&contents->people, people));
    return fm_hash_reserve(&contents->entries, templates);
}

uint64_t fm_contents_hash_name(const fm_contents *contents, const char *name)
{
    fm_name_buffer buffer;
    const fm_name key = fm_name_normalize(name, &buffer);
    return fm_hash_bytes(contents->seed, key.bytes, key.size);
}

/* Equal hashes are taken for equal keys: they have 64 bits, and a secret seed. */
fm_person *fm_contents_next_spelling(const fm_contents *contents, const char *name,
                                     const fm_person *after)
{
    const uint64_t hash = after ? after->link.hash : fm_contents_hash_name(contents, name);
    fm_link *link = after ? after->link.next : fm_hash_chain(&contents->people, hash);
    while (link && link->hash != hash)
        link = link->next;
    return (fm_person *)link;
}

fm_person *fm_contents_find(const fm_contents *contents, const char *label)
{
    fm_person *person = fm_contents_next_spelling(contents, label, NULL);
    while (person && strcmp(person->label, label) != 0)
        person = fm_contents_next_spelling(contents, label, person);
    return person;
}

uint64_t fm_person_digest(const fm_person *person)
{
    if (!person)
        return 0;
    const char *metadata = person->metadata ? person->metadata : "";
    return fm_hash_bytes(person->entry_hashes, metadata, strlen(metadata));
}

fm_census fm_contents_census(const fm_contents *contents)
{
    const size_t templates = contents->count + contents->unread_templates;
    const size_t people = contents->people.count + contents->unread_people;
    return contents->is_partial && templates > 0
               ? fm_census_of_equals(FM_CLAMP(people, 1, templates), templates)
               : contents->census;
}

fm_cohort fm_contents_cohort(const fm_contents *contents, const char *without)
{
    const fm_contents *sampled = contents->pager ? contents->pager->sampled : contents;
    return fm_sample_cohort(&sampled->sample, &sampled->forms[FM_FORM_FLOATS], without);
}

static fm_record record_at(const fm_contents *contents, size_t row)
{
    const fm_entry *entry = fm_contents_entry(contents, row);
    const float *values = contents->pager ? NULL : fm_contents_row(contents, FM_FORM_FLOATS, row);
    return (fm_record){entry->person->label, entry->source,           values,
                       contents->length,     entry->person->metadata, row};
}

/* A pager's rows were stored in this order. */
static int by_names(const void *first, const void *second)
{
    const fm_record *a = first, *b = second;
    int order = strcmp(a->label, b->label);
    if (order == 0)
        order = strcmp(a->source, b->source);
    if (order == 0 && !a->values)
        return (a->row > b->row) - (a->row < b->row);
    return order != 0 ? order : memcmp(a->values, b->values, a->length * sizeof(float));
}

fm_status_t fm_contents_list(const fm_contents *contents, const fm_person *person,
                             fm_record **records, size_t *count)
{
    fm_record *list = fm_alloc(person ? person->entry_count : contents->count, sizeof *list);
    if (!list)
        return FM_ERROR_MEMORY;
    size_t listed = 0;
    if (person)
        for (const fm_entry *entry = person->entries; entry; entry = entry->next)
            list[listed++] = record_at(contents, entry->row);
    else
        for (; listed < contents->count; listed++)
            list[listed] = record_at(contents, listed);
    qsort(list, listed, sizeof *list, by_names);
    *records = list;
    *count = listed;
    return FM_OK;
}
