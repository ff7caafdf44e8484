#include "features/branch.h"

enum { MOST_SETS = 64 }; /* in one branch */

static bool names_descriptor(fm_word word)
{
    return memchr(word.text, '@', word.length);
}

static fm_status_t find_type(fm_parameters *source, fm_word word, fm_front_end *made)
{
    const char *descriptors = fm_descriptor_front_end.kind.name;
    const fm_word name =
        names_descriptor(word) ? (fm_word){descriptors, strlen(descriptors)} : word;
    const fm_kind *kind = NULL;
    FM_TRY(fm_error_context(
        fm_parameter_kind(source, fm_front_end_kinds, "front end", name.text, name.length, &kind),
        "write it as DESCRIPTOR@REGION, such as lbp@face, or name a front end"));
    made->type = (const fm_front_end_type *)kind;
    return FM_OK;
}

/* Appends a front end's blocks to the branch's. */
static fm_status_t append_layout(fm_layout *whole, fm_layout part, size_t first_set,
                                 fm_arena *arena)
{
    if (whole->block_count == 0) {
        *whole = part;
        return FM_OK;
    }
    fm_block *blocks = FM_NEW(arena, fm_block, whole->block_count + part.block_count);
    if (!blocks)
        return FM_ERROR_MEMORY;
    memcpy(blocks, whole->blocks, whole->block_count * sizeof *blocks);
    for (size_t i = 0; i < part.block_count; i++) {
        fm_block *block = &blocks[whole->block_count + i];
        *block = part.blocks[i];
        block->offset += whole->length;
        block->set += first_set;
    }
    *whole =
        (fm_layout){blocks, whole->block_count + part.block_count, whole->length + part.length};
    return FM_OK;
}

fm_status_t fm_front_ends_configure(fm_parameters *source, fm_feature_budget *budget,
                                    fm_arena *arena, fm_front_ends *made)
{
    fm_word words[MOST_SETS];
    size_t count = 0;
    for (const char *list = fm_parameter_text(source, FM_KEY_FEATURES); list; count++) {
        if (count == MOST_SETS)
            return FM_FAIL(FM_ERROR_LIMIT, "option 'features' has more than %d sets; give fewer",
                           MOST_SETS);
        words[count] = fm_next_word(&list);
    }
    fm_front_end *items = FM_NEW(arena, fm_front_end, count);
    if (!items)
        return FM_ERROR_MEMORY;
    *made = (fm_front_ends){items, .set_count = count};
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (names_descriptor(words[first]) && end < count && names_descriptor(words[end]))
            end++;
        fm_front_end *next = &items[made->count++];
        source->place.index = (int)first;
        FM_TRY(fm_name_set(find_type(source, words[first], next), words[first], first));
        next->parameters.begin = source->record.size;
        FM_TRY(next->type->configure(
            source, (fm_feature_sets){words + first, first, end - first, budget}, arena, next));
        next->parameters.end = source->record.size;
        FM_TRY(append_layout(&made->layout, next->layout, first, arena));
    }
    return FM_OK;
}
