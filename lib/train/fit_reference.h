/* Calibrating a model on a reference set of unnamed strangers. */
#ifndef FM_TRAIN_FIT_REFERENCE_H
#define FM_TRAIN_FIT_REFERENCE_H

#include "decide/margin.h"
#include "model/model.h"

typedef struct {
    const fm_pictures_t *pictures;
    const fm_options_t *options;
    fm_margin margin;
    bool is_public; /* The photos are those of a published set. */
} fm_reference_request;

/* fm_model_calibrate_reference(). Both handles start as NULL, and are so after a failure. */
fm_status_t fm_fit_reference(const fm_model_t *model, fm_reference_request request,
                             fm_progress progress, fm_results_t **results, fm_model_t **calibrated);

#endif
