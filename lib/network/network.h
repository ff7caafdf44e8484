/* A network that takes one picture, as a tensor of floats. Threads share it. */
#ifndef FM_NETWORK_NETWORK_H
#define FM_NETWORK_NETWORK_H

#include "core/container.h"
#include "core/keys.h"
#include "image/plane.h"

typedef struct fm_network fm_network;

/* The picture that a network takes, where a side that it leaves open is 0; and what it gives. */
typedef struct {
    fm_size size;
    int channels; /* 1 or 3 */
    bool interleaved;
    size_t output_count;
} fm_network_shape;

/* Channel c of the input is (planes[c] - means[c]) x scales[c]. */
typedef struct {
    fm_plane planes[3];
    float means[3], scales[3];
    fm_size size; /* It is 0 to the right of the planes and below them. */
} fm_network_picture;

typedef struct {
    const float *values;
    size_t count;
    bool is_vector; /* All its dimensions but one are 1. */
} fm_tensor;

/* Needs no runtime yet. `onnx` must last as long as the arena. */
fm_status_t fm_network_new(fm_blob onnx, fm_arena *arena, fm_network **network);

/* Whether its first nodes scale pixels of 0 to 255, as InsightFace's older exports do. */
bool fm_network_scales_input(const fm_network *network);

/* Starts the network, unless that has been done. `shape` is optional. */
fm_status_t fm_network_open(fm_network *network, fm_network_shape *shape);

/* Gives the `count` outputs of these names or, for NULL, the first one. They live in `arena`. */
fm_status_t fm_network_run(fm_network *network, const fm_network_picture *picture,
                           const char *const *names, size_t count, fm_arena *arena,
                           fm_tensor *outputs);

#endif
