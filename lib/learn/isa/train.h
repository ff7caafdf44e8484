/* Training a stack of ISA layers: the loop with early stopping, and its two optimisers. */
#ifndef FM_LEARN_ISA_TRAIN_H
#define FM_LEARN_ISA_TRAIN_H

#include "core/choices.h"
#include "learn/isa/loss.h"
#include "learn/isa/network.h"

/* core/keys.def describes most of these, as isa.NAME. */
typedef struct {
    fm_optimizer_choice optimizer;
    fm_isa_loss loss; /* but for its slope and threshold, which follow from `steepness` */
    float steepness;
    size_t pairs; /* may be 0 for Armijo's search */
    size_t steps, early_stop_steps;
    bool orthonormal; /* unsupervised ISA: for Armijo's search and one map only */
    size_t batch;     /* this and the rest are for mini-batches only */
    float rate, dropout;
} fm_isa_settings;

/*
 * Trains the layers' weights in place, for at most `*stop` of the settings' steps. With
 * `early_stop_steps`, and `validation` (or NULL) that has both kinds of pair, it ends with the
 * weights that did best on those, and lowers `*stop` to their step. Its steps go into the history
 * unless `validation` is NULL, as it is for the many small networks of pre-training.
 */
fm_status_t fm_isa_train(const fm_stage *layers, size_t depth, const fm_isa_settings *settings,
                         const fm_dataset *data, const fm_dataset *validation, fm_random *random,
                         fm_progress progress, size_t *stop);

/* What an optimiser works on. */
typedef struct {
    fm_isa_network network;
    fm_isa_settings settings; /* the optimiser completes and trains its loss */
    const fm_dataset *data;
    fm_pair_list pairs; /* of samples */
    fm_random *random;
} fm_isa_job;

typedef struct fm_isa_minibatch fm_isa_minibatch;
typedef struct fm_isa_armijo fm_isa_armijo;

/* The job has pairs, and its network takes two rows for each of a batch. NULL if the arena fails.
 */
fm_isa_minibatch *fm_isa_minibatch_new(fm_isa_job *job, fm_arena *arena);

/* Gives the loss of the batch, before the step. */
double fm_isa_minibatch_step(fm_isa_minibatch *optimizer, size_t step);

fm_status_t fm_isa_armijo_new(fm_isa_job *job, fm_progress progress, fm_arena *arena,
                              fm_isa_armijo **optimizer);

/* That of the present weights. */
double fm_isa_armijo_loss(const fm_isa_armijo *optimizer);

/* Where no step lowers the loss, it leaves the weights as they were and sets `*converged`. */
fm_status_t fm_isa_armijo_step(fm_isa_armijo *optimizer, fm_progress progress, bool *converged);

/* Pairs the projections of a network of one map anew, so that those that vary together pool. */
fm_status_t fm_isa_regroup(const fm_isa_job *job, fm_progress progress, fm_arena *scratch);

#endif
