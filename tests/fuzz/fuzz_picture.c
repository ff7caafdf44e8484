/* PGM, PPM and BMP, the walks through JPEG markers and PNG chunks, and the other decoders' use. */
#include "fuzz.h"

#include "core/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fm_options_t *options = NULL;
    fm_image_t *image = NULL;
    PROMISE(fm_options_copy(low_limits(), &options) == FM_OK);
    const bool shrink = size % 2;
    PROMISE(succeeds(fm_options_set(options, "image.max_side", shrink ? "5" : "0")));
    if (succeeds(fm_image_load_memory(bytes, size, options, &image))) {
        PROMISE(fm_image_width(image) > 0 && fm_image_height(image) > 0);
        PROMISE(!shrink || (fm_image_width(image) <= 5 && fm_image_height(image) <= 5));
    }
    fm_image_destroy(image);
    fm_options_destroy(options);
    return 0;
}
