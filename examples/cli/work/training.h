/* Giving samples to a trainer, and training. */
#ifndef CLI_TRAINING_H
#define CLI_TRAINING_H

#include "session.h"

#define LEFT_OUT SIZE_MAX

/* What becomes of a picture without a face. Any other failure is always reported. */
typedef enum { FACELESS_FAILS, FACELESS_IS_COUNTED } faceless_rule;

typedef struct {
    size_t *numbers; /* each sample's number in the trainer, or LEFT_OUT */
} intake;

/* Replaces the session's trainer by one with the session's options, and these samples. */
bool fill_trainer(session *run, const sample_list *samples, faceless_rule rule, intake *taken);

/* Passes over the pairs of a sample that was left out. */
bool add_pairs(session *run, const intake *taken, const sample_pair *pairs, size_t count);

/* Replaces the session's model. */
bool train_model(session *run);

/* Fills a trainer and trains, for samples with labels and no pairs. */
bool train_on(session *run, const sample_list *samples);

typedef struct {
    const char *run;
    size_t number;
    double loss, score;
} epoch;

/* Those of the latest training. */
const epoch *read_epochs(const session *run, size_t *count);

#endif
