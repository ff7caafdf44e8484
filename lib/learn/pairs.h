/* Pairs to measure a metric on. */
#ifndef FM_LEARN_PAIRS_H
#define FM_LEARN_PAIRS_H

#include "core/random.h"
#include "learn/dataset.h"

typedef struct {
    fm_pair *pairs;
    size_t count;
} fm_pair_list;

typedef struct {
    bool same, different;
} fm_pair_kinds;

/* Which kinds of pair the labels and the listed pairs hold. A sample with itself is no pair. */
fm_pair_kinds fm_pairs_present(const fm_dataset *data);

/*
 * Up to `most` of the listed pairs and, from the labels, `most` / 2 of each kind, drawn person by
 * person so that nobody with many samples dominates. The list is NULL if the arena fails.
 */
fm_pair_list fm_pairs_draw(const fm_dataset *data, size_t most, fm_random *random, fm_arena *arena);

/*
 * The chance that a same pair is nearer than a different one, with ties counting half: the area
 * under the ROC curve. `distances` has one for each pair. It is 0.5 without both kinds.
 */
fm_status_t fm_pairs_auc(fm_pair_list list, const float *distances, double *auc);

#endif
