/* The sections of a file that hold what a model decides by; docs/file-formats.md has the layout. */
#ifndef FM_MODEL_DECIDER_FILE_H
#define FM_MODEL_DECIDER_FILE_H

#include "model/model.h"

/* Release 1.1 wrote CRWD, whose work the reference set has taken over. */
#define FM_DECIDER_SECTIONS "CALIDEGRREFSROFFSCORCRWD"

void fm_decider_write(const fm_model_t *model, fm_writer *writer);

/* Sets the model's decider and its original one. */
fm_status_t fm_decider_read(fm_reader sections, fm_model_t *model);

#endif
