/* A template as a step times small integers, each value within FM_QUANTIZE_ERROR steps of its own.
 */
#ifndef FM_GALLERY_QUANTIZE_H
#define FM_GALLERY_QUANTIZE_H

#include <stddef.h>
#include <stdint.h>

/* Half a step, and the rounding of floats. */
#define FM_QUANTIZE_ERROR 0.51

typedef struct {
    float step;
    float squared_norm; /* of step x codes */
} fm_scale;

/* The codes run from -levels to levels. */
fm_scale fm_quantize_bytes(const float *values, size_t length, int levels, int8_t *codes);

/* The greatest code of a query whose product with any row fits 32 bits; 0 if there is none. */
int fm_query_levels(size_t length);

fm_scale fm_quantize_query(const float *values, size_t length, int16_t *codes);

#endif
