/* A model's liveness check, in the calls that make it. */
#ifndef FM_MODEL_LIVENESS_H
#define FM_MODEL_LIVENESS_H

#include "model/model.h"

/* What an empty `live` means. */
typedef enum { FM_LIVE_ON_REQUEST, FM_LIVE_IF_ABLE } fm_live_default;

/* The check that a call with these options is to make, ready to run; or NULL for none. */
fm_status_t fm_model_check_under(const fm_model_t *model, const fm_options_t *options,
                                 fm_live_default usual, const fm_liveness_check **check);

/* Judges the first `count` faces, unless the check is NULL. */
fm_status_t fm_judge_liveness(const fm_liveness_check *check, const fm_image_t *image,
                              fm_faces_t *faces, size_t count);

/* For a decision on templates alone: FM_ERROR_ARGUMENT under `live=true`. */
fm_status_t fm_refuse_live(const fm_options_t *options);

#endif
