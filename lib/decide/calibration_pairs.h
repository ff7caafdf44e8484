/* The pairs of calibration folds, summed up in memory that does not grow with their number. */
#ifndef FM_DECIDE_CALIBRATION_PAIRS_H
#define FM_DECIDE_CALIBRATION_PAIRS_H

#include "decide/calibration.h"

/* Weighted distances, in bins that are each 1/4096 of an octave wide. */
typedef struct {
    double *weights;
    size_t first, end; /* no bin outside these is in use */
    double total, total_of_squares;
} fm_histogram;

typedef struct {
    fm_histogram same;      /* among the unseen */
    fm_histogram strangers; /* among the unseen */
    fm_histogram known;     /* an unseen person against a seen one */
    fm_copula copula;
    size_t people, samples; /* the unseen ones that have labels */
} fm_pair_summary;

/* The greatest distance in a bin. */
float fm_histogram_edge(size_t bin);

/* The number of equal pairs that would measure as well as these weighted ones. */
double fm_histogram_count(const fm_histogram *histogram);

/* The histograms live in `arena`. */
fm_status_t fm_summarize_pairs(const fm_calibration_fold *folds, size_t fold_count,
                               fm_progress progress, fm_arena *arena, fm_pair_summary *summary);

#endif
