/* How a vector of features is made up. */
#ifndef FM_FEATURES_LAYOUT_H
#define FM_FEATURES_LAYOUT_H

#include <stddef.h>

/* A stretch of a vector that describes one place. Layers join blocks by these fields. */
typedef struct {
    size_t offset, length;
    size_t set;         /* the feature set that it belongs to */
    size_t component;   /* the fm_component that it lies on or nearest to */
    size_t row, column; /* on its set's grid; for points, the point and the scale */
    size_t width;       /* of its rows, if it is one patch of pixels; or else 0 */
} fm_block;

/* Blocks follow each other without gaps, set by set. */
typedef struct {
    const fm_block *blocks;
    size_t block_count;
    size_t length;
} fm_layout;

#endif
