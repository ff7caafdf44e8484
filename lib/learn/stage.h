/*
 * A stage: the one form in which every learned step is stored and applied.
 *
 *     x' = (x - centre) gain
 *     z_m = weights_m gather(x', spans_m) + bias_m        for each map m
 *     y = normalise(activate(z_0), activate(z_1), ...)
 *
 * PCA, LDA and whitening are maps without an activation, an RBM is one map with a sigmoid, and a
 * layer of ISA is a map with pooling for each block. Without maps, y = normalise(x').
 */
#ifndef FM_LEARN_STAGE_H
#define FM_LEARN_STAGE_H

#include "core/container.h"
#include "core/progress.h"
#include "learn/dataset.h"

/* The values of these enums are stored in files. */
typedef enum {
    FM_STAGE_REDUCE = 0,
    FM_STAGE_RBM = 1,
    FM_STAGE_ISA = 2,
    FM_STAGE_LINEAR = 3,
    FM_STAGE_CENTRE = 4,
    FM_STAGE_KEEP = 5, /* These two replace a learner that did not beat its input. */
    FM_STAGE_WHITEN = 6,
    FM_STAGE_KIND_COUNT
} fm_stage_kind;

typedef enum {
    FM_ACTIVATE_NONE = 0,
    FM_ACTIVATE_SIGMOID = 1,
    FM_ACTIVATE_POOL = 2, /* y_i = sqrt(z_2i^2 + z_2i+1^2 + FM_POOL_EPSILON) */
    FM_ACTIVATE_STEP = 3, /* y = 1 if z > 0, or else 0 */
    FM_ACTIVATION_COUNT
} fm_activation;

typedef enum {
    FM_NORMALIZE_NONE = 0,
    FM_NORMALIZE_MAPS = 1, /* each map's output to unit length */
    FM_NORMALIZE_WHOLE = 2,
    FM_NORMALIZATION_COUNT
} fm_normalization;

enum { FM_MAX_STAGES = 72 }; /* in a branch */

#define FM_POOL_EPSILON 1e-8F

static inline float fm_pool(float first, float second)
{
    return __builtin_sqrtf(first * first + second * second + FM_POOL_EPSILON);
}

typedef struct {
    fm_span *spans;
    size_t span_count;
    size_t rows, columns; /* columns is the spans' total length */
    float *weights;       /* rows x columns; NULL once quantised, or for the identity */
    int8_t *codes;        /* once quantised, a row of weights is its codes times its step */
    float *steps;
    float *bias; /* for each row, or NULL */
} fm_map;

typedef struct {
    fm_stage_kind kind;
    size_t inputs;
    float *centre, *gain; /* for each input; either may be NULL */
    fm_map *maps;
    size_t map_count;
    fm_activation activation;
    fm_normalization normalization;
    float *visible_bias; /* an RBM's w, which only reconstruction needs; or NULL */
} fm_stage;

/* A map of zero weights without a bias, over a copy of the spans. Check the arena afterwards. */
fm_map fm_map_new(fm_arena *arena, const fm_span *spans, size_t span_count, size_t rows);

static inline fm_matrix fm_map_matrix(const fm_map *map)
{
    return fm_matrix_view(map->weights, map->rows, map->columns);
}

size_t fm_map_outputs(const fm_stage *stage, const fm_map *map);
size_t fm_stage_outputs(const fm_stage *stage);
size_t fm_stage_weight_count(const fm_stage *stage);

/*
 * Applies the stage to a few rows, each with the same bits as it would have alone. The result, and
 * some working space, live in `arena`.
 */
fm_status_t fm_stage_apply(const fm_stage *stage, const fm_table *inputs, fm_arena *arena,
                           fm_matrix *outputs);

/* The same through BLAS, for training, on every row of a table. The result lives in `arena`. */
fm_status_t fm_stage_transform(const fm_stage *stage, const fm_table *inputs, fm_progress progress,
                               fm_arena *arena, fm_matrix *outputs);

/* Scales a vector to unit length, unless it is zero. */
void fm_normalize(float *values, size_t length);

/* Rounds each row of weights to 255 levels. */
fm_status_t fm_stage_quantize(fm_stage *stage, fm_arena *arena);

void fm_stage_write(const fm_stage *stage, fm_writer *writer);

/* Reads a stage that takes `inputs` values. If the reader stays good, it is safe to apply. */
void fm_stage_read(fm_reader *reader, size_t inputs, fm_arena *arena, fm_stage *stage);

#endif
