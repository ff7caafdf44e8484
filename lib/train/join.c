#include "train/join.h"

/* Where the group of a block lies. It takes its component from its first block. */
static fm_block place_of(fm_block block, fm_join_choice join)
{
    switch (join) {
    case FM_JOIN_BLOCK:
        return block;
    case FM_JOIN_ROW:
        block.column = 0;
        return block;
    case FM_JOIN_NEIGHBOURS:
        block.row /= 2;
        block.column /= 2;
        return block;
    case FM_JOIN_COMPONENT:
        return (fm_block){.set = block.set, .component = block.component, .row = block.component};
    case FM_JOIN_SET:
        return (fm_block){.set = block.set};
    default:
        return (fm_block){0};
    }
}

/* The group at a place, which is added if it is new. */
static size_t find_group(fm_block_groups *groups, fm_block place, fm_join_choice join)
{
    for (size_t g = groups->count; join != FM_JOIN_BLOCK && g-- > 0;) {
        const fm_block *known = &groups->places[g];
        if (known->set == place.set && known->row == place.row && known->column == place.column)
            return g;
    }
    groups->places[groups->count] = place;
    return groups->count++;
}

fm_block_groups fm_join_blocks(fm_layout layout, fm_join_choice join, fm_arena *arena)
{
    fm_block_groups groups = {.places = FM_NEW(arena, fm_block, layout.block_count)};
    groups.starts = FM_NEW(arena, size_t, layout.block_count + 1);
    groups.spans = FM_NEW(arena, fm_span, layout.block_count);
    int32_t *owners = FM_NEW(arena, int32_t, layout.block_count);
    if (arena->failed)
        return (fm_block_groups){0};
    for (size_t b = 0; b < layout.block_count; b++)
        owners[b] = (int32_t)find_group(&groups, place_of(layout.blocks[b], join), join);
    const fm_members members = fm_group_by_person(owners, layout.block_count, groups.count, arena);
    if (arena->failed)
        return (fm_block_groups){0};

    /* Blocks that follow each other become one span. */
    fm_span *next = groups.spans;
    for (size_t g = 0; g < groups.count; g++) {
        for (size_t i = members.starts[g]; i < members.starts[g + 1]; i++) {
            const fm_block *block = &layout.blocks[members.samples[i]];
            if (i > members.starts[g] && next[-1].offset + next[-1].length == block->offset)
                next[-1].length += block->length;
            else
                *next++ = (fm_span){block->offset, block->length};
        }
        groups.starts[g + 1] = (size_t)(next - groups.spans);
    }
    return groups;
}
