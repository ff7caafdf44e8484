/* Principal component analysis. */
#ifndef FM_LEARN_LINEAR_PCA_H
#define FM_LEARN_LINEAR_PCA_H

#include "core/blas.h"
#include "core/progress.h"
#include "core/random.h"

typedef struct {
    float *mean;
    fm_matrix directions; /* orthonormal rows */
    float *variances;     /* along each of them: falling, and above 0 */
} fm_pca;

/* Subtracts each column's mean, and writes the means. */
void fm_centre_columns(fm_matrix data, float *mean);

/*
 * Finds at most `dimensions` directions of the rows of `data`, and leaves `data` centred. There are
 * fewer where the data's rank is lower, but always one. The result lives in `arena`.
 */
fm_status_t fm_pca_fit(fm_matrix data, size_t dimensions, fm_random *random, fm_progress progress,
                       fm_arena *arena, fm_pca *pca);

#endif
