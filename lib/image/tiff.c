/* TIFF by libtiff: the first page, through its RGBA interface. */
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
    X(TIFFClientOpenExt) X(TIFFClose) X(TIFFGetField) X(TIFFReadRGBAImageOriented)
static struct { FUNCTIONS(FM_POINTER_TO) } api;
/* clang-format on */

static fm_library library = FM_LIBRARY("libtiff.so.6", FUNCTIONS, api, PURPOSE, PACKAGE);

enum { MOST_BYTES_A_PIXEL = 8, LEAST_ALLOWANCE = 1 << 24 };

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

/* A camera's raw file is a TIFF too, whose first page is a preview. */
static fm_status_t read_file(reader *in, TIFF *file)
{
    uint32_t width = 0, height = 0, kind = 0;
    uint16_t orientation = ORIENTATION_TOPLEFT;
    api.TIFFGetField(file, TIFFTAG_IMAGEWIDTH, &width);
    api.TIFFGetField(file, TIFFTAG_IMAGELENGTH, &height);
    api.TIFFGetField(file, TIFFTAG_SUBFILETYPE, &kind);
    api.TIFFGetField(file, TIFFTAG_ORIENTATION, &orientation);
    if (kind & FILETYPE_REDUCEDIMAGE)
        return FM_FAIL(FM_ERROR_FORMAT, "a camera's raw file is not read; export it as JPEG");
    fm_decoding *decoding = in->decoding;
    FM_TRY(fm_decoding_accept(decoding, width, height));
    decoding->orientation = fm_orientation_of_tag(orientation);
    uint32_t *pixels = fm_alloc((size_t)width * height, sizeof *pixels);
    if (!pixels)
        return FM_ERROR_MEMORY;
    /* Asked for in the file's own orientation, the rows come as they are stored. */
    const fm_status_t status =
        api.TIFFReadRGBAImageOriented(file, width, height, pixels, orientation, true)
            ? fm_decoding_put_all(decoding, (const uint8_t *)pixels, decoding->stored_size,
                                  (ptrdiff_t)(width * sizeof *pixels), FM_PIXELS_RGBA)
            : fail(in);
    free(pixels);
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
    TIFF *file = api.TIFFClientOpenExt("", "rm", &in, read_bytes, read_bytes, seek, do_not_close,
                                       size_of, NULL, NULL, options);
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
