#include "image/grey.h"

#include "core/status.h"

#include <string.h>

enum { VIDEO_BLACK = 16, VIDEO_WHITE = 235 };

size_t fm_pixel_size(fm_pixel_format_t format)
{
    static const size_t SIZES[] = {
        [FM_PIXELS_GRAY] = 1, [FM_PIXELS_RGB] = 3,        [FM_PIXELS_BGR] = 3,
        [FM_PIXELS_RGBA] = 4, [FM_PIXELS_BGRA] = 4,       [FM_PIXELS_LUMA_VIDEO] = 1,
        [FM_PIXELS_YUYV] = 2, [FM_PIXELS_YUYV_VIDEO] = 2,
    };
    return SIZES[format];
}

/* Red is byte 0 or 2 of a pixel, and blue the other. */
static inline void from_colour(const uint8_t *restrict pixels, size_t size, size_t red,
                               uint8_t *restrict grey, size_t width)
{
    for (size_t x = 0; x < width; x++, pixels += size)
        grey[x] = fm_luma(pixels[red], pixels[1], pixels[2 - red]);
}

static void from_yuyv(const uint8_t *restrict pixels, uint8_t *restrict grey, size_t width)
{
    for (size_t x = 0; x < width; x++)
        grey[x] = pixels[2 * x];
}

static void widen_video_range(uint8_t *grey, size_t width)
{
    const uint16_t range = VIDEO_WHITE - VIDEO_BLACK;
    for (size_t x = 0; x < width; x++) {
        const uint8_t level = (uint8_t)(FM_CLAMP(grey[x], VIDEO_BLACK, VIDEO_WHITE) - VIDEO_BLACK);
        grey[x] = (uint8_t)((uint16_t)(level * UINT8_MAX + range / 2) / range);
    }
}

/* Each case passes constants, so that the compiler makes a loop for that layout. */
void fm_grey_row(const uint8_t *pixels, fm_pixel_format_t format, uint8_t *grey, size_t width)
{
    switch (format) {
    case FM_PIXELS_GRAY:
    case FM_PIXELS_LUMA_VIDEO:
        memcpy(grey, pixels, width);
        break;
    case FM_PIXELS_RGB:
        from_colour(pixels, 3, 0, grey, width);
        break;
    case FM_PIXELS_BGR:
        from_colour(pixels, 3, 2, grey, width);
        break;
    case FM_PIXELS_RGBA:
        from_colour(pixels, 4, 0, grey, width);
        break;
    case FM_PIXELS_BGRA:
        from_colour(pixels, 4, 2, grey, width);
        break;
    default:
        from_yuyv(pixels, grey, width);
    }
    if (format == FM_PIXELS_LUMA_VIDEO || format == FM_PIXELS_YUYV_VIDEO)
        widen_video_range(grey, width);
}
