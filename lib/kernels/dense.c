#include "kernels/dense.h"

#include <float.h>
#include <math.h>

static float dot(const float *a, const float *b, size_t length)
{
    float sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

static void project(const float *weights, const fm_projection *job)
{
    for (size_t v = 0; v < job->count; v++)
        for (size_t r = 0; r < job->rows; r++)
            job->outputs[v * job->output_stride + r] =
                dot(weights + r * job->columns, job->inputs + v * job->columns, job->columns);
}

static void project_codes(const int8_t *weights, const fm_projection *job)
{
    for (size_t v = 0; v < job->count; v++) {
        for (size_t r = 0; r < job->rows; r++) {
            float sum = 0;
            for (size_t c = 0; c < job->columns; c++)
                sum += (float)weights[r * job->columns + c] * job->inputs[v * job->columns + c];
            job->outputs[v * job->output_stride + r] = sum;
        }
    }
}

static float squared_distance(const float *a, const float *b, size_t length)
{
    float sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

static float chi_square(const float *a, const float *b, size_t length)
{
    float sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]) / (fabsf(a[i]) + fabsf(b[i]) + FLT_MIN);
    return sum;
}

static void sigmoid(const float *inputs, float *outputs, size_t length)
{
    for (size_t i = 0; i < length; i++)
        outputs[i] = 1 / (1 + expf(-inputs[i]));
}

static void expand(const uint8_t *codes, float low, float step, float *values, size_t length)
{
    for (size_t i = 0; i < length; i++)
        values[i] = low + step * (float)codes[i];
}

const fm_dense_kernels fm_dense_plain = {project,    project_codes, dot,   squared_distance,
                                         chi_square, sigmoid,       expand};
