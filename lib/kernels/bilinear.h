/* Samples 8-bit pixels along a line, in integers, so that every version gives the same bytes. */
#ifndef FM_KERNELS_BILINEAR_H
#define FM_KERNELS_BILINEAR_H

#include <stddef.h>
#include <stdint.h>

/* Positions have FM_LINE_POSITION_BITS of fraction, of which the weights keep FM_LINE_WEIGHT_BITS.
 */
enum {
    FM_LINE_POSITION_BITS = 16,
    FM_LINE_WEIGHT_BITS = 8,
    FM_WEIGHT_ONE = 1 << FM_LINE_WEIGHT_BITS,
    FM_SAMPLED_ROWS = 64 /* at most, in one call */
};

/*
 * Sample i lies at (x, y) + i (step_x, step_y), held within 0..last_x and 0..last_y. Neither the
 * positions, up to 16 past the last, nor the pixels' offsets may overflow, and the pixels right of
 * and below the last position must exist.
 */
typedef struct {
    const uint8_t *pixels;
    int32_t stride;
    int32_t x, y;
    int32_t step_x, step_y;
    int32_t last_x, last_y;
} fm_sampled_line;

typedef struct {
    void (*sample)(const fm_sampled_line *line, int count, uint8_t *samples);

    /* The same for a level line at each of the heights `ys`, into rows `stride` apart. */
    void (*sample_rows)(const fm_sampled_line *line, int count, const int32_t *ys, int rows,
                        uint8_t *samples, ptrdiff_t stride);
} fm_bilinear_kernels;

extern const fm_bilinear_kernels fm_bilinear_plain, fm_bilinear_vector;

/* The fastest table that this CPU runs. */
const fm_bilinear_kernels *fm_bilinear(void);

#endif
