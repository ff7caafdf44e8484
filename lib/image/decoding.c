#include "image/decoding.h"

#include "image/grey.h"
#include "kernels/loops.h"

#include <limits.h>
#include <stdio.h>

enum { BACKGROUND = 128 };

size_t fm_decoding_limit(const fm_decoding *decoding, fm_key key)
{
    return decoding->in_colour ? SIZE_MAX : fm_option_count(decoding->options, key, FM_WHOLE_MODEL);
}

fm_status_t fm_decoding_check_limit(const fm_decoding *decoding, fm_key key, size_t amount,
                                    const char *unit)
{
    const size_t limit = fm_decoding_limit(decoding, key);
    if (amount > limit)
        return FM_FAIL(FM_ERROR_LIMIT, "%zu %s are more than the limit of %zu; raise `%s`", amount,
                       unit, limit, fm_key_describe(key)->name);
    return FM_OK;
}

static int shrink_side(uint64_t side, uint64_t longest, uint64_t max_side)
{
    if (max_side == 0 || longest <= max_side)
        return (int)side;
    return (int)FM_MAX((side * max_side + longest / 2) / longest, 1);
}

/* A side never shrinks. One that is beyond every limit stays so. */
static size_t stretch_side(size_t side, double factor)
{
    return factor > 1 && side <= INT_MAX ? (size_t)((double)side * factor + 0.5) : side;
}

fm_status_t fm_decoding_accept(fm_decoding *decoding, size_t stored_width, size_t stored_height)
{
    if (decoding->in_colour)
        return FM_OK;
    const double aspect =
        fm_option_number(decoding->options, FM_KEY_IMAGE_PIXEL_ASPECT, FM_WHOLE_MODEL);
    const size_t width = stretch_side(stored_width, aspect);
    const size_t height = stretch_side(stored_height, 1 / aspect);
    if (width == 0 || height == 0)
        return FM_FAIL(FM_ERROR_FORMAT, "a picture of %zu x %zu pixels is empty", width, height);
    const size_t longest = FM_MAX(width, height);
    fm_status_t status =
        fm_decoding_check_limit(decoding, FM_KEY_LIMIT_PIXELS, fm_product(width, height), "pixels");
    if (status == FM_OK)
        status =
            fm_decoding_check_limit(decoding, FM_KEY_LIMIT_SIDE, longest, "pixels along a side");
    if (status != FM_OK) {
        char claim[FM_WARNING_SIZE];
        snprintf(claim, sizeof claim, "the picture is %zu x %zu", width, height);
        return fm_error_context(status, claim);
    }
    const size_t max_side =
        fm_option_count(decoding->options, FM_KEY_IMAGE_MAX_SIDE, FM_WHOLE_MODEL);
    decoding->stored_size = (fm_size){(int)stored_width, (int)stored_height};
    decoding->full_size = (fm_size){(int)width, (int)height};
    decoding->wanted_size =
        (fm_size){shrink_side(width, longest, max_side), shrink_side(height, longest, max_side)};
    return FM_OK;
}

fm_status_t fm_decoding_allocate(fm_decoding *decoding, fm_size size, int reduction)
{
    fm_arena_free(&decoding->arena);
    decoding->reduction = reduction;
    decoding->has_chroma = false;
    for (int c = 0; c < fm_decoding_channels(decoding); c++)
        decoding->planes[c] = fm_plane_new(&decoding->arena, size.width, size.height);
    return decoding->arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

static void put_colours(const fm_plane planes[3], const uint8_t *pixels, fm_pixel_format_t format,
                        fm_pixel_run run)
{
    const size_t size = fm_pixel_size(format);
    const bool reversed = format == FM_PIXELS_BGR || format == FM_PIXELS_BGRA;
    if (size > 1 && run.step == 1) {
        fm_loops()->deinterleave(pixels, size, planes->width - run.left,
                                 fm_plane_row(planes[reversed ? 2 : 0], run.y) + run.left,
                                 fm_plane_row(planes[1], run.y) + run.left,
                                 fm_plane_row(planes[reversed ? 0 : 2], run.y) + run.left);
        return;
    }
    for (int c = 0; c < 3; c++) {
        const uint8_t *next = pixels + (size == 1 ? 0 : reversed ? 2 - c : c);
        uint8_t *row = fm_plane_row(planes[c], run.y);
        for (int x = run.left, width = planes[c].width; x < width; x += run.step, next += size)
            row[x] = *next;
    }
}

static bool is_opaque(const uint8_t *pixels, fm_pixel_run run, int width)
{
    uint8_t least = UINT8_MAX;
    for (int x = run.left; x < width; x += run.step, pixels += 4)
        least &= pixels[3];
    return least == UINT8_MAX;
}

/* A premultiplied colour cannot exceed its alpha. Where it does, the excess is a hidden picture. */
static uint8_t over_background(uint32_t colour, uint32_t alpha, fm_alpha kind)
{
    const uint32_t own =
        kind == FM_ALPHA_STRAIGHT ? colour * alpha : FM_MIN(colour, alpha) * UINT8_MAX;
    return (uint8_t)((own + BACKGROUND * (UINT8_MAX - alpha) + UINT8_MAX / 2) / UINT8_MAX);
}

static void put_over_background(const fm_decoding *decoding, const uint8_t *pixels,
                                fm_pixel_format_t format, fm_pixel_run run)
{
    const bool reversed = format == FM_PIXELS_BGRA;
    const fm_plane *planes = decoding->planes;
    for (int x = run.left; x < planes->width; x += run.step, pixels += 4) {
        uint8_t rgb[3];
        for (int c = 0; c < 3; c++)
            rgb[c] = over_background(pixels[reversed ? 2 - c : c], pixels[3], decoding->alpha);
        if (!decoding->in_colour)
            rgb[0] = fm_luma(rgb[0], rgb[1], rgb[2]);
        for (int c = 0; c < fm_decoding_channels(decoding); c++)
            fm_plane_row(planes[c], run.y)[x] = rgb[c];
    }
}

void fm_decoding_put(fm_decoding *decoding, const uint8_t *pixels, fm_pixel_format_t format,
                     fm_pixel_run run)
{
    const fm_plane grey = decoding->planes[0];
    const size_t size = fm_pixel_size(format);
    uint8_t *row = fm_plane_row(grey, run.y);
    decoding->has_colour |= size > 1;
    if (decoding->alpha != FM_ALPHA_NONE && !is_opaque(pixels, run, grey.width))
        put_over_background(decoding, pixels, format, run);
    else if (decoding->in_colour)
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
