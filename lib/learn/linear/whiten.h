/* The linear metric: whitened PCA, within-person whitening and PLDA's weights, as one map. */
#ifndef FM_LEARN_LINEAR_WHITEN_H
#define FM_LEARN_LINEAR_WHITEN_H

#include "core/progress.h"
#include "core/random.h"
#include "learn/dataset.h"

typedef struct {
    size_t outputs;    /* the most */
    size_t dimensions; /* the most principal components that they are sought in */
    float shrinkage;
} fm_whiten_settings;

typedef struct {
    float *mean;
    fm_matrix directions; /* rows, the best first; the centred data's mean variance on them is 1 */
} fm_whitening;

/*
 * `values` has the rows of `data`, and is destroyed. FM_ERROR_DATA if no labels or pairs tie any
 * two samples together. The result lives in `scratch`, among the working space.
 */
fm_status_t fm_whiten_fit(fm_matrix values, const fm_dataset *data, fm_whiten_settings settings,
                          fm_random *random, fm_progress progress, fm_arena *scratch,
                          fm_whitening *whitening);

/* Whitened PCA alone, which needs no labels: at most `outputs` uncorrelated directions. */
fm_status_t fm_whiten_fit_unlabelled(fm_matrix values, size_t outputs, fm_random *random,
                                     fm_progress progress, fm_arena *scratch,
                                     fm_whitening *whitening);

#endif
