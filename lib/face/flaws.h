/* What a face's pixels and landmarks show to be wrong with it. */
#ifndef FM_FACE_FLAWS_H
#define FM_FACE_FLAWS_H

#include "face/faces.h"

/* Gives the FM_FLAW_* bits of a face that is in the picture's coordinates. */
fm_status_t fm_find_flaws(fm_plane picture, const fm_detection *face, unsigned *flaws);

#endif
