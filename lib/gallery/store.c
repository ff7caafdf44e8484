#include "gallery/store.h"

#include "gallery/index.h"
#include "kernels/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static size_t round_up(size_t count, size_t unit)
{
    return (count + unit - 1) / unit * unit;
}

void fm_store_init(fm_store *store, const fm_model_t *model)
{
    const size_t length = fm_model_template_length(model);
    const bool quantized = fm_pipeline_is_euclidean(model->pipeline) && fm_query_levels(length) > 0;
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    *store = (fm_store){.model = fm_model_retain(model),
                        .length = length,
                        .quantized = quantized,
                        .seed = fm_hash_bytes((uintptr_t)store, &now, sizeof now)};
    store->forms[FM_FORM_ENTRY].row_size = sizeof(fm_entry *);
    store->forms[FM_FORM_FLOATS].row_size = length * sizeof(float);
    store->forms[FM_FORM_BITS].row_size = round_up(length, 64) / 8;
    store->forms[FM_FORM_CODES].row_size = quantized ? round_up(length, FM_SCAN_STEP) : 0;
    store->forms[FM_FORM_SCALE].row_size = quantized ? sizeof(fm_scale) : 0;
}

void fm_store_free(fm_store *store)
{
    for (size_t chain = 0; chain < store->people.chain_count; chain++)
        for (fm_link *link = store->people.chains[chain]; link; link = link->next)
            free(((fm_person *)link)->metadata);
    fm_hash_free(&store->entries);
    fm_hash_free(&store->people);
    for (fm_form form = 0; form < FM_FORM_COUNT; form++)
        if (!store->index || form == FM_FORM_ENTRY)
            free(store->forms[form].bytes);
    fm_index_close(store->index);
    fm_model_destroy(store->model);
}

fm_status_t fm_store_reserve(fm_store *store, size_t count)
{
    if (count == 0)
        return FM_OK;
    for (fm_form form = 0; form < FM_FORM_COUNT; form++) {
        fm_rows *rows = &store->forms[form];
        uint8_t *grown =
            fm_grow(rows->bytes, &rows->capacity, fm_product(count, rows->row_size), 1);
        if (!grown)
            return FM_ERROR_MEMORY;
        rows->bytes = grown;
    }
    return fm_hash_reserve(&store->entries, count);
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

fm_status_t fm_gallery_check_model(const fm_model_t *own, const fm_model_t *other)
{
    return fm_gallery_check_origin(own->pipeline, other->pipeline->fingerprint,
                                   other->pipeline->template_length);
}

fm_status_t fm_store_set_model(fm_store *store, const fm_model_t *model)
{
    fm_model_t *earlier = store->model;
    FM_TRY(fm_gallery_check_model(earlier, model));
    store->model = fm_model_retain(model);
    fm_model_destroy(earlier);
    return FM_OK;
}

static uint64_t hash_label(const fm_store *store, const char *label)
{
    return fm_hash_bytes(store->seed, label, strlen(label));
}

static fm_person *find_person(const fm_store *store, const char *label, uint64_t hash)
{
    for (fm_link *link = fm_hash_chain(&store->people, hash); link; link = link->next)
        if (link->hash == hash && strcmp(((fm_person *)link)->label, label) == 0)
            return (fm_person *)link;
    return NULL;
}

fm_person *fm_store_find(const fm_store *store, const char *label)
{
    return find_person(store, label, hash_label(store, label));
}

uint64_t fm_store_hash(const fm_store *store, uint64_t label_hash, const float *values)
{
    return fm_hash_bytes(label_hash, values, store->length * sizeof *values);
}

bool fm_store_has_template(const fm_store *store, const fm_person *person, const void *values,
                           uint64_t hash)
{
    for (fm_link *link = fm_hash_chain(&store->entries, hash); link; link = link->next) {
        const fm_entry *entry = (const fm_entry *)link;
        if (link->hash == hash && entry->person == person &&
            memcmp(fm_store_row(store, FM_FORM_FLOATS, entry->row), values,
                   store->forms[FM_FORM_FLOATS].row_size) == 0)
            return true;
    }
    return false;
}

/* A zeroed struct of `size` bytes whose last member, at `offset`, is a copy of `text`. */
static void *new_named(size_t size, size_t offset, const char *text)
{
    const size_t text_size = strlen(text) + 1;
    char *block = fm_alloc(1, size + text_size);
    if (block)
        memcpy(block + offset, text, text_size);
    return block;
}

static void fill_row(fm_store *store, size_t row, const float *values)
{
    memcpy(fm_store_row(store, FM_FORM_FLOATS, row), values, store->length * sizeof *values);
    uint8_t *bits = fm_store_row(store, FM_FORM_BITS, row);
    memset(bits, 0, store->forms[FM_FORM_BITS].row_size);
    fm_pipeline_binary_code(store->model->pipeline, values, bits);
    if (store->quantized) {
        int8_t *codes = fm_store_row(store, FM_FORM_CODES, row);
        memset(codes, 0, store->forms[FM_FORM_CODES].row_size);
        *(fm_scale *)fm_store_row(store, FM_FORM_SCALE, row) =
            fm_quantize_bytes(values, store->length, INT8_MAX, codes);
    }
}

fm_status_t fm_store_new_person(fm_store *store, const char *label, fm_person **person)
{
    FM_TRY(fm_hash_reserve(&store->people, store->people.count + 1));
    fm_person *made = new_named(sizeof *made, offsetof(fm_person, label), label);
    if (!made)
        return FM_ERROR_MEMORY;
    made->link.hash = hash_label(store, label);
    made->order = fm_hash_bytes(0, label, strlen(label));
    fm_hash_insert(&store->people, &made->link);
    *person = made;
    return FM_OK;
}

void fm_store_attach(fm_store *store, fm_entry *entry, fm_person *person, uint64_t hash)
{
    entry->link.hash = hash;
    fm_hash_insert(&store->entries, &entry->link);
    entry->person = person;
    entry->next = person->entries;
    person->entries = entry;
    fm_census_change(&store->census, person->entry_count, person->entry_count + 1);
    person->entry_count++;
}

fm_status_t fm_store_add_entry(fm_store *store, const char *label, const char *source,
                               uint64_t hash, fm_person **person)
{
    fm_entry *entry = new_named(sizeof *entry, offsetof(fm_entry, source), source);
    if (!entry || (!*person && fm_store_new_person(store, label, person) != FM_OK)) {
        free(entry);
        return FM_ERROR_MEMORY;
    }
    fm_store_attach(store, entry, *person, hash);
    entry->row = store->count++;
    *(fm_entry **)fm_store_row(store, FM_FORM_ENTRY, entry->row) = entry;
    return FM_OK;
}

static fm_status_t check_length(const char *text, const char *what, size_t limit)
{
    if (strnlen(text, limit + 1) > limit)
        return FM_FAIL(
            FM_ERROR_LIMIT,
            "the %s '%.40s...' is longer than %zu bytes; shorten it, or raise limit.label_bytes",
            what, text, limit);
    return FM_OK;
}

fm_status_t fm_check_label(const char *label, size_t limit)
{
    if (label[0] == '\0')
        return FM_FAIL(FM_ERROR_ARGUMENT, "the label is empty; give the person a name");
    return check_length(label, "label", limit);
}

fm_status_t fm_check_names(const char *label, const char *source, size_t limit)
{
    FM_TRY(fm_check_label(label, limit));
    return check_length(source, "source", limit);
}

fm_status_t fm_store_check(const fm_store *store, fm_record record, size_t label_limit)
{
    FM_TRY(fm_check_names(record.label, record.source, label_limit));
    return fm_pipeline_check_template(store->model->pipeline, record.values, record.length);
}

fm_status_t fm_store_add(fm_store *store, fm_record record, size_t label_limit)
{
    FM_TRY(fm_store_check(store, record, label_limit));
    const uint64_t label_hash = hash_label(store, record.label);
    const uint64_t hash = fm_store_hash(store, label_hash, record.values);
    fm_person *person = find_person(store, record.label, label_hash);
    if (person && fm_store_has_template(store, person, record.values, hash))
        return FM_OK;

    FM_TRY(fm_store_reserve(store, store->count + 1));
    FM_TRY(fm_store_add_entry(store, record.label, record.source, hash, &person));
    fill_row(store, store->count - 1, record.values);
    fm_sample_offer(store, person->entries);
    return FM_OK;
}

fm_record fm_store_record(const fm_store *store, size_t row)
{
    const fm_entry *entry = fm_store_entry(store, row);
    return (fm_record){
        entry->person->label, entry->source,           fm_store_row(store, FM_FORM_FLOATS, row),
        store->length,        entry->person->metadata, row};
}

static int by_names(const void *first, const void *second)
{
    const fm_record *a = first, *b = second;
    int order = strcmp(a->label, b->label);
    if (order == 0)
        order = strcmp(a->source, b->source);
    return order != 0 ? order : memcmp(a->values, b->values, a->length * sizeof(float));
}

fm_status_t fm_store_list(const fm_store *store, const char *label, fm_record **records,
                          size_t *count)
{
    const fm_person *person = label ? fm_store_find(store, label) : NULL;
    if (label && !person)
        return fm_fail_nobody(label);
    fm_record *list = fm_alloc(person ? person->entry_count : store->count, sizeof *list);
    if (!list)
        return FM_ERROR_MEMORY;
    size_t listed = 0;
    if (person)
        for (const fm_entry *entry = person->entries; entry; entry = entry->next)
            list[listed++] = fm_store_record(store, entry->row);
    else
        for (; listed < store->count; listed++)
            list[listed] = fm_store_record(store, listed);
    qsort(list, listed, sizeof *list, by_names);
    *records = list;
    *count = listed;
    return FM_OK;
}
