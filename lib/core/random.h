/* Seeded random numbers (SplitMix64): the same sequence on every platform. */
#ifndef FM_CORE_RANDOM_H
#define FM_CORE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Any state is a good seed: `fm_random random = {seed};` */
typedef struct {
    uint64_t state;
} fm_random;

static inline uint64_t fm_random_bits(fm_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* In [0, 1). */
static inline float fm_random_uniform(fm_random *random)
{
    return (float)(int32_t)(fm_random_bits(random) >> 40) * 0x1p-24F;
}

/* In [0, bound), for a bound of 1 or more. */
static inline size_t fm_random_below(fm_random *random, size_t bound)
{
    return (size_t)(fm_random_bits(random) % bound);
}

/* Fills `values` from N(0, deviation^2). */
void fm_random_normal(fm_random *random, float deviation, float *values, size_t count);

void fm_random_shuffle(fm_random *random, size_t *values, size_t count);

/* Fills `values` with 0 to count - 1 in a random order. */
void fm_random_permutation(fm_random *random, size_t *values, size_t count);

#endif
