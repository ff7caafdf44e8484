/* Tells formats apart, and holds the limits and messages that their decoders share. */
#include "image/decode.h"

#include "image/grey.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    size_t offset;
    const char *magic;
    size_t length;
    bool telling; /* these bytes are enough to take a file of any name for a picture */
    fm_status_t (*decode)(fm_decoding *decoding); /* NULL for a format that is only named */
} signature;

#define MAGIC(offset, text) offset, text, sizeof(text) - 1

static const signature SIGNATURES[] = {
    {"JPEG", MAGIC(0, "\xFF\xD8"), true, fm_decode_jpeg},
    {"PNG", MAGIC(0, "\x89PNG"), true, fm_decode_png},
    {"PGM", MAGIC(0, "P2"), false, fm_decode_pnm},
    {"PPM", MAGIC(0, "P3"), false, fm_decode_pnm},
    {"PGM", MAGIC(0, "P5"), false, fm_decode_pnm},
    {"PPM", MAGIC(0, "P6"), false, fm_decode_pnm},
    {"PBM", MAGIC(0, "P1"), false},
    {"PBM", MAGIC(0, "P4"), false},
    {"PAM", MAGIC(0, "P7"), false},
    {"GIF", MAGIC(0, "GIF8"), true},
    {"WebP", MAGIC(8, "WEBP"), true, fm_decode_webp},
    {"TIFF", MAGIC(0, "II*\0"), true, fm_decode_tiff},
    {"TIFF", MAGIC(0, "MM\0*"), true, fm_decode_tiff},
    {"TIFF", MAGIC(0, "II+\0"), true, fm_decode_tiff},
    {"TIFF", MAGIC(0, "MM\0+"), true, fm_decode_tiff},
    {"BMP", MAGIC(0, "BM"), false, fm_decode_bmp},
    {"AVIF", MAGIC(4, "ftypavi"), true, fm_decode_heif},
    {"HEIC", MAGIC(4, "ftyphe"), true, fm_decode_heif},
    {"HEIC", MAGIC(4, "ftypmif1"), true, fm_decode_heif},
    {"HEIC", MAGIC(4, "ftypmsf1"), true, fm_decode_heif},
    {"MP4 or QuickTime", MAGIC(4, "ftyp"), false},
    {"JPEG 2000", MAGIC(4, "jP  "), true},
    {"JPEG XL", MAGIC(4, "JXL "), true},
    {"JPEG XL", MAGIC(0, "\xFF\x0A"), false},
    {"PDF", MAGIC(0, "%PDF"), false},
};

static const signature *recognise(const uint8_t *bytes, size_t size)
{
    for (const signature *row = SIGNATURES; row < SIGNATURES + FM_COUNT_OF(SIGNATURES); row++)
        if (size >= row->offset + row->length &&
            memcmp(bytes + row->offset, row->magic, row->length) == 0)
            return row;
    return NULL;
}

/* Two letters alone could open any text, and films and documents are no pictures. */
bool fm_starts_like_picture(const uint8_t *bytes, size_t size)
{
    const signature *format = recognise(bytes, size);
    if (format && format->decode == fm_decode_pnm)
        return size > 2 && bytes[2] && strchr(" \t\r\n#", bytes[2]);
    return format && format->telling;
}

fm_status_t fm_check_signature(const uint8_t *bytes, size_t size)
{
    const signature *format = recognise(bytes, size);
    if (!format)
        return FM_FAIL(
            FM_ERROR_FORMAT,
            "the file is not a JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP, PGM or PPM picture");
    if (!format->decode)
        return FM_FAIL(FM_ERROR_FORMAT, "%s files are not read; convert it to JPEG or PNG",
                       format->name);
    return FM_OK;
}

size_t fm_decoding_limit(const fm_decoding *decoding, fm_key key)
{
    return decoding->in_colour ? SIZE_MAX : fm_option_count(decoding->options, key, FM_WHOLE_MODEL);
}

static fm_status_t check_limit(const fm_decoding *decoding, fm_key key, size_t amount,
                               const char *unit)
{
    const size_t limit = fm_decoding_limit(decoding, key);
    if (amount > limit)
        return FM_FAIL(FM_ERROR_LIMIT, "%zu %s are more than the limit of %zu; raise `%s`", amount,
                       unit, limit, fm_key_describe(key)->name);
    return FM_OK;
}

fm_status_t fm_decode(fm_decoding *decoding)
{
    if (decoding->size == 0)
        return FM_FAIL(FM_ERROR_FORMAT, "the file is empty; copy it again from its source");
    FM_TRY(check_limit(decoding, FM_KEY_LIMIT_IMAGE_BYTES, decoding->size, "bytes"));
    FM_TRY(fm_check_signature(decoding->bytes, decoding->size));
    decoding->decode = recognise(decoding->bytes, decoding->size)->decode;
    return decoding->decode(decoding);
}

static int shrink_side(uint64_t side, uint64_t longest, uint64_t max_side)
{
    if (max_side == 0 || longest <= max_side)
        return (int)side;
    return (int)FM_MAX((side * max_side + longest / 2) / longest, 1);
}

fm_status_t fm_decoding_accept(fm_decoding *decoding, size_t width, size_t height)
{
    if (decoding->in_colour)
        return FM_OK;
    if (width == 0 || height == 0)
        return FM_FAIL(FM_ERROR_FORMAT, "a picture of %zu x %zu pixels is empty", width, height);
    const size_t longest = FM_MAX(width, height);
    fm_status_t status =
        check_limit(decoding, FM_KEY_LIMIT_PIXELS, fm_product(width, height), "pixels");
    if (status == FM_OK)
        status = check_limit(decoding, FM_KEY_LIMIT_SIDE, longest, "pixels along a side");
    if (status != FM_OK) {
        char claim[FM_WARNING_SIZE];
        snprintf(claim, sizeof claim, "the picture is %zu x %zu", width, height);
        return fm_error_context(status, claim);
    }
    const size_t max_side =
        fm_option_count(decoding->options, FM_KEY_IMAGE_MAX_SIDE, FM_WHOLE_MODEL);
    decoding->stored_size = (fm_size){(int)width, (int)height};
    decoding->wanted_size =
        (fm_size){shrink_side(width, longest, max_side), shrink_side(height, longest, max_side)};
    return FM_OK;
}

fm_status_t fm_decoding_allocate(fm_decoding *decoding, fm_size size, int reduction)
{
    fm_arena_free(&decoding->arena);
    decoding->reduction = reduction;
    for (int c = 0; c < fm_decoding_channels(decoding); c++)
        decoding->planes[c] = fm_plane_new(&decoding->arena, size.width, size.height);
    return decoding->arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

static void put_colours(const fm_plane planes[3], const uint8_t *pixels, fm_pixel_format_t format,
                        fm_pixel_run run)
{
    const size_t size = fm_pixel_size(format);
    const bool reversed = format == FM_PIXELS_BGR || format == FM_PIXELS_BGRA;
    for (int c = 0; c < 3; c++) {
        const uint8_t *next = pixels + (size == 1 ? 0 : reversed ? 2 - c : c);
        uint8_t *row = fm_plane_row(planes[c], run.y);
        for (int x = run.left, width = planes[c].width; x < width; x += run.step, next += size)
            row[x] = *next;
    }
}

void fm_decoding_put(fm_decoding *decoding, const uint8_t *pixels, fm_pixel_format_t format,
                     fm_pixel_run run)
{
    const fm_plane grey = decoding->planes[0];
    const size_t size = fm_pixel_size(format);
    uint8_t *row = fm_plane_row(grey, run.y);
    decoding->has_colour |= size > 1;
    if (decoding->in_colour)
        put_colours(decoding->planes, pixels, format, run);
    else if (run.step == 1)
        fm_grey_row(pixels, format, row + run.left, (size_t)(grey.width - run.left));
    else
        for (int x = run.left; x < grey.width; x += run.step, pixels += size)
            row[x] = size == 1 ? *pixels : fm_luma(pixels[0], pixels[1], pixels[2]);
}

fm_status_t fm_decoding_put_all(fm_decoding *decoding, const uint8_t *pixels, fm_size size,
                                ptrdiff_t stride, fm_pixel_format_t format)
{
    FM_TRY(fm_decoding_allocate(decoding, size, 1));
    for (int y = 0; y < size.height; y++)
        fm_decoding_put_row(decoding, pixels + y * stride, format, y);
    return FM_OK;
}

void fm_warn_damaged(const fm_decoding *decoding, const char *reason)
{
    if (!decoding->in_colour)
        fm_warn("%s is damaged (%s); some of its pixels may be wrong", decoding->name, reason);
}
