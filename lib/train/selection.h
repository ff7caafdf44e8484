/* Model selection: held-back people decide between the untrained embedding and the trained one. */
#ifndef FM_TRAIN_SELECTION_H
#define FM_TRAIN_SELECTION_H

#include "core/random.h"
#include "train/baseline.h"

typedef struct {
    /* Each fold's pipeline has the learned branches and then some baselines, with scales of 1. */
    const fm_pipeline *const *pipelines;
    const fm_calibration_fold *folds;
    size_t fold_count;
    size_t learned_count;
    const float *weights; /* of the learned branches */
    bool keeps_input;     /* The winner must have a baseline, for a base model's references. */
} fm_selection;

/* The distance is learned_weight x the learned one + baseline_weight x that of the baseline. */
typedef struct {
    float learned_weight, baseline_weight;
    fm_baseline baseline;
    double input_accepts, learned_accepts, accepts; /* shares of same pairs, at low rates */
} fm_winner;

fm_status_t fm_selection_decide(const fm_selection *selection, fm_random *random,
                                fm_winner *winner);

#endif
