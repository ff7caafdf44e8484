/*
 * The deep ISA metric and its linear rival. Both are built a layer at a time, each on the outputs
 * of the one below, with a local map for each group of blocks. The rival's maps are those of
 * learn/linear/whiten.h. An ISA network's are trained alone, and then fine-tuned together.
 *
 * The paper starts from random weights. But pooling discards a projection's sign, which on centred
 * input is most of what it says. So by default a unit starts from a direction v of the rival:
 *
 *     y = sqrt((v.x + bias)^2 + (u.x)^2),    with u small and random
 *
 * v.x has a variance of about 1, so y is nearly v.x + bias, and training bends it from there.
 *
 * An unsupervised layer is two stages: whitened PCA, and ISA with orthonormal weights on that.
 */
#include "train/branch.h"

#include "kernels/dense.h"
#include "learn/isa/train.h"
#include "learn/linear/whiten.h"
#include "model/pipeline.h"
#include "train/join.h"
#include "train/split.h"

#include <math.h>
#include <string.h>

static const float SECOND_PROJECTION_SHARE = 0.1F; /* |u| / |v| */

/* The share of the progress bar that the layers take, where fine-tuning follows. */
static const double BUILDING_SHARE = 0.3;

/* How a stage's maps get their first weights. */
typedef enum {
    LINEAR_MAPS,
    WHITENED_MAPS,
    NEARLY_LINEAR_UNITS,
    RANDOM_UNITS,
    SQUARE_UNITS /* random, with as many projections as inputs */
} map_start;

/* The stages so far, and the training data as they leave it. */
typedef struct {
    fm_fit *fit;
    size_t layer;
    fm_layout layout;
    fm_dataset data;
    fm_arena tables, plans;
} stack;

static fm_place layer_place(const stack *built)
{
    return fm_in_part(built->fit->branch, built->layer);
}

static size_t layer_count(const stack *built, fm_key key)
{
    return fm_option_count(built->fit->options, key, layer_place(built));
}

/* A map over a group's spans, without rows yet. */
static fm_map map_over(fm_block_groups groups, size_t group, fm_arena *arena)
{
    const size_t first = groups.starts[group];
    return fm_map_new(arena, groups.spans + first, groups.starts[group + 1] - first, 0);
}

static fm_status_t add_rows(fm_map *map, size_t rows, fm_arena *arena)
{
    map->rows = rows;
    map->weights = FM_NEW_MATRIX(arena, float, rows, map->columns);
    return map->weights ? FM_OK : FM_ERROR_MEMORY;
}

static fm_status_t whiten_inputs(stack *built, const fm_map *map, map_start start,
                                 fm_progress progress, fm_arena *scratch, fm_whitening *whitening)
{
    fm_fit *fit = built->fit;
    const fm_matrix values = fm_matrix_new(scratch, built->data.table.row_count, map->columns);
    if (!values.values)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < values.rows; row++) {
        float *next = fm_row(values, row);
        for (size_t s = 0; s < map->span_count; next += map->spans[s++].length)
            fm_table_read(&built->data.table, row, map->spans[s], next);
    }
    const size_t units = layer_count(built, FM_KEY_UNITS);
    if (start == WHITENED_MAPS)
        return fm_whiten_fit_unlabelled(values, 2 * units, &fit->random, progress, scratch,
                                        whitening);
    const fm_whiten_settings settings = {
        units, layer_count(built, FM_KEY_WHITEN_DIMENSIONS),
        (float)fm_option_number(fit->options, FM_KEY_WHITEN_SHRINKAGE, layer_place(built))};
    return fm_whiten_fit(values, &built->data, settings, &fit->random, progress, scratch,
                         whitening);
}

static float bias_of(const fm_fit *fit)
{
    return (float)fm_option_number(fit->options, FM_KEY_ISA_BIAS, fm_in_branch(fit->branch));
}

static fm_status_t make_nearly_linear(fm_fit *fit, fm_matrix directions, fm_map *map)
{
    FM_TRY(add_rows(map, 2 * directions.rows, fit->model_arena));
    map->bias = FM_NEW(fit->model_arena, float, map->rows);
    if (!map->bias)
        return FM_ERROR_MEMORY;
    for (size_t unit = 0; unit < directions.rows; unit++) {
        const float *direction = fm_row(directions, unit);
        float *pair = fm_row(fm_map_matrix(map), 2 * unit);
        const float mean_square =
            fm_dense()->dot(direction, direction, map->columns) / (float)map->columns;
        memcpy(pair, direction, map->columns * sizeof *pair);
        fm_random_normal(&fit->random, SECOND_PROJECTION_SHARE * sqrtf(mean_square),
                         pair + map->columns, map->columns);
        map->bias[2 * unit] = bias_of(fit);
    }
    return FM_OK;
}

/* Also writes the map's part of the stage's centre. */
static fm_status_t start_from_data(stack *built, map_start start, fm_progress progress,
                                   fm_arena *scratch, float *centre, fm_map *map)
{
    fm_whitening whitening;
    FM_TRY(whiten_inputs(built, map, start, progress, scratch, &whitening));
    const float *mean = whitening.mean;
    for (size_t s = 0; s < map->span_count; mean += map->spans[s++].length)
        memcpy(centre + map->spans[s].offset, mean, map->spans[s].length * sizeof *mean);
    if (start == NEARLY_LINEAR_UNITS)
        return make_nearly_linear(built->fit, whitening.directions, map);
    FM_TRY(add_rows(map, whitening.directions.rows, built->fit->model_arena));
    memcpy(map->weights, whitening.directions.values, map->rows * map->columns * sizeof(float));
    return FM_OK;
}

static fm_status_t start_at_random(stack *built, map_start start, fm_map *map)
{
    const size_t units =
        start == SQUARE_UNITS ? (map->columns + 1) / 2 : layer_count(built, FM_KEY_UNITS);
    FM_TRY(add_rows(map, 2 * units, built->fit->model_arena));
    /* At this deviation a layer's output is about as long as its input. */
    fm_random_normal(&built->fit->random, 1 / sqrtf((float)map->rows), map->weights,
                     map->rows * map->columns);
    return FM_OK;
}

static fm_status_t start_maps(stack *built, fm_block_groups groups, map_start start,
                              fm_progress progress, fm_stage *stage)
{
    fm_arena *arena = built->fit->model_arena;
    const bool pools = start != LINEAR_MAPS && start != WHITENED_MAPS;
    const bool from_data = start != RANDOM_UNITS && start != SQUARE_UNITS;
    *stage = (fm_stage){.kind = pools ? FM_STAGE_ISA : FM_STAGE_LINEAR,
                        .inputs = built->layout.length,
                        .maps = FM_NEW(arena, fm_map, groups.count),
                        .map_count = groups.count,
                        .activation = pools ? FM_ACTIVATE_POOL : FM_ACTIVATE_NONE};
    stage->centre = from_data ? FM_NEW(arena, float, stage->inputs) : NULL;
    for (size_t g = 0; !arena->failed && g < groups.count; g++)
        stage->maps[g] = map_over(groups, g, arena);
    if (arena->failed)
        return FM_ERROR_MEMORY;

    fm_status_t status = FM_OK;
    for (size_t g = 0; status == FM_OK && g < groups.count; g++) {
        fm_arena scratch = {0};
        status = from_data
                     ? start_from_data(built, start, fm_progress_step(progress, g, groups.count),
                                       &scratch, stage->centre, &stage->maps[g])
                     : start_at_random(built, start, &stage->maps[g]);
        fm_arena_free(&scratch);
    }
    return status;
}

/* Appends a stage, and makes `layout` that of its outputs. The data stays at its inputs. */
static fm_status_t add_stage(stack *built, fm_join_choice join, map_start start,
                             fm_progress progress)
{
    const fm_block_groups groups = fm_join_blocks(built->layout, join, &built->plans);
    if (built->plans.failed)
        return FM_ERROR_MEMORY;
    fm_stage *stage = &built->fit->stages[built->fit->stage_count];
    FM_TRY(start_maps(built, groups, start, progress, stage));
    built->fit->stage_count++;

    built->layout = (fm_layout){groups.places, groups.count, 0};
    for (size_t g = 0; g < groups.count; g++) {
        groups.places[g].offset = built->layout.length;
        groups.places[g].length = fm_map_outputs(stage, &stage->maps[g]);
        built->layout.length += groups.places[g].length;
    }
    return FM_OK;
}

static const fm_stage *latest_stage(const stack *built)
{
    return &built->fit->stages[built->fit->stage_count - 1];
}

/* Takes the data through the latest stage. The fit's own tables stay, for fine-tuning. */
static fm_status_t advance(stack *built, fm_progress progress)
{
    fm_arena tables = {0};
    fm_matrix outputs;
    const fm_status_t status =
        fm_stage_transform(latest_stage(built), &built->data.table, progress, &tables, &outputs);
    built->data.table = fm_table_of(outputs, &tables);
    fm_arena_free(&built->tables);
    built->tables = tables;
    return status == FM_OK && tables.failed ? FM_ERROR_MEMORY : status;
}

/* Trains each map of the latest stage as a network of its own. */
static fm_status_t pretrain(const stack *built, const fm_isa_settings *settings,
                            fm_progress progress)
{
    const fm_stage *stage = latest_stage(built);
    for (size_t m = 0; m < stage->map_count; m++) {
        fm_stage alone = *stage;
        alone.maps += m;
        alone.map_count = 1;
        size_t stop = settings->steps;
        FM_TRY(fm_isa_train(&alone, 1, settings, &built->data, NULL, &built->fit->random,
                            fm_progress_step(progress, m, stage->map_count), &stop));
    }
    return FM_OK;
}

static fm_status_t add_layer(stack *built, map_start start, fm_isa_settings settings,
                             fm_progress progress)
{
    enum { ADVANCING, STARTING, PRETRAINING, PHASES };
    const fm_join_choice join =
        fm_option_choice(built->fit->options, FM_KEY_JOIN, layer_place(built));
    if (built->layer > 0)
        FM_TRY(advance(built, fm_progress_step(progress, ADVANCING, PHASES)));
    FM_TRY(add_stage(built, join, start, fm_progress_step(progress, STARTING, PHASES)));
    if (start == LINEAR_MAPS && settings.pairs == 0)
        return FM_OK;

    const fm_progress rest = fm_progress_step(progress, PRETRAINING, PHASES);
    if (start == WHITENED_MAPS) {
        FM_TRY(advance(built, fm_progress_part(rest, 0, 0, NULL)));
        FM_TRY(add_stage(built, FM_JOIN_BLOCK, SQUARE_UNITS, rest));
    } else {
        settings.steps = layer_count(built, FM_KEY_ISA_PRETRAIN_STEPS);
    }
    return pretrain(built, &settings, rest);
}

static fm_status_t add_layers(fm_fit *fit, map_start start, fm_isa_settings settings,
                              fm_progress progress)
{
    const size_t depth = fm_option_count(fit->options, FM_KEY_LAYERS, fm_in_branch(fit->branch));
    stack built = {fit, 0, fit->layout};
    fm_status_t status = fm_dataset_thin(
        &fit->train,
        fm_option_count(fit->options, FM_KEY_WHITEN_SAMPLES, fm_in_branch(fit->branch)),
        &fit->random, &built.plans, &built.data);
    for (; status == FM_OK && built.layer < depth; built.layer++)
        status = add_layer(&built, start, settings, fm_progress_step(progress, built.layer, depth));
    fm_arena_free(&built.tables);
    fm_arena_free(&built.plans);
    return status;
}

fm_status_t fm_fit_linear(fm_fit *fit, fm_progress progress)
{
    return add_layers(fit, LINEAR_MAPS, (fm_isa_settings){0},
                      fm_progress_part(progress, 0, 1, "whitening"));
}

/* The softmax needs labels, and several pairs at once. */
static bool wants_softmax(const fm_fit *fit)
{
    const fm_options_t *options = fit->options;
    return fit->train.pair_count == 0 &&
           fm_option_count(options, FM_KEY_ISA_BATCH, fm_in_branch(fit->branch)) > 1 &&
           fm_option_choice(options, FM_KEY_ISA_LOSS, fm_in_branch(fit->branch)) == FM_LOSS_SOFTMAX;
}

/* The table of options cannot declare this, since the loss also depends on the samples. */
static void warn_if_tuned(const fm_fit *fit, fm_key logistic)
{
    if (fm_option_number(fit->options, logistic, fm_in_branch(fit->branch)) !=
        fm_option_number(NULL, logistic, FM_WHOLE_MODEL))
        fm_warn("setting %s had no effect: it is for isa.loss=logistic",
                fm_key_describe(logistic)->name);
}

static fm_isa_settings read_settings(const fm_fit *fit)
{
    const fm_options_t *options = fit->options;
    const fm_place branch = fm_in_branch(fit->branch);
    const fm_branch output = fm_branch_of_options(options, fit->branch);
    const fm_optimizer_choice optimizer = fm_option_choice(options, FM_KEY_ISA_OPTIMIZER, branch);
    const bool softmax = optimizer == FM_OPTIMIZER_MINIBATCH && wants_softmax(fit);
    if (softmax) {
        warn_if_tuned(fit, FM_KEY_ISA_STEEPNESS);
        warn_if_tuned(fit, FM_KEY_ISA_MARGIN);
    }
    const fm_key margin = softmax ? FM_KEY_ISA_SOFTMAX_MARGIN : FM_KEY_ISA_MARGIN;
    const fm_key steepness = softmax ? FM_KEY_ISA_SOFTMAX_STEEPNESS : FM_KEY_ISA_STEEPNESS;
    fm_isa_settings settings = {
        .optimizer = optimizer,
        .loss = {.chi_square = output.distance == FM_DISTANCE_CHI_SQUARE,
                 .normalize = output.normalize,
                 .softmax = softmax,
                 .margin = (float)fm_option_number(options, margin, branch),
                 .sparsity = (float)fm_option_number(options, FM_KEY_ISA_SPARSITY, branch)},
        .steepness = (float)fm_option_number(options, steepness, branch),
        .pairs = fm_option_count(options, FM_KEY_ISA_PAIRS, branch),
        .steps = fm_option_count(options, FM_KEY_ISA_STEPS, branch),
        .early_stop_steps = fm_option_count(options, FM_KEY_ISA_PATIENCE, branch)};
    if (settings.optimizer == FM_OPTIMIZER_MINIBATCH) {
        settings.batch = fm_option_count(options, FM_KEY_ISA_BATCH, branch);
        settings.rate = (float)fm_option_number(options, FM_KEY_ISA_RATE, branch);
        settings.dropout = (float)fm_option_number(options, FM_KEY_ISA_DROPOUT, branch);
    }
    return settings;
}

/* Appends the stage that takes the units' bias off again. */
static fm_status_t add_centre(fm_fit *fit, float offset)
{
    const size_t length = fm_stage_outputs(&fit->stages[fit->stage_count - 1]);
    float *centre = FM_NEW(fit->model_arena, float, length);
    if (!centre)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < length; i++)
        centre[i] = offset;
    fit->stages[fit->stage_count++] = (fm_stage){FM_STAGE_CENTRE, length, centre};
    return FM_OK;
}

static fm_status_t fine_tune(fm_fit *fit, size_t first_stage, const fm_isa_settings *settings,
                             fm_progress progress)
{
    size_t *stop = &fit->tuning->steps[0];
    if (!fit->tuning->chosen)
        *stop = settings->steps;
    return fm_isa_train(fit->stages + first_stage, fit->stage_count - first_stage, settings,
                        &fit->train, &fit->validation, &fit->random, progress, stop);
}

static map_start supervised_start(const fm_options_t *options, fm_place branch)
{
    if (!fm_option_flag(options, FM_KEY_ISA_POOLING, branch))
        return LINEAR_MAPS;
    return fm_option_choice(options, FM_KEY_ISA_START, branch) == FM_START_LINEAR
               ? NEARLY_LINEAR_UNITS
               : RANDOM_UNITS;
}

fm_status_t fm_fit_isa(fm_fit *fit, fm_progress progress)
{
    const fm_place branch = fm_in_branch(fit->branch);
    if (!fm_option_flag(fit->options, FM_KEY_ISA_SUPERVISED, branch)) {
        const fm_isa_settings sparse = {.optimizer = FM_OPTIMIZER_ARMIJO,
                                        .loss.sparsity = 1,
                                        .steps =
                                            fm_option_count(fit->options, FM_KEY_ISA_STEPS, branch),
                                        .orthonormal = true};
        return add_layers(fit, WHITENED_MAPS, sparse,
                          fm_progress_part(progress, 0, 1, "finding subspaces"));
    }

    fm_isa_settings settings = read_settings(fit);
    const map_start start = supervised_start(fit->options, branch);
    if (start == LINEAR_MAPS && settings.loss.chi_square)
        return FM_FAIL(FM_ERROR_ARGUMENT, "distance=chi-square needs outputs that are not "
                                          "negative; set isa.pooling=true or distance=euclidean");
    const size_t first_stage = fit->stage_count;
    settings.loss.offset = start == NEARLY_LINEAR_UNITS ? bias_of(fit) : 0;
    FM_TRY(add_layers(fit, start, settings,
                      fm_progress_part(progress, 0, BUILDING_SHARE, "pre-training")));
    FM_TRY(fine_tune(fit, first_stage, &settings,
                     fm_progress_part(progress, BUILDING_SHARE, 1, "fine-tuning")));
    return start == NEARLY_LINEAR_UNITS && settings.loss.normalize
               ? add_centre(fit, settings.loss.offset)
               : FM_OK;
}
