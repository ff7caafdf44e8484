/*
 * Netpbm's PGM and PPM:
 *
 *     P2|P3|P5|P6  width  height  white  samples...
 *
 * Numbers are decimal, with white space or "#" comments between them. P2 and P3 write their samples
 * so too. In P5 and P6 one white-space character follows the header, and then the samples as one
 * byte each, or two, high byte first, where white is over 255. P3 and P6 have three samples a
 * pixel.
 */
#include "image/decoding.h"

#include <stdlib.h>

typedef struct {
    const uint8_t *next, *end;
    const char *format;
    int channels;
    int sample_size; /* in bytes; 0 for decimal text */
    uint32_t white;
} parser;

static size_t remaining(const parser *in)
{
    return (size_t)(in->end - in->next);
}

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool at_digit(const parser *in)
{
    return in->next < in->end && *in->next >= '0' && *in->next <= '9';
}

/* Stops before the end of the line. */
static void skip_comment(parser *in)
{
    if (in->next < in->end && *in->next == '#')
        while (in->next < in->end && *in->next != '\n' && *in->next != '\r')
            in->next++;
}

static fm_status_t read_number(parser *in, uint32_t *number)
{
    for (skip_comment(in); in->next < in->end && is_space(*in->next); skip_comment(in))
        in->next++;
    if (in->next == in->end)
        return fm_fail_cut_off(in->format);
    if (!at_digit(in))
        return fm_fail_damaged(in->format, "text where a number belongs");
    uint64_t value = 0;
    while (at_digit(in)) {
        value = value * 10 + (uint64_t)(*in->next++ - '0');
        if (value > UINT32_MAX)
            return fm_fail_damaged(in->format, "a number is too large");
    }
    *number = (uint32_t)value;
    return FM_OK;
}

/* Steps from the header to `size` bytes of binary samples. */
static fm_status_t find_raster(parser *in, size_t size)
{
    skip_comment(in);
    if (remaining(in) <= size)
        return fm_fail_cut_off(in->format);
    if (!is_space(*in->next))
        return fm_fail_damaged(in->format, "no white space follows the header");
    /* A header written on Windows ends in two characters, and the size then tells so. */
    const bool windows = remaining(in) == size + 2 && in->next[0] == '\r' && in->next[1] == '\n';
    in->next += windows ? 2 : 1;
    return FM_OK;
}

/* Succeeds only if the rest of the file is long enough for the samples. */
static fm_status_t read_header(parser *in, bool binary, fm_decoding *decoding)
{
    uint32_t width = 0;
    uint32_t height = 0;
    FM_TRY(read_number(in, &width));
    FM_TRY(read_number(in, &height));
    FM_TRY(read_number(in, &in->white));
    if (in->white == 0 || in->white > UINT16_MAX)
        return fm_fail_damaged(in->format, "its white level is not from 1 to 65535");
    FM_TRY(fm_decoding_accept(decoding, width, height));
    const size_t samples = fm_product(fm_product(width, height), (size_t)in->channels);
    if (!binary)
        return remaining(in) / 2 < samples ? fm_fail_cut_off(in->format) : FM_OK;
    in->sample_size = in->white > UINT8_MAX ? 2 : 1;
    return find_raster(in, fm_product(samples, (size_t)in->sample_size));
}

/* The next sample, scaled to 8 bits. */
static fm_status_t read_sample(parser *in, uint8_t *sample)
{
    uint32_t value = fm_unpack(in->next, in->sample_size, true);
    in->next += in->sample_size;
    if (in->sample_size == 0)
        FM_TRY(read_number(in, &value));
    if (value > in->white)
        return fm_fail_damaged(in->format, "a sample is over its white level");
    *sample = (uint8_t)((value * UINT8_MAX + in->white / 2) / in->white);
    return FM_OK;
}

/* `scaled` has space for a row's samples. */
static fm_status_t read_rows(parser *in, uint8_t *scaled, fm_decoding *decoding)
{
    const size_t count = (size_t)decoding->stored_size.width * (size_t)in->channels;
    const bool as_stored = in->sample_size == 1 && in->white == UINT8_MAX;
    for (int y = 0; y < decoding->stored_size.height; y++) {
        for (size_t i = 0; !as_stored && i < count; i++)
            FM_TRY(read_sample(in, &scaled[i]));
        fm_decoding_put_row(decoding, as_stored ? in->next : scaled,
                            in->channels > 1 ? FM_PIXELS_RGB : FM_PIXELS_GRAY, y);
        in->next += as_stored ? count : 0;
    }
    return FM_OK;
}

fm_status_t fm_decode_pnm(fm_decoding *decoding)
{
    const uint8_t kind = decoding->bytes[1];
    const bool colour = kind == '3' || kind == '6';
    parser in = {.next = decoding->bytes + 2,
                 .end = decoding->bytes + decoding->size,
                 .format = colour ? "PPM" : "PGM",
                 .channels = colour ? 3 : 1};
    FM_TRY(read_header(&in, kind == '5' || kind == '6', decoding));
    FM_TRY(fm_decoding_allocate(decoding, decoding->stored_size, 1));
    uint8_t *scaled = fm_alloc((size_t)decoding->stored_size.width, (size_t)in.channels);
    const fm_status_t status = scaled ? read_rows(&in, scaled, decoding) : FM_ERROR_MEMORY;
    free(scaled);
    return status;
}
