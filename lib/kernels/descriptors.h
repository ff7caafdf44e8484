/*
 * The inner loops of LBP, SIFT and the Gabor bank. Each works along one row, and may read and write
 * up to FM_ROW_SLACK elements past the `count` that it is given.
 */
#ifndef FM_KERNELS_DESCRIPTORS_H
#define FM_KERNELS_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FM_ROW_SLACK = 32,

    FM_NEIGHBOURS = 8,
    FM_NEIGHBOUR_TAPS = 4,
    FM_WHOLE_WEIGHT = 256,
    FM_ALL_SET_BIN = 57,
    FM_MIXED_BIN = 58,

    FM_ORIENTATIONS = 8,
    FM_POOLED_ROWS = 4,

    /* 1 and the root of 1/2 in fixed point, and the bits that a direction's weight drops. */
    FM_AXIS_UNIT = 64,
    FM_DIAGONAL_UNIT = 45,
    FM_DROPPED_BITS = 4,

    /* A Gabor filter's frequency along one axis is k sin(f pi / 8), for f = 0 to 4. */
    FM_AXIS_FREQUENCIES = 5,
    FM_TAP_MULTIPLE = 8
};

/* A weighted sum of pixels, at offsets from the centre. The weights add up to FM_WHOLE_WEIGHT. */
typedef struct {
    ptrdiff_t offsets[FM_NEIGHBOUR_TAPS];
    uint16_t weights[FM_NEIGHBOUR_TAPS];
} fm_neighbour;

typedef struct {
    float bins[FM_ORIENTATIONS];
} fm_votes;

/* What a pixel gives to the cell centred before it, and to the one centred after it. */
typedef struct {
    float before, after;
} fm_share;

/* Pixels starts[s] to starts[s + 1] - 1 lie between the centres of cells s - 1 and s. */
typedef struct {
    int cells;
    int *starts;      /* cells + 2 */
    fm_share *shares; /* from pixel starts[0] on */
} fm_cell_axis;

/* A row of votes, and its shares in the row of cells `before` it and in the one that follows. */
typedef struct {
    const fm_votes *votes;
    fm_share down;
    fm_votes *before;
} fm_voting_row;

/* A row of complex numbers for each frequency. */
typedef struct {
    float *real[FM_AXIS_FREQUENCIES], *imaginary[FM_AXIS_FREQUENCIES];
} fm_complex_rows;

/* The filters of one wavelength. A tap and its mirror image about `radius` are conjugates. */
typedef struct {
    int radius;
    fm_complex_rows taps;        /* 2 radius + 1, then zeros up to a multiple of FM_TAP_MULTIPLE */
    float flat[FM_ORIENTATIONS]; /* each filter's response to a picture of ones */
} fm_gabor_band;

typedef struct {
    /*
     * Bit k of a pixel's pattern is set where neighbour k is at least as bright. Its bin is 0 for
     * no bits, 1 + 8 (n - 1) + k for one circular run of n < 8 bits from bit k up, FM_ALL_SET_BIN
     * for all bits, and FM_MIXED_BIN otherwise.
     */
    void (*pattern_bins)(const uint8_t *pixels, const fm_neighbour *ring, uint8_t *bins, int count);

    /*
     * Splits the magnitude of each central difference, or its square root, between the two nearest
     * of the directions k pi / 4.
     */
    void (*vote)(const uint8_t *pixels, ptrdiff_t stride, bool root, fm_votes *votes, int count);

    /* Adds the votes of 1 to FM_POOLED_ROWS rows to their cells, as if one after another. */
    void (*pool)(const fm_voting_row *rows, int count, const fm_cell_axis *across);

    /* The weights of face/cascade/descriptor.c, for the central differences of 8 k pixels. */
    void (*weigh_directions)(const uint8_t *pixels, ptrdiff_t stride, int count,
                             uint16_t (*weights)[FM_ORIENTATIONS]);

    /* Filters down the columns that are centred on `pixels`. */
    void (*filter_columns)(const uint8_t *pixels, ptrdiff_t stride, const fm_gabor_band *band,
                           const fm_complex_rows *columns, int count);

    /* Filters across those columns from `first` on, and writes each orientation's magnitude. */
    void (*filter_across)(const fm_complex_rows *columns, int first, const fm_gabor_band *band,
                          float *magnitudes);

    /* Takes the square root of exactly `count` values. */
    void (*square_root)(float *values, size_t count);
} fm_descriptor_kernels;

extern const fm_descriptor_kernels fm_descriptors_plain, fm_descriptors_vector;

/* The fastest table that this CPU runs. */
const fm_descriptor_kernels *fm_descriptors(void);

#endif
