#include "picture_files.h"

#include "core/container.h"
#include "image/decode.h"

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

enum { JPEG_QUALITY = 98, PNG_HEADER_END = 33 };

uint8_t *draw_waves(int width, int height)
{
    uint8_t *rgb = malloc((size_t)width * (size_t)height * 3);
    ck_assert_ptr_nonnull(rgb);
    uint8_t *next = rgb;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < 3; c++)
                *next++ = (uint8_t)(100 + 90 * sinf((7.F * x / width + c) + 4.F * y / height));
    return rgb;
}

/* A row of inks with some black in them, which pass the light of `rgb`. */
static void separate_inks(const uint8_t *rgb, int width, bool inverted, uint8_t *inks)
{
    const int passed_by_black = 204;
    const int flip = inverted ? 0 : UINT8_MAX;
    for (int x = 0; x < width; x++) {
        for (int c = 0; c < 3; c++)
            inks[4 * x + c] = (uint8_t)((rgb[3 * x + c] * UINT8_MAX / passed_by_black) ^ flip);
        inks[4 * x + 3] = (uint8_t)(passed_by_black ^ flip);
    }
}

static void write_jpeg(FILE *stream, uint8_t *rgb, int width, int height, picture_encoding encoding)
{
    static const J_COLOR_SPACE SPACES[] = {JCS_YCbCr, JCS_YCbCr, JCS_YCbCr, JCS_GRAYSCALE,
                                           JCS_RGB,   JCS_CMYK,  JCS_CMYK,  JCS_YCCK};
    const bool has_inks = encoding >= AS_JPEG_CMYK;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, stream);
    jpeg.image_width = (JDIMENSION)width;
    jpeg.image_height = (JDIMENSION)height;
    jpeg.input_components = has_inks ? 4 : 3;
    jpeg.in_color_space = has_inks ? JCS_CMYK : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, SPACES[encoding]);
    jpeg_set_quality(&jpeg, JPEG_QUALITY, TRUE);
    jpeg.arith_code = encoding == AS_JPEG_ARITHMETIC;
    jpeg.write_Adobe_marker &= encoding != AS_JPEG_PLAIN_CMYK;
    if (encoding == AS_JPEG_PROGRESSIVE)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    JSAMPARRAY inks = jpeg.mem->alloc_sarray((j_common_ptr)&jpeg, JPOOL_IMAGE, 4 * width, 1);
    for (int y = 0; y < height; y++, rgb += 3 * width) {
        if (has_inks)
            separate_inks(rgb, width, jpeg.write_Adobe_marker, inks[0]);
        jpeg_write_scanlines(&jpeg, has_inks ? inks : &rgb, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
}

static void write_png(FILE *stream, const uint8_t *rgb, int width, int height, bool interlaced)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, (png_uint_32)width, (png_uint_32)height, 8, PNG_COLOR_TYPE_RGB,
                 interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--)
        for (int y = 0; y < height; y++)
            png_write_row(png, rgb + 3 * width * y);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
}

picture_file encode_waves(int width, int height, picture_encoding encoding)
{
    uint8_t *rgb = draw_waves(width, height);
    FILE *stream = tmpfile();
    ck_assert_ptr_nonnull(stream);
    if (encoding < AS_PNG) {
        write_jpeg(stream, rgb, width, height, encoding);
    } else if (encoding < AS_PPM) {
        write_png(stream, rgb, width, height, encoding == AS_PNG_INTERLACED);
    } else {
        fprintf(stream, "P6 %d %d 255\n", width, height);
        fwrite(rgb, 3, (size_t)width * (size_t)height, stream);
    }
    free(rgb);
    const size_t size = (size_t)ftell(stream);
    uint8_t *bytes = malloc(size);
    rewind(stream);
    ck_assert(bytes && fread(bytes, 1, size, stream) == size && fclose(stream) == 0);
    return (picture_file){bytes, size};
}

void insert_bytes(picture_file *file, size_t offset, const void *bytes, size_t size)
{
    uint8_t *grown = realloc(file->bytes, file->size + size);
    ck_assert_ptr_nonnull(grown);
    memmove(grown + offset + size, grown + offset, file->size - offset);
    memcpy(grown + offset, bytes, size);
    *file = (picture_file){grown, file->size + size};
}

void put_big_endian(uint8_t *bytes, uint32_t value, int count)
{
    for (int i = 0; i < count; i++)
        bytes[i] = (uint8_t)(value >> 8 * (count - 1 - i));
}

void reseal_chunk(picture_file *file, size_t offset)
{
    uint8_t *type = file->bytes + offset + 4;
    const size_t sealed = 4 + fm_unpack(file->bytes + offset, 4, true);
    put_big_endian(type + sealed, fm_crc32(type, sealed), 4);
}

void add_orientation(picture_file *file, int orientation, bool big_endian)
{
    /* A directory of two entries: the picture's width, and then its orientation. */
    uint8_t big[] = "MM\0*\0\0\0\10\0\2\1\0\0\3\0\0\0\1\0\7\0\0\1\22\0\3\0\0\0\1\0?\0\0\0\0\0";
    uint8_t little[] = "II*\0\10\0\0\0\2\0\0\1\3\0\1\0\0\0\7\0\0\0\22\1\3\0\1\0\0\0?\0\0\0\0\0\0";
    uint8_t *tiff = big_endian ? big : little;
    *(uint8_t *)memchr(tiff, '?', sizeof big) = (uint8_t)orientation;
    if (file->bytes[1] == 'P') {
        const uint8_t chunk[12] = {0, 0, 0, sizeof big, 'e', 'X', 'I', 'f'};
        insert_bytes(file, PNG_HEADER_END, chunk, sizeof chunk);
        insert_bytes(file, PNG_HEADER_END + 8, tiff, sizeof big);
        reseal_chunk(file, PNG_HEADER_END);
    } else {
        const uint8_t segment[10] = {0xFF, JPEG_APP0 + 1, 0, sizeof big + 8, 'E', 'x', 'i', 'f'};
        insert_bytes(file, 2, tiff, sizeof big);
        insert_bytes(file, 2, segment, sizeof segment);
    }
}
