/* Random degradations of a face's picture, from which a model learns where such faces lie. */
#ifndef FM_IMAGE_DEGRADE_H
#define FM_IMAGE_DEGRADE_H

#include "core/random.h"
#include "image/plane.h"

/*
 * The common kinds come first. A subspace of degradation is fitted to those alone, since the rare
 * ones would take directions from them.
 */
enum { FM_COMMON_DEGRADATIONS = 14, FM_DEGRADATIONS = 17 };

/* Fills `target`, of the source's size. */
fm_status_t fm_degrade(fm_plane source, fm_box face, size_t kind, fm_random *random,
                       fm_plane target);

/* The same for a mild change of light, focus and noise, which leaves the person recognisable. */
fm_status_t fm_relight(fm_plane source, fm_box face, fm_random *random, fm_plane target);

#endif
