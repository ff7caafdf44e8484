/* One branch's feature sets: from a prepared face to a vector of blocks. */
#ifndef FM_FEATURES_FEATURES_H
#define FM_FEATURES_FEATURES_H

#include "core/options.h"
#include "image/landmarks.h"

/* A stretch of a vector that describes one place. Layers join blocks by these fields. */
typedef struct {
    size_t offset, length;
    size_t set;         /* the feature set that it belongs to */
    size_t component;   /* the fm_component that it lies on or nearest to */
    size_t row, column; /* on its set's grid; for points, the point and the scale */
} fm_block;

/* Blocks follow each other without gaps, set by set. */
typedef struct {
    const fm_block *blocks;
    size_t block_count;
    size_t length;
} fm_layout;

typedef struct fm_features fm_features;

/* The bounds hold for a model as a whole, so its branches share one of these. */
typedef struct {
    size_t most_values;
    size_t values, sets, patches; /* taken so far; 0 at first */
    double work;
} fm_feature_budget;

/*
 * Reads a branch's options; they may come from a file, so sizes and work are bounded here. Going
 * over the budget is FM_ERROR_LIMIT. The result lives in `arena` and never changes.
 */
fm_status_t fm_features_create(const fm_options_t *options, size_t branch,
                               fm_feature_budget *budget, fm_arena *arena,
                               const fm_features **features);

fm_layout fm_features_layout(const fm_features *features);

/* The revision of a set's descriptor. Models store it: other values need a new one. */
uint32_t fm_features_revision(const fm_features *features, size_t set);

/* Writes `length` finite values for a face of `face.size`. Points may lie anywhere. */
fm_status_t fm_features_extract(const fm_features *features, const fm_face *face, float *values);

#endif
