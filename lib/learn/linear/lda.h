/* Linear discriminant analysis. */
#ifndef FM_LEARN_LINEAR_LDA_H
#define FM_LEARN_LINEAR_LDA_H

#include "learn/dataset.h"

/*
 * The covariance of a sample about its person's mean. `values` has the rows of `data` and is
 * destroyed. FM_ERROR_DATA if no labels or pairs tie any two samples together.
 */
fm_status_t fm_within_scatter(fm_matrix values, const fm_dataset *data, fm_matrix scatter);

/*
 * Fills the rows of `directions` with the most discriminant ones, and `variances` with the data's
 * variance along each. `values` is centred, has the rows of `data`, and is destroyed.
 */
fm_status_t fm_lda_fit(fm_matrix values, const fm_dataset *data, float shrinkage,
                       fm_matrix directions, float *variances);

#endif
