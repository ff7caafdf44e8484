/* From a false-accept rate to thresholds, and from those and two faces to a verdict. */
#ifndef FM_DECIDE_DECISION_H
#define FM_DECIDE_DECISION_H

#include "decide/degradation.h"
#include "decide/reference.h"

#include <facemetric/verdict.h>
#include <math.h>

/* What a model decides by. Each pointer may be NULL. */
typedef struct {
    const fm_reference *reference;

    /*
     * The calibration of the normalised scores. Without a reference set the scores are the
     * distances, and this is the same as `plain`.
     */
    const fm_calibration *calibration;

    /*
     * The share by which its thresholds are lowered for strangers who may share a camera. It is 0
     * if it was measured on the user's own people.
     */
    float margin;

    /*
     * The calibration of the distances among named people. A pair that it would reject is never
     * accepted.
     */
    const fm_calibration *plain;

    const fm_degradation *degradation;
    fm_measure measure;
} fm_decider;

/* The decider of `threshold.rule=fixed`, whose thresholds are the same for all faces. */
fm_decider fm_decider_fixed(const fm_decider *decider);

/*
 * The thresholds for a false-accept rate, before they are adapted to a pair of faces. All are
 * infinite for a rate of 1.
 */
typedef struct {
    double score;    /* for strangers like those of the calibration */
    double cautious; /* the score for strangers of whom nothing is known */
    double distance; /* by the plain calibration; infinite without one */
} fm_thresholds;

/* Where each pair may be accepted at `pair_rate`, or as near to that as the calibration reaches. */
fm_thresholds fm_thresholds_at(const fm_decider *decider, double pair_rate);

/* For a caller's rate, under the contract of model.h. */
fm_status_t fm_pair_thresholds(const fm_decider *decider, double rate, fm_thresholds *thresholds);

/* A gallery, as far as its thresholds depend on it. */
typedef struct {
    const fm_census *census;
    fm_search_memo *memos; /* two: for the scores, and for the distances */
} fm_search_size;

/* The same for a search, whose rate is then multiplied by `factor` without a further check. */
fm_status_t fm_search_thresholds(const fm_decider *decider, double rate, double factor,
                                 fm_search_size size, fm_thresholds *thresholds);

/* For a rate of the library's own choice, which the calibration need not support. */
fm_thresholds fm_search_thresholds_at(const fm_decider *decider, double rate, double factor,
                                      fm_search_size size);

enum { FM_COHORT_SIZE = 64 };

/* Templates of a gallery's other people, who stand for the local strangers. Perhaps none. */
typedef struct {
    const float *templates[FM_COHORT_SIZE];
    size_t persons[FM_COHORT_SIZE]; /* of each, counted from 0 and never falling */
    size_t count, people;
} fm_cohort;

typedef struct {
    const float *probe, *candidate;
    double distance;
    fm_thresholds thresholds;
    double scatter; /* If the probe is a mean: what its templates add to each of its distances. */
} fm_trial;

/* The bits of a verdict's basis, in the order of their words. */
enum {
    FM_BASIS_CALIBRATION = 1 << 0,
    FM_BASIS_GALLERY = 1 << 1,
    FM_BASIS_QUALITY = 1 << 2,
    FM_BASIS_RIVAL = 1 << 3,
    FM_BASIS_REFERENCE = 1 << 4,
    FM_BASIS_LIVENESS = 1 << 5
};

struct fm_verdict {
    double distance, threshold, probability;
    bool different;  /* The evidence shows two people. It counts only beyond the threshold. */
    double degraded; /* the distance by which a shared degradation lowered the threshold */
    double likeness; /* the factor by which the gallery's people lowered it; 1 for none */
    unsigned basis;
};

/* Lowers the threshold below this distance, and adds to the basis. */
static inline void fm_verdict_withhold(fm_verdict_t *verdict, double distance, unsigned basis)
{
    verdict->threshold = fmin(verdict->threshold, nextafter(distance, -INFINITY));
    verdict->basis |= basis;
}

fm_verdict_t fm_decide_pair(const fm_decider *decider, fm_trial trial);

/* For the nearest person of a gallery. */
fm_verdict_t fm_decide_search(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort);

/*
 * The verdict on a person who ranks below the nearest. Such a verdict never gives a name, and its
 * threshold is no higher than the nearest person's.
 */
fm_verdict_t fm_decide_runner_up(const fm_decider *decider, fm_trial trial,
                                 const fm_verdict_t *nearest);

#endif
