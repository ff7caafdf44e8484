/* What a picture shows around the points of a shape: a histogram of gradients at each. */
#ifndef FM_FACE_CASCADE_DESCRIPTOR_H
#define FM_FACE_CASCADE_DESCRIPTOR_H

#include "face/cascade/pyramid.h"

enum {
    FM_DESCRIPTOR_DIRECTIONS = 8,
    FM_DESCRIPTOR_GRID = 3, /* Cells across and down. */
    FM_DESCRIPTOR_POINT_LENGTH = FM_DESCRIPTOR_GRID * FM_DESCRIPTOR_GRID * FM_DESCRIPTOR_DIRECTIONS,
    FM_DESCRIPTOR_LENGTH = FM_LANDMARK_COUNT * FM_DESCRIPTOR_POINT_LENGTH,
    FM_CANVAS_SIDE = 112
};

/* By point, row of cells, column and direction. Each point's values have a length of under 255. */
typedef struct {
    uint8_t values[FM_DESCRIPTOR_LENGTH];
} fm_descriptor;

/* Working memory, too large for a thread's stack. */
typedef struct {
    uint8_t pixels[(FM_CANVAS_SIDE + 2) * (FM_CANVAS_SIDE + 2)];
    uint16_t sums[FM_CANVAS_SIDE + 1][FM_CANVAS_SIDE + 1][FM_DESCRIPTOR_DIRECTIONS];
} fm_canvas;

/* `view` goes from 0, the coarsest, to 4. The shape may hold any values. */
void fm_describe_shape(const fm_pyramid *pyramid, const fm_shape *shape, int view,
                       fm_canvas *canvas, fm_descriptor *descriptor);

#endif
