/* The inner loops of resampling. All in integers, so every table gives the same pixels. */
#ifndef FM_KERNELS_FILTER_H
#define FM_KERNELS_FILTER_H

#include <stddef.h>
#include <stdint.h>

enum {
    FM_WEIGHT_BITS = 14, /* a filter's weights are not negative, and sum to 1 << this */
    FM_BLEND_BITS = 7,   /* the fraction that a grey value keeps between the two passes */
    FM_GROUP_PIXELS = 8,
    FM_GROUP_TAPS = 4
};

/* FM_GROUP_TAPS consecutive weights for each pixel of a group. */
typedef struct {
    int16_t weights[FM_GROUP_PIXELS][FM_GROUP_TAPS];
} fm_tap_block;

/* The filters of neighbouring output pixels, padded with zeros to one length. */
typedef struct {
    int first[FM_GROUP_PIXELS]; /* the input that each filter's first weight applies to */
    int block_count;
    fm_tap_block *blocks;
} fm_filter_group;

typedef struct {
    /* blend[x] = sum over t of weights[t] rows[t stride + x], with FM_BLEND_BITS of fraction */
    void (*blend_rows)(const uint8_t *rows, ptrdiff_t stride, const int16_t *weights, int taps,
                       int16_t *blend, int width);

    /* Filters along a blended row, which must be readable under the padding of the filters. */
    void (*filter_row)(const int16_t *blend, const fm_filter_group *groups, uint8_t *pixels,
                       int width);
} fm_filter_kernels;

extern const fm_filter_kernels fm_filter_plain, fm_filter_vector;

/* The fastest table that this CPU runs. */
const fm_filter_kernels *fm_filter(void);

/* value / 2^bits, to the nearest. For scalars and vectors. */
#define FM_ROUND_SHIFT(value, bits) (((value) + (1 << ((bits)-1))) >> (bits))

#endif
