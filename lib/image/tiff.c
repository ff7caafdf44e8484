/* TIFF by libtiff: the first page that is no preview, through its RGBA interface. */
#include "core/library.h"
#include "core/text.h"
#include "image/decoding.h"

#include <stdlib.h>
#include <string.h>

static const char PURPOSE[] = "TIFF files", PACKAGE[] = "libtiff-dev";

#ifdef FM_HAVE_TIFF
#include <tiffio.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(TIFFOpenOptionsAlloc) X(TIFFOpenOptionsFree) X(TIFFOpenOptionsSetErrorHandlerExtR) \
    X(TIFFOpenOptionsSetWarningHandlerExtR) X(TIFFOpenOptionsSetMaxSingleMemAlloc) \
    X(TIFFClientOpenExt) X(TIFFClose) X(TIFFGetField) X(TIFFGetFieldDefaulted) X(TIFFReadDirectory) \
    X(TIFFSetSubDirectory) X(TIFFLastDirectory) X(TIFFRGBAImageBegin) X(TIFFRGBAImageGet) \
    X(TIFFRGBAImageEnd)
static struct { FUNCTIONS(FM_POINTER_TO) } api;
/* clang-format on */

static fm_library library = FM_LIBRARY("libtiff.so.6", FUNCTIONS, api, PURPOSE, PACKAGE);

enum {
    MOST_BYTES_A_PIXEL = 8,
    LEAST_ALLOWANCE = 1 << 24,
    MOST_PREVIEWS = 8,
    LONGEST_REASON = 1024
};

typedef struct {
    fm_decoding *decoding;
    uint64_t position;
    char reason[FM_WARNING_SIZE]; /* the first error */
} reader;

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t wanted)
{
    reader *in = handle;
    const size_t start = (size_t)FM_MIN(in->position, in->decoding->size);
    const size_t count = FM_MIN((size_t)wanted, in->decoding->size - start);
    memcpy(bytes, in->decoding->bytes + start, count);
    in->position += count;
    return (tmsize_t)count;
}

static toff_t size_of(thandle_t handle)
{
    return ((const reader *)handle)->decoding->size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    reader *in = handle;
    return in->position = offset + (whence == SEEK_CUR   ? in->position
                                    : whence == SEEK_END ? size_of(in)
                                                         : 0);
}

/* Without this, libtiff 4.5.0 refuses uncompressed tiles that are no multiple of 1,024 bytes. */
static int lend_bytes(thandle_t handle, void **bytes, toff_t *size)
{
    *bytes = (void *)((const reader *)handle)->decoding->bytes;
    *size = size_of(handle);
    return true;
}

static int do_not_close(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* `handle` is NULL for warnings, which are mostly about private tags. */
static int on_message(TIFF *file, void *handle, const char *module, const char *format,
                      va_list arguments)
{
    (void)file, (void)module;
    reader *in = handle;
    if (in && !in->reason[0])
        fm_format_list(in->reason, sizeof in->reason, format, arguments);
    return true;
}

static fm_status_t fail(const reader *in)
{
    return FM_FAIL(FM_ERROR_FORMAT,
                   "the TIFF file is cut off, damaged or of a rare kind (%s); export it again",
                   in->reason);
}

static bool is_preview(TIFF *file)
{
    uint32_t kind = 0;
    api.TIFFGetField(file, TIFFTAG_SUBFILETYPE, &kind);
    return kind & FILETYPE_REDUCEDIMAGE;
}

/* The full picture follows its preview, or is that one's child. */
static bool leave_preview(TIFF *file)
{
    uint16_t count = 0;
    const uint64_t *children = NULL;
    if (!api.TIFFLastDirectory(file))
        return api.TIFFReadDirectory(file);
    return api.TIFFGetField(file, TIFFTAG_SUBIFD, &count, &children) && count > 0 &&
           api.TIFFSetSubDirectory(file, children[0]);
}

/* A camera's raw file is a TIFF too, with previews and then the sensor's values. */
static fm_status_t find_page(TIFF *file)
{
    enum { LINEAR_RAW = 34892 };
    for (int previews = 0; previews < MOST_PREVIEWS && is_preview(file) && leave_preview(file);)
        previews++;
    uint16_t photometric = 0;
    api.TIFFGetField(file, TIFFTAG_PHOTOMETRIC, &photometric);
    if (is_preview(file) || photometric == PHOTOMETRIC_CFA || photometric == LINEAR_RAW)
        return FM_FAIL(FM_ERROR_FORMAT, "a camera's raw file is not read; export it as JPEG");
    return FM_OK;
}

static uint32_t high_byte(const uint8_t *sample, size_t bytes)
{
    uint16_t wide = 0;
    memcpy(&wide, sample, bytes);
    return bytes == 1 ? *sample : wide >> 8;
}

/*
 * Expands grey or indexed samples of 8 or 16 bits. libtiff's own routines drop their alpha, and in
 * 4.5.0 they skip the unused part of a tile in bytes where they should skip pixels.
 */
static void put_levels(TIFFRGBAImage *image, uint32_t *out, uint32_t left, uint32_t top,
                       uint32_t width, uint32_t height, int32_t skip_in, int32_t skip_out,
                       unsigned char *in)
{
    (void)left, (void)top;
    const size_t bytes = image->bitspersample / 8;
    const ptrdiff_t step = (ptrdiff_t)(bytes * image->samplesperpixel);
    uint32_t *const *colours = image->PALmap ? image->PALmap : image->BWmap;
    for (uint32_t y = 0; y < height; y++) {
        const unsigned char *next = in + y * ((ptrdiff_t)width + skip_in) * step;
        uint32_t *row = out + y * ((ptrdiff_t)width + skip_out);
        for (uint32_t x = 0; x < width; x++, next += step) {
            const uint32_t alpha = image->samplesperpixel > 1 ? high_byte(next + bytes, bytes) : 0;
            row[x] = (*colours[high_byte(next, bytes)] & 0xFFFFFF) | alpha << 24;
        }
    }
}

static bool has_levels(const TIFFRGBAImage *image)
{
    return image->isContig && (image->PALmap || image->BWmap) && image->bitspersample >= 8;
}

/* Of the rest, libtiff passes on the alpha of RGB, and of grey in separate planes. */
static bool keeps_alpha(const TIFFRGBAImage *image)
{
    return image->photometric == PHOTOMETRIC_RGB ||
           (image->photometric <= PHOTOMETRIC_MINISBLACK && !image->isContig);
}

/* An extra sample without a stated meaning is alpha to most viewers, unless it is mere padding. */
static fm_alpha kind_of_alpha(const TIFFRGBAImage *image, const uint32_t *pixels, size_t count)
{
    uint16_t extras = 0;
    const uint16_t *meanings = NULL;
    if (!api.TIFFGetFieldDefaulted(image->tif, TIFFTAG_EXTRASAMPLES, &extras, &meanings) ||
        extras == 0)
        return FM_ALPHA_NONE;
    if (*meanings == EXTRASAMPLE_UNSPECIFIED) {
        for (size_t i = 0; i < count; i++)
            if (TIFFGetA(pixels[i]))
                return FM_ALPHA_STRAIGHT;
        return FM_ALPHA_NONE;
    }
    return *meanings == EXTRASAMPLE_UNASSALPHA && has_levels(image) ? FM_ALPHA_STRAIGHT
                                                                    : FM_ALPHA_PREMULTIPLIED;
}

/* Asked for in the file's own orientation, the rows come as they are stored. */
static fm_status_t read_pixels(const reader *in, TIFFRGBAImage *image)
{
    fm_decoding *decoding = in->decoding;
    if (has_levels(image))
        image->put.contig = put_levels;
    else if (image->alpha && !keeps_alpha(image))
        return FM_FAIL(FM_ERROR_FORMAT,
                       "the TIFF file has transparency of a rare kind; export it as PNG");
    image->req_orientation = image->orientation;
    decoding->orientation = fm_orientation_of_tag(image->orientation);
    const size_t count = (size_t)image->width * image->height;
    uint32_t *pixels = fm_alloc(count, sizeof *pixels);
    if (!pixels)
        return FM_ERROR_MEMORY;
    fm_status_t status =
        api.TIFFRGBAImageGet(image, pixels, image->width, image->height) ? FM_OK : fail(in);
    decoding->alpha = kind_of_alpha(image, pixels, count);
    if (status == FM_OK)
        status = fm_decoding_put_all(decoding, (const uint8_t *)pixels, decoding->stored_size,
                                     (ptrdiff_t)(image->width * sizeof *pixels), FM_PIXELS_RGBA);
    free(pixels);
    return status;
}

static fm_status_t read_file(reader *in, TIFF *file)
{
    FM_TRY(find_page(file));
    uint32_t width = 0, height = 0;
    api.TIFFGetField(file, TIFFTAG_IMAGEWIDTH, &width);
    api.TIFFGetField(file, TIFFTAG_IMAGELENGTH, &height);
    FM_TRY(fm_decoding_accept(in->decoding, width, height));
    in->decoding->has_more_pages = !api.TIFFLastDirectory(file);
    char reason[LONGEST_REASON] = "";
    TIFFRGBAImage image;
    if (!api.TIFFRGBAImageBegin(&image, file, true, reason)) {
        fm_format(in->reason, sizeof in->reason, "%.200s", reason);
        return fail(in);
    }
    const fm_status_t status = read_pixels(in, &image);
    api.TIFFRGBAImageEnd(&image);
    return status;
}

fm_status_t fm_decode_tiff(fm_decoding *decoding)
{
    FM_TRY(fm_library_load(&library));
    reader in = {decoding};
    TIFFOpenOptions *options = api.TIFFOpenOptionsAlloc();
    if (!options)
        return FM_FAIL(FM_ERROR_MEMORY, "out of memory while decoding the TIFF file");
    const size_t most =
        fm_product(fm_decoding_limit(decoding, FM_KEY_LIMIT_PIXELS), MOST_BYTES_A_PIXEL);
    api.TIFFOpenOptionsSetMaxSingleMemAlloc(options,
                                            (tmsize_t)FM_CLAMP(most, LEAST_ALLOWANCE, PTRDIFF_MAX));
    api.TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, &in);
    api.TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    /* It is opened for reading, so nothing calls the second function, which would write. */
    TIFF *file = api.TIFFClientOpenExt("", "r", &in, read_bytes, read_bytes, seek, do_not_close,
                                       size_of, lend_bytes, NULL, options);
    api.TIFFOpenOptionsFree(options);
    if (!file)
        return fail(&in);
    const fm_status_t status = read_file(&in, file);
    api.TIFFClose(file);
    return status;
}
#else
fm_status_t fm_decode_tiff(fm_decoding *decoding)
{
    (void)decoding;
    return fm_library_left_out(PURPOSE, PACKAGE);
}
#endif
