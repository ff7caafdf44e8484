/* Picture files made in memory, for the tests of whatever reads them. */
#ifndef FM_TESTS_PICTURE_FILES_H
#define FM_TESTS_PICTURE_FILES_H

#include "support.h"

typedef struct {
    uint8_t *bytes; /* for free() */
    size_t size;
} picture_file;

typedef enum {
    AS_JPEG,
    AS_JPEG_PROGRESSIVE,
    AS_JPEG_ARITHMETIC,
    AS_JPEG_GREY,
    AS_JPEG_RGB,
    AS_JPEG_CMYK,
    AS_JPEG_PLAIN_CMYK, /* without Adobe's marker, and so not inverted */
    AS_JPEG_YCCK,
    AS_PNG,
    AS_PNG_INTERLACED,
    AS_PPM,
    ENCODING_COUNT
} picture_encoding;

/* Packed RGB of smooth, coloured waves that no mirror or turn maps onto themselves. For free(). */
uint8_t *draw_waves(int width, int height);

/* A file of draw_waves(). */
picture_file encode_waves(int width, int height, picture_encoding encoding);

/* Opens a gap at `offset`, and copies `size` bytes into it. */
void insert_bytes(picture_file *file, size_t offset, const void *bytes, size_t size);

/* Adds an EXIF orientation to a JPEG or PNG file. */
void add_orientation(picture_file *file, int orientation, bool big_endian);

/* Corrects the checksum of the PNG chunk that starts at `offset`. */
void reseal_chunk(picture_file *file, size_t offset);

void put_big_endian(uint8_t *bytes, uint32_t value, int count);

#endif
