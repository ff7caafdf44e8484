/*
 * PNG by libpng, a row at a time, so that only the planes are ever whole in memory. Samples
 * count as they are stored: gamma and colour profiles are ignored.
 *
 * A file is a signature and then chunks:  length:u32  type[4]  data  CRC:u32.  A survey of them
 * comes first. It finds a file that is cut off, or too short for the size that it claims, before
 * anything is allocated.
 */
#include "image/decoding.h"
#include "image/grey.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_HEAD = 8,
    CHUNK_OVERHEAD = 12,
    BEST_DEFLATE_RATIO = 1032 /* two bits can stand for 258 bytes, and no more */
};

typedef struct {
    fm_decoding *decoding;
    size_t position;
    size_t compressed_size;
    fm_arena scratch;
    bool out_of_memory;
    fm_status_t failure; /* set before libpng jumps back */
} reader;

static fm_status_t survey(reader *in)
{
    fm_decoding *decoding = in->decoding;
    if (png_sig_cmp(decoding->bytes, 0, FM_MIN(decoding->size, SIGNATURE_SIZE)) != 0)
        return fm_fail_damaged("PNG", "its signature has changed, as in a transfer as text");
    for (size_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= decoding->size;) {
        const size_t length = fm_unpack(decoding->bytes + at, 4, true);
        const uint8_t *type = decoding->bytes + at + 4;
        const uint8_t *data = decoding->bytes + at + CHUNK_HEAD;
        if (length > decoding->size - at - CHUNK_OVERHEAD)
            break;
        if (memcmp(type, "IEND", 4) == 0)
            return FM_OK;
        if (memcmp(type, "IHDR", 4) == 0 && length >= 8)
            FM_TRY(fm_decoding_accept(decoding, fm_unpack(data, 4, true),
                                      fm_unpack(data + 4, 4, true)));
        if (memcmp(type, "IDAT", 4) == 0)
            in->compressed_size += length;
        if (memcmp(type, "acTL", 4) == 0)
            decoding->has_more_pages = true;
        if (memcmp(type, "eXIf", 4) == 0)
            decoding->orientation = fm_exif_orientation(data, length);
        at += length + CHUNK_OVERHEAD;
    }
    return fm_fail_cut_off("PNG");
}

static void on_error(png_structp png, png_const_charp message)
{
    reader *in = png_get_error_ptr(png);
    in->failure = in->out_of_memory ? FM_ERROR_MEMORY : fm_fail_damaged("PNG", message);
    png_longjmp(png, 1);
}

/* A warning opens with the type of its chunk, and only IDAT bears on the pixels. */
static void on_warning(png_structp png, png_const_charp message)
{
    const reader *in = png_get_error_ptr(png);
    if (strncmp(message, "IDAT", 4) != 0)
        return;
    /* libpng forgives a wrong Adler-32 that comes after the last row. */
    if (strstr(message, "incorrect data check") || strstr(message, "ADLER32"))
        png_error(png, message);
    fm_warn_damaged(in->decoding, message);
}

static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    reader *in = png_get_mem_ptr(png);
    void *block = fm_alloc(1, size);
    in->out_of_memory |= !block;
    return block;
}

static void release(png_structp png, png_voidp block)
{
    (void)png;
    free(block);
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size)
{
    reader *in = png_get_io_ptr(png);
    if (size > in->decoding->size - in->position)
        png_error(png, "a chunk runs past the end");
    memcpy(bytes, in->decoding->bytes + in->position, size);
    in->position += size;
}

/* The survey has taken the size from the last header, and libpng takes it from the first. */
static fm_status_t check_header(const reader *in, png_structp png, png_infop info)
{
    const size_t width = png_get_image_width(png, info);
    const size_t height = png_get_image_height(png, info);
    FM_TRY(fm_decoding_accept(in->decoding, width, height));
    if (fm_product(png_get_rowbytes(png, info), height) / BEST_DEFLATE_RATIO > in->compressed_size)
        return fm_fail_damaged("PNG", "it is too short for the size that it claims");
    return FM_OK;
}

/* The pixels that one pass of an interlaced file holds. Any other file is a single pass. */
typedef struct {
    int left, top, step_x, step_y;
} lattice;

static void read_pass(png_structp png, lattice pass, fm_pixel_format_t format, uint8_t *row,
                      fm_decoding *decoding)
{
    const fm_plane plane = decoding->planes[0];
    for (int y = pass.top; pass.left < plane.width && y < plane.height; y += pass.step_y) {
        png_read_row(png, row, NULL);
        fm_decoding_put(decoding, row, format, (fm_pixel_run){pass.left, y, pass.step_x});
    }
}

static fm_status_t read_pixels(reader *in, png_structp png, png_infop info)
{
    png_set_expand(png);
    png_set_scale_16(png);
    const bool has_alpha = png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA ||
                           png_get_valid(png, info, PNG_INFO_tRNS);
    if (has_alpha)
        png_set_gray_to_rgb(png);
    in->decoding->alpha = has_alpha ? FM_ALPHA_STRAIGHT : FM_ALPHA_NONE;
    png_read_update_info(png, info);
    const fm_size size = {(int)png_get_image_width(png, info),
                          (int)png_get_image_height(png, info)};
    const fm_pixel_format_t format = has_alpha                          ? FM_PIXELS_RGBA
                                     : png_get_channels(png, info) == 1 ? FM_PIXELS_GRAY
                                                                        : FM_PIXELS_RGB;
    if (png_get_rowbytes(png, info) != (size_t)size.width * fm_pixel_size(format))
        return fm_fail_damaged("PNG", "its rows do not come out as 8-bit grey or RGB");
    FM_TRY(fm_decoding_allocate(in->decoding, size, 1));
    uint8_t *row = FM_NEW(&in->scratch, uint8_t, png_get_rowbytes(png, info));
    if (in->scratch.failed)
        return FM_ERROR_MEMORY;

    if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE) {
        read_pass(png, (lattice){0, 0, 1, 1}, format, row, in->decoding);
        return FM_OK;
    }
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++) {
        const lattice adam7 = {PNG_PASS_START_COL(pass), PNG_PASS_START_ROW(pass),
                               PNG_PASS_COL_OFFSET(pass), PNG_PASS_ROW_OFFSET(pass)};
        read_pass(png, adam7, format, row, in->decoding);
    }
    return FM_OK;
}

static fm_status_t read_file(reader *in, png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png)))
        return in->failure;
    png_set_read_fn(png, in, read_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Skips text and profiles unread, however far they would inflate. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    FM_TRY(check_header(in, png, info));
    FM_TRY(read_pixels(in, png, info));
    png_read_end(png, NULL);
    return FM_OK;
}

fm_status_t fm_decode_png(fm_decoding *decoding)
{
    reader in = {.decoding = decoding};
    FM_TRY(survey(&in));
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &in, on_error, on_warning,
                                               &in, allocate, release);
    png_infop info = png_create_info_struct(png);
    const fm_status_t status = info ? read_file(&in, png, info) : FM_ERROR_MEMORY;
    png_destroy_read_struct(&png, &info, NULL);
    fm_arena_free(&in.scratch);
    return status;
}
