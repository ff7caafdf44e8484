/*
 * Dense arithmetic in a fixed order: a result has the same bits whatever else is computed with it.
 */
#ifndef FM_KERNELS_DENSE_H
#define FM_KERNELS_DENSE_H

#include <stddef.h>
#include <stdint.h>

/* outputs[v * output_stride + r] = weights[r] . inputs[v], for `count` packed input vectors. */
typedef struct {
    size_t rows, columns, count;
    const float *inputs;
    float *outputs;
    size_t output_stride;
} fm_projection;

typedef struct {
    void (*project)(const float *weights, const fm_projection *job);
    void (*project_codes)(const int8_t *weights, const fm_projection *job);

    float (*dot)(const float *a, const float *b, size_t length);

    /* sum (a - b)^2 */
    float (*squared_distance)(const float *a, const float *b, size_t length);

    /* sum (a - b)^2 / (|a| + |b|), where 0 / 0 is 0 */
    float (*chi_square)(const float *a, const float *b, size_t length);

    /* outputs = 1 / (1 + exp(-inputs)); they may be the same array. */
    void (*sigmoid)(const float *inputs, float *outputs, size_t length);

    /* values = low + step x codes */
    void (*expand)(const uint8_t *codes, float low, float step, float *values, size_t length);
} fm_dense_kernels;

extern const fm_dense_kernels fm_dense_plain, fm_dense_vector;

/* The fastest table that this CPU runs. */
const fm_dense_kernels *fm_dense(void);

#endif
