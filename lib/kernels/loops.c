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

/* `change` is in 65,536ths of a level. */
static uint8_t add_to_level(int32_t level, int32_t change)
{
    const int32_t sum = level * 65536 + change + 32768;
    return (uint8_t)((sum < 0 ? 0 : sum > 0xFFFFFF ? 0xFFFFFF : sum) >> 16);
}

static void ycbcr_to_rgb(uint8_t *restrict luma, uint8_t *restrict blueness,
                         uint8_t *restrict redness, int count)
{
    for (int i = 0; i < count; i++) {
        const int32_t y = luma[i], cb = blueness[i] - 128, cr = redness[i] - 128;
        luma[i] = add_to_level(y, 91881 * cr);
        blueness[i] = add_to_level(y, -22554 * cb - 46802 * cr);
        redness[i] = add_to_level(y, 116130 * cb);
    }
}

static inline void part(const uint8_t *restrict pixels, size_t size, int count,
                        uint8_t *restrict first, uint8_t *restrict second, uint8_t *restrict third)
{
    for (int i = 0; i < count; i++, pixels += size) {
        first[i] = pixels[0];
        second[i] = pixels[1];
        third[i] = pixels[2];
    }
}

/* Each case passes a constant, so that the compiler makes a loop for that layout. */
static void deinterleave(const uint8_t *pixels, size_t size, int count, uint8_t *first,
                         uint8_t *second, uint8_t *third)
{
    if (size == 3)
        part(pixels, 3, count, first, second, third);
    else
        part(pixels, 4, count, first, second, third);
}

static void widen(const uint8_t *restrict pixels, float mean, float gain, int count,
                  float *restrict values)
{
    for (int i = 0; i < count; i++)
        values[i] = ((float)pixels[i] - mean) * gain;
}

#ifdef FM_VECTOR_BUILD
#define TABLE fm_loops_vector
#else
#define TABLE fm_loops_plain
#endif

const fm_loop_kernels TABLE = {standardize,     scale,        drain_counts, smooth,
                               smooth_contrast, ycbcr_to_rgb, deinterleave, widen};
