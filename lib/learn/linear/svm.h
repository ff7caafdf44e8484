/* The linear SVM that fuses branches. */
#ifndef FM_LEARN_LINEAR_SVM_H
#define FM_LEARN_LINEAR_SVM_H

#include "core/blas.h"

/*
 * Weighs the columns of `distances`, which has a row for each pair, so that the weighted sum is low
 * for same pairs. The weights are not negative, and sum to 1. Both kinds of pair count equally.
 */
fm_status_t fm_svm_fit(fm_matrix distances, const bool *same, float *weights);

#endif
