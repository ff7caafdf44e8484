/* A picture's colours, in whichever planes they are at hand, and drawing from them in RGB. */
#ifndef FM_IMAGE_COLOURS_H
#define FM_IMAGE_COLOURS_H

#include "image/resample.h"

typedef struct {
    fm_rgb planes;
    bool is_ycbcr; /* They are JPEG's Y, Cb and Cr instead, and the last two may be smaller. */
} fm_colours;

/* fm_warp() or fm_warp_sharply(). */
typedef fm_status_t fm_warp_fn(fm_plane source, fm_affine to_source, fm_plane target);

/* Fills `target`, which has as many planes as the source. */
fm_status_t fm_colours_warp(const fm_colours *source, fm_warp_fn *warp, fm_affine to_source,
                            const fm_rgb *target);

#endif
