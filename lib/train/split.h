/* Cutting a dataset into parts that have no person in common. */
#ifndef FM_TRAIN_SPLIT_H
#define FM_TRAIN_SPLIT_H

#include "core/random.h"
#include "learn/dataset.h"

typedef struct {
    size_t *part_of; /* for each sample */
    size_t count;
} fm_partition;

/* The samples that `keep` marks, and the pairs among them. It shares the rows of `data`. */
fm_status_t fm_dataset_subset(const fm_dataset *data, const bool *keep, fm_arena *arena,
                              fm_dataset *subset);

/*
 * Divides the people into at most `wanted` parts, each with at least two people of several
 * samples; under a teacher, of any number. A sample that no label or pair speaks of is in none: its
 * part is `count`.
 */
fm_status_t fm_partition_people(const fm_dataset *data, size_t wanted, fm_random *random,
                                fm_arena *arena, fm_partition *partition);

/* All the samples of random people, until there are `about` many. A smaller set stays whole. */
fm_status_t fm_dataset_thin(const fm_dataset *data, size_t about, fm_random *random,
                            fm_arena *arena, fm_dataset *thinned);

#endif
