/* WebP by libwebp. Its demuxer finds the EXIF block, and the first frame of an animation. */
#include "core/library.h"
#include "image/decoding.h"

#include <stdlib.h>

static const char PURPOSE[] = "WebP files", PACKAGE[] = "libwebp-dev";

#ifdef FM_HAVE_WEBP
#include <webp/decode.h>
#include <webp/demux.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(WebPDemuxInternal) X(WebPDemuxDelete) X(WebPDemuxGetChunk) X(WebPDemuxGetFrame) \
    X(WebPDecodeRGBAInto)
static struct { FUNCTIONS(FM_POINTER_TO) } api;
/* clang-format on */

static fm_library library = FM_LIBRARY("libwebpdemux.so.2", FUNCTIONS, api, PURPOSE, PACKAGE);

static fm_status_t read_file(const WebPDemuxer *file, fm_decoding *decoding)
{
    WebPChunkIterator exif;
    WebPIterator frame;
    if (api.WebPDemuxGetChunk(file, "EXIF", 1, &exif))
        decoding->orientation = fm_exif_orientation(exif.chunk.bytes, exif.chunk.size);
    if (!api.WebPDemuxGetFrame(file, 1, &frame))
        return fm_fail_damaged("WebP", "it has no picture");
    FM_TRY(fm_decoding_accept(decoding, (size_t)frame.width, (size_t)frame.height));
    decoding->has_more_pages = frame.num_frames > 1;
    decoding->alpha = FM_ALPHA_STRAIGHT; /* The file's own flag for it is only a hint. */
    const int stride = 4 * frame.width;
    uint8_t *pixels = fm_alloc((size_t)frame.height, (size_t)stride);
    if (!pixels)
        return FM_ERROR_MEMORY;
    const fm_status_t status =
        api.WebPDecodeRGBAInto(frame.fragment.bytes, frame.fragment.size, pixels,
                               (size_t)frame.height * (size_t)stride, stride)
            ? fm_decoding_put_all(decoding, pixels, decoding->stored_size, stride, FM_PIXELS_RGBA)
            : fm_fail_damaged("WebP", "its pixels cannot be decoded");
    free(pixels);
    return status;
}

fm_status_t fm_decode_webp(fm_decoding *decoding)
{
    FM_TRY(fm_library_load(&library));
    WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
    WebPDemuxer *file = api.WebPDemuxInternal(&(WebPData){decoding->bytes, decoding->size}, true,
                                              &state, WEBP_DEMUX_ABI_VERSION);
    const fm_status_t status = file && state == WEBP_DEMUX_DONE ? read_file(file, decoding)
                               : state == WEBP_DEMUX_PARSE_ERROR
                                   ? fm_fail_damaged("WebP", "its chunks are not in order")
                                   : fm_fail_cut_off("WebP");
    api.WebPDemuxDelete(file);
    return status;
}
#else
fm_status_t fm_decode_webp(fm_decoding *decoding)
{
    (void)decoding;
    return fm_library_left_out(PURPOSE, PACKAGE);
}
#endif
