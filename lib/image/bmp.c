/*
 * BMP, which no common library is dedicated to: a header of 40 bytes or more, perhaps masks or a
 * palette, and rows padded to 4 bytes. They run from the bottom up unless the height is negative.
 */
#include "image/decoding.h"

#include <stdlib.h>
#include <string.h>

/* Offsets in the file. */
enum { START = 10, HEADER = 14, WIDTH = 18, HEIGHT = 22, BITS = 28, COMPRESSION = 30, MASKS = 54 };
enum { SMALLEST_HEADER = 40, HEADER_WITH_ALPHA = 56, PLAIN = 0, WITH_MASKS = 3 };

typedef struct {
    uint32_t bits;
    uint32_t masks[4];      /* red, green, blue and alpha */
    const uint8_t *palette; /* of B, G, R and a spare byte; NULL for more than 8 bits */
    size_t colours;
} pixel_layout;

static uint32_t field(const fm_decoding *decoding, size_t offset, int size)
{
    return fm_unpack(decoding->bytes + offset, size, false);
}

static uint8_t under_mask(uint32_t pixel, uint32_t mask)
{
    return mask ? (uint8_t)(((uint64_t)(pixel & mask) * UINT8_MAX + mask / 2) / mask) : 0;
}

static void expand_row(const uint8_t *row, const pixel_layout *layout, size_t width, uint8_t *rgba)
{
    const uint32_t bits = layout->bits;
    for (size_t x = 0; x < width; x++) {
        uint32_t pixel = fm_unpack(row + x * bits / 8, (int)(bits + 7) / 8, false);
        if (layout->palette) {
            const size_t index = pixel >> (8 - bits - x * bits % 8) & ((1U << bits) - 1);
            pixel = index < layout->colours ? fm_unpack(layout->palette + 4 * index, 3, false) : 0;
        }
        for (int c = 0; c < 4; c++)
            *rgba++ = under_mask(pixel, layout->masks[c]);
    }
}

static fm_status_t read_layout(const fm_decoding *decoding, pixel_layout *layout)
{
    const uint32_t bits = field(decoding, BITS, 2), compression = field(decoding, COMPRESSION, 4);
    const size_t start = field(decoding, START, 4),
                 header_end = (size_t)HEADER + field(decoding, HEADER, 4);
    const bool known_depth = bits == 1 || bits == 4 || (bits > 0 && bits % 8 == 0 && bits <= 32);
    if (header_end < HEADER + SMALLEST_HEADER || !known_depth ||
        (compression != PLAIN && compression != WITH_MASKS))
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the BMP file is compressed, damaged or of a rare kind; export it as PNG");
    const size_t masks = compression == PLAIN ? 0 : header_end < HEADER + HEADER_WITH_ALPHA ? 3 : 4;
    if (start > decoding->size || start < FM_MAX(header_end, MASKS + 4 * masks))
        return fm_fail_cut_off("BMP");
    *layout = bits == 16 ? (pixel_layout){bits, {0x7C00, 0x03E0, 0x001F}}
                         : (pixel_layout){bits, {0xFF0000, 0x00FF00, 0x0000FF}};
    for (size_t c = 0; c < masks; c++)
        layout->masks[c] = field(decoding, MASKS + 4 * c, 4);
    layout->palette = bits <= 8 ? decoding->bytes + header_end : NULL;
    layout->colours = (start - header_end) / 4;
    return FM_OK;
}

/* Some writers declare alpha and leave all of it zero. Viewers show those files as opaque. */
static bool uses_alpha(const uint8_t *rows, size_t pitch, fm_size size, const pixel_layout *layout)
{
    const size_t bytes = layout->bits / 8;
    for (size_t y = 0; layout->masks[3] && !layout->palette && y < (size_t)size.height; y++)
        for (size_t x = 0; x < (size_t)size.width; x++)
            if (fm_unpack(rows + y * pitch + x * bytes, (int)bytes, false) & layout->masks[3])
                return true;
    return false;
}

fm_status_t fm_decode_bmp(fm_decoding *decoding)
{
    if (decoding->size < MASKS)
        return fm_fail_cut_off("BMP");
    pixel_layout layout;
    FM_TRY(read_layout(decoding, &layout));
    const int64_t signed_height = (int32_t)field(decoding, HEIGHT, 4);
    const size_t width = field(decoding, WIDTH, 4), height = (size_t)llabs(signed_height);
    FM_TRY(fm_decoding_accept(decoding, width, height));
    const size_t start = field(decoding, START, 4), pitch = (width * layout.bits + 31) / 32 * 4;
    if (fm_product(pitch, height) > decoding->size - start)
        return fm_fail_cut_off("BMP");
    FM_TRY(fm_decoding_allocate(decoding, decoding->stored_size, 1));
    if (uses_alpha(decoding->bytes + start, pitch, decoding->stored_size, &layout))
        decoding->alpha = FM_ALPHA_STRAIGHT;
    uint8_t *rgba = fm_alloc(width, 4);
    if (!rgba)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < height; row++) {
        expand_row(decoding->bytes + start + row * pitch, &layout, width, rgba);
        fm_decoding_put_row(decoding, rgba, FM_PIXELS_RGBA,
                            (int)(signed_height < 0 ? row : height - 1 - row));
    }
    free(rgba);
    return FM_OK;
}
