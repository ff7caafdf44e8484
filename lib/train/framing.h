/* Telling whole photos from cropped faces, by looking at some of them. */
#ifndef FM_TRAIN_FRAMING_H
#define FM_TRAIN_FRAMING_H

#include "batch/pictures.h"
#include "face/locator.h"

typedef enum {
    FM_FRAMING_TIGHT, /* The face fills the picture, or none is seen. */
    FM_FRAMING_HEAD,  /* It has some room, so the picture serves as a photo and as a crop. */
    FM_FRAMING_WHOLE  /* It is far smaller than `crops` expects. */
} fm_framing;

/* `crops` is the locator of a model for crops. Pictures that cannot be read do not count. */
fm_status_t fm_judge_framing(const fm_locator *crops, const fm_pictures_t *pictures,
                             const fm_options_t *options, fm_framing *framing);

#endif
