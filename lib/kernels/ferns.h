/* Scores neighbouring windows of a picture with a soft cascade of ferns; see
 * face/cascade/cascade.c. */
#ifndef FM_KERNELS_FERNS_H
#define FM_KERNELS_FERNS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    FM_FERN_DEPTH = 4,
    FM_FERN_PROBES = 2 * FM_FERN_DEPTH,
    FM_FERN_LEAVES = 1 << FM_FERN_DEPTH,
    FM_FERN_LARGEST_VOTE = 40, /* In magnitude; it keeps the sum of 800 ferns within 16 bits. */
    FM_FERNS_PER_STAGE = 8,
    FM_FERN_LANES = 32,
    FM_FERN_REJECTED = INT16_MIN
};

/*
 * A fern's leaf has the bits values[offsets[2 d]] > values[offsets[2 d + 1]], the first the
 * highest.
 */
typedef struct {
    int stage_count;
    const int32_t *offsets;    /* FM_FERN_PROBES a fern. */
    const int8_t *votes;       /* FM_FERN_LEAVES a fern. */
    const int16_t *thresholds; /* The least score that passes each stage. */
} fm_fern_stages;

typedef struct {
    /*
     * Scores the `count` windows at values, values + 1, ..., and may read as for FM_FERN_LANES.
     * Returns whether any passed every stage, and only then are their `scores` set: to the sum of
     * votes, or to FM_FERN_REJECTED.
     */
    bool (*score)(const fm_fern_stages *ferns, const uint8_t *values, int count,
                  int16_t scores[FM_FERN_LANES]);
} fm_fern_kernels;

extern const fm_fern_kernels fm_ferns_plain, fm_ferns_vector;

/* The fastest table that this CPU runs. */
const fm_fern_kernels *fm_ferns(void);

#endif
