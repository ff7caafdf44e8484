/*
 * An EXIF block is a TIFF file, in the byte order that its first two bytes name:
 *
 *     "II" or "MM"  42:u16  offset of the first directory:u32
 *     directory:    entries:u16  { tag:u16  type:u16  count:u32  value[4] }...
 *
 * Only the first directory counts; the second describes the thumbnail.
 */
#include "image/orientation.h"

#include "image/unpack.h"

#include <string.h>

enum {
    HEADER_SIZE = 8,
    ENTRY_SIZE = 12,
    ORIENTATION_TAG = 0x0112,
    TYPE_LONG = 4, /* the standard asks for a u16, but some cameras write a u32 */
    TILE = 64      /* a transposition goes tile by tile, to stay in the cache */
};

static const fm_orientation BY_TAG_VALUE[] = {
    [2] = {.mirror_x = true},
    [3] = {.mirror_x = true, .mirror_y = true},
    [4] = {.mirror_y = true},
    [5] = {.transpose = true},
    [6] = {.mirror_y = true, .transpose = true},
    [7] = {.mirror_x = true, .mirror_y = true, .transpose = true},
    [8] = {.mirror_x = true, .transpose = true},
};

/* 0 where there is none. */
static uint32_t tag_value(const uint8_t *tiff, size_t size)
{
    if (size < HEADER_SIZE)
        return 0;
    const bool big_endian = memcmp(tiff, "MM\0*", 4) == 0;
    const size_t directory = fm_unpack(tiff + 4, 4, big_endian);
    if ((!big_endian && memcmp(tiff, "II*\0", 4) != 0) || directory > size - 2)
        return 0;
    const size_t claimed = fm_unpack(tiff + directory, 2, big_endian);
    const size_t entries = FM_MIN(claimed, (size - directory - 2) / ENTRY_SIZE);
    for (size_t i = 0; i < entries; i++) {
        const uint8_t *entry = tiff + directory + 2 + i * ENTRY_SIZE;
        const int value_size = fm_unpack(entry + 2, 2, big_endian) == TYPE_LONG ? 4 : 2;
        if (fm_unpack(entry, 2, big_endian) == ORIENTATION_TAG)
            return fm_unpack(entry + 8, value_size, big_endian);
    }
    return 0;
}

fm_orientation fm_orientation_of_tag(size_t value)
{
    return BY_TAG_VALUE[value < FM_COUNT_OF(BY_TAG_VALUE) ? value : 0];
}

size_t fm_tag_of_orientation(fm_orientation orientation)
{
    size_t value = 1;
    while (memcmp(&BY_TAG_VALUE[value], &orientation, sizeof orientation) != 0)
        value++;
    return value;
}

fm_orientation fm_exif_orientation(const uint8_t *bytes, size_t size)
{
    static const char PREFIX[] = "Exif\0";
    const size_t skip =
        size >= sizeof PREFIX && memcmp(bytes, PREFIX, strlen(PREFIX)) == 0 ? sizeof PREFIX : 0;
    return fm_orientation_of_tag(tag_value(bytes + skip, size - skip));
}

/* target(x, y) = origin[x per_x + y per_y] */
static void copy_strided(const uint8_t *origin, ptrdiff_t per_x, ptrdiff_t per_y, fm_plane target)
{
    for (int top = 0; top < target.height; top += TILE) {
        for (int left = 0; left < target.width; left += TILE) {
            const int right = FM_MIN(left + TILE, target.width);
            for (int y = top; y < FM_MIN(top + TILE, target.height); y++) {
                uint8_t *row = fm_plane_row(target, y);
                for (int x = left; x < right; x++)
                    row[x] = origin[x * per_x + y * per_y];
            }
        }
    }
}

fm_plane fm_orient(fm_arena *arena, fm_plane stored, fm_orientation orientation)
{
    const bool transpose = orientation.transpose;
    const fm_plane upright = fm_plane_new(arena, transpose ? stored.height : stored.width,
                                          transpose ? stored.width : stored.height);
    const uint8_t *origin = fm_plane_row(stored, orientation.mirror_y ? stored.height - 1 : 0) +
                            (orientation.mirror_x ? stored.width - 1 : 0);
    const ptrdiff_t across = orientation.mirror_x ? -1 : 1;
    const ptrdiff_t down = orientation.mirror_y ? -stored.stride : stored.stride;
    if (upright.pixels)
        copy_strided(origin, transpose ? down : across, transpose ? across : down, upright);
    return upright;
}
