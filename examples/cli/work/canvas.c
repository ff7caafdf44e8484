#include "work/canvas.h"

#include "support/console.h"
#include "support/output.h"

#include <math.h>
#include <png.h>
#include <string.h>

_Static_assert(sizeof(colour) == 3, "libpng reads the pixels as RGB bytes");

/* A chunk, with its length and its CRC. It follows the file's signature and the header chunk. */
static const char MAKER[] = "\0\0\0\x13tEXtSoftware\0facemetric\x1D\x59\xC5\xA1";

enum { MAKER_OFFSET = 33, MAKER_BYTES = sizeof MAKER - 1 };

static uint8_t mean_of_square(const uint8_t *grey, size_t width, size_t height, size_t left,
                              size_t top, size_t side)
{
    size_t sum = 0;
    for (size_t y = top; y < top + side; y++)
        for (size_t x = left; x < left + side; x++)
            sum += grey[SMALLER(y, height - 1) * width + SMALLER(x, width - 1)];
    return (uint8_t)(sum / (side * side));
}

canvas canvas_from_image(arena *memory, const fm_image_t *image, size_t longest_side)
{
    const size_t width = fm_image_width(image);
    const size_t height = fm_image_height(image);
    const size_t factor = (LARGER(width, height) - 1) / longest_side + 1;
    canvas picture = {NULL, (width - 1) / factor + 1, (height - 1) / factor + 1};
    picture.pixels = arena_array(memory, picture.width * picture.height, sizeof(colour));
    SCRATCH(scratch);
    uint8_t *grey = arena_array(&scratch, width, height);
    fm_image_pixels(image, grey, width * height);
    for (size_t y = 0; y < picture.height; y++) {
        for (size_t x = 0; x < picture.width; x++) {
            const uint8_t value =
                mean_of_square(grey, width, height, x * factor, y * factor, factor);
            picture.pixels[y * picture.width + x] = (colour){value, value, value};
        }
    }
    return picture;
}

static size_t nearest_edge(double position, size_t size)
{
    return (size_t)fmin(fmax(round(position), 0), (double)size);
}

void canvas_fill(canvas *picture, double x, double y, double width, double height, colour paint)
{
    const size_t right = nearest_edge(x + width, picture->width);
    const size_t bottom = nearest_edge(y + height, picture->height);
    for (size_t row = nearest_edge(y, picture->height); row < bottom; row++)
        for (size_t column = nearest_edge(x, picture->width); column < right; column++)
            picture->pixels[row * picture->width + column] = paint;
}

bool canvas_encode(arena *memory, const canvas *picture, contents *png)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)picture->width,
        .height = (png_uint_32)picture->height,
        .format = PNG_FORMAT_RGB,
    };
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    char *bytes = arena_array(memory, size, 1);
    if (!png_image_write_to_memory(&image, bytes, &size, 0, picture->pixels, 0, NULL))
        return FAIL("cannot make a PNG: %s", image.message);
    *png = (contents){.bytes = bytes, .size = size};
    return true;
}

bool canvas_save(arena *memory, const canvas *picture, const char *path)
{
    contents png = {0};
    output out;
    TRY(canvas_encode(memory, picture, &png) && output_open(memory, path, &out));
    fwrite(png.bytes, 1, MAKER_OFFSET, out.file);
    fwrite(MAKER, 1, MAKER_BYTES, out.file);
    fwrite(png.bytes + MAKER_OFFSET, 1, png.size - MAKER_OFFSET, out.file);
    return output_close(&out, true);
}

bool is_drawing(const char *path)
{
    char start[MAKER_OFFSET + MAKER_BYTES] = {0};
    peek_file(path, start, sizeof start);
    return memcmp(start + MAKER_OFFSET, MAKER, MAKER_BYTES) == 0;
}
