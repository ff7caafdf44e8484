/* The ISA network's passes, its loss and its optimisers. */
#include "support/support.h"

#include "kernels/dense.h"
#include "learn/isa/train.h"

#include <math.h>

static fm_arena arena;
static fm_random generator = {1};

static fm_matrix random_matrix(size_t rows, size_t columns)
{
    const fm_matrix matrix = fm_matrix_new(&arena, rows, columns);
    fm_random_normal(&generator, 1, matrix.values, rows * columns);
    return matrix;
}

static fm_map random_map(const fm_span *spans, size_t span_count, size_t units)
{
    fm_map map = fm_map_new(&arena, spans, span_count, 2 * units);
    fm_random_normal(&generator, 1 / sqrtf((float)map.columns), map.weights,
                     map.rows * map.columns);
    map.bias = random_matrix(1, map.rows).values;
    return map;
}

static fm_stage layer_of(size_t inputs, const fm_map *maps, size_t map_count)
{
    return (fm_stage){.kind = FM_STAGE_ISA,
                      .inputs = inputs,
                      .centre = random_matrix(1, inputs).values,
                      .maps = fm_arena_copy(&arena, maps, map_count, sizeof *maps),
                      .map_count = map_count,
                      .activation = FM_ACTIVATE_POOL};
}

enum { DEPTH = 3, INPUTS = 12, SAMPLES = 6 };

/* The second layer joins the first block with the third, so its inputs are out of order. */
static void make_stack(fm_stage layers[DEPTH])
{
    fm_map maps[3];
    for (size_t m = 0; m < 3; m++)
        maps[m] = random_map(&(fm_span){4 * m, 4}, 1, 3);
    layers[0] = layer_of(INPUTS, maps, 3);
    maps[0] = random_map((fm_span[]){{0, 3}, {6, 3}}, 2, 3);
    maps[1] = random_map(&(fm_span){3, 3}, 1, 2);
    layers[1] = layer_of(9, maps, 2);
    maps[0] = random_map(&(fm_span){0, 5}, 1, 4);
    layers[2] = layer_of(5, maps, 1);
}

static fm_pair PAIRS[] = {{0, 1, true},  {2, 3, true},  {0, 2, false},
                          {1, 4, false}, {3, 5, false}, {5, 5, true}};

static const fm_isa_loss LOSSES[] = {
    {.sparsity = 0.05F},
    {.chi_square = true, .sparsity = 0.05F},
    {.normalize = true, .offset = 0.5F, .margin = 1},
    {.normalize = true, .softmax = true, .margin = 1},
};

/* Leaves one projection for each unit, and no bias. */
static void make_linear(fm_stage layers[DEPTH])
{
    for (fm_stage *layer = layers; layer < layers + DEPTH; layer++) {
        layer->activation = FM_ACTIVATE_NONE;
        for (fm_map *map = layer->maps; map < layer->maps + layer->map_count; map++) {
            map->rows /= 2;
            map->bias = NULL;
        }
    }
}

/* The same dropout on every pass, so that the loss is a function of the weights. */
static fm_matrix forward(const fm_isa_network *network, fm_table table)
{
    fm_random coins = {7};
    return fm_isa_forward(network, table, (fm_dropout){0.25F, &coins});
}

static void assert_slope(const fm_isa_network *network, fm_table table, const fm_isa_loss *loss,
                         fm_isa_workspace *workspace, float *variable, float slope)
{
    const float step = 2e-3F, value = *variable;
    double losses[2];
    for (int side = 0; side < 2; side++) {
        *variable = side ? value + step : value - step;
        losses[side] = fm_isa_loss_evaluate(loss, forward(network, table),
                                            (fm_pair_list){PAIRS, FM_COUNT_OF(PAIRS)}, workspace);
    }
    *variable = value;
    ck_assert_double_eq_tol((losses[1] - losses[0]) / (2 * step), slope,
                            3e-4 + 5e-3 * fabsf(slope));
}

START_TEST(gradients_through_the_stack_match_finite_differences)
{
    fm_stage layers[DEPTH];
    make_stack(layers);
    if ((size_t)_i == FM_COUNT_OF(LOSSES))
        make_linear(layers);
    const fm_table table = fm_table_of(random_matrix(SAMPLES, INPUTS), &arena);
    const fm_isa_network network = fm_isa_network_new(layers, DEPTH, SAMPLES, &arena);
    const fm_pair_list pairs = {PAIRS, FM_COUNT_OF(PAIRS)};
    fm_isa_workspace workspace = fm_isa_workspace_new(SAMPLES, network.outputs, &arena);
    fm_isa_loss loss = LOSSES[(size_t)_i % FM_COUNT_OF(LOSSES)];

    const fm_matrix outputs = forward(&network, table);
    fm_isa_loss_start(&loss, 2, outputs, pairs, &workspace);
    fm_isa_loss_evaluate(&loss, outputs, pairs, &workspace);
    fm_isa_backward(&network, workspace.gradient, 0);

    assert_slope(&network, table, &loss, &workspace, &loss.threshold, workspace.threshold_gradient);
    for (const fm_isa_weights *map = network.maps; map < network.maps + network.map_count; map++) {
        const float *gradient = map->gradient.values;
        ck_assert_float_gt(fm_dense()->dot(gradient, gradient, map->count), 1e-3F);
        for (size_t i = 0; i < map->count; i++)
            assert_slope(&network, table, &loss, &workspace, &map->values.values[i], gradient[i]);
    }
    fm_arena_free(&arena);
}

START_TEST(training_computes_what_a_model_does)
{
    fm_stage layers[DEPTH];
    make_stack(layers);
    if (_i)
        make_linear(layers);
    fm_table table = fm_table_of(random_matrix(SAMPLES, INPUTS), &arena);
    const fm_isa_network network = fm_isa_network_new(layers, DEPTH, SAMPLES - 2, &arena);
    const fm_matrix trained = fm_matrix_new(&arena, SAMPLES, network.outputs);
    ASSERT_OK(fm_isa_forward_all(&network, &table, FM_NO_PROGRESS, trained));

    fm_matrix applied;
    for (size_t l = 0; l < DEPTH; l++) {
        ASSERT_OK(fm_stage_apply(&layers[l], &table, &arena, &applied));
        table = fm_table_of(applied, &arena);
    }
    for (size_t i = 0; i < SAMPLES * network.outputs; i++)
        ck_assert_float_eq_tol(trained.values[i], applied.values[i], 1e-4F);
    fm_arena_free(&arena);
}

static fm_dataset unlabelled(fm_matrix values)
{
    int32_t *people = FM_NEW(&arena, int32_t, values.rows);
    for (size_t sample = 0; sample < values.rows; sample++)
        people[sample] = FM_NOBODY;
    return (fm_dataset){fm_table_of(values, &arena), values.rows, 1, people};
}

/* Pairs of sources share a heavy-tailed amplitude, and nothing else. They are white. */
static fm_matrix planted_sources(size_t samples, size_t planes)
{
    const fm_matrix sources = random_matrix(samples, 2 * planes);
    for (size_t i = 0; i < samples * planes; i++) {
        const float amplitude = -logf(1 - fm_random_uniform(&generator)) / sqrtf(2);
        sources.values[2 * i] *= amplitude;
        sources.values[2 * i + 1] *= amplitude;
    }
    return sources;
}

/* How much of the worst-found plane lies in its nearest unit: 1 if all are found. */
static float least_overlap(fm_matrix weights, fm_matrix mixing)
{
    const fm_matrix cosines = fm_matrix_new(&arena, weights.rows, mixing.rows);
    fm_multiply(1, weights, FM_PLAIN, mixing, FM_TRANSPOSED, 0, cosines);
    float least = 1;
    for (size_t plane = 0; plane < mixing.rows; plane += 2) {
        float best = 0;
        for (size_t unit = 0; unit < weights.rows; unit += 2) {
            const float *first = fm_row(cosines, unit) + plane;
            const float *second = fm_row(cosines, unit + 1) + plane;
            const float overlap =
                fm_dense()->dot(first, first, 2) + fm_dense()->dot(second, second, 2);
            best = fmaxf(best, overlap / 2);
        }
        least = fminf(least, best);
    }
    return least;
}

START_TEST(unsupervised_isa_recovers_planted_subspaces)
{
    generator.state = (uint64_t)_i;
    const size_t planes = 5, order = 2 * planes;
    const fm_matrix sources = planted_sources(3000, planes);
    const fm_matrix mixing = random_matrix(order, order);
    const fm_matrix mixed = fm_matrix_new(&arena, sources.rows, order);
    ASSERT_OK(fm_orthonormalize(mixing));
    fm_multiply(1, sources, FM_PLAIN, mixing, FM_PLAIN, 0, mixed);

    fm_map map = random_map(&(fm_span){0, order}, 1, planes);
    map.bias = NULL;
    const fm_stage layer = {FM_STAGE_ISA, order, .maps = &map, 1, FM_ACTIVATE_POOL};
    const fm_matrix weights = fm_map_matrix(&map);
    ASSERT_OK(fm_orthonormalize(weights));
    ck_assert_float_lt(least_overlap(weights, mixing), 0.6F);

    const fm_dataset data = unlabelled(mixed);
    const fm_isa_settings settings = {FM_OPTIMIZER_ARMIJO, .loss.sparsity = 1, .steps = 200,
                                      .orthonormal = true};
    size_t stop = settings.steps;
    ASSERT_OK(fm_isa_train(&layer, 1, &settings, &data, NULL, &generator, FM_NO_PROGRESS, &stop));
    ck_assert_float_gt(least_overlap(weights, mixing), 0.98F);
    for (size_t a = 0; a < order; a++)
        for (size_t b = 0; b < order; b++)
            ck_assert_float_eq_tol(fm_dense()->dot(fm_row(weights, a), fm_row(weights, b), order),
                                   a == b, 1e-4F);
    fm_arena_free(&arena);
}

/*
 * Training and validation have the same pairs of noise. Where they agree on which are same, later
 * weights are better. Where they disagree, the first must come back.
 */
START_TEST(early_stopping_keeps_the_best_weights)
{
    enum { PAIR_COUNT = 20, STEPS = 80 };
    const bool agree = _i % 2;
    fm_stage layers[DEPTH];
    make_stack(layers);
    fm_dataset data = unlabelled(random_matrix(2 * PAIR_COUNT, INPUTS)), validation = data;
    fm_pair pairs[PAIR_COUNT], held_back[PAIR_COUNT];
    for (size_t p = 0; p < PAIR_COUNT; p++) {
        pairs[p] = (fm_pair){2 * p, 2 * p + 1, p % 2};
        held_back[p] = (fm_pair){2 * p, 2 * p + 1, p % 2 == agree};
    }
    data.pairs = pairs;
    validation.pairs = held_back;
    data.pair_count = validation.pair_count = PAIR_COUNT;

    const fm_isa_settings settings = {_i / 2 ? FM_OPTIMIZER_ARMIJO : FM_OPTIMIZER_MINIBATCH,
                                      .steepness = 4,
                                      .pairs = PAIR_COUNT,
                                      .steps = STEPS,
                                      .early_stop_steps = STEPS / 2,
                                      .batch = PAIR_COUNT,
                                      .rate = 0.05F};
    const float before = layers[0].maps[0].weights[0];
    size_t stop = STEPS;
    ASSERT_OK(fm_isa_train(layers, DEPTH, &settings, &data, &validation, &generator, FM_NO_PROGRESS,
                           &stop));
    ck_assert_int_eq(stop > 0, agree);
    ck_assert_int_eq(layers[0].maps[0].weights[0] != before, agree);
    fm_arena_free(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gradients_through_the_stack_match_finite_differences, 0,
                        FM_COUNT_OF(LOSSES) + 1);
    tcase_add_loop_test(tests, training_computes_what_a_model_does, 0, 2);
    tcase_add_loop_test(tests, unsupervised_isa_recovers_planted_subspaces, 0, 4);
    tcase_add_loop_test(tests, early_stopping_keeps_the_best_weights, 0, 4);
}
