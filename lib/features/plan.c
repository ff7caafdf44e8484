/*
 * From options to a plan: the feature sets, their passes, and the layout of the vector. Values run
 * set by set, place by place, and scale by scale.
 */
#include "features/plan.h"

#include "core/text.h"
#include "features/words.h"

#define DESCRIPTOR_NAMES "pixels|lbp|hlbp|poem|sift|gabor"

static const fm_descriptor_type *const DESCRIPTORS[] = {&fm_pixels, &fm_lbp,  &fm_hlbp,
                                                        &fm_poem,   &fm_sift, &fm_gabor};

/* With these, a face takes well under a second, and about 100 MB, at the worst. */
enum {
    MOST_SETS = 64, /* in one branch */
    MOST_MODEL_SETS = 256,
    MOST_SCALES = 16,
    MOST_PATCHES = 1 << 14,
    MOST_LEVEL_PIXELS = 1 << 23,
    MOST_WORK = 1 << 29,
    RESAMPLING_WORK = 4 /* for each pixel read or written */
};

typedef struct {
    const fm_options_t *options;
    fm_view view;
    fm_feature_budget *budget;
    fm_features *features;
    fm_arena *arena;
} planner;

static fm_status_t read_set(const planner *plan, fm_word item, fm_place place, fm_feature_set *set)
{
    const char *at = memchr(item.text, '@', item.length);
    if (!at)
        return FM_FAIL(FM_ERROR_ARGUMENT, "write it as DESCRIPTOR@REGION, such as lbp@face");
    const fm_word name = {item.text, at - item.text};
    const int descriptor = fm_word_among(name, DESCRIPTOR_NAMES);
    const int kind =
        fm_word_among((fm_word){at + 1, item.length - name.length - 1}, FM_REGION_NAMES);
    if (descriptor < 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "unknown descriptor; choose one of " DESCRIPTOR_NAMES);
    if (kind < 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "unknown region; choose one of " FM_REGION_NAMES);
    set->descriptor = DESCRIPTORS[descriptor];
    set->even_lighting = fm_option_choice(plan->options, FM_KEY_ILLUMINATION, place) > 0;
    set->unit_sum = fm_option_flag(plan->options, FM_KEY_UNIT_SUM, place);
    set->square_root = fm_option_flag(plan->options, FM_KEY_SQRT, place);
    FM_TRY(fm_region_read(plan->options, place, kind, plan->view, &set->region));
    return set->descriptor->configure(plan->options, place, plan->arena, &set->settings);
}

static fm_status_t add_work(planner *plan, const fm_pass *pass)
{
    const fm_size extent = fm_region_extent(&pass->set->region, pass->scale);
    const double border = 2.0 * pass->demand.margin;
    const double pixels = (extent.width + border) * (extent.height + border);
    const size_t places = fm_size_area(pass->set->region.grid);
    plan->budget->work += RESAMPLING_WORK * (pixels + fm_size_area(plan->view.size)) +
                          pixels * pass->demand.work_per_area_pixel +
                          places * pass->demand.work_per_patch;
    plan->features->patch_count += places;
    plan->budget->patches += places;
    if (pixels > MOST_LEVEL_PIXELS || plan->budget->work > MOST_WORK ||
        plan->budget->patches > MOST_PATCHES)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "the features take too much work for one face; use a smaller "
                       "face.size, or fewer or smaller scales and patches");
    return FM_OK;
}

static bool share_level(const fm_pass *a, const fm_pass *b)
{
    return a->scale == b->scale && a->set->even_lighting == b->set->even_lighting &&
           fm_regions_share_levels(&a->set->region, &b->set->region);
}

static fm_status_t add_pass(planner *plan, const fm_feature_set *set, double scale)
{
    const fm_patch_shape shape = fm_region_shape(&set->region, scale);
    if (set->descriptor->has_cells &&
        (shape.size.width < shape.cells.width || shape.size.height < shape.cells.height))
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "%dx%d pixels cannot hold %dx%d cells; use fewer cells or a larger scale",
                       shape.size.width, shape.size.height, shape.cells.width, shape.cells.height);
    fm_pass *passes = plan->features->passes, *pass = &passes[plan->features->pass_count++];
    *pass = (fm_pass){set, scale, shape, set->descriptor->demand(set->settings, shape)};
    while (!share_level(&passes[pass->leader], pass))
        pass->leader++;
    return add_work(plan, pass);
}

/* Gives the passes of one set their stretch of the vector. */
static fm_status_t place_passes(planner *plan, fm_pass *passes, size_t count)
{
    fm_layout *layout = &plan->features->layout;
    size_t stride = 0;
    for (size_t i = 0; i < count; i++) {
        passes[i].offset = layout->length + stride;
        stride += passes[i].demand.length;
    }
    for (size_t i = 0; i < count; i++)
        passes[i].stride = stride;
    const size_t length = fm_product(stride, fm_size_area(passes->set->region.grid));
    if (length > plan->budget->most_values - plan->budget->values)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "its %zu values bring the features over the limit of %zu; ask for fewer, or "
                       "raise limit.dimensions",
                       length, plan->budget->most_values);
    plan->budget->values += length;
    layout->length += length;
    return FM_OK;
}

static fm_status_t add_set(planner *plan, fm_word item, fm_place place)
{
    fm_features *features = plan->features;
    fm_feature_set *set = &features->sets[place.index];
    FM_TRY(read_set(plan, item, place, set));
    set->split = set->region.kind == FM_REGION_POINTS &&
                 fm_option_flag(plan->options, FM_KEY_POINTS_SPLIT, place);
    double scales[MOST_SCALES];
    set->scale_count = fm_option_numbers(plan->options, FM_KEY_SCALES, place, scales, MOST_SCALES);
    if (set->scale_count < 1 || set->scale_count > MOST_SCALES)
        return FM_FAIL(FM_ERROR_ARGUMENT, "option 'scales' has %zu numbers; give 1 to %d",
                       set->scale_count, MOST_SCALES);
    fm_pass *passes = features->passes + features->pass_count;
    for (size_t i = 0; i < set->scale_count; i++)
        FM_TRY(add_pass(plan, set, scales[i]));
    return place_passes(plan, passes, set->scale_count);
}

/* Writes the blocks of the set that `passes` starts with, and returns their number. */
static size_t list_set_blocks(const fm_pass *passes, size_t set_index, fm_block *blocks)
{
    const fm_feature_set *set = passes->set;
    const size_t columns = set->region.grid.width, pieces = set->split ? set->scale_count : 1;
    const size_t count = fm_size_area(set->region.grid) * pieces;
    for (size_t i = 0; i < count; i++) {
        const size_t place = i / pieces;
        const fm_pass *pass = &passes[i % pieces];
        blocks[i] = (fm_block){.offset = pass->offset + place * pass->stride,
                               .length = set->split ? pass->demand.length : pass->stride,
                               .set = set_index,
                               .component = fm_region_component(&set->region, place),
                               .row = place / columns,
                               .column = place % columns + i % pieces};
    }
    return count;
}

static fm_status_t list_blocks(fm_features *features, size_t set_count, fm_arena *arena)
{
    fm_block *blocks = FM_NEW(arena, fm_block, features->patch_count);
    if (!blocks)
        return FM_ERROR_MEMORY;
    fm_layout *layout = &features->layout;
    const fm_pass *passes = features->passes;
    for (size_t set = 0; set < set_count; set++) {
        layout->block_count += list_set_blocks(passes, set, blocks + layout->block_count);
        passes += features->sets[set].scale_count;
    }
    layout->blocks = blocks;
    return FM_OK;
}

static fm_status_t name_set(fm_status_t status, fm_word item, size_t index)
{
    char context[FM_WARNING_SIZE];
    fm_format(context, sizeof context, "feature set %zu, '%.*s'", index, fm_word_shown(item),
              item.text);
    return fm_error_context(status, context);
}

fm_status_t fm_features_create(const fm_options_t *options, size_t branch,
                               fm_feature_budget *budget, fm_arena *arena,
                               const fm_features **features)
{
    const char *list = fm_option_text(options, FM_KEY_FEATURES, fm_in_branch(branch));
    size_t set_count = 0;
    for (const char *rest = list; rest; set_count++)
        fm_next_word(&rest);
    if (set_count > MOST_SETS)
        return FM_FAIL(FM_ERROR_LIMIT, "option 'features' has %zu sets; give at most %d", set_count,
                       MOST_SETS);
    budget->sets += set_count;
    if (budget->sets > MOST_MODEL_SETS)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "the branches have too many feature sets; give at most %d in all",
                       MOST_MODEL_SETS);
    const fm_features empty = {.sets = FM_NEW(arena, fm_feature_set, set_count),
                               .passes = FM_NEW_MATRIX(arena, fm_pass, set_count, MOST_SCALES)};
    planner plan = {.options = options,
                    .budget = budget,
                    .features = fm_arena_copy(arena, &empty, 1, sizeof empty),
                    .arena = arena};
    if (arena->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_view_read(options, &plan.view));
    for (size_t set = 0; list; set++) {
        const fm_word item = fm_next_word(&list);
        FM_TRY(name_set(add_set(&plan, item, fm_in_part(branch, set)), item, set));
    }
    FM_TRY(list_blocks(plan.features, set_count, arena));
    *features = plan.features;
    return FM_OK;
}

fm_layout fm_features_layout(const fm_features *features)
{
    return features->layout;
}

uint32_t fm_features_revision(const fm_features *features, size_t set)
{
    return features->sets[set].descriptor->revision;
}
