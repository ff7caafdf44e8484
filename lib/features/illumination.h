/* Evening out the lighting of a picture. */
#ifndef FM_FEATURES_ILLUMINATION_H
#define FM_FEATURES_ILLUMINATION_H

#include "image/plane.h"

/* Fills `target`, which has the size of `source`. A flat picture becomes middle grey. */
fm_status_t fm_even_lighting(fm_plane source, fm_plane target);

#endif
