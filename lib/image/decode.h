/* What the decoders of picture files share. */
#ifndef FM_IMAGE_DECODE_H
#define FM_IMAGE_DECODE_H

#include "core/options.h"
#include "image/orientation.h"

/* A picture as it is stored: not yet upright, and perhaps larger than `image.max_side`. */
typedef struct {
    const fm_options_t *options;
    const char *name; /* for warnings */
    const uint8_t *bytes;
    size_t size;

    fm_arena arena; /* holds the plane alone; the caller frees it after a failure too */
    fm_plane plane;
    int reduction;       /* stored pixels per pixel of the plane, along a side */
    fm_size stored_size; /* set by fm_decoding_accept() */
    fm_size wanted_size; /* the same under `image.max_side` */
    fm_orientation orientation;
} fm_decoding;

enum { FM_SIGNATURE_BYTES = 16 };

/* By the first FM_SIGNATURE_BYTES of a file, whether or not its format can be decoded. */
bool fm_starts_like_picture(const uint8_t *bytes, size_t size);

/* By those bytes too: FM_ERROR_FORMAT, naming the format if it can, unless it is one that is read.
 */
fm_status_t fm_check_signature(const uint8_t *bytes, size_t size);

/* Tells the format by the bytes, and fills in the rest. */
fm_status_t fm_decode(fm_decoding *decoding);

fm_status_t fm_decode_jpeg(fm_decoding *decoding);
fm_status_t fm_decode_png(fm_decoding *decoding);
fm_status_t fm_decode_pnm(fm_decoding *decoding);

/* Checks the size that a header claims against the limits. Comes before any allocation. */
fm_status_t fm_decoding_accept(fm_decoding *decoding, size_t width, size_t height);

/*
 * Allocates the plane. `size` is the one that the decoder reports it will write, which need not be
 * the one that it was asked for.
 */
fm_status_t fm_decoding_allocate(fm_decoding *decoding, fm_size size, int reduction);

/* FM_ERROR_FORMAT for a file that ends early. */
static inline fm_status_t fm_fail_cut_off(const char *format)
{
    return FM_FAIL(FM_ERROR_FORMAT, "the %s file is cut off; copy it again from its source",
                   format);
}

/* FM_ERROR_FORMAT for a file that cannot be read, and the decoder's reason. */
static inline fm_status_t fm_fail_damaged(const char *format, const char *reason)
{
    return FM_FAIL(FM_ERROR_FORMAT, "the %s file is damaged (%s); copy or export it again", format,
                   reason);
}

void fm_warn_damaged(const fm_decoding *decoding, const char *reason);

/* An unsigned number of `count` bytes, at most 4. */
static inline uint32_t fm_unpack(const uint8_t *bytes, int count, bool big_endian)
{
    uint32_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[big_endian ? i : count - 1 - i];
    return value;
}

#endif
