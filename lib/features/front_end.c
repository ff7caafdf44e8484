#include "features/front_end.h"

#include "core/text.h"

fm_status_t fm_budget_take(fm_feature_budget *budget, size_t values)
{
    if (values > budget->most_values - budget->values)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "its %zu values bring the features over the limit of %zu; ask for fewer, or "
                       "raise limit.dimensions",
                       values, budget->most_values);
    budget->values += values;
    return FM_OK;
}

fm_status_t fm_front_end_one_block(fm_front_end *made, size_t length, fm_feature_budget *budget,
                                   fm_arena *arena)
{
    FM_TRY(fm_budget_take(budget, length));
    made->layout =
        (fm_layout){fm_arena_copy(arena, &(fm_block){0, length}, 1, sizeof(fm_block)), 1, length};
    return made->layout.blocks ? FM_OK : FM_ERROR_MEMORY;
}

fm_status_t fm_name_set(fm_status_t status, fm_word word, size_t index)
{
    char context[FM_WARNING_SIZE];
    fm_format(context, sizeof context, "feature set %zu, '%.*s'", index, fm_word_shown(word),
              word.text);
    return fm_error_context(status, context);
}
