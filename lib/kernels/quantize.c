#include "kernels/quantize.h"

#include "core/status.h"

#include <math.h>
#include <string.h>

/* Its reciprocal is still a float. Templates of smaller values get codes of 0. */
static const float SMALLEST_STEP = 1e-30F;

/* Magnitudes order as their bits do, and compilers vectorise a maximum of integers only. */
static float step_for(const float *values, size_t length, int levels)
{
    int32_t largest_bits = 0;
    for (size_t i = 0; i < length; i++) {
        int32_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        largest_bits = FM_MAX(largest_bits, bits & INT32_MAX);
    }
    float largest = 0;
    memcpy(&largest, &largest_bits, sizeof largest);
    return FM_MAX(largest / (float)levels, SMALLEST_STEP);
}

static int32_t nearest(float value)
{
    return (int32_t)(value + copysignf(0.5F, value));
}

static fm_scale scale_of(float step, uint64_t squared_codes)
{
    return (fm_scale){step, (float)((double)step * step * (double)squared_codes)};
}

fm_scale fm_scale_of_codes(float step, const int8_t *codes, size_t length)
{
    uint64_t squares = 0;
    for (size_t i = 0; i < length; i++)
        squares += (uint16_t)(codes[i] * codes[i]);
    return scale_of(step, squares);
}

fm_scale fm_quantize_bytes(const float *restrict values, size_t length, int levels,
                           int8_t *restrict codes)
{
    const float step = step_for(values, length, levels), inverse = 1 / step;
    for (size_t i = 0; i < length; i++)
        codes[i] = (int8_t)nearest(values[i] * inverse);
    return fm_scale_of_codes(step, codes, length);
}

int fm_query_levels(size_t length)
{
    return (int)FM_MIN(INT32_MAX / INT8_MAX / length, INT16_MAX);
}

fm_scale fm_quantize_query(const float *values, size_t length, int16_t *codes)
{
    const float step = step_for(values, length, fm_query_levels(length)), inverse = 1 / step;
    uint64_t squares = 0;
    for (size_t i = 0; i < length; i++) {
        codes[i] = (int16_t)nearest(values[i] * inverse);
        squares += (uint32_t)(codes[i] * codes[i]);
    }
    return scale_of(step, squares);
}
