/* Ridge regression from features to several targets at once. */
#ifndef FM_LEARN_LINEAR_RIDGE_H
#define FM_LEARN_LINEAR_RIDGE_H

#include "learn/dataset.h"

/*
 * Finds the `weights` W, a row for each column of `targets`, and the `mean` m that minimise
 *
 *     sum over rows |W (x - m) - y|^2 + ridge views mean(|x - m|^2) |W|^2
 *
 * where y is the target of the row's sample. FM_ERROR_LIMIT if the features are too long.
 */
fm_status_t fm_ridge_fit(const fm_dataset *data, fm_matrix targets, float ridge,
                         fm_progress progress, float *mean, fm_matrix weights);

#endif
