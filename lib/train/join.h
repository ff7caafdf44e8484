/* Which blocks of a layer's input each of its local maps reads. */
#ifndef FM_TRAIN_JOIN_H
#define FM_TRAIN_JOIN_H

#include "features/features.h"
#include "learn/dataset.h"

/* In the order of the option's choices. All but the last keep feature sets apart. */
typedef enum {
    FM_JOIN_BLOCK,
    FM_JOIN_ROW,
    FM_JOIN_NEIGHBOURS,
    FM_JOIN_COMPONENT,
    FM_JOIN_SET,
    FM_JOIN_ALL
} fm_join;

/* Every block is in one group. Group g reads spans[starts[g]] up to spans[starts[g + 1]]. */
typedef struct {
    size_t count;
    size_t *starts;
    fm_span *spans;
    fm_block *places; /* each group as a block for the layer above, less its offset and length */
} fm_block_groups;

/* Groups come in the order of their first blocks. Check the arena afterwards. */
fm_block_groups fm_join_blocks(fm_layout layout, fm_join join, fm_arena *arena);

#endif
