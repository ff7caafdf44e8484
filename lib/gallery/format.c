#include "gallery/format.h"

#include "gallery/index.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
static void write_digest(fm_writer *writer)
{
    const uint64_t digest = writer->failed ? 0 : fm_hash_bytes(0, writer->bytes, writer->size);
    const size_t mark = fm_write_section(writer, "DGST");
    fm_write_u64(writer, digest);
    fm_write_section_end(writer, mark);
}

fm_status_t fm_gallery_encode(const fm_store *store, size_t index_beyond, void **bytes,
                              size_t *size)
{
    void *model = NULL;
    fm_record *records = NULL;
    size_t model_size = 0, count = 0;
    fm_status_t status = fm_model_encode(store->model, &model, &model_size);
    if (status == FM_OK)
        status = fm_store_list(store, NULL, &records, &count);
    if (status == FM_OK) {
        fm_writer writer = fm_writer_open(&fm_gallery_file);
        fm_write_whole_section(&writer, "MODL", (fm_blob){model, model_size});
        write_templates(&writer, records, count);
        fm_gallery_write_metadata(&writer, records, count);
        if (store->quantized && count * store->length * sizeof(float) > index_beyond)
            fm_index_write(store, records, &writer);
        write_digest(&writer);
        status = fm_writer_close(&writer, bytes, size);
    }
    free(records);
    free(model);
    return status;
}

fm_status_t fm_gallery_decode_model(const void *bytes, size_t size, const fm_options_t *limits,
                                    fm_model_t **model, fm_reader *rest)
{
    fm_reader sections;
    FM_TRY(fm_reader_open(&fm_gallery_file, bytes, size, &sections));
    if (fm_file_version(bytes) > 1)
        FM_TRY(fm_check_sections(&fm_gallery_file, sections, FM_GALLERY_SECTIONS));
    *rest = sections;
    const fm_reader stored = fm_read_section(sections, "MODL");
    if (stored.failed)
        return fm_reader_close(&stored, "model");
    return fm_error_context(fm_model_decode(stored.bytes, stored.size, limits, model),
                            "the gallery's model");
}

/* A record that enrolment would refuse, or would pass over as a duplicate, fails the reader. */
static fm_status_t read_record(fm_reader *reader, float *values, size_t label_limit,
                               fm_store *store)
{
    const char *label = fm_read_string(reader);
    const char *source = fm_read_string(reader);
    const void *stored = fm_read_bytes(reader, store->length * sizeof *values);
    if (reader->failed)
        return FM_OK;
    memcpy(values, stored, store->length * sizeof *values);
    const size_t before = store->count;
    const fm_status_t status =
        fm_store_add(store, (fm_record){label, source, values, store->length}, label_limit);
    fm_read_check(reader, store->count > before);
    return status == FM_ERROR_ARGUMENT ? FM_OK : status;
}

static fm_status_t read_templates(fm_reader templates, size_t label_limit, fm_store *store)
{
    const uint64_t count = fm_read_u64(&templates);
    const size_t smallest_record = SMALLEST_NAMES + store->length * sizeof(float);
    if (!fm_read_check(&templates, count <= templates.size / smallest_record) || count == 0)
        return fm_reader_close(&templates, "templates");
    FM_TRY(fm_store_reserve(store, (size_t)count));
    float *values = fm_alloc(store->length, sizeof *values);
    fm_status_t status = values ? FM_OK : FM_ERROR_MEMORY;
    for (size_t i = 0; i < count && status == FM_OK && !templates.failed; i++)
        status = read_record(&templates, values, label_limit, store);
    free(values);
    return status == FM_OK ? fm_reader_close(&templates, "templates") : status;
}

fm_status_t fm_gallery_read_metadata(fm_reader sections, fm_store *store)
{
    fm_reader reader = fm_read_section(sections, "META");
    if (reader.failed)
        return FM_OK;
    while (!reader.failed && reader.size > 0) {
        const char *label = fm_read_string(&reader), *text = fm_read_string(&reader);
        if (!reader.failed && fm_read_check(&reader, *text && fm_store_find(store, label)))
            FM_TRY(fm_store_edit(store, (fm_edit){FM_EDIT_METADATA, label, text}));
    }
    return fm_reader_close(&reader, "metadata");
}

fm_status_t fm_gallery_decode_people(fm_reader rest, size_t label_limit, fm_store *store)
{
    FM_TRY(read_templates(fm_read_section(rest, "TMPL"), label_limit, store));
    return fm_gallery_read_metadata(rest, store);
}

fm_stamp fm_stamp_of(const void *bytes, size_t size)
{
    fm_stamp stamp;
    memcpy(stamp.tail, (const uint8_t *)bytes + size - sizeof stamp.tail, sizeof stamp.tail);
    return stamp;
}

fm_status_t fm_stamp_read(const char *path, fm_stamp *stamp, bool *exists)
{
    *stamp = (fm_stamp){0};
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *exists = file >= 0;
    if (file < 0)
        return errno == ENOENT ? FM_OK : fm_fail_errno("read", path);
    const bool too_short = lseek(file, -(off_t)sizeof stamp->tail, SEEK_END) < 0;
    const bool failed = !too_short && read(file, stamp->tail, sizeof stamp->tail) < 0;
    const fm_status_t status = failed ? fm_fail_errno("read", path) : FM_OK;
    close(file);
    return status;
}
