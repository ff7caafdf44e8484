/*
 * HEIC and AVIF by libheif. The container says how the picture is turned and libheif does that, so
 * the EXIF orientation, which phones write as well, does not count.
 */
#include "core/library.h"
#include "image/decoding.h"

#include <math.h>
#include <string.h>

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
    X(heif_image_get_plane_readonly) X(heif_image_handle_has_alpha_channel) \
    X(heif_image_handle_is_premultiplied_alpha) X(heif_context_get_number_of_top_level_images) \
    X(heif_decoding_options_alloc) X(heif_decoding_options_free) X(heif_get_version_number) \
    X(heif_get_decoder_descriptors) X(heif_decoder_descriptor_get_id_name) \
    X(heif_context_set_maximum_image_size_limit)
static struct { FUNCTIONS(FM_POINTER_TO) } api;
/* clang-format on */

static fm_library library = FM_LIBRARY("libheif.so.1", FUNCTIONS, api, PURPOSE, PACKAGE);

enum { FIRST_VERSION_WITH_TONE_MAPS = 0x01120000, MOST_DECODERS = 16, LONGEST_SIDE = 1 << 16 };

typedef struct {
    fm_decoding *decoding;
    struct heif_context *file;
    struct heif_decoding_options *options;
    struct heif_image_handle *primary;
    struct heif_image *picture;
} reader;

static void load_codecs(void)
{
    api.heif_init(NULL);
}

/* The first box is:  length:u32  "ftyp"  brand[4]  version:u32  further brands[4]... */
static bool has_brand(const fm_decoding *decoding, const char *brand)
{
    const size_t end = FM_MIN(fm_unpack(decoding->bytes, 4, true), decoding->size);
    for (size_t at = 8; at + 4 <= end; at += 4)
        if (memcmp(decoding->bytes + at, brand, 4) == 0)
            return true;
    return false;
}

/*
 * How libheif has turned the picture, as an EXIF orientation; older releases do not tell. The box
 * "meta" follows the first, and may hold:  9:u32  "irot"  anticlockwise quarter turns:u8
 */
static size_t turn_of(const fm_decoding *decoding)
{
    static const uint8_t HEADER[] = {0, 0, 0, 9, 'i', 'r', 'o', 't'}, TAGS[] = {1, 8, 3, 6};
    const size_t start = fm_unpack(decoding->bytes, 4, true);
    if (start > decoding->size - 4)
        return 0;
    const size_t end = FM_MIN(start + fm_unpack(decoding->bytes + start, 4, true), decoding->size);
    for (size_t at = start; at + sizeof HEADER < end; at++)
        if (memcmp(decoding->bytes + at, HEADER, sizeof HEADER) == 0)
            return TAGS[decoding->bytes[at + sizeof HEADER] % 4];
    return 0;
}

static bool is_sequence(const fm_decoding *decoding)
{
    return has_brand(decoding, "avis") || has_brand(decoding, "msf1");
}

static fm_status_t check(const reader *in, struct heif_error error)
{
    if (error.code == heif_error_Ok)
        return FM_OK;
    if (error.subcode == heif_suberror_Unsupported_codec ||
        error.code == heif_error_Plugin_loading_error)
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "libheif has no decoder for this HEIC or AVIF file; install "
                       "libheif-plugin-libde265 and libheif-plugin-aomdec");
    if (error.subcode == heif_suberror_End_of_data)
        return fm_fail_cut_off("HEIC or AVIF");
    if (error.subcode == heif_suberror_Security_limit_exceeded)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "the file asks for more than libheif or `limit.pixels` allows (%s)",
                       error.message);
    if (has_brand(in->decoding, "tmap") &&
        api.heif_get_version_number() < FIRST_VERSION_WITH_TONE_MAPS)
        return FM_FAIL(
            FM_ERROR_UNSUPPORTED,
            "the file has an HDR gain map, as the photos of iOS 18 do, and libheif reads "
            "those from 1.18 on; upgrade it, or export the photo as JPEG");
    if (is_sequence(in->decoding))
        return FM_FAIL(FM_ERROR_UNSUPPORTED,
                       "the file is an animation without a still picture that libheif can read; "
                       "export a frame as JPEG or PNG");
    if (error.code == heif_error_Unsupported_feature ||
        error.code == heif_error_Unsupported_filetype)
        return FM_FAIL(
            FM_ERROR_UNSUPPORTED,
            "libheif cannot read this kind of file (%s); upgrade it, or export the photo "
            "as JPEG",
            error.message);
    return fm_fail_damaged("HEIC or AVIF", error.message);
}

/*
 * The caller decides how many threads work. libheif would let dav1d start one for each CPU, and
 * older releases cannot be told otherwise, so those get libaom, which starts none.
 */
static void avoid_threads(const reader *in)
{
    api.heif_context_set_max_decoding_threads(in->file, 0);
#if LIBHEIF_HAVE_VERSION(1, 21, 0)
    if (in->options->version >= 8) {
        in->options->num_codec_threads = 1;
        return;
    }
#endif
    const struct heif_decoder_descriptor *decoders[MOST_DECODERS];
    const int count =
        api.heif_get_decoder_descriptors(heif_compression_AV1, decoders, MOST_DECODERS);
    for (int i = 0; i < count && has_brand(in->decoding, "avif"); i++) {
        const char *name = api.heif_decoder_descriptor_get_id_name(decoders[i]);
        if (name && strcmp(name, "aom") == 0)
            in->options->decoder_id = name;
    }
}

/* A grid of tiles states a size of its own, which may be far beyond the picture's. */
static void bound_grids(const reader *in)
{
    const fm_size size = in->decoding->stored_size;
    const double square = sqrt((double)fm_decoding_limit(in->decoding, FM_KEY_LIMIT_PIXELS));
    const double side = fmin(fmax(square, FM_MAX(size.width, size.height)), LONGEST_SIDE);
    api.heif_context_set_maximum_image_size_limit(in->file, (int)side + 1);
}

static fm_status_t read_file(reader *in, fm_decoding *decoding)
{
    avoid_threads(in);
    FM_TRY(check(in, api.heif_context_read_from_memory_without_copy(in->file, decoding->bytes,
                                                                    decoding->size, NULL)));
    FM_TRY(check(in, api.heif_context_get_primary_image_handle(in->file, &in->primary)));
    FM_TRY(fm_decoding_accept(decoding, (unsigned)api.heif_image_handle_get_width(in->primary),
                              (unsigned)api.heif_image_handle_get_height(in->primary)));
    bound_grids(in);
    decoding->turned_as = turn_of(decoding);
    decoding->has_more_pages =
        is_sequence(decoding) || api.heif_context_get_number_of_top_level_images(in->file) > 1;
    const bool has_alpha = api.heif_image_handle_has_alpha_channel(in->primary);
    if (has_alpha)
        decoding->alpha = api.heif_image_handle_is_premultiplied_alpha(in->primary)
                              ? FM_ALPHA_PREMULTIPLIED
                              : FM_ALPHA_STRAIGHT;
    FM_TRY(check(in, api.heif_decode_image(in->primary, &in->picture, heif_colorspace_RGB,
                                           has_alpha ? heif_chroma_interleaved_RGBA
                                                     : heif_chroma_interleaved_RGB,
                                           in->options)));
    const fm_size size = {api.heif_image_get_width(in->picture, heif_channel_interleaved),
                          api.heif_image_get_height(in->picture, heif_channel_interleaved)};
    int stride = 0;
    const uint8_t *pixels =
        api.heif_image_get_plane_readonly(in->picture, heif_channel_interleaved, &stride);
    if (!pixels || stride / (3 + has_alpha) < size.width)
        return fm_fail_damaged("HEIC or AVIF", "it gave no pixels");
    FM_TRY(fm_decoding_accept(decoding, (unsigned)size.width, (unsigned)size.height));
    return fm_decoding_put_all(decoding, pixels, size, stride,
                               has_alpha ? FM_PIXELS_RGBA : FM_PIXELS_RGB);
}

fm_status_t fm_decode_heif(fm_decoding *decoding)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    FM_TRY(fm_library_load(&library));
    pthread_once(&once, load_codecs);
    reader in = {decoding, api.heif_context_alloc(), api.heif_decoding_options_alloc()};
    const fm_status_t status = read_file(&in, decoding);
    if (in.picture)
        api.heif_image_release(in.picture);
    if (in.primary)
        api.heif_image_handle_release(in.primary);
    api.heif_decoding_options_free(in.options);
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
