#ifndef FM_IMAGE_WARP_ON_BLACK_H
#define FM_IMAGE_WARP_ON_BLACK_H

#include "image/resample.h"

/*
 * The warp that SFace and ArcFace networks were trained with, which is OpenCV's warpAffine(). It is
 * bilinear, all beyond the source is black, and the map takes a pixel's index for its position.
 * Unlike OpenCV, it averages several samples for each pixel where it shrinks threefold or more.
 */
void fm_warp_on_black(fm_plane source, fm_affine to_source, fm_plane target);

#endif
