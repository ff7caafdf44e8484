#include "image/decode.h"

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
    {"Canon's raw", MAGIC(4, "ftypcrx "), true},
    {"MP4 or QuickTime", MAGIC(4, "ftyp"), false},
    {"JPEG 2000", MAGIC(4, "jP  "), true},
    {"JPEG XL", MAGIC(4, "JXL "), true},
    {"JPEG XL", MAGIC(0, "\xFF\x0A"), true},
    {"JPEG 2000", MAGIC(0, "\xFF\x4F\xFF\x51"), true},
    {"Photoshop", MAGIC(0, "8BPS"), true},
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

fm_status_t fm_decode(fm_decoding *decoding)
{
    if (decoding->size == 0)
        return FM_FAIL(FM_ERROR_FORMAT, "the file is empty; copy it again from its source");
    FM_TRY(fm_decoding_check_limit(decoding, FM_KEY_LIMIT_IMAGE_BYTES, decoding->size, "bytes"));
    FM_TRY(fm_check_signature(decoding->bytes, decoding->size));
    decoding->decode = recognise(decoding->bytes, decoding->size)->decode;
    return decoding->decode(decoding);
}
