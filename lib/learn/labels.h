/* From names to numbers. */
#ifndef FM_LEARN_LABELS_H
#define FM_LEARN_LABELS_H

#include "learn/dataset.h"

/*
 * Each sample's person, numbered in the order of the names' keys, or FM_NOBODY for a NULL label.
 * NULL if the arena fails.
 */
int32_t *fm_number_labels(const char *const *labels, size_t count, fm_arena *arena,
                          size_t *person_count);

#endif
