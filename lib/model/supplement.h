/*
 * What the project has measured of the built-in model and of dlib's network: a reference set,
 * calibrations and the directions of degradation. The library embeds one file for each. They also
 * reach the copies of those models that earlier releases stored.
 */
#ifndef FM_MODEL_SUPPLEMENT_H
#define FM_MODEL_SUPPLEMENT_H

#include "model/model.h"

/* Whether the extractor's network, under its `network.*`, has a supplement. */
bool fm_supplement_knows(const fm_extractor_t *extractor);

/* Gives the supplement, if there is one, to a model that has no reference set of its own. */
fm_status_t fm_supplement_apply(fm_model_t *model);

/* The supplement's file for this model, as it is calibrated now. The bytes are for free(). */
fm_status_t fm_supplement_encode(const fm_model_t *model, void **bytes, size_t *size);

#endif
