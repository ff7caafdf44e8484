#include "gallery/storage/format.h"

#include "gallery/contents/change.h"

#include <stdlib.h>
#include <string.h>

/* Two lengths and two NULs, and a label of one byte. */
static const size_t SMALLEST_NAMES = 2 * (sizeof(uint32_t) + 1) + 1;

static void write_templates(fm_writer *writer, const fm_record *records, size_t count)
{
    const size_t mark = fm_write_section(writer, "TMPL");
    fm_write_u64(writer, count);
    for (size_t i = 0; i < count; i++) {
        fm_write_string(writer, records[i].label);
        fm_write_string(writer, records[i].source);
        fm_write_floats(writer, records[i].values, records[i].length);
    }
    fm_write_section_end(writer, mark);
}

void fm_gallery_write_metadata(fm_writer *writer, const fm_record *records, size_t count)
{
    size_t mark = 0;
    for (const fm_record *next = records; next < records + count; next++) {
        if (!next->metadata || (next > records && next[-1].label == next->label))
            continue;
        mark = mark ? mark : fm_write_section(writer, "META");
        fm_write_string(writer, next->label);
        fm_write_string(writer, next->metadata);
    }
    if (mark)
        fm_write_section_end(writer, mark);
}

/*
 * The checksum alone would not do for a stamp. The model ends in a CRC of its own, which makes the
 * outer CRC the same for all models of one size: a recalibration could go unnoticed.
 */
fm_status_t fm_gallery_seal(fm_writer *writer, void **bytes, size_t *size)
{
    const uint64_t digest = writer->failed ? 0 : fm_hash_bytes(0, writer->bytes, writer->size);
    const size_t mark = fm_write_section(writer, "DGST");
    fm_write_u64(writer, digest);
    fm_write_section_end(writer, mark);
    return fm_writer_close(writer, bytes, size);
}

fm_status_t fm_gallery_write(fm_writer *writer, const fm_contents *contents,
                             const fm_record *records)
{
    void *model = NULL;
    size_t size = 0;
    FM_TRY(fm_model_encode(contents->model, &model, &size));
    *writer = fm_writer_open(&fm_gallery_file);
    fm_write_whole_section(writer, "MODL", (fm_blob){model, size});
    free(model);
    write_templates(writer, records, contents->count);
    fm_gallery_write_metadata(writer, records, contents->count);
    return FM_OK;
}

fm_status_t fm_gallery_decode_model(fm_blob stored, const fm_options_t *limits,
                                    fm_contents *contents)
{
    fm_model_t *model = NULL;
    FM_TRY(fm_error_context(fm_model_decode(stored.bytes, stored.size, limits, &model),
                            "the gallery's model"));
    const fm_status_t status = fm_contents_set_model(contents, model);
    fm_model_destroy(model);
    if (status == FM_OK)
        return FM_OK;
    return FM_FAIL(status, "the gallery was replaced by one of another model; open it again");
}

/* A record that enrolment would refuse, or would pass over as a duplicate, fails the reader. */
static fm_status_t read_record(fm_reader *reader, float *values, size_t label_limit,
                               fm_contents *contents)
{
    const char *label = fm_read_string(reader);
    const char *source = fm_read_string(reader);
    const void *stored = fm_read_bytes(reader, contents->length * sizeof *values);
    if (reader->failed)
        return FM_OK;
    memcpy(values, stored, contents->length * sizeof *values);
    const size_t before = contents->count;
    const fm_record record = {label, source, values, contents->length};
    fm_status_t status = fm_check_record(contents->model->pipeline, record, label_limit);
    if (status == FM_OK)
        status = fm_contents_add(contents, record);
    fm_read_check(reader, contents->count > before);
    return status == FM_ERROR_ARGUMENT ? FM_OK : status;
}

static fm_status_t read_templates(fm_reader templates, size_t label_limit, fm_contents *contents)
{
    const uint64_t count = fm_read_u64(&templates);
    const size_t smallest_record = SMALLEST_NAMES + contents->length * sizeof(float);
    if (!fm_read_check(&templates, count <= templates.size / smallest_record) || count == 0)
        return fm_reader_close(&templates, "templates");
    FM_TRY(fm_contents_reserve(contents, 0, (size_t)count));
    float *values = fm_alloc(contents->length, sizeof *values);
    fm_status_t status = values ? FM_OK : FM_ERROR_MEMORY;
    for (size_t i = 0; i < count && status == FM_OK && !templates.failed; i++)
        status = read_record(&templates, values, label_limit, contents);
    free(values);
    return status == FM_OK ? fm_reader_close(&templates, "templates") : status;
}

fm_status_t fm_gallery_read_metadata(fm_reader sections, fm_contents *contents)
{
    fm_reader reader = fm_read_section(sections, "META");
    if (reader.failed)
        return FM_OK;
    while (!reader.failed && reader.size > 0) {
        const char *label = fm_read_string(&reader), *text = fm_read_string(&reader);
        fm_person *person = reader.failed || !*text ? NULL : fm_contents_find(contents, label);
        if (fm_read_check(&reader, person))
            FM_TRY(fm_person_set_metadata(person, text));
    }
    return fm_reader_close(&reader, "metadata");
}

fm_status_t fm_gallery_decode(fm_blob file, const fm_options_t *limits, fm_contents *contents)
{
    fm_reader sections;
    FM_TRY(fm_reader_open(&fm_gallery_file, file.bytes, file.size, &sections));
    if (fm_file_version(file.bytes) > 1)
        FM_TRY(fm_check_sections(&fm_gallery_file, sections, FM_GALLERY_SECTIONS));
    const fm_reader model = fm_read_section(sections, "MODL");
    if (model.failed)
        return fm_reader_close(&model, "model");
    FM_TRY(fm_gallery_decode_model((fm_blob){model.bytes, model.size}, limits, contents));
    FM_TRY(read_templates(fm_read_section(sections, "TMPL"),
                          fm_option_count(limits, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL),
                          contents));
    return fm_gallery_read_metadata(sections, contents);
}
