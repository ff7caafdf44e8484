/*
 * HEIC and AVIF by libheif. The container says how the picture is turned and libheif does that, so
 * the EXIF orientation, which phones write as well, does not count.
 */
#include "core/library.h"
#include "image/decoding.h"

static const char PURPOSE[] = "HEIC or AVIF files", PACKAGE[] = "libheif-dev";

#ifdef FM_HAVE_HEIF
#include <libheif/heif.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(heif_init) X(heif_context_alloc) X(heif_context_free) \
    X(heif_context_set_max_decoding_threads) X(heif_context_read_from_memory_without_copy) \
    X(heif_context_get_primary_image_handle) X(heif_image_handle_release) \
    X(heif_image_handle_get_width) X(heif_image_handle_get_height) X(heif_decode_image) \
    X(heif_image_release) X(heif_image_get_width) X(heif_image_get_height) \
    X(heif_image_get_plane_readonly)
static struct { FUNCTIONS(FM_POINTER_TO) } api;
/* clang-format on */

static fm_library library = FM_LIBRARY("libheif.so.1", FUNCTIONS, api, PURPOSE, PACKAGE);

typedef struct {
    struct heif_context *file;
    struct heif_image_handle *primary;
    struct heif_image *picture;
} reader;

static void load_codecs(void)
{
    api.heif_init(NULL);
}

static fm_status_t check(struct heif_error error)
{
    if (error.code == heif_error_Ok)
        return FM_OK;
    if (error.subcode == heif_suberror_Unsupported_codec ||
        error.code == heif_error_Plugin_loading_error)
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "libheif has no decoder for this HEIC or AVIF file; install "
                       "libheif-plugin-libde265 and libheif-plugin-dav1d");
    if (error.subcode == heif_suberror_End_of_data)
        return fm_fail_cut_off("HEIC or AVIF");
    return fm_fail_damaged("HEIC or AVIF", error.message);
}

static fm_status_t read_file(reader *in, fm_decoding *decoding)
{
    api.heif_context_set_max_decoding_threads(in->file, 0);
    FM_TRY(check(api.heif_context_read_from_memory_without_copy(in->file, decoding->bytes,
                                                                decoding->size, NULL)));
    FM_TRY(check(api.heif_context_get_primary_image_handle(in->file, &in->primary)));
    FM_TRY(fm_decoding_accept(decoding, (unsigned)api.heif_image_handle_get_width(in->primary),
                              (unsigned)api.heif_image_handle_get_height(in->primary)));
    FM_TRY(check(api.heif_decode_image(in->primary, &in->picture, heif_colorspace_RGB,
                                       heif_chroma_interleaved_RGB, NULL)));
    const fm_size size = {api.heif_image_get_width(in->picture, heif_channel_interleaved),
                          api.heif_image_get_height(in->picture, heif_channel_interleaved)};
    int stride = 0;
    const uint8_t *pixels =
        api.heif_image_get_plane_readonly(in->picture, heif_channel_interleaved, &stride);
    if (!pixels || stride / 3 < size.width)
        return fm_fail_damaged("HEIC or AVIF", "it gave no pixels");
    FM_TRY(fm_decoding_accept(decoding, (unsigned)size.width, (unsigned)size.height));
    return fm_decoding_put_all(decoding, pixels, size, stride, FM_PIXELS_RGB);
}

fm_status_t fm_decode_heif(fm_decoding *decoding)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    FM_TRY(fm_library_load(&library));
    pthread_once(&once, load_codecs);
    reader in = {api.heif_context_alloc()};
    const fm_status_t status = read_file(&in, decoding);
    if (in.picture)
        api.heif_image_release(in.picture);
    if (in.primary)
        api.heif_image_handle_release(in.primary);
    api.heif_context_free(in.file);
    return status;
}
#else
fm_status_t fm_decode_heif(fm_decoding *decoding)
{
    (void)decoding;
    return fm_library_left_out(PURPOSE, PACKAGE);
}
#endif
