/*
 * Raw frames. A YUV frame has a luma for each pixel, and one pair of chroma (U, V) for two
 * neighbours in a row, or for 2 x 2. Its colours are those of ITU-R BT.601:
 *
 *     R = Y + 1.402 V        G = Y - 0.344 U - 0.714 V        B = Y + 1.772 U
 *
 * with U and V about 128. In the video range they span 224 levels, and the luma 219.
 */
#include "image/decoding.h"
#include "image/grey.h"

typedef enum { NO_CHROMA, WITHIN_ROWS, UV_PLANE, VU_PLANE, TWO_PLANES } chroma_layout;

static const struct {
    fm_pixel_format_t rows; /* the format of the first plane */
    chroma_layout chroma;
    fm_alpha alpha;
} FORMATS[] = {
    [FM_PIXELS_GRAY] = {FM_PIXELS_GRAY},
    [FM_PIXELS_RGB] = {FM_PIXELS_RGB},
    [FM_PIXELS_BGR] = {FM_PIXELS_BGR},
    [FM_PIXELS_RGBA] = {FM_PIXELS_RGBA},
    [FM_PIXELS_BGRA] = {FM_PIXELS_BGRA},
    [FM_PIXELS_LUMA_VIDEO] = {FM_PIXELS_LUMA_VIDEO},
    [FM_PIXELS_YUYV] = {FM_PIXELS_YUYV, WITHIN_ROWS},
    [FM_PIXELS_YUYV_VIDEO] = {FM_PIXELS_YUYV_VIDEO, WITHIN_ROWS},
    [FM_PIXELS_NV12] = {FM_PIXELS_GRAY, UV_PLANE},
    [FM_PIXELS_NV12_VIDEO] = {FM_PIXELS_LUMA_VIDEO, UV_PLANE},
    [FM_PIXELS_NV21] = {FM_PIXELS_GRAY, VU_PLANE},
    [FM_PIXELS_NV21_VIDEO] = {FM_PIXELS_LUMA_VIDEO, VU_PLANE},
    [FM_PIXELS_I420] = {FM_PIXELS_GRAY, TWO_PLANES},
    [FM_PIXELS_I420_VIDEO] = {FM_PIXELS_LUMA_VIDEO, TWO_PLANES},
    [FM_PIXELS_RGB_ALPHA] = {FM_PIXELS_RGBA, NO_CHROMA, FM_ALPHA_STRAIGHT},
    [FM_PIXELS_BGR_ALPHA] = {FM_PIXELS_BGRA, NO_CHROMA, FM_ALPHA_STRAIGHT},
};

/* Offsets and steps in the buffer, in bytes. */
typedef struct {
    size_t pitch, size;
    size_t u, v, chroma_step, chroma_pitch;
} geometry;

fm_status_t fm_check_pixel_format(fm_pixel_format_t format)
{
    if ((size_t)format >= FM_COUNT_OF(FORMATS))
        return FM_FAIL(FM_ERROR_ARGUMENT, "%d is no fm_pixel_format_t", (int)format);
    return FM_OK;
}

/* The first plane is known to fit into memory, so nothing here overflows. */
static void add_chroma_planes(geometry *frame, chroma_layout layout, size_t width, size_t height)
{
    const size_t columns = (width + 1) / 2, rows = (height + 1) / 2, start = frame->pitch * height;
    frame->chroma_step = layout == TWO_PLANES ? 1 : 2;
    frame->chroma_pitch =
        layout == TWO_PLANES ? (frame->pitch + 1) / 2 : FM_MAX(frame->pitch, 2 * columns);
    frame->u = start + (layout == VU_PLANE);
    frame->v = start + (layout == TWO_PLANES ? frame->chroma_pitch * rows : layout == UV_PLANE);
    frame->size = FM_MAX(frame->u, frame->v) + (rows - 1) * frame->chroma_pitch +
                  (columns - 1) * frame->chroma_step + 1;
}

static fm_status_t measure(const fm_decoding *decoding, geometry *frame)
{
    const size_t width = (size_t)decoding->stored_size.width;
    const size_t height = (size_t)decoding->stored_size.height;
    const size_t row_size = width * fm_pixel_size(FORMATS[decoding->format].rows);
    const ptrdiff_t stride = decoding->stride;
    const size_t magnitude = stride < 0 ? 0 - (size_t)stride : (size_t)stride;
    const size_t pitch = stride == 0 ? row_size : magnitude;
    if (pitch < row_size)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a stride of %td is less than the %zu bytes of a row",
                       stride, row_size);
    if (decoding->size < row_size || decoding->size - row_size < fm_product(height - 1, pitch))
        return FM_FAIL(FM_ERROR_BUFFER, "%zu rows of %zu bytes, %zu apart, do not fit %zu bytes",
                       height, row_size, pitch, decoding->size);
    *frame = (geometry){pitch, (height - 1) * pitch + row_size, 1, 3, 4, pitch};
    const chroma_layout chroma = FORMATS[decoding->format].chroma;
    if (chroma <= WITHIN_ROWS)
        return FM_OK;
    if (pitch <= decoding->size)
        add_chroma_planes(frame, chroma, width, height);
    if (pitch > decoding->size || frame->size > decoding->size)
        return FM_FAIL(FM_ERROR_BUFFER,
                       "the planes of colour after %zu rows of luma do not fit %zu bytes; give the "
                       "whole frame",
                       height, decoding->size);
    return FM_OK;
}

static uint8_t add_level(int luma, float change)
{
    return (uint8_t)FM_CLAMP((float)luma + change + 0.5F, 0, UINT8_MAX);
}

/* The red plane's row holds the luma. The last pixel of an odd row of YUYV has no V of its own. */
static void add_chroma(const fm_decoding *decoding, geometry frame, size_t stored_row, int y)
{
    const fm_pixel_format_t rows = FORMATS[decoding->format].rows;
    const bool within = FORMATS[decoding->format].chroma == WITHIN_ROWS;
    const float gain = rows == FM_PIXELS_GRAY || rows == FM_PIXELS_YUYV ? 1 : 255.0F / 224;
    const uint8_t *chroma =
        decoding->bytes + (within ? stored_row : stored_row / 2) * frame.chroma_pitch;
    uint8_t *red = fm_plane_row(decoding->planes[0], y);
    uint8_t *green = fm_plane_row(decoding->planes[1], y);
    uint8_t *blue = fm_plane_row(decoding->planes[2], y);
    const int width = decoding->stored_size.width, last_pair = (width - 1 - within) / 2;
    for (int x = 0; x < width; x++) {
        const size_t at = (size_t)FM_MIN(x / 2, last_pair) * frame.chroma_step;
        const float u = gain * (float)(chroma[frame.u + at] - 128);
        const float v = gain * (float)(chroma[frame.v + at] - 128);
        const int luma = red[x];
        red[x] = add_level(luma, 1.402F * v);
        green[x] = add_level(luma, -0.344136F * u - 0.714136F * v);
        blue[x] = add_level(luma, 1.772F * u);
    }
}

fm_status_t fm_decode_frame(fm_decoding *decoding)
{
    geometry frame;
    FM_TRY(measure(decoding, &frame));
    FM_TRY(fm_decoding_allocate(decoding, decoding->stored_size, 1));
    const fm_size size = decoding->stored_size;
    const fm_pixel_format_t rows = FORMATS[decoding->format].rows;
    const chroma_layout chroma = FORMATS[decoding->format].chroma;
    decoding->size = frame.size;
    decoding->alpha = FORMATS[decoding->format].alpha;
    decoding->has_colour = chroma > WITHIN_ROWS || (chroma == WITHIN_ROWS && size.width > 1);
    for (int y = 0; y < size.height; y++) {
        const size_t stored_row = (size_t)(decoding->stride < 0 ? size.height - 1 - y : y);
        const uint8_t *pixels = decoding->bytes + stored_row * frame.pitch;
        if (chroma == NO_CHROMA) {
            fm_decoding_put_row(decoding, pixels, rows, y);
            continue;
        }
        fm_grey_row(pixels, rows, fm_plane_row(decoding->planes[0], y), (size_t)size.width);
        if (decoding->in_colour)
            add_chroma(decoding, frame, stored_row, y);
    }
    return FM_OK;
}
