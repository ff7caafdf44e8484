/*
 * The picture handle: from a file or raw pixels to an upright grey plane. Few models need colour,
 * so a picture keeps the bytes that it came from, and decodes its colours when one first asks.
 * A large JPEG file is too slow to decode twice, so its chroma is kept from the first time.
 */
#include "image/image.h"

#include "core/file.h"
#include "image/decode.h"
#include "image/resample.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct fm_pixel_store {
    atomic_size_t references;
    fm_arena arena; /* holds this struct too */
    fm_rgb ycbcr;   /* the planes of a large JPEG file, or no pixels */

    pthread_mutex_t lock; /* for the rest */
    void *kept;           /* the bytes that the colours are still to be decoded from, or NULL */
    fm_decoding colour;   /* has the planes once they are */
} pixel_store;

/* Puts `planes`, which `arena` holds, in the place of the decoded ones. */
static void replace_planes(fm_decoding *decoding, fm_arena arena, const fm_plane planes[3])
{
    fm_arena_free(&decoding->arena);
    decoding->arena = arena;
    memcpy(decoding->planes, planes, sizeof decoding->planes);
}

static fm_status_t shrink(fm_decoding *decoding)
{
    const fm_size wanted = decoding->wanted_size;
    if (decoding->planes->width == wanted.width && decoding->planes->height == wanted.height)
        return FM_OK;
    const fm_box whole = {0, 0, (float)decoding->stored_size.width / (float)decoding->reduction,
                          (float)decoding->stored_size.height / (float)decoding->reduction};
    fm_arena arena = {0};
    fm_plane small[3] = {0};
    fm_status_t status = FM_OK;
    for (int c = 0; status == FM_OK && c < fm_decoding_channels(decoding); c++) {
        small[c] = fm_plane_new(&arena, wanted.width, wanted.height);
        status = arena.failed ? FM_ERROR_MEMORY : fm_resize(decoding->planes[c], whole, small[c]);
    }
    replace_planes(decoding, arena, small);
    return status;
}

static fm_status_t turn_upright(fm_decoding *decoding)
{
    const fm_orientation orientation = decoding->orientation;
    if (!orientation.mirror_x && !orientation.mirror_y && !orientation.transpose)
        return FM_OK;
    fm_arena arena = {0};
    fm_plane upright[3] = {0};
    for (int c = 0; c < fm_decoding_channels(decoding); c++)
        upright[c] = fm_orient(&arena, decoding->planes[c], orientation);
    replace_planes(decoding, arena, upright);
    return arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

/* Takes over the bytes where `*owned` points to them, and copies them otherwise. */
static fm_status_t keep_for_colour(const fm_decoding *decoding, void **owned, pixel_store *store)
{
    if (!fm_decoding_keeps_colour(decoding) || !decoding->has_colour)
        return FM_OK;
    if (decoding->has_chroma)
        memcpy(store->ycbcr.channels, decoding->planes, sizeof decoding->planes);
    size_t capacity = 0;
    store->kept = *owned ? *owned : fm_grow(NULL, &capacity, decoding->size, 1);
    if (!store->kept)
        return FM_ERROR_MEMORY;
    if (!*owned)
        memcpy(store->kept, decoding->bytes, decoding->size);
    *owned = NULL;
    store->colour = (fm_decoding){.bytes = store->kept,
                                  .size = decoding->size,
                                  .decode = decoding->decode,
                                  .format = decoding->format,
                                  .stride = decoding->stride,
                                  .in_colour = true,
                                  .stored_size = decoding->stored_size,
                                  .wanted_size = decoding->wanted_size,
                                  .orientation = decoding->orientation};
    return FM_OK;
}

/* On success the handle has taken over the decoding's arena. */
static fm_status_t make_handle(fm_decoding *decoding, void **owned, fm_image_t **image)
{
    const size_t told =
        fm_option_count(decoding->options, FM_KEY_IMAGE_ORIENTATION, FM_WHOLE_MODEL);
    if (told)
        decoding->orientation = fm_orientation_of_tag(told);
    FM_TRY(shrink(decoding));
    FM_TRY(turn_upright(decoding));
    pixel_store *store = FM_NEW(&decoding->arena, pixel_store, 1);
    if (!store)
        return FM_ERROR_MEMORY;
    *store = (pixel_store){.arena = decoding->arena, .lock = PTHREAD_MUTEX_INITIALIZER};
    FM_TRY(keep_for_colour(decoding, owned, store));
    const fm_size full = decoding->full_size, transposed = {full.height, full.width};
    *image = fm_image_share(&(fm_image_t){
        store, decoding->planes[0], decoding->orientation.transpose ? transposed : full,
        decoding->has_more_pages,
        decoding->turned_as ? fm_orientation_of_tag(decoding->turned_as) : decoding->orientation});
    if (!*image)
        free(store->kept);
    return *image ? FM_OK : FM_ERROR_MEMORY;
}

/* Ends a decoding that has come to `status`. `owned` is its bytes if they are for free(). */
static fm_status_t finish(fm_decoding *decoding, fm_status_t status, void *owned,
                          fm_image_t **image)
{
    if (status == FM_OK)
        status = make_handle(decoding, &owned, image);
    if (status != FM_OK)
        fm_arena_free(&decoding->arena);
    free(owned);
    return status;
}

static fm_status_t decode_colour(pixel_store *store)
{
    const fm_orientation orientation = store->colour.orientation;
    const fm_status_t status = store->colour.decode(&store->colour);
    store->colour.orientation = orientation;
    FM_TRY(status);
    FM_TRY(shrink(&store->colour));
    FM_TRY(turn_upright(&store->colour));
    free(store->kept);
    store->kept = NULL;
    return FM_OK;
}

fm_status_t fm_image_colour(const fm_image_t *image, fm_rgb *colour)
{
    *colour = fm_rgb_of_grey(image->plane);
    pixel_store *store = image->store;
    if (!store || !store->colour.in_colour)
        return FM_OK;
    pthread_mutex_lock(&store->lock);
    const fm_status_t status = store->kept ? decode_colour(store) : FM_OK;
    if (status == FM_OK)
        memcpy(colour->channels, store->colour.planes, sizeof colour->channels);
    pthread_mutex_unlock(&store->lock);
    return status;
}

fm_status_t fm_image_colours(const fm_image_t *image, fm_colour_source source, fm_colours *colours)
{
    const pixel_store *store = image->store;
    colours->is_ycbcr = source == FM_FROM_ANY_PLANES && store && store->ycbcr.channels->pixels;
    if (!colours->is_ycbcr)
        return fm_image_colour(image, &colours->planes);
    colours->planes = store->ycbcr;
    return FM_OK;
}

fm_status_t fm_image_read(const char *path, const fm_options_t *options, fm_image_t **image)
{
    uint8_t start[FM_SIGNATURE_BYTES];
    size_t size = fm_file_peek(path, start, sizeof start);
    if (size > 0)
        FM_TRY(fm_error_context(fm_check_signature(start, size), path));
    void *bytes = NULL;
    FM_TRY(fm_file_read(path, fm_option_count(options, FM_KEY_LIMIT_IMAGE_BYTES, FM_WHOLE_MODEL),
                        fm_key_describe(FM_KEY_LIMIT_IMAGE_BYTES)->name, &bytes, &size));
    fm_decoding decoding = {.options = options, .name = path, .bytes = bytes, .size = size};
    return fm_error_context(finish(&decoding, fm_decode(&decoding), bytes, image), path);
}

fm_status_t fm_image_load(const char *path, const fm_options_t *options, fm_image_t **image)
{
    FM_ENTER_MAKING(image);
    FM_REQUIRE(path);
    return fm_image_read(path, options, image);
}

fm_status_t fm_image_load_memory(const void *bytes, size_t size, const fm_options_t *options,
                                 fm_image_t **image)
{
    FM_ENTER_MAKING(image);
    FM_REQUIRE(bytes);
    fm_decoding decoding = {
        .options = options, .name = "the picture", .bytes = bytes, .size = size};
    return finish(&decoding, fm_decode(&decoding), NULL, image);
}

fm_status_t fm_image_create(const void *pixels, size_t size, size_t width, size_t height,
                            ptrdiff_t stride, fm_pixel_format_t format, const fm_options_t *options,
                            fm_image_t **image)
{
    FM_ENTER_MAKING(image);
    FM_REQUIRE(pixels);
    FM_TRY(fm_check_pixel_format(format));
    if (width == 0 || height == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a frame of %zu x %zu pixels is empty", width, height);
    fm_decoding decoding = {options, "the frame", pixels, size, fm_decode_frame, format, stride};
    FM_TRY(fm_decoding_accept(&decoding, width, height));
    return finish(&decoding, fm_decode_frame(&decoding), NULL, image);
}

fm_image_t *fm_image_share(const fm_image_t *image)
{
    fm_image_t *copy = fm_alloc(1, sizeof *copy);
    if (copy) {
        *copy = *image;
        copy->path = NULL;
        copy->store->references++;
    }
    return copy;
}

void fm_image_destroy(fm_image_t *image)
{
    if (image && --image->store->references == 0) {
        free(image->store->kept);
        fm_arena_free(&image->store->colour.arena);
        fm_arena arena = image->store->arena;
        fm_arena_free(&arena);
    }
    free(image);
}

size_t fm_image_width(const fm_image_t *image)
{
    return image ? (size_t)image->plane.width : 0;
}

size_t fm_image_height(const fm_image_t *image)
{
    return image ? (size_t)image->plane.height : 0;
}

fm_status_t fm_image_pixels(const fm_image_t *image, uint8_t *pixels, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(image);
    FM_REQUIRE(pixels);
    const size_t count = fm_image_width(image) * fm_image_height(image);
    FM_TRY(fm_check_capacity(capacity, count));
    memcpy(pixels, image->plane.pixels, count);
    return FM_OK;
}
