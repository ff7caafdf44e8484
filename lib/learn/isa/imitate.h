/* Fine-tuning a network so that it ranks faces as its teacher does. */
#ifndef FM_LEARN_ISA_IMITATE_H
#define FM_LEARN_ISA_IMITATE_H

#include "learn/isa/network.h"

/* Features, and for each sample the teacher's template in the student's terms, at unit length. */
typedef struct {
    const fm_dataset *data;
    fm_matrix targets;
} fm_lessons;

typedef struct {
    double epochs;
    float rate, dropout;
} fm_imitation_settings;

/*
 * Space for the loss of some outputs against a `bank` of targets, whose first rows are the outputs'
 * own. Each of the two others has a row for an output, and a column for a row of the bank.
 */
typedef struct {
    fm_matrix bank, own_odds, teachers_odds;
} fm_ranking;

/* The sum of the outputs' losses. It scales them to unit length, and writes the gradient at the
 * outputs as they were. */
double fm_ranking_loss(fm_ranking ranking, fm_matrix outputs, fm_matrix gradient);

/*
 * Trains the layers' weights in place; the last layer is linear. With samples `held_back`, it ends
 * with the weights that did best on those, which may be the first. It runs as far as
 * `*checkpoints` of FM_IMITATION_CHECKPOINTS, and lowers that number to the best weights' own.
 */
fm_status_t fm_isa_imitate(const fm_stage *layers, size_t depth, fm_imitation_settings settings,
                           fm_lessons lessons, fm_lessons held_back, fm_random *random,
                           fm_progress progress, size_t *checkpoints);

enum { FM_IMITATION_CHECKPOINTS = 4 };

#endif
