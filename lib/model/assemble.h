/* A new extractor, from options and the files that they name. */
#ifndef FM_MODEL_ASSEMBLE_H
#define FM_MODEL_ASSEMBLE_H

#include "model/extractor.h"

/* Completes the options with what `network` and `finder` imply: photos, and a branch. */
fm_status_t fm_assemble_extractor(fm_options_t *options, fm_extractor_t **extractor);

#endif
