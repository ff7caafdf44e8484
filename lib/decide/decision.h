/* From a probe, a candidate and the calibration's threshold to a verdict. */
#ifndef FM_DECIDE_DECISION_H
#define FM_DECIDE_DECISION_H

#include "decide/crowding.h"
#include "decide/degradation.h"

#include <facemetric/verdict.h>

/* What a model decides by. Each pointer may be NULL. */
typedef struct {
    const fm_calibration *calibration;
    const fm_degradation *degradation;
    const fm_crowding *crowding;
    fm_measure measure;
} fm_decider;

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
    double threshold; /* the calibration's */
    double scatter;   /* If the probe is a mean: what its templates add to each of its distances. */
} fm_trial;

/* The bits of a verdict's basis, in the order of their words. */
enum {
    FM_BASIS_CALIBRATION = 1 << 0,
    FM_BASIS_GUESS = 1 << 1,
    FM_BASIS_GALLERY = 1 << 2,
    FM_BASIS_QUALITY = 1 << 3,
    FM_BASIS_RIVAL = 1 << 4
};

struct fm_verdict {
    double distance, threshold, probability;
    double lowering; /* of the threshold, before that is kept from falling below 0 */
    unsigned basis;
};

fm_verdict_t fm_decide_pair(const fm_decider *decider, fm_trial trial);

/* For the nearest person of a gallery. */
fm_verdict_t fm_decide_search(const fm_decider *decider, fm_trial trial, const fm_cohort *cohort);

/* For the people behind that one, who are held to its threshold, or to their own as a pair. */
fm_verdict_t fm_decide_runner_up(const fm_decider *decider, fm_trial trial,
                                 const fm_verdict_t *nearest);

#endif
