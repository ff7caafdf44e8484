/* Random degradations of a face's picture, from which a model learns where such faces lie. */
#ifndef FM_IMAGE_DEGRADE_H
#define FM_IMAGE_DEGRADE_H

#include "core/random.h"
#include "image/plane.h"

/* Fills `target`, of the source's size. The kinds take turns as `turn` counts up. */
fm_status_t fm_degrade(fm_plane source, fm_box face, size_t turn, fm_random *random,
                       fm_plane target);

#endif
