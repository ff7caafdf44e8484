/* A new extractor, from options and the files that they name. */
#ifndef FM_MODEL_ASSEMBLE_H
#define FM_MODEL_ASSEMBLE_H

#include "model/model.h"

/* Completes the options with what `network` and `finder` imply: photos, and a branch. */
fm_status_t fm_assemble_extractor(fm_options_t *options, fm_extractor_t **extractor);

/* The same for photos, with the base's finder, and with its template among the features. */
fm_status_t fm_assemble_on_base(fm_options_t *options, const fm_model_t *base,
                                fm_extractor_t **extractor);

#endif
