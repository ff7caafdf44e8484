/* Which model a training builds on. */
#ifndef FM_MODEL_BASE_H
#define FM_MODEL_BASE_H

#include "model/model.h"

/*
 * Opens the model that the option `base` names for a trainer of photos. It is NULL for none: under
 * `none`, and under `auto` beside a network, a finder or a teacher, or where there is no default.
 */
fm_status_t fm_base_open(const fm_options_t *options, fm_model_t **base);

#endif
