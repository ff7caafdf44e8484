/*
 * A student learns to give the templates that its teacher gave.
 *
 * The targets are those templates, partly whitened and at unit length: a network spends most of its
 * variance on a few directions, such as sex and age, and a student would learn little else.
 *
 * The linear student is a ridge regression to the targets. An ISA student starts as that very map,
 * and is then fine-tuned. The map is a sum over the groups of a layer's input, so each group's
 * nearly linear units (fit_isa.c) take its own share of the sum, and a linear readout adds the
 * shares up. Further units start at random, with no weight in the readout.
 */
#include "train/branch.h"

#include "learn/isa/imitate.h"
#include "learn/linear/pca.h"
#include "learn/linear/ridge.h"
#include "train/join.h"

#include <math.h>
#include <string.h>

enum { PROBES = 2048 }; /* the rows on which a new layer's values are scaled */

/* Of the first component's variance. dlib's 128 values span only 76 dimensions above this. */
static const float LEAST_VARIANCE = 1e-3F;

static const float SECOND_DEVIATION = 0.5F; /* of a unit's second projection; its first has 1 */

typedef struct {
    fm_fit *fit;
    fm_layout layout;  /* of the latest stage's outputs */
    fm_matrix probes;  /* some rows of those outputs */
    fm_matrix readout; /* from those, less their `mean`, to the targets */
    float *mean;
    fm_arena scratch;
} student;

static double setting(const student *job, fm_key key)
{
    return fm_option_number(job->fit->options, key, FM_WHOLE_MODEL);
}

static fm_status_t fit_whitening(student *job, fm_progress progress, fm_pca *pca)
{
    const fm_table *taught = &job->fit->train.taught;
    const fm_matrix templates = fm_matrix_new(&job->scratch, taught->row_count, taught->columns);
    if (!templates.values)
        return FM_ERROR_MEMORY;
    fm_table_gather(taught, NULL, 0, templates);
    FM_TRY(fm_pca_fit(templates, (size_t)setting(job, FM_KEY_DISTILL_DIMENSIONS), &job->fit->random,
                      progress, &job->scratch, pca));
    while (pca->variances[pca->directions.rows - 1] < LEAST_VARIANCE * pca->variances[0])
        pca->directions.rows--;
    for (size_t row = 0; row < pca->directions.rows; row++) {
        const float gain =
            powf(pca->variances[row], (float)setting(job, FM_KEY_DISTILL_WHITEN) / -2);
        for (size_t i = 0; i < taught->columns; i++)
            fm_row(pca->directions, row)[i] *= gain;
    }
    return FM_OK;
}

static fm_status_t make_lessons(student *job, const fm_pca *whitening, const fm_dataset *data,
                                fm_lessons *lessons)
{
    const fm_matrix directions = whitening->directions;
    fm_span all = {0, directions.columns};
    fm_map map = {&all, 1, directions.rows, directions.columns, directions.values};
    const fm_stage stage = {FM_STAGE_LINEAR, all.length,     whitening->mean,
                            .maps = &map,    .map_count = 1, .normalization = FM_NORMALIZE_WHOLE};
    *lessons = (fm_lessons){data};
    return data->samples == 0 ? FM_OK
                              : fm_stage_transform(&stage, &data->taught, FM_NO_PROGRESS,
                                                   &job->scratch, &lessons->targets);
}

/* Scales each of the directions so that the centred `values` have this deviation along it. */
static fm_status_t scale_directions(student *job, fm_matrix values, float deviation,
                                    fm_matrix directions)
{
    const fm_matrix along = fm_matrix_new(&job->scratch, directions.rows, values.rows);
    if (!along.values)
        return FM_ERROR_MEMORY;
    fm_multiply(1, directions, FM_PLAIN, values, FM_TRANSPOSED, 0, along);
    for (size_t row = 0; row < directions.rows; row++) {
        float squares = 1e-20F;
        for (size_t i = 0; i < values.rows; i++)
            squares += fm_row(along, row)[i] * fm_row(along, row)[i];
        const float gain = deviation * sqrtf((float)values.rows / squares);
        for (size_t i = 0; i < directions.columns; i++)
            fm_row(directions, row)[i] *= gain;
    }
    return FM_OK;
}

/* The columns that a map reads, side by side. Check the arena afterwards. */
static fm_matrix columns_of(fm_matrix whole, const fm_map *map, fm_arena *arena)
{
    const fm_matrix part = fm_matrix_new(arena, whole.rows, map->columns);
    for (size_t row = 0; part.values && row < whole.rows; row++) {
        float *next = fm_row(part, row);
        for (size_t s = 0; s < map->span_count; next += map->spans[s++].length)
            memcpy(next, fm_row(whole, row) + map->spans[s].offset,
                   map->spans[s].length * sizeof *next);
    }
    return part;
}

/*
 * Gives a map's first units the whitened principal components of its share of the readout, and
 * writes into `readout` how they restore that share. `*carrying` is their number.
 */
static fm_status_t carry_share(student *job, const fm_map *map, fm_matrix values, fm_matrix firsts,
                               fm_matrix readout, size_t *carrying)
{
    const fm_matrix share = columns_of(job->readout, map, &job->scratch);
    const fm_matrix predictions = fm_matrix_new(&job->scratch, values.rows, share.rows);
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    fm_multiply(1, values, FM_PLAIN, share, FM_TRANSPOSED, 0, predictions);
    fm_pca pca;
    FM_TRY(fm_pca_fit(predictions, firsts.rows, &job->fit->random, FM_NO_PROGRESS, &job->scratch,
                      &pca));
    *carrying = pca.directions.rows;
    fm_multiply(1, pca.directions, FM_PLAIN, share, FM_PLAIN, 0,
                fm_matrix_rows(firsts, 0, *carrying));
    for (size_t unit = 0; unit < *carrying; unit++)
        for (size_t i = 0; i < share.rows; i++)
            fm_row(readout, i)[unit] = fm_row(pca.directions, unit)[i] * sqrtf(pca.variances[unit]);
    return FM_OK;
}

/* `readout` has a column for each of the map's units. */
static fm_status_t start_map(student *job, const fm_stage *stage, fm_map *map, fm_matrix readout)
{
    fm_fit *fit = job->fit;
    const size_t units = readout.columns, projections = map->rows / units;
    const fm_matrix values = columns_of(job->probes, map, &job->scratch);
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    fm_random_normal(&fit->random, 1, map->weights, map->rows * map->columns);
    fm_matrix firsts = {map->weights, units, map->columns, projections * map->columns};
    size_t carrying = 0;
    FM_TRY(carry_share(job, map, values, firsts, readout, &carrying));
    FM_TRY(scale_directions(job, values, 1, firsts));
    if (stage->activation != FM_ACTIVATE_POOL)
        return FM_OK;
    map->bias = FM_NEW(fit->model_arena, float, map->rows);
    if (!map->bias)
        return FM_ERROR_MEMORY;
    for (size_t unit = 0; unit < carrying; unit++)
        map->bias[2 * unit] =
            (float)fm_option_number(fit->options, FM_KEY_ISA_BIAS, fm_in_branch(fit->branch));
    firsts.values += map->columns;
    return scale_directions(job, values, SECOND_DEVIATION, firsts);
}

/* Takes the centred probes through a stage that has no centre yet, and centres them again. */
static fm_status_t advance(student *job, const fm_stage *stage)
{
    const fm_table inputs = fm_table_of(job->probes, &job->scratch);
    job->mean = FM_NEW(job->fit->model_arena, float, fm_stage_outputs(stage));
    if (!inputs.rows || !job->mean)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_stage_transform(stage, &inputs, FM_NO_PROGRESS, &job->scratch, &job->probes));
    fm_centre_columns(job->probes, job->mean);
    return FM_OK;
}

static fm_status_t add_layer(student *job, size_t layer)
{
    fm_fit *fit = job->fit;
    const fm_place place = fm_in_part(fit->branch, layer);
    const size_t units = fm_option_count(fit->options, FM_KEY_UNITS, place);
    const bool pools = fm_option_flag(fit->options, FM_KEY_ISA_POOLING, fm_in_branch(fit->branch));
    const fm_block_groups groups = fm_join_blocks(
        job->layout, fm_option_choice(fit->options, FM_KEY_JOIN, place), &job->scratch);
    const fm_matrix readout = fm_matrix_new(&job->scratch, job->readout.rows, groups.count * units);
    fm_stage *stage = &fit->stages[fit->stage_count++];
    *stage = (fm_stage){.kind = pools ? FM_STAGE_ISA : FM_STAGE_LINEAR,
                        .inputs = job->layout.length,
                        .maps = FM_NEW(fit->model_arena, fm_map, groups.count),
                        .map_count = groups.count,
                        .activation = pools ? FM_ACTIVATE_POOL : FM_ACTIVATE_NONE};
    if (job->scratch.failed || !stage->maps)
        return FM_ERROR_MEMORY;
    for (size_t g = 0; g < groups.count; g++) {
        stage->maps[g] = fm_map_new(fit->model_arena, groups.spans + groups.starts[g],
                                    groups.starts[g + 1] - groups.starts[g], (1 + pools) * units);
        if (fit->model_arena->failed)
            return FM_ERROR_MEMORY;
        FM_TRY(
            start_map(job, stage, &stage->maps[g], fm_matrix_columns(readout, g * units, units)));
        groups.places[g].offset = g * units;
        groups.places[g].length = units;
    }
    job->layout = (fm_layout){groups.places, groups.count, readout.columns};
    job->readout = readout;
    float *centre = job->mean;
    FM_TRY(advance(job, stage));
    stage->centre = centre;
    return FM_OK;
}

static fm_status_t add_readout(const student *job)
{
    fm_fit *fit = job->fit;
    const fm_matrix readout = job->readout;
    const fm_map map =
        fm_map_new(fit->model_arena, &(fm_span){0, readout.columns}, 1, readout.rows);
    fm_map *maps = fm_arena_copy(fit->model_arena, &map, 1, sizeof map);
    if (fit->model_arena->failed)
        return FM_ERROR_MEMORY;
    memcpy(map.weights, readout.values, readout.rows * readout.columns * sizeof(float));
    fit->stages[fit->stage_count++] =
        (fm_stage){FM_STAGE_LINEAR, readout.columns, job->mean, .maps = maps, .map_count = 1};
    return FM_OK;
}

static fm_status_t draw_probes(student *job)
{
    const fm_table *table = &job->fit->train.table;
    size_t *rows = FM_NEW(&job->scratch, size_t, table->row_count);
    job->probes = fm_matrix_new(&job->scratch, FM_MIN(table->row_count, PROBES), table->columns);
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    fm_random_permutation(&job->fit->random, rows, table->row_count);
    fm_table_gather(table, rows, 0, job->probes);
    for (size_t row = 0; row < job->probes.rows; row++)
        for (size_t i = 0; i < table->columns; i++)
            fm_row(job->probes, row)[i] -= job->mean[i];
    return FM_OK;
}

/* The readout is the last of the `layers`, with at least one below it. */
static fm_status_t build_network(student *job, const fm_pca *whitening, fm_lessons lessons,
                                 fm_progress progress)
{
    fm_fit *fit = job->fit;
    const size_t first_stage = fit->stage_count;
    const size_t depth =
        FM_MAX(fm_option_count(fit->options, FM_KEY_LAYERS, fm_in_branch(fit->branch)), 2);
    FM_TRY(draw_probes(job));
    for (size_t layer = 0; layer + 1 < depth; layer++)
        FM_TRY(add_layer(job, layer));
    FM_TRY(add_readout(job));

    fm_lessons held_back;
    FM_TRY(make_lessons(job, whitening, &fit->validation, &held_back));
    const fm_imitation_settings settings = {setting(job, FM_KEY_DISTILL_EPOCHS),
                                            (float)setting(job, FM_KEY_DISTILL_RATE),
                                            (float)setting(job, FM_KEY_DISTILL_DROPOUT)};
    size_t *checkpoints = &fit->tuning->steps[0];
    if (!fit->tuning->chosen)
        *checkpoints = FM_IMITATION_CHECKPOINTS;
    return fm_isa_imitate(fit->stages + first_stage, depth, settings, lessons, held_back,
                          &fit->random, progress, checkpoints);
}

static fm_status_t teach(student *job, fm_progress progress)
{
    fm_fit *fit = job->fit;
    const bool is_linear = fm_option_choice(fit->options, FM_KEY_METRIC,
                                            fm_in_branch(fit->branch)) == FM_METRIC_LINEAR;
    const double boundary = is_linear ? 1 : 0.4;
    fm_pca whitening;
    fm_lessons lessons;
    FM_TRY(fit_whitening(job, fm_progress_part(progress, 0, 0, NULL), &whitening));
    FM_TRY(make_lessons(job, &whitening, &fit->train, &lessons));
    job->readout = fm_matrix_new(&job->scratch, lessons.targets.columns, job->layout.length);
    job->mean = FM_NEW(fit->model_arena, float, job->layout.length);
    if (job->scratch.failed || !job->mean)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_ridge_fit(&fit->train, lessons.targets, (float)setting(job, FM_KEY_DISTILL_RIDGE),
                        fm_progress_part(progress, 0, boundary, "learning from the teacher"),
                        job->mean, job->readout));
    return is_linear ? add_readout(job)
                     : build_network(job, &whitening, lessons,
                                     fm_progress_part(progress, boundary, 1, "fine-tuning"));
}

fm_status_t fm_fit_student(fm_fit *fit, fm_progress progress)
{
    student job = {fit, fit->layout};
    const fm_status_t status = teach(&job, progress);
    fm_arena_free(&job.scratch);
    return status;
}
