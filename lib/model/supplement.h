/*
 * What the project has measured of two models that the library does not hold: dlib's network, and
 * the earlier built-in model of releases 1.0 and 1.1, which lives on in stored galleries. For each,
 * the library embeds a reference set, calibrations and the directions of degradation.
 */
#ifndef FM_MODEL_SUPPLEMENT_H
#define FM_MODEL_SUPPLEMENT_H

#include "model/model.h"

/* Whether the extractor's network, under its `network.*`, has a supplement. */
bool fm_supplement_knows(const fm_extractor_t *extractor);

/* Of the earlier built-in model. */
uint64_t fm_earlier_fingerprint(void);

/* Gives the supplement, if there is one, to a model that has no reference set of its own. */
fm_status_t fm_supplement_apply(fm_model_t *model);

/* The supplement's file for this model, as it is calibrated now. The bytes are for free(). */
fm_status_t fm_supplement_encode(const fm_model_t *model, void **bytes, size_t *size);

#endif
