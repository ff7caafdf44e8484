#include "core/container.h"

#include "core/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Files are copied to and from memory as they are, which needs a little-endian CPU."
#endif

enum { MAGIC_SIZE = 8, TAG_SIZE = 4, SIZE_OFFSET = 12, CHECKSUM_SIZE = 4 };

const fm_file_kind fm_model_file = {"FMMODEL\n", "model", 2};
const fm_file_kind fm_gallery_file = {"FMGALLRY", "gallery", 2};
const fm_file_kind fm_finder_file = {"FMFINDER", "face finder", 1};
const fm_file_kind fm_supplement_file = {"FMSUPPLT", "supplement", 1};

uint32_t fm_crc32_extend(uint32_t earlier, const void *bytes, size_t size)
{
    return (uint32_t)crc32_z(earlier, bytes, size);
}

uint32_t fm_crc32(const void *bytes, size_t size)
{
    return fm_crc32_extend(0, bytes, size);
}

void fm_write_bytes(fm_writer *writer, const void *bytes, size_t size)
{
    if (writer->failed || size == 0)
        return;
    uint8_t *grown = fm_grow(writer->bytes, &writer->capacity, writer->size + size, 1);
    writer->failed = !grown;
    if (grown) {
        memcpy(grown + writer->size, bytes, size);
        writer->bytes = grown;
        writer->size += size;
    }
}

void fm_write_u32(fm_writer *writer, uint32_t value)
{
    fm_write_bytes(writer, &value, sizeof value);
}

void fm_write_u64(fm_writer *writer, uint64_t value)
{
    fm_write_bytes(writer, &value, sizeof value);
}

void fm_write_floats(fm_writer *writer, const float *values, size_t count)
{
    fm_write_bytes(writer, values, count * sizeof *values);
}

void fm_write_string(fm_writer *writer, const char *text)
{
    const size_t length = strlen(text);
    fm_write_u32(writer, (uint32_t)length);
    fm_write_bytes(writer, text, length + 1);
}

static void overwrite_u64(fm_writer *writer, size_t offset, uint64_t value)
{
    if (!writer->failed)
        memcpy(writer->bytes + offset, &value, sizeof value);
}

size_t fm_write_section(fm_writer *writer, const char tag[4])
{
    fm_write_bytes(writer, tag, TAG_SIZE);
    fm_write_u64(writer, 0);
    return writer->size;
}

void fm_write_section_end(fm_writer *writer, size_t mark)
{
    overwrite_u64(writer, mark - sizeof(uint64_t), writer->size - mark);
}

void fm_write_whole_section(fm_writer *writer, const char tag[4], fm_blob payload)
{
    const size_t mark = fm_write_section(writer, tag);
    fm_write_bytes(writer, payload.bytes, payload.size);
    fm_write_section_end(writer, mark);
}

fm_writer fm_writer_open(const fm_file_kind *kind)
{
    fm_writer writer = {0};
    fm_write_bytes(&writer, kind->magic, MAGIC_SIZE);
    fm_write_u32(&writer, kind->version);
    fm_write_u64(&writer, 0);
    return writer;
}

fm_status_t fm_writer_close(fm_writer *writer, void **bytes, size_t *size)
{
    overwrite_u64(writer, SIZE_OFFSET, writer->size + CHECKSUM_SIZE);
    fm_write_u32(writer, fm_crc32(writer->bytes, writer->size));
    if (writer->failed) {
        free(writer->bytes);
        return FM_ERROR_MEMORY;
    }
    *bytes = writer->bytes;
    *size = writer->size;
    return FM_OK;
}

bool fm_read_check(fm_reader *reader, bool condition)
{
    reader->failed |= !condition;
    return !reader->failed;
}

const void *fm_read_bytes(fm_reader *reader, size_t size)
{
    if (!fm_read_check(reader, size <= reader->size))
        return NULL;
    const uint8_t *bytes = reader->bytes;
    reader->bytes += size;
    reader->size -= size;
    return bytes;
}

static void read_into(fm_reader *reader, void *destination, size_t size)
{
    const void *bytes = fm_read_bytes(reader, size);
    if (bytes && size > 0)
        memcpy(destination, bytes, size);
}

uint32_t fm_read_u32(fm_reader *reader)
{
    uint32_t value = 0;
    read_into(reader, &value, sizeof value);
    return value;
}

uint64_t fm_read_u64(fm_reader *reader)
{
    uint64_t value = 0;
    read_into(reader, &value, sizeof value);
    return value;
}

uint32_t fm_read_below(fm_reader *reader, uint32_t bound)
{
    const uint32_t value = fm_read_u32(reader);
    return fm_read_check(reader, value < bound) ? value : 0;
}

size_t fm_read_count(fm_reader *reader, size_t item_size)
{
    const size_t count = fm_read_u32(reader);
    return fm_read_check(reader, fm_product(count, item_size) <= reader->size) ? count : 0;
}

const char *fm_read_string(fm_reader *reader)
{
    const size_t length = fm_read_count(reader, 1);
    const char *text = fm_read_bytes(reader, length + 1);
    return fm_read_check(reader, text && strnlen(text, length + 1) == length) ? text : NULL;
}

static void check_finite(fm_reader *reader, const float *values, size_t count)
{
    bool finite = true;
    for (size_t i = 0; !reader->failed && i < count; i++)
        finite &= isfinite(values[i]) != 0;
    fm_read_check(reader, finite);
}

void fm_read_floats(fm_reader *reader, float *values, size_t count)
{
    read_into(reader, values, fm_product(count, sizeof *values));
    check_finite(reader, values, count);
}

void *fm_read_array(fm_reader *reader, fm_arena *arena, size_t count, size_t size)
{
    const void *bytes = fm_read_bytes(reader, fm_product(count, size));
    void *copy = bytes ? fm_arena_copy(arena, bytes, count, size) : NULL;
    fm_read_check(reader, copy);
    return copy;
}

float *fm_read_float_array(fm_reader *reader, fm_arena *arena, size_t count)
{
    float *values = fm_read_array(reader, arena, count, sizeof *values);
    check_finite(reader, values, count);
    return reader->failed ? NULL : values;
}

static fm_status_t refuse_magic(const fm_file_kind *wanted, const void *bytes, size_t size)
{
    static const fm_file_kind *const KINDS[] = {&fm_model_file, &fm_gallery_file, &fm_finder_file};
    for (size_t i = 0; size >= MAGIC_SIZE && i < FM_COUNT_OF(KINDS); i++)
        if (memcmp(bytes, KINDS[i]->magic, MAGIC_SIZE) == 0)
            return FM_FAIL(FM_ERROR_FORMAT, "this is a %s, not a facemetric %s", KINDS[i]->name,
                           wanted->name);
    return FM_FAIL(FM_ERROR_FORMAT, "not a facemetric %s, or damaged in its first bytes",
                   wanted->name);
}

bool fm_file_is_of_kind(const char *path, const fm_file_kind *kind)
{
    char start[MAGIC_SIZE];
    return fm_file_peek(path, start, sizeof start) == sizeof start &&
           memcmp(start, kind->magic, sizeof start) == 0;
}

fm_status_t fm_check_magic(const fm_file_kind *kind, const char *path)
{
    char start[MAGIC_SIZE];
    const size_t size = fm_file_peek(path, start, sizeof start);
    if (memcmp(start, kind->magic, size) == 0)
        return FM_OK;
    return fm_error_context(refuse_magic(kind, start, size), path);
}

fm_status_t fm_reader_open(const fm_file_kind *kind, const void *bytes, size_t size,
                           fm_reader *reader)
{
    if (size > 0 && memcmp(bytes, kind->magic, FM_MIN(size, MAGIC_SIZE)) != 0)
        return refuse_magic(kind, bytes, size);
    *reader = (fm_reader){bytes, size, size < FM_HEADER_SIZE + CHECKSUM_SIZE};
    fm_read_bytes(reader, MAGIC_SIZE);
    const uint32_t version = fm_read_u32(reader);
    const uint64_t stated_size = fm_read_u64(reader);
    const bool one_bit_off = __builtin_popcountll(size ^ stated_size) == 1;
    if (reader->failed || size < stated_size)
        return FM_FAIL(FM_ERROR_FORMAT, "the %s is cut off after %zu bytes%s; copy it again",
                       kind->name, size, one_bit_off ? ", or its stated size is damaged" : "");

    reader->size -= CHECKSUM_SIZE;
    fm_reader checksum = {reader->bytes + reader->size, CHECKSUM_SIZE, false};
    if (size != stated_size || fm_read_u32(&checksum) != fm_crc32(bytes, size - CHECKSUM_SIZE))
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the %s is damaged (wrong checksum); restore it from a copy", kind->name);
    if (version > kind->version)
        return FM_FAIL(FM_ERROR_VERSION,
                       "the %s is from a newer release (format %u; this one reads up to %u); "
                       "upgrade facemetric",
                       kind->name, version, kind->version);
    return FM_OK;
}

uint32_t fm_file_version(const void *bytes)
{
    return fm_read_u32(&(fm_reader){(const uint8_t *)bytes + MAGIC_SIZE, sizeof(uint32_t)});
}

/* Takes the next section's payload, and gives its tag; NULL at the end, and for damage. */
static const char *next_section(fm_reader *sections, fm_reader *payload)
{
    const char *tag = fm_read_bytes(sections, TAG_SIZE);
    const uint64_t length = fm_read_u64(sections);
    *payload =
        (fm_reader){fm_read_bytes(sections, (size_t)FM_MIN(length, SIZE_MAX)), (size_t)length};
    return sections->failed ? NULL : tag;
}

bool fm_header_is_current(const fm_file_kind *kind, const void *header, size_t file_size)
{
    fm_reader reader = {header, FM_HEADER_SIZE};
    return memcmp(fm_read_bytes(&reader, MAGIC_SIZE), kind->magic, MAGIC_SIZE) == 0 &&
           fm_read_u32(&reader) == kind->version && fm_read_u64(&reader) == file_size;
}

bool fm_tag_is_readable(const char tag[4], const char *known)
{
    bool readable = tag[0] >= 'a' && tag[0] <= 'z';
    for (const char *own = known; *own && !readable; own += TAG_SIZE)
        readable = memcmp(tag, own, TAG_SIZE) == 0;
    return readable;
}

fm_status_t fm_check_sections(const fm_file_kind *kind, fm_reader sections, const char *known)
{
    fm_reader payload;
    while (sections.size > 0) {
        const char *tag = next_section(&sections, &payload);
        if (!tag)
            return fm_reader_close(&sections, "list of sections");
        if (!fm_tag_is_readable(tag, known))
            return FM_FAIL(FM_ERROR_VERSION,
                           "the %s is from a newer release (it needs its section '%.4s'); upgrade "
                           "facemetric",
                           kind->name, tag);
    }
    return FM_OK;
}

fm_reader fm_read_section(fm_reader sections, const char tag[4])
{
    fm_reader payload;
    for (const char *found = NULL; (found = next_section(&sections, &payload));)
        if (memcmp(found, tag, TAG_SIZE) == 0)
            return payload;
    return (fm_reader){.failed = true};
}

fm_status_t fm_reader_close(const fm_reader *reader, const char *what)
{
    if (reader->failed || reader->size > 0)
        return FM_FAIL(FM_ERROR_FORMAT, "the file is damaged in its %s; restore it from a copy",
                       what);
    return FM_OK;
}
