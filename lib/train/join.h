/* Which blocks of a layer's input each of its local maps reads. */
#ifndef FM_TRAIN_JOIN_H
#define FM_TRAIN_JOIN_H

#include "core/choices.h"
#include "features/layout.h"
#include "learn/dataset.h"

/* Every block is in one group. Group g reads spans[starts[g]] up to spans[starts[g + 1]]. */
typedef struct {
    size_t count;
    size_t *starts;
    fm_span *spans;
    fm_block *places; /* each group as a block for the layer above, less its offset and length */
} fm_block_groups;

/*
 * Groups come in the order of their first blocks, and only FM_JOIN_ALL mixes feature sets. Check
 * the arena afterwards.
 */
fm_block_groups fm_join_blocks(fm_layout layout, fm_join_choice join, fm_arena *arena);

#endif
