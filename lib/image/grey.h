/* Colour to grey. Every container goes through here, so that all give the same picture. */
#ifndef FM_IMAGE_GREY_H
#define FM_IMAGE_GREY_H

#include <facemetric/image.h>

/* ITU-R BT.601 luma of gamma-coded values, with JPEG's weights and rounding. */
static inline uint8_t fm_luma(uint32_t red, uint32_t green, uint32_t blue)
{
    return (uint8_t)((19595 * red + 38470 * green + 7471 * blue + (1 << 15)) >> 16);
}

/* These take the formats of one plane, which are those up to FM_PIXELS_YUYV_VIDEO. */
size_t fm_pixel_size(fm_pixel_format_t format);
void fm_grey_row(const uint8_t *pixels, fm_pixel_format_t format, uint8_t *grey, size_t width);

#endif
