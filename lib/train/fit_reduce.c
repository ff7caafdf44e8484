/* The first stage of a branch: PCA, LDA or plain standardisation of each block by itself. */
#include "train/branch.h"

#include "learn/linear/lda.h"
#include "learn/linear/pca.h"

#include <math.h>
#include <string.h>

enum {
    ROWS_AT_ONCE = 256,
    LONGEST_EXACT = 4096 /* Rounded features that reduce to more values are rounded again. */
};

/* The work on one block. */
typedef struct {
    fm_fit *fit;
    const fm_table *pool; /* the rows that PCA draws from */
    fm_span span;
    fm_place place;
    fm_stage *stage;
    fm_map *map;
    fm_progress progress;
    fm_arena scratch;
} block_job;

static size_t count_option(const block_job *job, fm_key key)
{
    return fm_option_count(job->fit->options, key, job->place);
}

static double whitening(const block_job *job)
{
    return fm_option_number(job->fit->options, FM_KEY_REDUCE_WHITEN, job->place);
}

static float gain_of(float variance, double power)
{
    return variance > 1e-30F ? (float)pow(variance, -power / 2) : 1;
}

/* The block's values in at most `reduce.samples` random rows. */
static fm_status_t draw_rows(block_job *job, fm_matrix *values)
{
    const fm_table *table = job->pool;
    const size_t count = FM_MIN(table->row_count, count_option(job, FM_KEY_REDUCE_SAMPLES));
    size_t *rows = FM_NEW(&job->scratch, size_t, table->row_count);
    *values = fm_matrix_new(&job->scratch, count, job->span.length);
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    fm_random_permutation(&job->fit->random, rows, table->row_count);
    fm_table_gather(table, rows, job->span.offset, *values);
    return FM_OK;
}

/* Centres the values, and sets the stage's centre and its gains of 1 / deviation^power. */
static fm_status_t fit_gains(block_job *job, fm_matrix values, double power)
{
    float *variances = FM_NEW(&job->scratch, float, values.columns);
    if (!variances)
        return FM_ERROR_MEMORY;
    fm_centre_columns(values, job->stage->centre + job->span.offset);
    for (size_t row = 0; row < values.rows; row++)
        for (size_t i = 0; i < values.columns; i++)
            variances[i] += fm_row(values, row)[i] * fm_row(values, row)[i] / (float)values.rows;
    for (size_t i = 0; i < values.columns; i++)
        job->stage->gain[job->span.offset + i] = gain_of(variances[i], power);
    return FM_OK;
}

static fm_status_t standardise(block_job *job)
{
    *job->map = fm_map_new(job->fit->model_arena, &job->span, 1, 0);
    job->map->rows = job->span.length;
    job->map->weights = NULL;
    fm_matrix values;
    FM_TRY(draw_rows(job, &values));
    return job->fit->model_arena->failed ? FM_ERROR_MEMORY : fit_gains(job, values, whitening(job));
}

static fm_status_t find_components(block_job *job, size_t dimensions, fm_pca *pca)
{
    fm_matrix values;
    FM_TRY(draw_rows(job, &values));
    if (fm_option_flag(job->fit->options, FM_KEY_REDUCE_STANDARDIZE, job->place)) {
        FM_TRY(fit_gains(job, values, 1));
        for (size_t row = 0; row < values.rows; row++)
            for (size_t i = 0; i < values.columns; i++)
                fm_row(values, row)[i] *= job->stage->gain[job->span.offset + i];
        return fm_pca_fit(values, dimensions, &job->fit->random, job->progress, &job->scratch, pca);
    }
    FM_TRY(fm_pca_fit(values, dimensions, &job->fit->random, job->progress, &job->scratch, pca));
    memcpy(job->stage->centre + job->span.offset, pca->mean, job->span.length * sizeof(float));
    return FM_OK;
}

static fm_status_t keep_directions(block_job *job, fm_matrix directions, const float *variances)
{
    *job->map = fm_map_new(job->fit->model_arena, &job->span, 1, directions.rows);
    if (job->fit->model_arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < directions.rows; row++) {
        const float gain = gain_of(variances[row], whitening(job));
        for (size_t i = 0; i < directions.columns; i++)
            fm_row(fm_map_matrix(job->map), row)[i] = gain * fm_row(directions, row)[i];
    }
    return FM_OK;
}

static size_t pca_dimensions(const block_job *job)
{
    const size_t wanted = count_option(job, FM_KEY_REDUCE_DIMENSIONS);
    const bool is_whole_vector = job->fit->layout.block_count == 1 && job->fit->is_embedding;
    return is_whole_vector ? FM_MAX(wanted, count_option(job, FM_KEY_REDUCE_VECTOR_DIMENSIONS))
                           : wanted;
}

static fm_status_t reduce_by_pca(block_job *job)
{
    fm_pca pca;
    FM_TRY(find_components(job, pca_dimensions(job), &pca));
    return keep_directions(job, pca.directions, pca.variances);
}

/* LDA works among the principal components, where its matrices are small. */
static fm_status_t reduce_by_lda(block_job *job)
{
    const fm_dataset *data = &job->fit->train;
    fm_pca pca;
    FM_TRY(find_components(job, count_option(job, FM_KEY_LDA_COMPONENTS), &pca));
    fm_map to_components = {&job->span, 1, pca.directions.rows, job->span.length,
                            pca.directions.values};
    const fm_stage projection = {.centre = job->stage->centre,
                                 .gain = job->stage->gain,
                                 .maps = &to_components,
                                 .map_count = 1};
    fm_matrix components;
    FM_TRY(
        fm_stage_transform(&projection, &data->table, job->progress, &job->scratch, &components));

    size_t dimensions = FM_MIN(components.columns, count_option(job, FM_KEY_REDUCE_DIMENSIONS));
    const size_t fewest = count_option(job, FM_KEY_LDA_MIN_DIMENSIONS);
    if (data->pair_count == 0 && data->person_count > fewest)
        dimensions = FM_MIN(dimensions, data->person_count - 1);
    else if (data->pair_count == 0)
        dimensions = FM_MIN(dimensions, fewest);
    const fm_matrix mixtures = fm_matrix_new(&job->scratch, dimensions, components.columns);
    const fm_matrix directions = fm_matrix_new(&job->scratch, dimensions, job->span.length);
    float *variances = FM_NEW(&job->scratch, float, dimensions);
    if (job->scratch.failed)
        return FM_ERROR_MEMORY;
    const double shrinkage = fm_option_number(job->fit->options, FM_KEY_LDA_SHRINKAGE, job->place);
    FM_TRY(fm_lda_fit(components, data, (float)shrinkage, mixtures, variances));
    fm_multiply(1, mixtures, FM_PLAIN, pca.directions, FM_PLAIN, 0, directions);
    return keep_directions(job, directions, variances);
}

static fm_status_t reduce_block(block_job *job)
{
    FM_TRY(fm_progress_report(job->progress, 0));
    switch (fm_option_choice(job->fit->options, FM_KEY_REDUCE, job->place)) {
    case FM_REDUCE_PCA:
        return reduce_by_pca(job);
    case FM_REDUCE_LDA:
        return reduce_by_lda(job);
    default:
        return standardise(job);
    }
}

/* Whether the options ask for the features as they are. */
static bool changes_nothing(const fm_fit *fit)
{
    for (size_t b = 0; b < fit->layout.block_count; b++) {
        const fm_place place = fm_in_part(fit->branch, fit->layout.blocks[b].set);
        if (fm_option_choice(fit->options, FM_KEY_REDUCE, place) != FM_REDUCE_NONE ||
            fm_option_number(fit->options, FM_KEY_REDUCE_WHITEN, place) > 0)
            return false;
    }
    return !fm_option_flag(fit->options, FM_KEY_REDUCE_NORMALIZE, fm_in_branch(fit->branch));
}

static bool all_ones(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] != 1)
            return false;
    return true;
}

/* Writes the stage's outputs for a few rows into `bytes`, in the form of the table `outputs`. */
static fm_status_t transform_rows(const fm_stage *stage, fm_table inputs, const fm_table *outputs,
                                  size_t row_size, fm_arena *scratch, char *bytes)
{
    fm_matrix values;
    FM_TRY(fm_table_fetch(&inputs, FM_NO_PROGRESS, scratch));
    FM_TRY(fm_stage_transform(stage, &inputs, FM_NO_PROGRESS, scratch, &values));
    for (size_t row = 0; row < values.rows; row++, bytes += row_size) {
        if (outputs->packed)
            fm_table_pack(fm_row(values, row), values.columns, outputs->exact, bytes);
        else
            memcpy(bytes, fm_row(values, row), row_size);
    }
    return FM_OK;
}

static fm_status_t transform(const fm_stage *stage, const fm_table *inputs, fm_progress progress,
                             fm_arena *arena, fm_table *outputs)
{
    const size_t total = inputs->row_count, length = fm_stage_outputs(stage);
    const bool packs = inputs->packed && length > LONGEST_EXACT;
    const size_t row_size =
        packs ? fm_table_packed_size(length, (fm_span){0}) : length * sizeof(float);
    char *bytes = FM_NEW_MATRIX(arena, char, total, row_size);
    const void **rows = FM_NEW(arena, const void *, total);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t row = 0; row < total; row++)
        rows[row] = bytes + row * row_size;
    *outputs = (fm_table){rows, total, length, packs};

    for (size_t first = 0; first < total; first += ROWS_AT_ONCE) {
        fm_arena scratch = {0};
        const fm_status_t status =
            transform_rows(stage, fm_table_rows(*inputs, first, ROWS_AT_ONCE), outputs, row_size,
                           &scratch, bytes + first * row_size);
        fm_arena_free(&scratch);
        FM_TRY(status);
        FM_TRY(fm_progress_report(progress, (double)first / (double)total));
    }
    return FM_OK;
}

/* Applies a stage to both datasets, and frees the tables before. */
static fm_status_t advance(fm_fit *fit, const fm_stage *stage, fm_progress progress)
{
    fm_arena next = {0};
    fm_table train, validation;
    fm_status_t status = transform(stage, &fit->train.table,
                                   fm_progress_part(progress, 0, 0.9, NULL), &next, &train);
    if (status == FM_OK)
        status = transform(stage, &fit->validation.table, fm_progress_part(progress, 0.9, 1, NULL),
                           &next, &validation);
    fm_arena_free(status == FM_OK ? &fit->data_arena : &next);
    FM_TRY(status);
    fit->data_arena = next;
    fit->train.table = train;
    fit->validation.table = validation;
    return FM_OK;
}

/* How many rows the blocks are fitted on. LDA reads them all. */
static size_t rows_needed(const fm_fit *fit)
{
    size_t most = 0;
    for (size_t b = 0; b < fit->layout.block_count; b++) {
        const fm_place place = fm_in_part(fit->branch, fit->layout.blocks[b].set);
        if (fm_option_choice(fit->options, FM_KEY_REDUCE, place) == FM_REDUCE_LDA)
            return SIZE_MAX;
        most = FM_MAX(most, fm_option_count(fit->options, FM_KEY_REDUCE_SAMPLES, place));
    }
    return most;
}

/* Of a deferred table, only as many random rows are made as the blocks draw. */
static fm_status_t fill_pool(fm_fit *fit, fm_progress progress, fm_arena *arena, fm_table *pool)
{
    fm_table *all = &fit->train.table;
    const size_t count = all->source ? rows_needed(fit) : SIZE_MAX;
    if (count >= all->row_count) {
        FM_TRY(fm_table_fetch(all, progress, &fit->data_arena));
        *pool = *all;
        return FM_OK;
    }
    size_t *order = FM_NEW(arena, size_t, all->row_count);
    const void **rows = FM_NEW(arena, const void *, count);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    fm_random_permutation(&fit->random, order, all->row_count);
    for (size_t i = 0; i < count; i++)
        rows[i] = all->rows[order[i]];
    *pool = fm_table_rows(*all, 0, count);
    pool->rows = rows;
    return fm_table_fetch(pool, progress, arena);
}

/* Fills the stage's maps, and moves each of `blocks` to where its outputs lie. */
static fm_status_t reduce_blocks(fm_fit *fit, fm_progress progress, fm_arena *scratch,
                                 fm_stage *stage, fm_block *blocks)
{
    fm_table pool;
    FM_TRY(fill_pool(fit, fm_progress_part(progress, 0, 0.2, NULL), scratch, &pool));
    progress = fm_progress_part(progress, 0.2, 1, NULL);
    for (size_t b = 0, offset = 0; b < stage->map_count; offset += blocks[b++].length) {
        block_job job = {fit,
                         &pool,
                         {blocks[b].offset, blocks[b].length},
                         fm_in_part(fit->branch, blocks[b].set),
                         stage,
                         &stage->maps[b],
                         fm_progress_step(progress, b, stage->map_count)};
        const fm_status_t status = reduce_block(&job);
        fm_arena_free(&job.scratch);
        FM_TRY(status);
        blocks[b].offset = offset;
        blocks[b].length = stage->maps[b].rows;
    }
    return FM_OK;
}

fm_status_t fm_fit_reduce(fm_fit *fit, fm_progress progress)
{
    if (changes_nothing(fit)) {
        FM_TRY(fm_table_fetch(&fit->train.table, fm_progress_part(progress, 0, 0.9, NULL),
                              &fit->data_arena));
        return fm_table_fetch(&fit->validation.table, fm_progress_part(progress, 0.9, 1, NULL),
                              &fit->data_arena);
    }
    const size_t count = fit->layout.block_count;
    fm_stage *stage = &fit->stages[fit->stage_count++];
    *stage = (fm_stage){.kind = FM_STAGE_REDUCE, .inputs = fit->layout.length, .map_count = count};
    stage->centre = FM_NEW(fit->model_arena, float, stage->inputs);
    stage->gain = FM_NEW(fit->model_arena, float, stage->inputs);
    stage->maps = FM_NEW(fit->model_arena, fm_map, count);
    fm_block *reduced = fm_arena_copy(fit->model_arena, fit->layout.blocks, count, sizeof *reduced);
    if (fit->model_arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < stage->inputs; i++)
        stage->gain[i] = 1;
    if (fm_option_flag(fit->options, FM_KEY_REDUCE_NORMALIZE, fm_in_branch(fit->branch)))
        stage->normalization = FM_NORMALIZE_MAPS;

    fm_arena scratch = {0};
    const fm_status_t status =
        reduce_blocks(fit, fm_progress_part(progress, 0, 0.5, NULL), &scratch, stage, reduced);
    fm_arena_free(&scratch);
    FM_TRY(status);
    if (all_ones(stage->gain, stage->inputs))
        stage->gain = NULL;
    fit->layout = (fm_layout){reduced, count, fm_stage_outputs(stage)};
    return advance(fit, stage, fm_progress_part(progress, 0.5, 1, NULL));
}
