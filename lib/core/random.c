#include "core/random.h"

#include <math.h>

/* Marsaglia's polar method, which makes two values from each point in the unit disc. */
void fm_random_normal(fm_random *random, float deviation, float *values, size_t count)
{
    for (size_t i = 0; i < count;) {
        const float x = 2 * fm_random_uniform(random) - 1;
        const float y = 2 * fm_random_uniform(random) - 1;
        const float square = x * x + y * y;
        if (square >= 1 || square == 0)
            continue;
        const float factor = deviation * sqrtf(-2 * logf(square) / square);
        values[i++] = x * factor;
        if (i < count)
            values[i++] = y * factor;
    }
}

void fm_random_shuffle(fm_random *random, size_t *values, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        const size_t chosen = fm_random_below(random, left);
        const size_t last = values[left - 1];
        values[left - 1] = values[chosen];
        values[chosen] = last;
    }
}

void fm_random_permutation(fm_random *random, size_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = i;
    fm_random_shuffle(random, values, count);
}
