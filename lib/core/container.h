/*
 * The container of every stored file; docs/file-formats.md gives the layout. Little-endian:
 *
 *     magic[8]  version:u32  file size:u64  { tag[4]  length:u64  payload }...  CRC-32:u32
 *
 * A reader may pass over a section that it does not know only if the tag starts with a small
 * letter.
 *
 * Writers and readers remember their first failure and then do nothing, so a caller checks once.
 */
#ifndef FM_CORE_CONTAINER_H
#define FM_CORE_CONTAINER_H

#include "core/memory.h"

enum { FM_HEADER_SIZE = 20, FM_SECTION_HEADER_SIZE = 12 };

typedef struct {
    const char *magic; /* 8 characters */
    const char *name;  /* for messages: "model" */
    uint32_t version;  /* the one written, and the newest one read */
} fm_file_kind;

extern const fm_file_kind fm_model_file, fm_gallery_file, fm_finder_file, fm_supplement_file;

typedef struct {
    const void *bytes;
    size_t size;
} fm_blob;

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
} fm_writer;

typedef struct {
    const uint8_t *bytes; /* what is left to read */
    size_t size;
    bool failed;
} fm_reader;

/* The CRC-32 of PNG and zlib. */
uint32_t fm_crc32(const void *bytes, size_t size);

/* That of the earlier bytes, whose CRC is given, followed by these. */
uint32_t fm_crc32_extend(uint32_t earlier, const void *bytes, size_t size);

fm_writer fm_writer_open(const fm_file_kind *kind);

/* Seals the file and hands over its bytes, for free(). After a failure nothing is left to free. */
fm_status_t fm_writer_close(fm_writer *writer, void **bytes, size_t *size);

/* Starts a section, and returns the mark that ends it. Sections may nest. */
size_t fm_write_section(fm_writer *writer, const char tag[4]);
void fm_write_section_end(fm_writer *writer, size_t mark);
void fm_write_whole_section(fm_writer *writer, const char tag[4], fm_blob payload);

void fm_write_bytes(fm_writer *writer, const void *bytes, size_t size);
void fm_write_u32(fm_writer *writer, uint32_t value);
void fm_write_u64(fm_writer *writer, uint64_t value);
void fm_write_floats(fm_writer *writer, const float *values, size_t count);
void fm_write_string(fm_writer *writer, const char *text); /* length:u32, bytes, NUL */

/* Whether a file starts as those of this kind do. */
bool fm_file_is_of_kind(const char *path, const fm_file_kind *kind);

/* Refuses a file of another kind, such as a film, before it is read whole. */
fm_status_t fm_check_magic(const fm_file_kind *kind, const char *path);

/* Checks the magic, the size, the checksum and the version; `reader` then holds the sections. */
fm_status_t fm_reader_open(const fm_file_kind *kind, const void *bytes, size_t size,
                           fm_reader *reader);

/* The format version of a file that fm_reader_open() has accepted. */
uint32_t fm_file_version(const void *bytes);

/* Whether a file that is not read whole is of this kind and its present version, and complete. */
bool fm_header_is_current(const fm_file_kind *kind, const void *header, size_t file_size);

/* Whether a section is optional or one of `known`, whose tags follow each other. */
bool fm_tag_is_readable(const char tag[4], const char *known);

/* FM_ERROR_VERSION unless every section is. */
fm_status_t fm_check_sections(const fm_file_kind *kind, fm_reader sections, const char *known);

/* The payload of the first section with this tag; a failed reader if there is none. */
fm_reader fm_read_section(fm_reader sections, const char tag[4]);

/* FM_ERROR_FORMAT, naming `what`, if the reader has failed or has bytes left over. */
fm_status_t fm_reader_close(const fm_reader *reader, const char *what);

/* Fails the reader unless `condition` holds. Returns whether the reader is still good. */
bool fm_read_check(fm_reader *reader, bool condition);

/* These give 0 or NULL once the reader has failed. Pointers lead into the file, unaligned. */
const void *fm_read_bytes(fm_reader *reader, size_t size);
uint32_t fm_read_u32(fm_reader *reader);
uint64_t fm_read_u64(fm_reader *reader);
const char *fm_read_string(fm_reader *reader);

/* A u32 that must be below `bound`. */
uint32_t fm_read_below(fm_reader *reader, uint32_t bound);

/* A u32 that counts items of at least `item_size` bytes each, all of which must still follow. */
size_t fm_read_count(fm_reader *reader, size_t item_size);

/* Reads floats into `values`, failing on any that is not finite. */
void fm_read_floats(fm_reader *reader, float *values, size_t count);

/*
 * Copies into the arena, allocating only what the file really holds. A failed allocation fails the
 * reader too, so look at `arena->failed` first.
 */
void *fm_read_array(fm_reader *reader, fm_arena *arena, size_t count, size_t size);
float *fm_read_float_array(fm_reader *reader, fm_arena *arena, size_t count);

#endif
