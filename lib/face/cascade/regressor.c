/*
 * The supervised descent method (Xiong and De la Torre 2013):
 *
 *     shape <- shape + P (W_s d_s(shape) + b_s)        s = 0 .. FM_REGRESSOR_STEPS - 1
 *
 * where d_s is the shape's descriptor in view s, and P the rotation and scale of its pose.
 *
 * Departures: each step sees the face upright and at a fixed size, as far as the shape so far can
 * tell; the views go from coarse to fine; and W has 8 bits a weight, so its products are exact.
 */
#include "face/cascade/regressor.h"

#include "kernels/scan.h"

typedef struct {
    int16_t values[FM_DESCRIPTOR_LENGTH];
} wide_descriptor;

_Static_assert(FM_DESCRIPTOR_LENGTH % FM_SCAN_STEP == 0, "the kernel takes whole steps");

static wide_descriptor widen(const fm_descriptor *descriptor)
{
    wide_descriptor wide;
    for (int i = 0; i < FM_DESCRIPTOR_LENGTH; i++)
        wide.values[i] = descriptor->values[i];
    return wide;
}

static float respond(const fm_linear_unit *unit, const wide_descriptor *descriptor)
{
    int32_t sum = 0;
    fm_scan()->products(unit->weights, 1, FM_DESCRIPTOR_LENGTH, descriptor->values, &sum);
    return unit->gain * (float)sum + unit->bias;
}

void fm_regressor_step(const fm_regressor *regressor, int step, const fm_descriptor *descriptor,
                       fm_shape *shape)
{
    const wide_descriptor wide = widen(descriptor);
    const fm_similarity pose = fm_pose_of_shape(shape);
    const fm_linear_unit *units = regressor->steps[step];
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
        fm_point move = {respond(&units[2 * i], &wide), respond(&units[2 * i + 1], &wide)};
        fm_similarity from_point = {pose.a, pose.b, shape->points[i]};
        shape->points[i] = fm_similarity_apply(from_point, move);
    }
}

void fm_regressor_fit(const fm_regressor *regressor, const fm_pyramid *pyramid, fm_canvas *canvas,
                      fm_shape *shape)
{
    for (int step = 0; step < FM_REGRESSOR_STEPS; step++) {
        fm_descriptor descriptor;
        fm_describe_shape(pyramid, shape, step, canvas, &descriptor);
        fm_regressor_step(regressor, step, &descriptor, shape);
    }
}

float fm_regressor_judge(const fm_regressor *regressor, const fm_descriptor *descriptor)
{
    const wide_descriptor wide = widen(descriptor);
    float score = regressor->judge_bias;
    for (int i = 0; i < FM_JUDGE_UNITS; i++) {
        float response = respond(&regressor->judge_units[i], &wide);
        if (response > 0)
            score += regressor->judge_weights[i] * response;
    }
    return score;
}
