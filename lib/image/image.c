/* The picture handle: from a file or raw pixels to an upright grey plane. */
#include "image/image.h"

#include "core/file.h"
#include "image/decode.h"
#include "image/grey.h"
#include "image/resample.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct fm_pixel_store {
    atomic_size_t references;
    fm_arena arena; /* holds this struct too */
} pixel_store;

/* Puts `plane`, which `arena` holds, in the place of the decoded one. */
static void replace_plane(fm_decoding *decoding, fm_arena arena, fm_plane plane)
{
    fm_arena_free(&decoding->arena);
    decoding->arena = arena;
    decoding->plane = plane;
}

static fm_status_t shrink(fm_decoding *decoding)
{
    const fm_size wanted = decoding->wanted_size;
    if (decoding->plane.width == wanted.width && decoding->plane.height == wanted.height)
        return FM_OK;
    const fm_box whole = {0, 0, (float)decoding->stored_size.width / (float)decoding->reduction,
                          (float)decoding->stored_size.height / (float)decoding->reduction};
    fm_arena arena = {0};
    const fm_plane small = fm_plane_new(&arena, wanted.width, wanted.height);
    const fm_status_t status =
        arena.failed ? FM_ERROR_MEMORY : fm_resize(decoding->plane, whole, small);
    replace_plane(decoding, arena, small);
    return status;
}

static fm_status_t turn_upright(fm_decoding *decoding)
{
    const fm_orientation orientation = decoding->orientation;
    if (!orientation.mirror_x && !orientation.mirror_y && !orientation.transpose)
        return FM_OK;
    fm_arena arena = {0};
    const fm_plane upright = fm_orient(&arena, decoding->plane, orientation);
    replace_plane(decoding, arena, upright);
    return arena.failed ? FM_ERROR_MEMORY : FM_OK;
}

/* On success the handle has taken over the decoding's arena. */
static fm_status_t make_handle(fm_decoding *decoding, fm_image_t **image)
{
    FM_TRY(shrink(decoding));
    FM_TRY(turn_upright(decoding));
    pixel_store *store = FM_NEW(&decoding->arena, pixel_store, 1);
    if (!store)
        return FM_ERROR_MEMORY;
    store->arena = decoding->arena;
    const fm_size stored = decoding->stored_size, transposed = {stored.height, stored.width};
    *image = fm_image_share(&(fm_image_t){store, decoding->plane,
                                          decoding->orientation.transpose ? transposed : stored});
    return *image ? FM_OK : FM_ERROR_MEMORY;
}

/* Ends a decoding that has come to `status`, with a handle or with nothing left to free. */
static fm_status_t finish(fm_decoding *decoding, fm_status_t status, fm_image_t **image)
{
    if (status == FM_OK)
        status = make_handle(decoding, image);
    if (status != FM_OK)
        fm_arena_free(&decoding->arena);
    return status;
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
    const fm_status_t status = fm_decode(&decoding);
    free(bytes);
    return fm_error_context(finish(&decoding, status, image), path);
}

fm_status_t fm_image_load(const char *path, const fm_options_t *options, fm_image_t **image)
{
    FM_ENTER_MAKING(image);
    FM_REQUIRE(path);
    fm_options_warn_untrained(options);
    return fm_image_read(path, options, image);
}

fm_status_t fm_image_load_memory(const void *bytes, size_t size, const fm_options_t *options,
                                 fm_image_t **image)
{
    FM_ENTER_MAKING(image);
    FM_REQUIRE(bytes);
    fm_options_warn_untrained(options);
    fm_decoding decoding = {
        .options = options, .name = "the picture", .bytes = bytes, .size = size};
    return finish(&decoding, fm_decode(&decoding), image);
}

static fm_status_t copy_frame(fm_decoding *decoding, ptrdiff_t stride, fm_pixel_format_t format)
{
    const size_t width = (size_t)decoding->stored_size.width;
    const size_t last_row = (size_t)decoding->stored_size.height - 1;
    const size_t row_size = width * fm_pixel_size(format);
    const size_t magnitude = stride < 0 ? 0 - (size_t)stride : (size_t)stride;
    const size_t pitch = stride == 0 ? row_size : magnitude;
    if (pitch < row_size)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a stride of %td is less than the %zu bytes of a row",
                       stride, row_size);
    if (decoding->size < row_size || decoding->size - row_size < fm_product(last_row, pitch))
        return FM_FAIL(FM_ERROR_BUFFER, "%zu rows of %zu bytes, %zu apart, do not fit %zu bytes",
                       last_row + 1, row_size, pitch, decoding->size);
    FM_TRY(fm_decoding_allocate(decoding, decoding->stored_size, 1));
    for (size_t y = 0; y <= last_row; y++)
        fm_grey_row(decoding->bytes + (stride < 0 ? last_row - y : y) * pitch, format,
                    fm_plane_row(decoding->plane, (int)y), width);
    return FM_OK;
}

fm_status_t fm_image_create(const void *pixels, size_t size, size_t width, size_t height,
                            ptrdiff_t stride, fm_pixel_format_t format, const fm_options_t *options,
                            fm_image_t **image)
{
    FM_ENTER_MAKING(image);
    FM_REQUIRE(pixels);
    fm_options_warn_untrained(options);
    if (fm_pixel_size(format) == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "%d is no fm_pixel_format_t", (int)format);
    if (width == 0 || height == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a frame of %zu x %zu pixels is empty", width, height);
    fm_decoding decoding = {.options = options, .bytes = pixels, .size = size};
    FM_TRY(fm_decoding_accept(&decoding, width, height));
    return finish(&decoding, copy_frame(&decoding, stride, format), image);
}

fm_image_t *fm_image_share(const fm_image_t *image)
{
    fm_image_t *copy = fm_alloc(1, sizeof *copy);
    if (copy) {
        *copy = *image;
        copy->store->references++;
    }
    return copy;
}

void fm_image_destroy(fm_image_t *image)
{
    if (image && --image->store->references == 0) {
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
