/* Teaching a trained model where degraded faces lie. */
#ifndef FM_TRAIN_FIT_DEGRADATION_H
#define FM_TRAIN_FIT_DEGRADATION_H

#include "model/model.h"
#include "train/thumbnail.h"

/* A pipeline, and its templates of ordinary pictures. */
typedef struct {
    const fm_pipeline *pipeline;
    const fm_dataset *seen;   /* of people that it was trained on */
    const fm_dataset *unseen; /* of the others; NULL for the final pipeline, if that has seen all */
    const bool *trained_on;   /* for each sample; NULL for all */
} fm_degradation_fold;

enum { FM_MOST_DEGRADATION_FOLDS = 3 };

/*
 * `thumbnails` has one for each sample, or NULL. The first fold is the model's own pipeline. At
 * least one has unseen people. The model has a calibration.
 */
fm_status_t fm_fit_degradation(const fm_thumbnail *const *thumbnails, size_t samples,
                               const fm_degradation_fold *folds, size_t fold_count,
                               const fm_options_t *options, fm_progress progress,
                               fm_model_t *model);

#endif
