/* Scored pairs, and the measures of verification. */
#ifndef CLI_TRIALS_H
#define CLI_TRIALS_H

#include "eval/scoreboard.h"

typedef struct {
    sample_pair pair;
    size_t round;
    double distance;    /* infinite where a picture gave no template: such a pair is "different" */
    double probability; /* NaN without calibration */
    bool accepted;      /* as `verify` would */
} trial;

typedef struct {
    trial *items;
    size_t count;
} trial_list;

/* Those of the model's threshold come last, so that an evaluation can do without them. */
enum {
    ACCURACY,
    AREA_UNDER_CURVE,
    EQUAL_ERROR_RATE,
    TRUE_ACCEPTS_AT_1_PERCENT,
    TRUE_ACCEPTS_AT_1_PERMILLE,
    TRUE_ACCEPTS_AT_THRESHOLD,
    FALSE_ACCEPTS_AT_THRESHOLD,
    PAIR_MEASURE_COUNT
};

extern const measure PAIR_MEASURES[PAIR_MEASURE_COUNT];

void add_trial(arena *memory, trial_list *trials, sample_pair pair, size_t round);

/* The session's model's distance, or infinity if either template is NULL. */
double distance_between(const session *run, const float *first, const float *second);

/* Fills in distances and probabilities, from each sample's template; and verdicts, unless the rate
 * is NaN. */
void score_trials(const session *run, const float *const *templates, double rate,
                  trial_list trials);

/* The caller destroys the curve. */
bool roc_of_trials(trial_list trials, fm_roc_t **roc);

/*
 * Accuracy is the mean of that on the two kinds of pair, when the model decides by itself: "same"
 * at a probability of 0.5 or more. `verified` says whether the trials have verdicts.
 */
bool measure_trials(trial_list trials, bool verified, double values[PAIR_MEASURE_COUNT]);

/* Writes --scores, if it is given. */
bool write_trials(const scoreboard *board, const sample_list *samples, trial_list trials);

#endif
