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

static float respond(const fm_linear_unit *unit, const fm_descriptor *descriptor)
{
    int32_t sum = 0;
    for (int i = 0; i < FM_DESCRIPTOR_LENGTH; i++)
        sum += (int16_t)unit->weights[i] * (int16_t)descriptor->values[i];
    return unit->gain * (float)sum + unit->bias;
}

void fm_regressor_step(const fm_regressor *regressor, int step, const fm_descriptor *descriptor,
                       fm_shape *shape)
{
    const fm_similarity pose = fm_pose_of_shape(shape);
    const fm_linear_unit *units = regressor->steps[step];
    for (size_t i = 0; i < FM_LANDMARK_COUNT; i++) {
        fm_point move = {respond(&units[2 * i], descriptor),
                         respond(&units[2 * i + 1], descriptor)};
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
    float score = regressor->judge_bias;
    for (int i = 0; i < FM_JUDGE_UNITS; i++) {
        float response = respond(&regressor->judge_units[i], descriptor);
        if (response > 0)
            score += regressor->judge_weights[i] * response;
    }
    return score;
}
