/* The EXIF orientation: reading it, and turning a picture upright by it. */
#ifndef FM_IMAGE_ORIENTATION_H
#define FM_IMAGE_ORIENTATION_H

#include "image/plane.h"

/* Mirror the stored picture as the first two say, then transpose it. All false is upright. */
typedef struct {
    bool mirror_x, mirror_y, transpose;
} fm_orientation;

/* From the tag's value, 1 to 8. Any other gives upright. */
fm_orientation fm_orientation_of_tag(size_t value);

size_t fm_tag_of_orientation(fm_orientation orientation);

/* From an EXIF block, with or without its "Exif" prefix. One that is damaged gives upright. */
fm_orientation fm_exif_orientation(const uint8_t *bytes, size_t size);

/* An upright copy in the arena. Its pixels are NULL when memory is short. */
fm_plane fm_orient(fm_arena *arena, fm_plane stored, fm_orientation orientation);

#endif
