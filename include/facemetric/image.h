/**
 * @file
 * Pictures: upright, of 8 bits a channel, and optionally marked with where the face is.
 *
 * A picture is decoded to grey. One in colour also keeps the bytes that it came from, unless
 * `image.color` is false, and decodes its colours when a model first needs them.
 *
 * Coordinates are in pixels of the upright picture, from its top left corner: the first pixel
 * covers 0 to 1, and its centre is (0.5, 0.5). "Right" and "left" are the person's own. A
 * picture that `image.max_side` has shrunk, or `image.pixel_aspect` has stretched, is simply the
 * new picture, in every coordinate.
 *
 * Threads: share it freely once it is built, that is, while nobody calls `fm_image_set_*`.
 */
#ifndef FACEMETRIC_IMAGE_H
#define FACEMETRIC_IMAGE_H

#include <facemetric/options.h>

FM_BEGIN_DECLS

/** A picture. */
typedef struct fm_image fm_image_t;

/** The number of points in a full set of landmarks. fm_landmark_name() gives their order. */
#define FM_LANDMARK_COUNT 28

/**
 * Layouts of raw pixels, with 8 bits a channel, named in the order of their bytes. YUV is that of
 * BT.601, with luma from 0 to 255 or, for `_VIDEO`, from 16 to 235 as most cameras send it.
 *
 * In NV12, NV21 and I420 the stride is the luma plane's, and each further plane starts where the
 * last row's stride ends. The rows of I420's chroma have half that stride, rounded up, and
 * the others' at least an even width. So where a decoder pads its planes with rows, give the padded
 * height. A negative stride turns every plane over.
 */
typedef enum fm_pixel_format {
    FM_PIXELS_GRAY = 0,        /**< Also the luma plane alone of NV12, NV21 or I420. */
    FM_PIXELS_RGB = 1,         /**< Three bytes a pixel. */
    FM_PIXELS_BGR = 2,         /**< As OpenCV has them. */
    FM_PIXELS_RGBA = 3,        /**< The fourth byte is ignored; see FM_PIXELS_RGB_ALPHA. */
    FM_PIXELS_BGRA = 4,        /**< Likewise; see FM_PIXELS_BGR_ALPHA. */
    FM_PIXELS_LUMA_VIDEO = 5,  /**< A luma plane alone, in the video range. */
    FM_PIXELS_YUYV = 6,        /**< Two bytes a pixel. */
    FM_PIXELS_YUYV_VIDEO = 7,  /**< The same in the video range. */
    FM_PIXELS_NV12 = 8,        /**< A plane of luma, and one with U and V for each 2 x 2 pixels. */
    FM_PIXELS_NV12_VIDEO = 9,  /**< The same in the video range. */
    FM_PIXELS_NV21 = 10,       /**< As NV12, with V before U. */
    FM_PIXELS_NV21_VIDEO = 11, /**< The same in the video range. */
    FM_PIXELS_I420 = 12,       /**< A plane of luma, and then one of U and one of V. */
    FM_PIXELS_I420_VIDEO = 13, /**< The same in the video range. */
    FM_PIXELS_RGB_ALPHA = 14,  /**< With alpha, not premultiplied. It is laid over mid-grey. */
    FM_PIXELS_BGR_ALPHA = 15   /**< Likewise, as OpenCV has a cut-out. */
} fm_pixel_format_t;

/**
 * Reads a JPEG, PNG, BMP, PGM or PPM file, told by its content, and applies its EXIF orientation.
 * HEIC, AVIF, WebP and TIFF are read where their libraries are, and else FM_ERROR_UNSUPPORTED.
 * Transparent pixels are laid over mid-grey. Of several pages or frames, the first is read.
 * Damage that still leaves a picture gives a warning; a file that is cut off, FM_ERROR_FORMAT.
 *
 * @param path    The file.
 * @param options Optional: `limit.*` and `image.*`.
 * @param image   Receives the handle.
 */
FM_API fm_status_t fm_image_load(const char *path, const fm_options_t *options, fm_image_t **image);

/** As fm_image_load(), from the bytes of such a file. */
FM_API fm_status_t fm_image_load_memory(const void *bytes, size_t size, const fm_options_t *options,
                                        fm_image_t **image);

/**
 * Copies raw pixels.
 *
 * @param pixels  The start of the buffer.
 * @param size    Its bytes; FM_ERROR_BUFFER if the rows do not fit into them.
 * @param width   In pixels.
 * @param height  In pixels.
 * @param stride  Bytes from one row to the next; 0 for packed rows. A negative stride says that
 *                the buffer starts with the bottom row.
 * @param format  The layout of a pixel.
 * @param options Optional: `limit.*` and `image.*`, such as `image.orientation`.
 * @param image   Receives the handle.
 */
FM_API fm_status_t fm_image_create(const void *pixels, size_t size, size_t width, size_t height,
                                   ptrdiff_t stride, fm_pixel_format_t format,
                                   const fm_options_t *options, fm_image_t **image);

/** Frees the picture. */
FM_API void fm_image_destroy(fm_image_t *image);

/** The upright picture's width in pixels. */
FM_API size_t fm_image_width(const fm_image_t *image);

/** The upright picture's height in pixels. */
FM_API size_t fm_image_height(const fm_image_t *image);

/** Copies out the width x height grey values, row by row. */
FM_API fm_status_t fm_image_pixels(const fm_image_t *image, uint8_t *pixels, size_t capacity);

/**
 * Says where the face is, so that no detector runs. The library fills in the missing points.
 * It replaces any earlier box or points. When the face is used, left and right are put right with a
 * warning where they are swapped, and points that form no face are FM_ERROR_ARGUMENT.
 *
 * @param image       The picture.
 * @param points      The x and y of each point. Optional when there are none.
 * @param point_count 2: the centres of the right and the left eye. 5: those, the nose's tip, and
 *                    the right and left corners of the mouth. FM_LANDMARK_COUNT: all of them.
 *                    0: forget the face.
 */
FM_API fm_status_t fm_image_set_landmarks(fm_image_t *image, const float *points,
                                          size_t point_count);

/** As fm_image_set_landmarks(), from a detector's box, about brows to chin and cheek to cheek. */
FM_API fm_status_t fm_image_set_box(fm_image_t *image, float x, float y, float width, float height);

/** The name of a landmark, such as "right_eye_outer", as a static string; NULL after the last. */
FM_API const char *fm_landmark_name(size_t index);

FM_END_DECLS

#endif
