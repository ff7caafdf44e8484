/*
 * SFace and ArcFace networks were trained on crops from OpenCV's warpAffine(). That is
 * fm_warp_sharply() with two differences, which these make up.
 */
#ifndef FM_IMAGE_BLACK_BORDER_H
#define FM_IMAGE_BLACK_BORDER_H

#include "image/resample.h"

/* OpenCV takes a pixel's index for its position. This gives the map that it then really applies. */
fm_affine fm_as_opencv_warps(fm_affine to_source);

/* OpenCV takes all beyond the source as black. This blackens that part of a warp's target. */
void fm_blacken_border(fm_plane source, fm_affine to_source, const fm_rgb *target);

#endif
