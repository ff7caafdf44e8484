/* The inside of a picture. */
#ifndef FM_IMAGE_IMAGE_H
#define FM_IMAGE_IMAGE_H

#include "image/landmarks.h"

struct fm_image {
    fm_arena arena;
    fm_plane plane;

    /* What the caller said of the face: 2, 5 or all points, or a box, or nothing. */
    fm_point points[FM_LANDMARK_COUNT];
    size_t point_count;
    fm_box box;
    bool has_box;
};

#endif
