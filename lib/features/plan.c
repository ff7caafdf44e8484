/*
 * The front end "descriptors", from its parameters to a plan: the feature sets, their passes, and
 * the layout of the vector. Values run set by set, place by place, and scale by scale.
 */
#include "features/plan.h"

/* With these, a face takes well under a second, and about 100 MB, at the worst. */
enum {
    MOST_SCALES = 16,
    MOST_PATCHES = 1 << 14,
    MOST_LEVEL_PIXELS = 1 << 23,
    MOST_WORK = 1 << 29,
    RESAMPLING_WORK = 4 /* for each pixel read or written */
};

typedef struct {
    fm_parameters *source;
    fm_crop crop;
    fm_feature_budget *budget;
    fm_features *features;
    fm_arena *arena;
} planner;

static fm_status_t read_set(const planner *plan, fm_word item, fm_feature_set *set)
{
    fm_parameters *source = plan->source;
    const char *at = memchr(item.text, '@', item.length);
    if (!at)
        return FM_FAIL(FM_ERROR_ARGUMENT, "write it as DESCRIPTOR@REGION, such as lbp@face");
    const size_t name_length = (size_t)(at - item.text);
    const fm_kind *descriptor = NULL;
    FM_TRY(fm_parameter_kind(source, fm_descriptor_kinds, "descriptor", item.text, name_length,
                             &descriptor));
    const int region = fm_word_among((fm_word){at + 1, item.length - name_length - 1},
                                     FM_CHOICE_NAMES(FM_REGION_CHOICES));
    if (region < 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "unknown region; choose one of %s",
                       FM_CHOICE_NAMES(FM_REGION_CHOICES));
    set->descriptor = (const fm_descriptor_type *)descriptor;
    set->even_lighting =
        fm_parameter_choice(source, FM_KEY_ILLUMINATION) == FM_ILLUMINATION_TAN_TRIGGS;
    set->unit_sum = fm_parameter_flag(source, FM_KEY_UNIT_SUM);
    set->square_root = fm_parameter_flag(source, FM_KEY_SQRT);
    FM_TRY(fm_region_read(source, region, plan->crop, set->descriptor->has_cells, &set->region));
    return set->descriptor->configure(source, plan->arena, &set->settings);
}

static fm_status_t add_work(planner *plan, const fm_pass *pass)
{
    const fm_size extent = fm_region_extent(&pass->set->region, pass->scale);
    const double border = 2.0 * pass->demand.margin;
    const double pixels = (extent.width + border) * (extent.height + border);
    const size_t places = fm_size_area(pass->set->region.grid);
    plan->budget->work += RESAMPLING_WORK * (pixels + fm_size_area(plan->crop.size)) +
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
    FM_TRY(fm_budget_take(plan->budget, length));
    layout->length += length;
    return FM_OK;
}

static fm_status_t add_set(planner *plan, fm_word item, fm_feature_set *set)
{
    fm_features *features = plan->features;
    FM_TRY(read_set(plan, item, set));
    set->split = set->region.kind == FM_REGION_POINTS &&
                 fm_parameter_flag(plan->source, FM_KEY_POINTS_SPLIT);
    double scales[MOST_SCALES];
    set->scale_count = fm_parameter_numbers(plan->source, FM_KEY_SCALES, scales, MOST_SCALES);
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
        if (set->descriptor == &fm_pixels && blocks[i].length == pass->demand.length)
            blocks[i].width = (size_t)pass->shape.size.width;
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

static fm_status_t configure(fm_parameters *source, fm_feature_sets sets, fm_arena *arena,
                             fm_front_end *made)
{
    const fm_features empty = {.sets = FM_NEW(arena, fm_feature_set, sets.count),
                               .passes = FM_NEW_MATRIX(arena, fm_pass, sets.count, MOST_SCALES)};
    planner plan = {.source = source,
                    .budget = sets.budget,
                    .features = fm_arena_copy(arena, &empty, 1, sizeof empty),
                    .arena = arena};
    if (arena->failed)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_crop_read(source, &plan.crop));
    for (size_t i = 0; i < sets.count; i++) {
        source->place.index = (int)(sets.first + i);
        FM_TRY(fm_name_set(add_set(&plan, sets.words[i], &plan.features->sets[i]), sets.words[i],
                           sets.first + i));
    }
    FM_TRY(list_blocks(plan.features, sets.count, arena));
    made->crop = plan.crop;
    made->layout = plan.features->layout;
    made->state = plan.features;
    return FM_OK;
}

const fm_front_end_type fm_descriptor_front_end = {
    {"descriptors", 1}, configure, fm_features_extract};
