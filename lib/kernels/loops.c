#include "kernels/loops.h"

#include <string.h>

static void standardize(const float *inputs, const float *centre, const float *gain, float *outputs,
                        size_t count)
{
    if (centre)
        for (size_t i = 0; i < count; i++)
            outputs[i] = inputs[i] - centre[i];
    else
        memmove(outputs, inputs, count * sizeof *outputs);
    for (size_t i = 0; gain && i < count; i++)
        outputs[i] *= gain[i];
}

static void scale(float *values, float factor, float most, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * factor < most ? values[i] * factor : most;
}

static void drain_counts(int32_t *restrict counts, float share, float *restrict values,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)counts[i] * share;
        counts[i] = 0;
    }
}

static uint8_t average(uint8_t first, uint8_t second)
{
    return (uint8_t)((first + second + 1) / 2);
}

static void smooth(const uint8_t *before, const uint8_t *middle, const uint8_t *after, int count,
                   uint8_t *restrict smoothed)
{
    for (int i = 0; i < count; i++)
        smoothed[i] = average(average(before[i], after[i]), middle[i]);
}

/* Doubled, to keep faint edges through the smoothing. */
static uint8_t contrast(uint8_t first, uint8_t second)
{
    const uint8_t high = first > second ? first : second, low = first > second ? second : first;
    const uint8_t difference = high - low;
    return 2 * (difference < INT8_MAX ? difference : INT8_MAX);
}

static void smooth_contrast(const uint8_t *first, const uint8_t *second, int count,
                            uint8_t *restrict smoothed)
{
    for (int i = 0; i < count; i++)
        smoothed[i] =
            average(average(contrast(first[i], second[i]), contrast(first[i + 2], second[i + 2])),
                    contrast(first[i + 1], second[i + 1]));
}

#ifdef FM_VECTOR_BUILD
const fm_loop_kernels fm_loops_vector = {standardize, scale, drain_counts, smooth, smooth_contrast};
#else
const fm_loop_kernels fm_loops_plain = {standardize, scale, drain_counts, smooth, smooth_contrast};
#endif
