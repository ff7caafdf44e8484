/* The metric-regularised restricted Boltzmann machine; rbm.c gives the maths. */
#ifndef FM_LEARN_RBM_RBM_H
#define FM_LEARN_RBM_RBM_H

#include "core/progress.h"
#include "core/random.h"
#include "learn/dataset.h"

typedef struct {
    fm_matrix weights;   /* U, a row for each hidden unit */
    float *hidden_bias;  /* v */
    float *visible_bias; /* w */
    const float *mask;   /* like U: 1 for a connection and 0 for none; or NULL */
} fm_rbm;

/* Rows of a batch that show one person. */
typedef struct {
    size_t count;
    float beta;      /* the weight of their penalty */
    bool likelihood; /* false for rows that are here for the penalty alone */
} fm_rbm_group;

/* For n rows, each matrix has 2n: the data, and then its reconstruction. */
typedef struct {
    fm_matrix visible;    /* x */
    fm_matrix activation; /* a */
    fm_matrix posterior;  /* Q */
    float *sums;          /* space for two rows of Q */
    fm_rbm_group *groups; /* in the order of the rows */
    size_t rows, group_count;
} fm_rbm_batch;

/* Check the arena after each of these. */
fm_rbm fm_rbm_new(size_t visible, size_t hidden, fm_arena *arena);
fm_rbm_batch fm_rbm_batch_new(const fm_rbm *rbm, size_t most_rows, fm_arena *arena);

/* Draws U from N(0, deviation^2), within the mask, and zeroes the biases. */
void fm_rbm_start(fm_rbm *rbm, float deviation, fm_random *random);

/* Makes those first weights orthogonal, at the same deviation. Under a mask they stay. */
fm_status_t fm_rbm_orthogonalize(fm_rbm *rbm, float deviation);

/* Computes a and Q from x, for `count` rows from `first` on. */
void fm_rbm_infer(const fm_rbm *rbm, fm_rbm_batch *batch, size_t first, size_t count);

/* One step of Gibbs sampling: infers from the data, reconstructs it, and infers from that. */
void fm_rbm_sample(const fm_rbm *rbm, fm_rbm_batch *batch, fm_random *random);

/*
 * Adds `rate` times the objective's gradient, summed over a sampled batch. Overwrites its Q. Gives
 * the batch's loss before that: half the squared error of the reconstructions, plus the penalty.
 */
double fm_rbm_ascend(fm_rbm *rbm, fm_rbm_batch *batch, float rate);

/*
 * Replaces each Q by keep Q - beta dP/da, where P is the sum of D over all ordered pairs of these
 * rows, and gives P. `sums` has space for two rows.
 */
double fm_rbm_penalize(fm_matrix activation, fm_matrix posterior, float keep, float beta,
                       float *sums);

typedef struct {
    float beta;
    bool averaged; /* divide a person's penalty by their number of rows */
    float rate;    /* for a batch's mean gradient */
} fm_rbm_settings;

/* Cuts a dataset into batches, epoch after epoch. It lives in an arena. */
typedef struct fm_rbm_batcher fm_rbm_batcher;

fm_rbm_batcher *fm_rbm_batcher_new(const fm_rbm *rbm, const fm_dataset *data, size_t batch_rows,
                                   fm_arena *arena);

/* The rows of an epoch that have another sample's as a partner. */
size_t fm_rbm_penalized_rows(const fm_rbm_batcher *batcher);

/* One pass over every row and every listed same pair, in a new order. `loss` is for a row. */
fm_status_t fm_rbm_epoch(fm_rbm *rbm, fm_rbm_batcher *batcher, const fm_rbm_settings *settings,
                         fm_random *random, fm_progress progress, double *loss);

#endif
