/*
 * Loops that a compiler vectorises well by itself. Their one source is built twice, and has no
 * product followed by a sum of floats, so both tables give the same bits.
 */
#ifndef FM_KERNELS_LOOPS_H
#define FM_KERNELS_LOOPS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    /* outputs = (inputs - centre) gain, where either may be NULL. Inputs may be the outputs. */
    void (*standardize)(const float *inputs, const float *centre, const float *gain, float *outputs,
                        size_t count);

    /* values = min(values x factor, most) */
    void (*scale)(float *values, float factor, float most, size_t count);

    /* values = counts x share. The counts are then set to 0. */
    void (*drain_counts)(int32_t *counts, float share, float *values, size_t count);

    /* The filter [1 2 1] / 4, as two rounded averages. */
    void (*smooth)(const uint8_t *before, const uint8_t *middle, const uint8_t *after, int count,
                   uint8_t *smoothed);

    /* That filter along count + 2 values of min(2 |first - second|, 254). */
    void (*smooth_contrast)(const uint8_t *first, const uint8_t *second, int count,
                            uint8_t *smoothed);

    /* In place, from JPEG's Y, Cb and Cr to red, green and blue (ITU-T T.871). */
    void (*ycbcr_to_rgb)(uint8_t *luma, uint8_t *blueness, uint8_t *redness, int count);

    /* Parts pixels of `size` bytes, 3 or 4, into rows of their first three bytes. */
    void (*deinterleave)(const uint8_t *pixels, size_t size, int count, uint8_t *first,
                         uint8_t *second, uint8_t *third);

    /* values = (pixels - mean) gain */
    void (*widen)(const uint8_t *pixels, float mean, float gain, int count, float *values);
} fm_loop_kernels;

extern const fm_loop_kernels fm_loops_plain, fm_loops_vector;

/* The fastest table that this CPU runs. */
const fm_loop_kernels *fm_loops(void);

#endif
