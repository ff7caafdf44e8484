/* A template as a step times small integers, each value within FM_QUANTIZE_ERROR steps of its own.
 */
#ifndef FM_KERNELS_QUANTIZE_H
#define FM_KERNELS_QUANTIZE_H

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

/* That of codes that fm_quantize_bytes() has made. */
fm_scale fm_scale_of_codes(float step, const int8_t *codes, size_t length);

/* The greatest code of a query whose product with any row fits 32 bits; 0 if there is none. */
int fm_query_levels(size_t length);

fm_scale fm_quantize_query(const float *values, size_t length, int16_t *codes);

#endif
