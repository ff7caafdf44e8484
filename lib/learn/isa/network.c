/*
 * The stacked local ISA network of Cai, Wang, Xiao and Shao. A local network projects its share x
 * of the layer's input, and pools the projections in pairs (their Eq. 6):
 *
 *     z = W (x - centre) + bias                 `inputs` holds x - centre, and `sums` holds z
 *     y_i = sqrt(z_2i^2 + z_2i+1^2 + epsilon)   `outputs`
 *
 * Given g = dE/dy, the backward pass (Eq. 16 and 18 to 21) takes
 *
 *     dE/dz_j = z_j g_i / y_i  for i = j / 2,      dE/dW = dE/dz x',      dE/dx = W' dE/dz
 *
 * and writes g / y over y, dE/dz over z and dE/dx over x, so it needs no space of its own.
 *
 * The paper has no epsilon, centre or bias. The first keeps the root differentiable. The other two
 * let a network start out nearly linear (train/fit_isa.c), and stay fixed in training.
 *
 * A layer that does not pool has y = z. A network of those is the linear control.
 */
#include "learn/isa/network.h"

#include "kernels/dense.h"

#include <math.h>
#include <string.h>

enum { COIN_SIDES = 256 };

static bool pools(const fm_stage *layer)
{
    return layer->activation == FM_ACTIVATE_POOL;
}

static fm_isa_values values_new(const fm_stage *layer, size_t capacity, fm_arena *arena)
{
    size_t inputs = 0;
    for (size_t m = 0; m < layer->map_count; m++)
        inputs += layer->maps[m].columns;
    fm_isa_values values = {.inputs = fm_matrix_new(arena, capacity, inputs)};
    values.sums = values.outputs = fm_matrix_new(arena, capacity, fm_stage_outputs(layer));
    if (pools(layer))
        values.sums = fm_matrix_new(arena, capacity, 2 * fm_stage_outputs(layer));
    return values;
}

fm_isa_network fm_isa_network_new(const fm_stage *layers, size_t depth, size_t capacity,
                                  fm_arena *arena)
{
    fm_isa_network network = {layers, depth, capacity, fm_stage_outputs(&layers[depth - 1])};
    for (size_t l = 0; l < depth; l++)
        network.map_count += layers[l].map_count;
    network.values = FM_NEW(arena, fm_isa_values, depth);
    network.maps = FM_NEW(arena, fm_isa_weights, network.map_count);
    if (arena->failed)
        return network;

    fm_isa_weights *next = network.maps;
    for (size_t l = 0; l < depth; l++) {
        network.values[l] = values_new(&layers[l], capacity, arena);
        for (size_t m = 0; m < layers[l].map_count; m++, next++) {
            next->values = fm_map_matrix(&layers[l].maps[m]);
            next->count = next->values.rows * next->values.columns;
            next->gradient = fm_matrix_new(arena, next->values.rows, next->values.columns);
        }
    }
    network.coins =
        FM_NEW(arena, uint64_t, network.values[0].inputs.columns / sizeof(uint64_t) + 1);
    return network;
}

/* Reads one row into the maps' order, and centres it. */
static void gather(const fm_stage *layer, const fm_table *table, size_t row, float *inputs)
{
    for (const fm_map *map = layer->maps; map < layer->maps + layer->map_count; map++) {
        for (const fm_span *span = map->spans; span < map->spans + map->span_count; span++) {
            fm_table_read(table, row, *span, inputs);
            for (size_t i = 0; layer->centre && i < span->length; i++)
                inputs[i] -= layer->centre[span->offset + i];
            inputs += span->length;
        }
    }
}

static void drop_inputs(fm_dropout dropout, uint64_t *coins, float *restrict inputs, size_t count)
{
    const int dropped_sides = (int)(dropout.share * COIN_SIDES);
    if (!dropout.random || dropped_sides == 0)
        return;
    for (size_t i = 0; i * sizeof *coins < count; i++)
        coins[i] = fm_random_bits(dropout.random);
    const uint8_t *sides = (const uint8_t *)coins;
    const float gain = (float)COIN_SIDES / (float)(COIN_SIDES - dropped_sides);
    for (size_t i = 0; i < count; i++)
        inputs[i] *= gain * (float)(sides[i] >= dropped_sides);
}

static void pool(const float *restrict bias, float *restrict sums, float *restrict outputs,
                 size_t units)
{
    for (size_t j = 0; bias && j < 2 * units; j++)
        sums[j] += bias[j];
    for (size_t i = 0; i < units; i++)
        outputs[i] = fm_pool(sums[2 * i], sums[2 * i + 1]);
}

static void forward_layer(const fm_stage *layer, fm_isa_values values, size_t count)
{
    size_t input = 0, sum = 0;
    for (const fm_map *map = layer->maps; map < layer->maps + layer->map_count; map++) {
        const fm_matrix inputs = fm_matrix_columns(values.inputs, input, map->columns);
        const fm_matrix sums = fm_matrix_columns(values.sums, sum, map->rows);
        fm_multiply(1, fm_matrix_rows(inputs, 0, count), FM_PLAIN, fm_map_matrix(map),
                    FM_TRANSPOSED, 0, fm_matrix_rows(sums, 0, count));
        for (size_t row = 0; pools(layer) && row < count; row++)
            pool(map->bias, fm_row(sums, row), fm_row(values.outputs, row) + sum / 2,
                 map->rows / 2);
        input += map->columns;
        sum += map->rows;
    }
}

fm_matrix fm_isa_forward(const fm_isa_network *network, fm_table batch, fm_dropout dropout)
{
    const size_t count = batch.row_count;
    const fm_isa_values *values = network->values;
    for (size_t row = 0; row < count; row++) {
        gather(network->layers, &batch, row, fm_row(values->inputs, row));
        drop_inputs(dropout, network->coins, fm_row(values->inputs, row), values->inputs.columns);
    }
    forward_layer(network->layers, values[0], count);
    for (size_t l = 1; l < network->depth; l++) {
        for (size_t row = 0; row < count; row++) {
            const void *below = fm_row(values[l - 1].outputs, row);
            const fm_table one_row = {&below, 1, values[l - 1].outputs.columns};
            gather(&network->layers[l], &one_row, 0, fm_row(values[l].inputs, row));
        }
        forward_layer(&network->layers[l], values[l], count);
    }
    return fm_matrix_rows(values[network->depth - 1].outputs, 0, count);
}

fm_table fm_isa_batch(const fm_isa_network *network, const fm_table *table, size_t first)
{
    return fm_table_rows(*table, first, network->capacity);
}

fm_status_t fm_isa_forward_all(const fm_isa_network *network, const fm_table *table,
                               fm_progress progress, fm_matrix outputs)
{
    for (size_t first = 0; first < table->row_count; first += network->capacity) {
        FM_TRY(fm_progress_report(progress, 0));
        const fm_matrix part =
            fm_isa_forward(network, fm_isa_batch(network, table, first), (fm_dropout){0});
        memcpy(fm_row(outputs, first), part.values, part.rows * part.columns * sizeof(float));
    }
    return FM_OK;
}

/* Passes dE/dy on to some of a layer's outputs. */
static void hand_down(const fm_stage *layer, const float *restrict gradient,
                      float *restrict outputs, size_t count)
{
    if (!pools(layer)) {
        memcpy(outputs, gradient, count * sizeof *outputs);
        return;
    }
    for (size_t i = 0; i < count; i++)
        outputs[i] = gradient[i] / outputs[i];
}

/* The reverse of gather(): hands one row of dE/dx to the outputs of the layer below. */
static void scatter(const fm_stage *layer, const float *gradient, float *outputs_below)
{
    for (const fm_map *map = layer->maps; map < layer->maps + layer->map_count; map++) {
        for (const fm_span *span = map->spans; span < map->spans + map->span_count; span++) {
            hand_down(layer - 1, gradient, outputs_below + span->offset, span->length);
            gradient += span->length;
        }
    }
}

static void unpool(const float *restrict quotients, float *restrict sums, size_t units)
{
    for (size_t i = 0; i < units; i++) {
        sums[2 * i] *= quotients[i];
        sums[2 * i + 1] *= quotients[i];
    }
}

static void backward_layer(const fm_isa_weights *maps, size_t map_count, fm_isa_values values,
                           size_t count, float keep, bool is_first)
{
    fm_matrix inputs = {values.inputs.values, count, 0, values.inputs.stride};
    fm_matrix sums = {values.sums.values, count, 0, values.sums.stride};
    for (const fm_isa_weights *map = maps; map < maps + map_count; map++) {
        inputs = fm_matrix_columns(inputs, inputs.columns, map->values.columns);
        sums = fm_matrix_columns(sums, sums.columns, map->values.rows);
        fm_multiply(1, sums, FM_TRANSPOSED, inputs, FM_PLAIN, keep, map->gradient);
        if (!is_first)
            fm_multiply(1, sums, FM_PLAIN, map->values, FM_PLAIN, 0, inputs);
    }
}

void fm_isa_backward(const fm_isa_network *network, fm_matrix output_gradient, float keep)
{
    const size_t count = output_gradient.rows;
    const fm_isa_values *values = network->values;
    for (size_t row = 0; row < count; row++)
        hand_down(&network->layers[network->depth - 1], fm_row(output_gradient, row),
                  fm_row(values[network->depth - 1].outputs, row), network->outputs);

    const fm_isa_weights *maps = network->maps + network->map_count;
    for (size_t l = network->depth; l-- > 0;) {
        const fm_stage *layer = &network->layers[l];
        maps -= layer->map_count;
        for (size_t row = 0; pools(layer) && row < count; row++)
            unpool(fm_row(values[l].outputs, row), fm_row(values[l].sums, row),
                   values[l].outputs.columns);
        backward_layer(maps, layer->map_count, values[l], count, keep, l == 0);
        for (size_t row = 0; l > 0 && row < count; row++)
            scatter(layer, fm_row(values[l].inputs, row), fm_row(values[l - 1].outputs, row));
    }
}

static void move_map(const fm_isa_weights *map, float share)
{
    float *restrict weights = map->values.values;
    const float *restrict momentum = map->gradient.values;
    const float factor = share * sqrtf(fm_dense()->dot(weights, weights, map->count)) /
                         sqrtf(fm_dense()->dot(momentum, momentum, map->count));
    for (size_t i = 0; isnormal(factor) && i < map->count; i++)
        weights[i] -= factor * momentum[i];
}

void fm_isa_move(const fm_isa_network *network, float share)
{
    for (size_t m = 0; m < network->map_count; m++)
        move_map(&network->maps[m], share);
}

size_t fm_isa_weight_count(const fm_isa_network *network)
{
    size_t count = 0;
    for (size_t l = 0; l < network->depth; l++)
        count += fm_stage_weight_count(&network->layers[l]);
    return count;
}

void fm_isa_save(const fm_isa_network *network, float *saved)
{
    for (size_t m = 0; m < network->map_count; m++) {
        memcpy(saved, network->maps[m].values.values, network->maps[m].count * sizeof *saved);
        saved += network->maps[m].count;
    }
}

void fm_isa_restore(const fm_isa_network *network, const float *saved)
{
    for (size_t m = 0; m < network->map_count; m++) {
        memcpy(network->maps[m].values.values, saved, network->maps[m].count * sizeof *saved);
        saved += network->maps[m].count;
    }
}
