/* What the decoders of picture files share. */
#ifndef FM_IMAGE_DECODING_H
#define FM_IMAGE_DECODING_H

#include "core/options.h"
#include "image/orientation.h"
#include "image/unpack.h"

#include <facemetric/image.h>

typedef struct fm_decoding fm_decoding;

/* What the fourth byte of a pixel is. Under premultiplied alpha, the colours are scaled by it. */
typedef enum { FM_ALPHA_NONE, FM_ALPHA_STRAIGHT, FM_ALPHA_PREMULTIPLIED } fm_alpha;

/*
 * A picture as it is stored: not yet upright, and perhaps larger than `image.max_side`. It is
 * decoded to grey. If a model then needs its colours, the same bytes are decoded `in_colour`.
 */
struct fm_decoding {
    const fm_options_t *options;
    const char *name; /* for warnings */
    const uint8_t *bytes;
    size_t size;
    fm_status_t (*decode)(fm_decoding *decoding);
    fm_pixel_format_t format; /* of a raw frame */
    ptrdiff_t stride;
    bool in_colour;

    fm_arena arena;      /* holds the planes alone; the caller frees it after a failure too */
    fm_plane planes[3];  /* one of grey, or red, green and blue */
    bool has_colour;     /* the bytes hold more than grey */
    bool has_chroma;     /* the grey plane is followed by JPEG's Cb and Cr */
    bool has_more_pages; /* or frames, which are not read */
    fm_alpha alpha;      /* set by the decoder, before it puts pixels */
    int reduction;       /* stored pixels per pixel of a plane, along a side */
    fm_size stored_size; /* set by fm_decoding_accept() */
    fm_size full_size;   /* the same in square pixels, under `image.pixel_aspect` */
    fm_size wanted_size; /* and that under `image.max_side` */
    fm_orientation orientation;
    size_t turned_as; /* the orientation tag of a turn that the decoder has made itself; or 0 */
};

static inline int fm_decoding_channels(const fm_decoding *decoding)
{
    return decoding->in_colour || decoding->has_chroma ? 3 : 1;
}

/* Whether a model may ask for the colours of what is now decoded to grey. */
static inline bool fm_decoding_keeps_colour(const fm_decoding *decoding)
{
    return !decoding->in_colour &&
           fm_option_flag(decoding->options, FM_KEY_IMAGE_COLOR, FM_WHOLE_MODEL);
}

fm_status_t fm_decode_bmp(fm_decoding *decoding);
fm_status_t fm_decode_heif(fm_decoding *decoding);
fm_status_t fm_decode_jpeg(fm_decoding *decoding);
fm_status_t fm_decode_png(fm_decoding *decoding);
fm_status_t fm_decode_pnm(fm_decoding *decoding);
fm_status_t fm_decode_tiff(fm_decoding *decoding);
fm_status_t fm_decode_webp(fm_decoding *decoding);

/* For a frame whose size has been accepted. It cuts `size` down to the bytes that the frame has. */
fm_status_t fm_decode_frame(fm_decoding *decoding);

/* FM_ERROR_ARGUMENT for a value that is no format. */
fm_status_t fm_check_pixel_format(fm_pixel_format_t format);

/* A `limit.*` option. Bytes that have been decoded once are within all limits. */
size_t fm_decoding_limit(const fm_decoding *decoding, fm_key key);

/* FM_ERROR_LIMIT if `amount` is beyond that option. */
fm_status_t fm_decoding_check_limit(const fm_decoding *decoding, fm_key key, size_t amount,
                                    const char *unit);

/* Checks the size that a header claims against the limits. Comes before any allocation. */
fm_status_t fm_decoding_accept(fm_decoding *decoding, size_t stored_width, size_t stored_height);

/*
 * Allocates the planes. `size` is the one that the decoder reports it will write, which need not be
 * the one that it was asked for.
 */
fm_status_t fm_decoding_allocate(fm_decoding *decoding, fm_size size, int reduction);

/* Where a run of pixels goes: to every `step`th column of a row, from `left` to the edge. */
typedef struct {
    int left, y, step;
} fm_pixel_run;

/*
 * Writes grey or RGB pixels into the planes; or BGR, in a step of 1. Pixels with alpha are laid
 * over mid-grey, so that what a viewer hides is hidden here too.
 */
void fm_decoding_put(fm_decoding *decoding, const uint8_t *pixels, fm_pixel_format_t format,
                     fm_pixel_run run);

static inline void fm_decoding_put_row(fm_decoding *decoding, const uint8_t *pixels,
                                       fm_pixel_format_t format, int y)
{
    fm_decoding_put(decoding, pixels, format, (fm_pixel_run){0, y, 1});
}

/* Allocates the planes, and fills them from a library's whole picture. */
fm_status_t fm_decoding_put_all(fm_decoding *decoding, const uint8_t *pixels, fm_size size,
                                ptrdiff_t stride, fm_pixel_format_t format);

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

#endif
