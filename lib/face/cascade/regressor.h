/*
 * The second step of finding faces: a cascade of linear regressions that moves a rough shape onto
 * the face, and a small network that then judges whether there is a face under the points.
 */
#ifndef FM_FACE_CASCADE_REGRESSOR_H
#define FM_FACE_CASCADE_REGRESSOR_H

#include "face/cascade/descriptor.h"

enum {
    FM_REGRESSOR_STEPS = 5,
    FM_SHAPE_VALUES = 2 * FM_LANDMARK_COUNT,
    FM_JUDGE_UNITS = 16,
    FM_JUDGE_VIEW = 2 /* The view in which a finished shape is judged. */
};

/* descriptor -> gain * (weights . descriptor) + bias */
typedef struct {
    float gain;
    float bias;
    int8_t weights[FM_DESCRIPTOR_LENGTH];
} fm_linear_unit;

typedef struct {
    /* Step s looks through view s, and moves each x and y, in the reference frame. */
    fm_linear_unit steps[FM_REGRESSOR_STEPS][FM_SHAPE_VALUES];
    /* The score is judge_bias + sum of judge_weights x max(0, judge_units). */
    fm_linear_unit judge_units[FM_JUDGE_UNITS];
    float judge_weights[FM_JUDGE_UNITS];
    float judge_bias;
} fm_regressor;

/* Takes one step, given the shape's descriptor in that step's view. */
void fm_regressor_step(const fm_regressor *regressor, int step, const fm_descriptor *descriptor,
                       fm_shape *shape);

/* Takes every step. Untrusted weights may leave any values in `shape`, NaN included. */
void fm_regressor_fit(const fm_regressor *regressor, const fm_pyramid *pyramid, fm_canvas *canvas,
                      fm_shape *shape);

/* The score of a finished shape, given its descriptor in FM_JUDGE_VIEW. */
float fm_regressor_judge(const fm_regressor *regressor, const fm_descriptor *descriptor);

#endif
