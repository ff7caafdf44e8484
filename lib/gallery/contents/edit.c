/* Adding, removing and moving the templates of contents, with their tables and sample. */
#include "gallery/contents/contents.h"

#include <stdlib.h>
#include <string.h>

/* A zeroed struct of `size` bytes whose last member, at `offset`, is a copy of `text`. */
static void *new_named(size_t size, size_t offset, const char *text)
{
    const size_t text_size = strlen(text) + 1;
    char *block = fm_alloc(1, size + text_size);
    if (block)
        memcpy(block + offset, text, text_size);
    return block;
}

static void fill_row(fm_contents *contents, size_t row, const float *values)
{
    memcpy(fm_contents_row(contents, FM_FORM_FLOATS, row), values,
           contents->length * sizeof *values);
    uint8_t *bits = fm_contents_row(contents, FM_FORM_BITS, row);
    memset(bits, 0, contents->forms[FM_FORM_BITS].row_size);
    fm_pipeline_binary_code(contents->model->pipeline, values, bits);
    if (contents->quantized) {
        int8_t *codes = fm_contents_row(contents, FM_FORM_CODES, row);
        memset(codes, 0, contents->forms[FM_FORM_CODES].row_size);
        *(fm_scale *)fm_contents_row(contents, FM_FORM_SCALE, row) =
            fm_quantize_bytes(values, contents->length, INT8_MAX, codes);
    }
}

static fm_entry *new_entry(const char *source)
{
    return new_named(sizeof(fm_entry), offsetof(fm_entry, source), source);
}

/* The person is in no table yet. */
static fm_person *new_person(const fm_contents *contents, const char *label)
{
    fm_person *made = new_named(sizeof *made, offsetof(fm_person, label), label);
    if (made) {
        made->link.hash = fm_contents_hash_name(contents, label);
        made->order = fm_hash_bytes(0, label, strlen(label));
    }
    return made;
}

static uint64_t hash_template(const fm_contents *contents, uint64_t name_hash, const float *values)
{
    return fm_hash_bytes(name_hash, values, contents->length * sizeof *values);
}

static bool has_template(const fm_contents *contents, const fm_person *person, const void *values,
                         uint64_t hash)
{
    for (fm_link *link = fm_hash_chain(&contents->entries, hash); link; link = link->next) {
        const fm_entry *entry = (const fm_entry *)link;
        if (link->hash == hash && entry->person == person &&
            memcmp(fm_contents_row(contents, FM_FORM_FLOATS, entry->row), values,
                   contents->forms[FM_FORM_FLOATS].row_size) == 0)
            return true;
    }
    return false;
}

static void offer_to_sample(fm_contents *contents, const fm_entry *entry)
{
    fm_sample_offer(&contents->sample, &contents->forms[FM_FORM_FLOATS], entry);
}

static void redraw_sample(fm_contents *contents)
{
    contents->sample.count = 0;
    for (size_t row = 0; row < contents->count; row++)
        offer_to_sample(contents, fm_contents_entry(contents, row));
}

/* A person enters the table with their first entry. */
static void attach(fm_contents *contents, fm_entry *entry, fm_person *person, uint64_t hash)
{
    if (person->entry_count == 0)
        fm_hash_insert(&contents->people, &person->link);
    entry->link.hash = hash;
    fm_hash_insert(&contents->entries, &entry->link);
    entry->person = person;
    entry->next = person->entries;
    person->entries = entry;
    person->entry_hashes += hash;
    fm_census_change(&contents->census, person->entry_count, person->entry_count + 1);
    person->entry_count++;
}

static fm_entry *detach(fm_contents *contents, fm_entry **place)
{
    fm_entry *entry = *place;
    fm_person *person = entry->person;
    *place = entry->next;
    fm_hash_remove(&contents->entries, &entry->link);
    person->entry_hashes -= entry->link.hash;
    fm_census_change(&contents->census, person->entry_count, person->entry_count - 1);
    person->entry_count--;
    return entry;
}

static void append_row(fm_contents *contents, fm_entry *entry)
{
    entry->row = contents->count++;
    *(fm_entry **)fm_contents_row(contents, FM_FORM_ENTRY, entry->row) = entry;
}

/* Frees a detached entry. The last row moves into the gap. */
static void delete_row(fm_contents *contents, fm_entry *entry)
{
    const size_t last = --contents->count;
    fm_contents_entry(contents, last)->row = entry->row;
    for (fm_form form = 0; form < FM_FORM_COUNT; form++) {
        const size_t size = contents->forms[form].row_size;
        memmove(fm_contents_row(contents, form, entry->row), fm_contents_row(contents, form, last),
                size);
        memset(fm_contents_row(contents, form, last), 0, size);
    }
    free(entry);
}

/* Ends each removal. */
static void tidy_up(fm_contents *contents, fm_person *person, bool sample_is_stale)
{
    if (person->entry_count == 0) {
        fm_hash_remove(&contents->people, &person->link);
        free(person->metadata);
        free(person);
    }
    if (sample_is_stale)
        redraw_sample(contents);
}

fm_status_t fm_contents_add_entry(fm_contents *contents, const char *label, const char *source,
                                  uint64_t hash, fm_person **person)
{
    fm_entry *entry = new_entry(source);
    if (entry && !*person)
        *person = new_person(contents, label);
    if (!entry || !*person) {
        free(entry);
        return FM_ERROR_MEMORY;
    }
    attach(contents, entry, *person, hash);
    append_row(contents, entry);
    return FM_OK;
}

fm_status_t fm_contents_add(fm_contents *contents, fm_record record)
{
    fm_person *person = fm_contents_find(contents, record.label);
    const uint64_t hash = hash_template(
        contents, person ? person->link.hash : fm_contents_hash_name(contents, record.label),
        record.values);
    if (person && has_template(contents, person, record.values, hash))
        return FM_OK;
    FM_TRY(fm_contents_reserve(contents, contents->people.count + 1, contents->count + 1));
    FM_TRY(fm_contents_add_entry(contents, record.label, record.source, hash, &person));
    fill_row(contents, contents->count - 1, record.values);
    offer_to_sample(contents, person->entries);
    return FM_OK;
}

fm_status_t fm_person_set_metadata(fm_person *person, const char *text)
{
    char *copy = text ? new_named(0, 0, text) : NULL;
    if (text && !copy)
        return FM_ERROR_MEMORY;
    free(person->metadata);
    person->metadata = copy;
    return FM_OK;
}

static void remove_entries(fm_contents *contents, fm_person *person, const char *source,
                           size_t fewest_left)
{
    bool sampled = false;
    for (fm_entry **place = &person->entries; *place && person->entry_count > fewest_left;) {
        if (source && strcmp((*place)->source, source) != 0) {
            place = &(*place)->next;
        } else {
            sampled = sampled || fm_sample_has(&contents->sample, *place);
            delete_row(contents, detach(contents, place));
        }
    }
    tidy_up(contents, person, sampled);
}

void fm_contents_remove(fm_contents *contents, fm_person *person, const char *source)
{
    remove_entries(contents, person, source, 0);
}

void fm_contents_truncate(fm_contents *contents, fm_person *person, size_t count)
{
    remove_entries(contents, person, NULL, count);
}

void fm_contents_drop_rows(fm_contents *contents, size_t count)
{
    while (contents->count > count) {
        fm_person *person = fm_contents_entry(contents, contents->count - 1)->person;
        delete_row(contents, detach(contents, &person->entries));
        tidy_up(contents, person, false);
    }
    redraw_sample(contents);
}

fm_status_t fm_contents_move(fm_contents *contents, fm_person *from, const char *to)
{
    FM_TRY(fm_hash_reserve(&contents->people, contents->people.count + 1));
    fm_person *heir = fm_contents_find(contents, to);
    heir = heir ? heir : new_person(contents, to);
    if (!heir)
        return FM_ERROR_MEMORY;
    while (from->entries) {
        fm_entry *entry = detach(contents, &from->entries);
        const float *values = fm_contents_row(contents, FM_FORM_FLOATS, entry->row);
        const uint64_t hash = hash_template(contents, heir->link.hash, values);
        if (has_template(contents, heir, values, hash))
            delete_row(contents, entry);
        else
            attach(contents, entry, heir, hash);
    }
    if (!heir->metadata) {
        heir->metadata = from->metadata;
        from->metadata = NULL;
    }
    tidy_up(contents, from, true);
    return FM_OK;
}

/* The copy lists its entries oldest first, so inserting them restores their order. */
fm_status_t fm_contents_copy_person(const fm_contents *contents, const fm_person *person,
                                    fm_person_copy *copy)
{
    const size_t size = contents->forms[FM_FORM_FLOATS].row_size;
    *copy =
        (fm_person_copy){new_person(contents, person->label), fm_alloc(person->entry_count, size)};
    bool is_whole = copy->person && copy->templates &&
                    fm_person_set_metadata(copy->person, person->metadata) == FM_OK;
    size_t row = 0;
    for (const fm_entry *entry = person->entries; entry && is_whole; entry = entry->next, row++) {
        fm_entry *made = new_entry(entry->source);
        is_whole = made != NULL;
        if (made) {
            made->link.hash = entry->link.hash;
            made->row = row;
            made->next = copy->person->entries;
            copy->person->entries = made;
            memcpy(copy->templates + row * contents->length,
                   fm_contents_row(contents, FM_FORM_FLOATS, entry->row), size);
        }
    }
    if (!is_whole)
        fm_person_copy_free(copy);
    return is_whole ? FM_OK : FM_ERROR_MEMORY;
}

void fm_person_copy_free(fm_person_copy *copy)
{
    if (copy->person) {
        for (fm_entry *entry = copy->person->entries, *next = NULL; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
        free(copy->person->metadata);
    }
    free(copy->person);
    free(copy->templates);
    *copy = (fm_person_copy){0};
}

void fm_contents_insert(fm_contents *contents, fm_person_copy *copy)
{
    fm_person *person = copy->person;
    fm_entry *entry = person->entries;
    person->entries = NULL;
    for (fm_entry *next = NULL; entry; entry = next) {
        next = entry->next;
        const float *values = copy->templates + entry->row * contents->length;
        attach(contents, entry, person, entry->link.hash);
        append_row(contents, entry);
        fill_row(contents, entry->row, values);
        offer_to_sample(contents, entry);
    }
    free(copy->templates);
    *copy = (fm_person_copy){0};
}
