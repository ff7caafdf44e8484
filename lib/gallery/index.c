/*
 * The index is a container of its own, so that it is checked without the rest of the file. Each
 * template has a checksum in it, which also tells when the open file has been written over.
 */
#include "gallery/index.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const fm_file_kind INDEX_FILE = {"FMGINDEX", "gallery's index", 1};

/* In an order that keeps each aligned. */
static const fm_form SCANNED[] = {FM_FORM_CODES, FM_FORM_BITS, FM_FORM_SCALE};

enum { MOST_SECTIONS = 16 };

void fm_index_write(const fm_store *store, const fm_record *records, fm_writer *writer)
{
    const size_t row_size = store->forms[FM_FORM_FLOATS].row_size;
    const fm_record *end = records + store->count;
    fm_writer index = fm_writer_open(&INDEX_FILE);
    size_t mark = fm_write_section(&index, "ROWS");
    for (const fm_form *form = SCANNED; form < SCANNED + FM_COUNT_OF(SCANNED); form++)
        for (const fm_record *next = records; next < end; next++)
            fm_write_bytes(&index, fm_store_row(store, *form, next->row),
                           store->forms[*form].row_size);
    for (const fm_record *next = records; next < end; next++)
        fm_write_u32(&index, fm_crc32(next->values, row_size));
    fm_write_section_end(&index, mark);

    mark = fm_write_section(&index, "NAME");
    for (const fm_record *next = records; next < end; next++) {
        fm_write_string(&index, next->label);
        fm_write_string(&index, next->source);
    }
    fm_write_section_end(&index, mark);
    fm_gallery_write_metadata(&index, records, store->count);

    void *bytes = NULL;
    size_t size = 0;
    writer->failed |= fm_writer_close(&index, &bytes, &size) != FM_OK;
    fm_write_whole_section(writer, "indx", (fm_blob){bytes, size});
    free(bytes);
}

static fm_status_t fail_changed(void)
{
    return FM_FAIL(FM_ERROR_FORMAT, "the gallery's file is damaged, or was written over while in "
                                    "use; load it again, or restore it from a copy");
}

static fm_status_t read_at(const fm_index *index, uint64_t place, size_t size, void *bytes)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(index->file, (uint8_t *)bytes + done, size - done, (off_t)(place + done));
        if (got == 0)
            return fail_changed();
        if (got < 0 && errno != EINTR)
            return fm_fail_errno("read", "the gallery's file");
        done += (size_t)FM_MAX(got, 0);
    }
    return FM_OK;
}

static fm_status_t read_blob(const fm_index *index, fm_span span, fm_blob *blob)
{
    void *bytes = fm_alloc(span.length, 1);
    *blob = (fm_blob){bytes, span.length};
    return bytes ? read_at(index, span.offset, span.length, bytes) : FM_ERROR_MEMORY;
}

/* Whatever is unusual is left to the reader of whole files, which will name it. */
static fm_status_t read_sections(fm_index *index)
{
    uint8_t head[FM_HEADER_SIZE];
    FM_TRY(read_at(index, 0, sizeof head, head));
    if (!fm_header_is_current(&fm_gallery_file, head, index->file_size))
        return FM_OK;
    fm_span model = {0}, contents = {0};
    size_t place = sizeof head;
    for (int i = 0; place + FM_SECTION_HEADER_SIZE <= index->file_size; i++) {
        FM_TRY(read_at(index, place, FM_SECTION_HEADER_SIZE, head));
        place += FM_SECTION_HEADER_SIZE;
        const fm_span payload = {place, fm_read_u64(&(fm_reader){head + 4, sizeof(uint64_t)})};
        if (i == MOST_SECTIONS || payload.length > index->file_size - place ||
            !fm_tag_is_readable((const char *)head, FM_GALLERY_SECTIONS))
            return FM_OK;
        model = memcmp(head, "MODL", 4) == 0 ? payload : model;
        contents = memcmp(head, "indx", 4) == 0 ? payload : contents;
        if (memcmp(head, "TMPL", 4) == 0)
            index->first_record = place + sizeof(uint64_t);
        place += payload.length;
    }
    if (contents.length == 0)
        return FM_OK;
    FM_TRY(
        read_at(index, index->file_size - sizeof index->stamp, sizeof index->stamp, &index->stamp));
    FM_TRY(read_blob(index, model, &index->model));
    return read_blob(index, contents, &index->contents);
}

fm_status_t fm_index_open(const char *path, size_t least_size, size_t most_size, fm_index **index)
{
    struct stat facts;
    fm_index *made = fm_alloc(1, sizeof *made);
    if (!made)
        return FM_ERROR_MEMORY;
    made->file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (made->file >= 0 && fstat(made->file, &facts) == 0 && S_ISREG(facts.st_mode))
        made->file_size = (size_t)facts.st_size;
    const bool in_range =
        made->file_size > FM_MAX(least_size, FM_HEADER_SIZE) && made->file_size <= most_size;
    const fm_status_t status = in_range ? read_sections(made) : FM_OK;
    *index = status == FM_OK && made->contents.bytes ? made : NULL;
    if (!*index)
        fm_index_close(made);
    return status;
}

void fm_index_close(fm_index *index)
{
    if (!index)
        return;
    if (index->file >= 0)
        close(index->file);
    fm_store_free(&index->cohort);
    free((void *)index->model.bytes);
    free((void *)index->contents.bytes);
    free(index->places);
    free(index);
}

/* The rows stay where they were read. Gives their number. */
static size_t adopt_rows(fm_reader *rows, fm_store *store)
{
    size_t row_size = sizeof(uint32_t);
    for (const fm_form *form = SCANNED; form < SCANNED + FM_COUNT_OF(SCANNED); form++)
        row_size += store->forms[*form].row_size;
    const size_t count = rows->size / row_size;
    fm_read_check(rows, store->quantized && (uintptr_t)rows->bytes % sizeof(uint64_t) == 0);
    for (const fm_form *form = SCANNED; form < SCANNED + FM_COUNT_OF(SCANNED); form++)
        store->forms[*form].bytes =
            (uint8_t *)fm_read_bytes(rows, count * store->forms[*form].row_size);
    store->index->checksums = fm_read_bytes(rows, count * sizeof(uint32_t));
    return count;
}

/* The labels rise, so a person's rows follow each other. */
static fm_status_t read_names(fm_reader names, size_t count, size_t label_limit, fm_store *store)
{
    fm_index *index = store->index;
    index->places = fm_alloc(count, sizeof *index->places);
    store->forms[FM_FORM_ENTRY].bytes = fm_alloc(count, sizeof(fm_entry *));
    if (!index->places || !store->forms[FM_FORM_ENTRY].bytes)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_hash_reserve(&store->entries, count));
    FM_TRY(fm_hash_reserve(&store->people, count));
    const uint8_t *start = names.bytes;
    fm_person *person = NULL;
    for (size_t row = 0; row < count; row++) {
        const char *label = fm_read_string(&names), *source = fm_read_string(&names);
        const int order = names.failed ? -1 : strcmp(label, person ? person->label : "");
        if (!fm_read_check(&names, order > 0 || (order == 0 && person)))
            break;
        FM_TRY(fm_check_names(label, source, label_limit));
        person = order == 0 ? person : NULL;
        FM_TRY(fm_store_add_entry(store, label, source, row, &person));
        index->places[row] = index->first_record + (size_t)(names.bytes - start) +
                             row * store->forms[FM_FORM_FLOATS].row_size;
    }
    return fm_reader_close(&names, "index");
}

/* The sample of sample.h takes only the first FM_COHORT_SIZE people. */
static fm_status_t read_cohort(const fm_store *store)
{
    const fm_person *first[FM_COHORT_SIZE + 1];
    size_t count = 0;
    for (size_t row = 0; row < store->count; row++) {
        const fm_entry *entry = fm_store_entry(store, row);
        if (entry->next)
            continue;
        size_t place = count;
        for (; place > 0 && first[place - 1]->order > entry->person->order; place--)
            first[place] = first[place - 1];
        first[place] = entry->person;
        count += count < FM_COHORT_SIZE;
    }
    for (size_t i = 0; i < count; i++)
        FM_TRY(fm_index_copy_person(store, first[i], &store->index->cohort));
    return FM_OK;
}

fm_status_t fm_index_attach(fm_index *index, size_t label_limit, fm_store *store)
{
    store->index = index;
    fm_store_init(&index->cohort, store->model);
    free((void *)index->model.bytes);
    index->model = (fm_blob){0};
    fm_reader sections;
    FM_TRY(fm_reader_open(&INDEX_FILE, index->contents.bytes, index->contents.size, &sections));
    fm_reader rows = fm_read_section(sections, "ROWS");
    const size_t count = adopt_rows(&rows, store);
    FM_TRY(fm_reader_close(&rows, "index"));
    FM_TRY(read_names(fm_read_section(sections, "NAME"), count, label_limit, store));
    FM_TRY(fm_gallery_read_metadata(sections, store));
    return read_cohort(store);
}

fm_status_t fm_index_fetch(const fm_store *store, size_t row, float *values)
{
    const fm_index *index = store->index;
    const size_t size = store->forms[FM_FORM_FLOATS].row_size;
    FM_TRY(read_at(index, index->places[row], size, values));
    return fm_crc32(values, size) == index->checksums[row] &&
                   fm_pipeline_check_template(store->model->pipeline, values, store->length) ==
                       FM_OK
               ? FM_OK
               : fail_changed();
}

fm_status_t fm_index_copy_person(const fm_store *store, const fm_person *person, fm_store *copy)
{
    float *values = fm_alloc(store->length, sizeof *values);
    fm_status_t status = values ? FM_OK : FM_ERROR_MEMORY;
    for (const fm_entry *entry = person->entries; entry && status == FM_OK; entry = entry->next) {
        status = fm_index_fetch(store, entry->row, values);
        if (status == FM_OK)
            status = fm_store_add(
                copy, (fm_record){person->label, entry->source, values, store->length}, INT32_MAX);
    }
    free(values);
    return status == FM_OK && person->metadata
               ? fm_store_edit(copy, (fm_edit){FM_EDIT_METADATA, person->label, person->metadata})
               : status;
}

static fm_status_t read_whole(const fm_index *index, fm_blob *file, fm_store *whole)
{
    FM_TRY(read_blob(index, (fm_span){0, index->file_size}, file));
    const fm_stamp stamp = fm_stamp_of(file->bytes, file->size);
    if (memcmp(&stamp, &index->stamp, sizeof stamp) != 0)
        return fail_changed();
    fm_reader sections;
    FM_TRY(fm_reader_open(&fm_gallery_file, file->bytes, file->size, &sections));
    return fm_gallery_decode_people(sections, INT32_MAX, whole);
}

fm_status_t fm_index_dissolve(fm_store *store)
{
    if (!store->index)
        return FM_OK;
    fm_blob file = {0};
    fm_store whole;
    fm_store_init(&whole, store->model);
    const fm_status_t status = read_whole(store->index, &file, &whole);
    free((void *)file.bytes);
    fm_store_free(status == FM_OK ? store : &whole);
    if (status == FM_OK)
        *store = whole;
    return status;
}
