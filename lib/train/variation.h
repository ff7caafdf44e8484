/* Copies of a training face, as another camera and another run of the finder might give it. */
#ifndef FM_TRAIN_VARIATION_H
#define FM_TRAIN_VARIATION_H

#include "image/landmarks.h"

/* Draws a copy of a grey working picture into `arena`. One seed always gives the same copy. */
fm_status_t fm_face_vary(const fm_face *face, uint64_t seed, fm_arena *arena, fm_face *copy);

#endif
