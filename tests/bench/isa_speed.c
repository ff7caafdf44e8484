/*
 * Times the ISA paper's network (36 blocks of 354 values, 9 of 1000 and one of 2250, each with 500
 * projections) on random input. Prints lines of NAME SECONDS, in CPU time.
 * It times a whole descent step on 108,000 pairs, and scoring 12,000 pairs.
 */
#include "kernels/dense.h"
#include "learn/isa/train.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    DEPTH = 3,
    BLOCKS = 36,
    BLOCK_LENGTH = 354,
    UNITS = 250,
    BATCH = 256,
    ROUNDS = 7,
    PICTURES = 12000,
    TRAINING_PAIRS = 108000,
    SCORED_PAIRS = 12000,
    SCORING_BATCH = 50
};

static fm_arena arena;
static fm_random generator = {1};

static void require(bool succeeded)
{
    if (succeeded && !arena.failed)
        return;
    fprintf(stderr, "isa_speed: %s\n", fm_last_error());
    exit(EXIT_FAILURE);
}

static double now(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static fm_matrix random_matrix(size_t rows, size_t columns)
{
    const fm_matrix matrix = fm_matrix_new(&arena, rows, columns);
    require(true);
    fm_random_normal(&generator, 1 / sqrtf((float)columns), matrix.values, rows * columns);
    return matrix;
}

static fm_stage make_layer(size_t map_count, size_t columns)
{
    fm_map *maps = FM_NEW(&arena, fm_map, map_count);
    require(true);
    for (size_t m = 0; m < map_count; m++) {
        maps[m] = fm_map_new(&arena, &(fm_span){m * columns, columns}, 1, 0);
        maps[m].rows = 2 * UNITS;
        maps[m].weights = random_matrix(maps[m].rows, columns).values;
    }
    return (fm_stage){FM_STAGE_ISA, map_count * columns, .maps = maps, map_count, FM_ACTIVATE_POOL};
}

/* Four pictures of each person. */
static fm_dataset make_data(size_t samples)
{
    int32_t *people = FM_NEW(&arena, int32_t, samples);
    const fm_table table = fm_table_of(random_matrix(samples, BLOCKS * BLOCK_LENGTH), &arena);
    require(true);
    for (size_t sample = 0; sample < samples; sample++)
        people[sample] = (int32_t)(sample / 4);
    return (fm_dataset){table, samples, 1, people, samples / 4};
}

static fm_isa_job make_job(const fm_stage *layers, const fm_dataset *data)
{
    fm_isa_job job = {
        fm_isa_network_new(layers, DEPTH, 2 * BATCH, &arena),
        {.steepness = 4, .steps = ROUNDS, .batch = BATCH, .rate = 0.001F, .dropout = 0.2F},
        data,
        .random = &generator};
    job.pairs = fm_pairs_draw(data, TRAINING_PAIRS, &generator, &arena);
    require(true);
    return job;
}

/* As a model does it: through the fixed-order kernels. */
static void score_pairs(const fm_stage *layers, const fm_isa_job *job, fm_matrix templates,
                        float *distances)
{
    for (size_t first = 0; first < PICTURES; first += SCORING_BATCH) {
        fm_arena scratch = {0};
        fm_table table = fm_isa_batch(&job->network, &job->data->table, first);
        table.row_count = SCORING_BATCH;
        fm_matrix outputs;
        for (size_t l = 0; l < DEPTH; l++) {
            require(fm_stage_apply(&layers[l], &table, &scratch, &outputs) == FM_OK);
            table = fm_table_of(outputs, &scratch);
        }
        memcpy(fm_row(templates, first), outputs.values, sizeof(float[SCORING_BATCH][UNITS]));
        fm_arena_free(&scratch);
    }
    for (size_t p = 0; p < SCORED_PAIRS; p++) {
        const fm_pair pair = job->pairs.pairs[p];
        distances[p] = fm_dense()->squared_distance(fm_row(templates, pair.first),
                                                    fm_row(templates, pair.second), UNITS);
    }
}

static void time_passes(const fm_stage *layers)
{
    const fm_dataset data = make_data(PICTURES);
    fm_isa_job job = make_job(layers, &data);
    const fm_matrix templates = random_matrix(PICTURES, UNITS);
    float *distances = random_matrix(1, SCORED_PAIRS).values;

    double start = now();
    score_pairs(layers, &job, templates, distances);
    printf("scoring %f\n", now() - start);

    fm_isa_armijo *optimizer = NULL;
    start = now();
    require(fm_isa_armijo_new(&job, FM_NO_PROGRESS, &arena, &optimizer) == FM_OK);
    printf("loss %f\n", now() - start);

    bool converged = false;
    start = now();
    require(fm_isa_armijo_step(optimizer, FM_NO_PROGRESS, &converged) == FM_OK);
    printf("descent %f\n", now() - start);
}

int main(void)
{
    const fm_stage layers[DEPTH] = {make_layer(BLOCKS, BLOCK_LENGTH),
                                    make_layer(BLOCKS / 4, 4 * UNITS),
                                    make_layer(1, BLOCKS / 4 * UNITS)};
    time_passes(layers);
    fm_arena_free(&arena);
    return EXIT_SUCCESS;
}
