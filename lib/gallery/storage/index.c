/*
 * The index is a container of its own, so that it is checked without the rest of the file. Each
 * template has a checksum in it, which also tells when the open file has been written over.
 */
#include "gallery/storage/index.h"

#include "gallery/contents/change.h"
#include "gallery/storage/format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const fm_file_kind INDEX_FILE = {"FMGINDEX", "gallery's index", 1};

/* In an order that keeps each aligned. */
static const fm_form SCANNED[] = {FM_FORM_CODES, FM_FORM_BITS, FM_FORM_SCALE};

enum { MOST_SECTIONS = 16 };

typedef struct {
    fm_pager pager;
    int file;
    size_t file_size;
    fm_stamp stamp;
    fm_blob model, section; /* for free(). The scanned forms point into the second. */
    uint64_t first_record;  /* its place in the file */
    uint64_t *places;       /* of each row's template */
    const uint32_t *checksums;
    fm_contents sampled;
} fm_index;

void fm_index_write(const fm_contents *contents, const fm_record *records, fm_writer *writer)
{
    const size_t row_size = contents->forms[FM_FORM_FLOATS].row_size;
    const fm_record *end = records + contents->count;
    fm_writer index = fm_writer_open(&INDEX_FILE);
    size_t mark = fm_write_section(&index, "ROWS");
    for (const fm_form *form = SCANNED; form < SCANNED + FM_COUNT_OF(SCANNED); form++)
        for (const fm_record *next = records; next < end; next++)
            fm_write_bytes(&index, fm_contents_row(contents, *form, next->row),
                           contents->forms[*form].row_size);
    for (const fm_record *next = records; next < end; next++)
        fm_write_u32(&index, fm_crc32(next->values, row_size));
    fm_write_section_end(&index, mark);

    mark = fm_write_section(&index, "NAME");
    for (const fm_record *next = records; next < end; next++) {
        fm_write_string(&index, next->label);
        fm_write_string(&index, next->source);
    }
    fm_write_section_end(&index, mark);
    fm_gallery_write_metadata(&index, records, contents->count);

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
    fm_span model = {0}, section = {0};
    size_t place = sizeof head;
    for (int i = 0; place + FM_SECTION_HEADER_SIZE <= index->file_size; i++) {
        FM_TRY(read_at(index, place, FM_SECTION_HEADER_SIZE, head));
        place += FM_SECTION_HEADER_SIZE;
        const fm_span payload = {place, fm_read_u64(&(fm_reader){head + 4, sizeof(uint64_t)})};
        if (i == MOST_SECTIONS || payload.length > index->file_size - place ||
            !fm_tag_is_readable((const char *)head, FM_GALLERY_SECTIONS))
            return FM_OK;
        model = memcmp(head, "MODL", 4) == 0 ? payload : model;
        section = memcmp(head, "indx", 4) == 0 ? payload : section;
        if (memcmp(head, "TMPL", 4) == 0)
            index->first_record = place + sizeof(uint64_t);
        place += payload.length;
    }
    if (section.length == 0)
        return FM_OK;
    FM_TRY(
        read_at(index, index->file_size - sizeof index->stamp, sizeof index->stamp, &index->stamp));
    FM_TRY(read_blob(index, model, &index->model));
    return read_blob(index, section, &index->section);
}

static fm_status_t fetch(const fm_pager *pager, size_t row, float *values)
{
    const fm_index *index = (const fm_index *)pager;
    const size_t length = index->sampled.length, size = length * sizeof *values;
    FM_TRY(read_at(index, index->places[row], size, values));
    const bool is_sound =
        fm_crc32(values, size) == index->checksums[row] &&
        fm_pipeline_check_template(index->sampled.model->pipeline, values, length) == FM_OK;
    return is_sound ? FM_OK : fail_changed();
}

static void close_index(fm_pager *pager)
{
    fm_index *index = (fm_index *)pager;
    if (index->file >= 0)
        close(index->file);
    fm_contents_free(&index->sampled);
    free((void *)index->model.bytes);
    free((void *)index->section.bytes);
    free(index->places);
    free(index);
}

/* The rows stay where they were read. Gives their number. */
static size_t adopt_rows(fm_index *index, fm_reader *rows, fm_contents *contents)
{
    size_t row_size = sizeof(uint32_t);
    for (const fm_form *form = SCANNED; form < SCANNED + FM_COUNT_OF(SCANNED); form++)
        row_size += contents->forms[*form].row_size;
    const size_t count = rows->size / row_size;
    fm_read_check(rows, contents->quantized && (uintptr_t)rows->bytes % sizeof(uint64_t) == 0);
    for (const fm_form *form = SCANNED; form < SCANNED + FM_COUNT_OF(SCANNED); form++)
        contents->forms[*form].bytes =
            (uint8_t *)fm_read_bytes(rows, count * contents->forms[*form].row_size);
    index->checksums = fm_read_bytes(rows, count * sizeof(uint32_t));
    return count;
}

/* The labels rise, so a person's rows follow each other. */
static fm_status_t read_names(fm_index *index, fm_reader names, size_t count, size_t label_limit,
                              fm_contents *contents)
{
    index->places = fm_alloc(count, sizeof *index->places);
    if (!index->places)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_contents_reserve(contents, count, count));
    const uint8_t *start = names.bytes;
    fm_person *person = NULL;
    for (size_t row = 0; row < count; row++) {
        const char *label = fm_read_string(&names), *source = fm_read_string(&names);
        const int order = names.failed ? -1 : strcmp(label, person ? person->label : "");
        if (!fm_read_check(&names, order > 0 || (order == 0 && person)))
            break;
        FM_TRY(fm_check_names(label, source, label_limit));
        person = order == 0 ? person : NULL;
        FM_TRY(fm_contents_add_entry(contents, label, source, row, &person));
        index->places[row] = index->first_record + (size_t)(names.bytes - start) +
                             row * contents->forms[FM_FORM_FLOATS].row_size;
    }
    return fm_reader_close(&names, "index");
}

static fm_status_t add_to_sampled(fm_index *index, const fm_person *person)
{
    float *values = fm_alloc(index->sampled.length, sizeof *values);
    fm_status_t status = values ? FM_OK : FM_ERROR_MEMORY;
    for (const fm_entry *entry = person->entries; entry && status == FM_OK; entry = entry->next) {
        status = fetch(&index->pager, entry->row, values);
        if (status == FM_OK)
            status = fm_contents_add(&index->sampled, (fm_record){person->label, "", values});
    }
    free(values);
    return status;
}

/* The sample of sample.h takes only the first FM_COHORT_SIZE people. */
static fm_status_t read_sampled(fm_index *index, const fm_contents *contents)
{
    const fm_person *first[FM_COHORT_SIZE + 1];
    size_t count = 0;
    for (size_t row = 0; row < contents->count; row++) {
        const fm_entry *entry = fm_contents_entry(contents, row);
        if (entry->next)
            continue;
        size_t place = count;
        for (; place > 0 && first[place - 1]->order > entry->person->order; place--)
            first[place] = first[place - 1];
        first[place] = entry->person;
        count += count < FM_COHORT_SIZE;
    }
    for (size_t i = 0; i < count; i++)
        FM_TRY(add_to_sampled(index, first[i]));
    return FM_OK;
}

static fm_status_t read_index(fm_index *index, const fm_options_t *options, fm_contents *contents)
{
    FM_TRY(fm_gallery_decode_model(index->model, options, contents));
    free((void *)index->model.bytes);
    index->model = (fm_blob){0};
    index->sampled = fm_contents_like(contents);
    fm_reader sections;
    FM_TRY(fm_reader_open(&INDEX_FILE, index->section.bytes, index->section.size, &sections));
    fm_reader rows = fm_read_section(sections, "ROWS");
    const size_t count = adopt_rows(index, &rows, contents);
    FM_TRY(fm_reader_close(&rows, "index"));
    FM_TRY(read_names(index, fm_read_section(sections, "NAME"), count,
                      fm_option_count(options, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL),
                      contents));
    FM_TRY(fm_gallery_read_metadata(sections, contents));
    return read_sampled(index, contents);
}

fm_status_t fm_index_load(const char *path, const fm_options_t *options, fm_contents *contents,
                          fm_stamp *stamp)
{
    fm_index *index = fm_alloc(1, sizeof *index);
    if (!index)
        return FM_ERROR_MEMORY;
    index->pager = (fm_pager){fetch, close_index, &index->sampled};
    index->file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    struct stat facts;
    if (index->file >= 0 && fstat(index->file, &facts) == 0 && S_ISREG(facts.st_mode))
        index->file_size = (size_t)facts.st_size;
    const size_t least = fm_option_count(options, FM_KEY_GALLERY_INDEX_BYTES, FM_WHOLE_MODEL);
    const size_t most = fm_option_count(options, FM_KEY_LIMIT_GALLERY_BYTES, FM_WHOLE_MODEL);
    const bool in_range =
        index->file_size > FM_MAX(least, FM_HEADER_SIZE) && index->file_size <= most;
    const fm_status_t status = in_range ? read_sections(index) : FM_OK;
    if (status != FM_OK || !index->section.bytes) {
        close_index(&index->pager);
        return status;
    }
    *stamp = index->stamp;
    contents->pager = &index->pager;
    return read_index(index, options, contents);
}

static fm_status_t decode_whole(const fm_index *index, const fm_options_t *options, fm_blob *file,
                                fm_contents *whole)
{
    FM_TRY(read_blob(index, (fm_span){0, index->file_size}, file));
    if (!fm_stamps_equal(fm_stamp_of(file->bytes, file->size), index->stamp))
        return fail_changed();
    return fm_gallery_decode(*file, options, whole);
}

fm_status_t fm_index_load_fully(fm_contents *contents, const fm_options_t *options)
{
    if (!contents->pager)
        return FM_OK;
    fm_blob file = {0};
    fm_contents whole = fm_contents_like(contents);
    const fm_status_t status =
        decode_whole((const fm_index *)contents->pager, options, &file, &whole);
    free((void *)file.bytes);
    fm_contents_free(status == FM_OK ? contents : &whole);
    if (status == FM_OK)
        *contents = whole;
    return status;
}
