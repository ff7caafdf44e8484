/* An EXIF block on its own, so that a read past its end is one past an allocation. */
#include "fuzz.h"

#include "image/orientation.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint8_t pixels[] = {1, 2, 3, 4, 5, 6};
    fm_arena arena = {0};
    const fm_plane upright =
        fm_orient(&arena, (fm_plane){pixels, 3, 2, 3}, fm_exif_orientation(bytes, size));
    PROMISE(upright.pixels[0] + upright.pixels[5] == 7);
    fm_arena_free(&arena);
    return 0;
}
