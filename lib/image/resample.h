/*
 * Resizing and warping. Shrinking is anti-aliased; outside the source, its edge repeats. Any window
 * or map is safe, even one that is not finite, and the work is bounded by the sizes of the planes.
 *
 * Stored models rely on the very pixels that these give. Other pixels need new functions, and new
 * revisions of the front ends that are to use them.
 */
#ifndef FM_IMAGE_RESAMPLE_H
#define FM_IMAGE_RESAMPLE_H

#include "image/plane.h"

/* The longest side of a target that fm_warp() rotates or shears into. */
enum { FM_LARGEST_WARP = 1 << 15 };

/* (x, y) -> (xx x + xy y + x0, yx x + yy y + y0) */
typedef struct {
    float xx, xy, x0;
    float yx, yy, y0;
} fm_affine;

/* Fills `target` with what `window` shows of `source`. A negative width or height mirrors it. */
fm_status_t fm_resize(fm_plane source, fm_box window, fm_plane target);

/* Fills `target`; `to_source` takes its coordinates to those of `source`. */
fm_status_t fm_warp(fm_plane source, fm_affine to_source, fm_plane target);

/* The same, but plainly bilinear unless it shrinks more than threefold. */
fm_status_t fm_warp_sharply(fm_plane source, fm_affine to_source, fm_plane target);

#endif
