/* A stack of ISA layers in training: the forward and the backward pass. */
#ifndef FM_LEARN_ISA_NETWORK_H
#define FM_LEARN_ISA_NETWORK_H

#include "core/random.h"
#include "learn/stage.h"

/* A layer's values for the rows of the latest forward pass, each map's side by side. */
typedef struct {
    fm_matrix inputs, sums, outputs;
} fm_isa_values;

typedef struct {
    fm_matrix values, gradient;
    size_t count; /* rows x columns */
} fm_isa_weights;

typedef struct {
    const fm_stage *layers;
    size_t depth;
    size_t capacity, outputs; /* the most rows in a pass, and the length of an output */
    fm_isa_values *values;    /* for each layer */
    fm_isa_weights *maps;     /* for each map, from the first layer on */
    size_t map_count;
    uint64_t *coins; /* random bytes for one row's dropout */
} fm_isa_network;

typedef struct {
    float share;
    fm_random *random; /* may be NULL for a share of 0 */
} fm_dropout;

/*
 * Makes space to train the layers' weights in place. They pool or are linear, and have no gain or
 * normalisation. Above the first, each input belongs to exactly one map. Check the arena
 * afterwards.
 */
fm_isa_network fm_isa_network_new(const fm_stage *layers, size_t depth, size_t capacity,
                                  fm_arena *arena);

/* The outputs for the rows of `batch`, which are at most `capacity`. They last until the next pass.
 */
fm_matrix fm_isa_forward(const fm_isa_network *network, fm_table batch, fm_dropout dropout);

/* As many of the table's rows from `first` on as one pass takes. */
fm_table fm_isa_batch(const fm_isa_network *network, const fm_table *table, size_t first);

/* Fills `outputs` from all of the table, without dropout. It can be cancelled, but reports 0. */
fm_status_t fm_isa_forward_all(const fm_isa_network *network, const fm_table *table,
                               fm_progress progress, fm_matrix outputs);

/*
 * Takes the loss's gradient at the latest outputs, and sets each map's gradient to the loss's
 * plus `keep` times what it was. This uses the forward pass up.
 */
void fm_isa_backward(const fm_isa_network *network, fm_matrix output_gradient, float keep);

/* The `keep` of descent with momentum. */
#define FM_ISA_MOMENTUM 0.9F

/* Moves each map against its gradient, by this share of the map's own length. */
void fm_isa_move(const fm_isa_network *network, float share);

/* Copies the weights of all maps into `saved`, and back. */
size_t fm_isa_weight_count(const fm_isa_network *network);
void fm_isa_save(const fm_isa_network *network, float *saved);
void fm_isa_restore(const fm_isa_network *network, const float *saved);

#endif
