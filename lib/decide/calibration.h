/* From distances to probabilities, and from false-accept rates to thresholds. */
#ifndef FM_DECIDE_CALIBRATION_H
#define FM_DECIDE_CALIBRATION_H

#include "core/container.h"
#include "core/progress.h"
#include "decide/copula.h"
#include "learn/dataset.h"

#include <stdatomic.h>

#define FM_DEFAULT_PAIR_RATE 0.001
#define FM_DEFAULT_SEARCH_RATE 0.01

/* Never changes once made. A model without calibration has NULL, which the calls here take. */
typedef struct fm_calibration {
    /*
     * The log odds of a pair are (midpoint - distance) x the slope on that side of the midpoint.
     * Both slopes are 0 where no pair of one person was ever measured.
     */
    float midpoint, near_slope, far_slope;

    fm_copula copula;

    /* The false-accept rate of a pair at some thresholds. Both rise, and the last rate is 1. */
    size_t knot_count;
    const float *thresholds, *rates;
} fm_calibration;

typedef struct {
    float (*between)(const void *context, const float *first, const float *second);
    const void *context;
} fm_measure;

/* The templates that one metric gives; a fold's templates are compared with each other only. */
typedef struct {
    fm_dataset unseen; /* people that the metric never saw, by labels or pairs: floats, one view */
    fm_dataset seen;   /* some of those it was trained on, as a gallery may hold; perhaps none */
    fm_measure measure;
} fm_calibration_fold;

/*
 * FM_ERROR_DATA without pairs of different people among the unseen. Without pairs of one person,
 * what only those can tell is taken from `earlier`.
 */
fm_status_t fm_calibration_fit(const fm_calibration_fold *folds, size_t fold_count,
                               const fm_calibration *earlier, fm_progress progress, fm_arena *arena,
                               const fm_calibration **calibration);

/* The same, without the warnings of too few or too poor samples. */
fm_status_t fm_calibration_fit_quietly(const fm_calibration_fold *folds, size_t fold_count,
                                       const fm_calibration *earlier, fm_progress progress,
                                       fm_arena *arena, const fm_calibration **calibration);

bool fm_calibrations_equal(const fm_calibration *first, const fm_calibration *second);

/* The distance that this share of stranger pairs is within, and the reverse. Not for NULL. */
double fm_calibration_quantile(const fm_calibration *calibration, double rate);
double fm_calibration_rate(const fm_calibration *calibration, double threshold);

/* It keeps the contract of fm_model_probability(). */
double fm_calibration_probability(const fm_calibration *calibration, double distance);

/* Checks a caller's rate for a pair, as model.h says, and replaces FM_DEFAULT_RATE by its value. */
fm_status_t fm_calibration_check_pair(const fm_calibration *calibration, double *rate);

/* The copula's answers for one kind of search, which take far longer than a small search does. */
typedef struct {
    fm_census census;
    fm_copula copula;
    float finest_pair_rate;
    double search_rate;

    double finest_search_rate, pair_rate; /* from those */
} fm_search_rates;

/*
 * A cache of the latest such answers. Threads share it, and a thread that finds it busy computes
 * its own. It starts zeroed.
 */
typedef struct {
    atomic_bool busy;
    fm_search_rates latest;
} fm_search_memo;

/*
 * As fm_calibration_check_pair(), for a search. Neither an empty gallery nor a rate of 1 needs a
 * calibration.
 */
fm_status_t fm_calibration_check_search(const fm_calibration *calibration, double *rate,
                                        const fm_census *census, fm_search_memo *memo);

/* The rate of a pair at which a search of one or more people has this rate. Not for NULL. */
double fm_calibration_pair_rate(const fm_calibration *calibration, double search_rate,
                                const fm_census *census, fm_search_memo *memo);

/* The finest rate for a search of one or more people; infinite without calibration. */
double fm_calibration_finest_search_rate(const fm_calibration *calibration,
                                         const fm_census *census);

/* Whether a calibration with this finest rate supports the rate that is asked for. */
bool fm_rate_is_supported(double rate, double finest);

/* The finest false-accept rate for a pair; NaN without calibration. */
double fm_calibration_finest_rate(const fm_calibration *calibration);

/*
 * The calibration to write must not be NULL. The reader gives NULL where it fails, or where the
 * stored calibration has no knots.
 */
void fm_calibration_write(const fm_calibration *calibration, fm_writer *writer);
const fm_calibration *fm_calibration_read(fm_reader *reader, fm_arena *arena);

#endif
