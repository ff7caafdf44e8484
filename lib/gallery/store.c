#include "gallery/store.h"

#include "kernels/scan.h"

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
    fm_hash_free(&store->entries);
    fm_hash_free(&store->people);
    for (fm_form form = 0; form < FM_FORM_COUNT; form++)
        free(store->forms[form].bytes);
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

static fm_status_t require_person(const fm_store *store, const char *label, fm_person **person)
{
    *person = find_person(store, label, hash_label(store, label));
    if (!*person)
        return FM_FAIL(FM_ERROR_NOT_FOUND, "the gallery has nobody named '%.600s'", label);
    return FM_OK;
}

static bool has_template(const fm_store *store, const fm_person *person, const void *values,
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

static void append_row(fm_store *store, fm_entry *entry, const float *values)
{
    const size_t row = entry->row = store->count++;
    *(fm_entry **)fm_store_row(store, FM_FORM_ENTRY, row) = entry;
    memcpy(fm_store_row(store, FM_FORM_FLOATS, row), values, store->length * sizeof *values);
    uint8_t *bits = fm_store_row(store, FM_FORM_BITS, row);
    memset(bits, 0, store->forms[FM_FORM_BITS].row_size);
    fm_pipeline_binary_code(store->model->pipeline, values, bits);
    if (store->quantized) {
        int8_t *codes = fm_store_row(store, FM_FORM_CODES, row);
        memset(codes, 0, store->forms[FM_FORM_CODES].row_size);
        *(fm_scale *)fm_store_row(store, FM_FORM_SCALE, row) =
            fm_quantize_row(values, store->length, codes);
    }
}

static void set_entry_count(fm_store *store, fm_person *person, size_t count)
{
    fm_census_change(&store->census, person->entry_count, count);
    person->entry_count = count;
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

fm_status_t fm_store_check(const fm_store *store, fm_record record, size_t label_limit)
{
    if (record.label[0] == '\0')
        return FM_FAIL(FM_ERROR_ARGUMENT, "the label is empty; give the person a name");
    FM_TRY(check_length(record.label, "label", label_limit));
    FM_TRY(check_length(record.source, "source", label_limit));
    return fm_pipeline_check_template(store->model->pipeline, record.values, record.length);
}

fm_status_t fm_store_add(fm_store *store, fm_record record, size_t label_limit)
{
    FM_TRY(fm_store_check(store, record, label_limit));
    const char *label = record.label;
    const float *values = record.values;
    const uint64_t label_hash = hash_label(store, label);
    const uint64_t entry_hash = fm_hash_bytes(label_hash, values, store->length * sizeof *values);
    fm_person *known = find_person(store, label, label_hash);
    if (known && has_template(store, known, values, entry_hash))
        return FM_OK;

    FM_TRY(fm_store_reserve(store, store->count + 1));
    FM_TRY(fm_hash_reserve(&store->people, store->people.count + 1));
    fm_entry *entry = new_named(sizeof *entry, offsetof(fm_entry, source), record.source);
    if (!entry)
        return FM_ERROR_MEMORY;
    fm_person *person =
        known ? known : new_named(sizeof *person, offsetof(fm_person, label), label);
    if (!person) {
        free(entry);
        return FM_ERROR_MEMORY;
    }

    if (!known) {
        person->link.hash = label_hash;
        person->order = fm_hash_bytes(0, label, strlen(label));
        fm_hash_insert(&store->people, &person->link);
    }
    entry->link.hash = entry_hash;
    fm_hash_insert(&store->entries, &entry->link);
    entry->person = person;
    entry->next = person->entries;
    person->entries = entry;
    set_entry_count(store, person, person->entry_count + 1);
    append_row(store, entry, values);
    fm_sample_offer(store, entry);
    return FM_OK;
}

/* The last row moves into the gap. */
static void drop_entry(fm_store *store, fm_entry *entry)
{
    const size_t last = --store->count;
    fm_store_entry(store, last)->row = entry->row;
    for (fm_form form = 0; form < FM_FORM_COUNT; form++) {
        const size_t size = store->forms[form].row_size;
        memmove(fm_store_row(store, form, entry->row), fm_store_row(store, form, last), size);
        memset(fm_store_row(store, form, last), 0, size);
    }
    fm_hash_remove(&store->entries, &entry->link);
    free(entry);
}

fm_status_t fm_store_remove(fm_store *store, const char *label, const char *source)
{
    fm_person *person = NULL;
    FM_TRY(require_person(store, label, &person));
    size_t kept = 0;
    bool sampled = false;
    for (fm_entry **place = &person->entries; *place;) {
        fm_entry *entry = *place;
        if (source && strcmp(entry->source, source) != 0) {
            place = &entry->next;
            kept++;
        } else {
            *place = entry->next;
            sampled |= fm_sample_has(&store->sample, entry);
            drop_entry(store, entry);
        }
    }
    if (source && kept == person->entry_count)
        return FM_FAIL(FM_ERROR_NOT_FOUND, "'%.300s' has no template from the source '%.600s'",
                       label, source);
    set_entry_count(store, person, kept);
    if (kept == 0) {
        fm_hash_remove(&store->people, &person->link);
        free(person);
    }
    if (sampled)
        fm_sample_redraw(store);
    return FM_OK;
}

static fm_record record_of(const fm_store *store, const fm_entry *entry)
{
    return (fm_record){entry->person->label, entry->source,
                       fm_store_row(store, FM_FORM_FLOATS, entry->row), store->length};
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
    fm_person *person = NULL;
    if (label)
        FM_TRY(require_person(store, label, &person));
    fm_record *list = fm_alloc(person ? person->entry_count : store->count, sizeof *list);
    if (!list)
        return FM_ERROR_MEMORY;
    size_t listed = 0;
    if (person)
        for (const fm_entry *entry = person->entries; entry; entry = entry->next)
            list[listed++] = record_of(store, entry);
    else
        for (; listed < store->count; listed++)
            list[listed] = record_of(store, fm_store_entry(store, listed));
    qsort(list, listed, sizeof *list, by_names);
    *records = list;
    *count = listed;
    return FM_OK;
}
