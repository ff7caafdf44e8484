/* The choice between the plain C kernels and their vector versions. */
#ifndef FM_KERNELS_CPU_H
#define FM_KERNELS_CPU_H

#include <stdbool.h>

/* Whether this CPU runs the *_vector.c files: AVX2 with FMA and POPCNT on x86-64, or NEON. */
static inline bool fm_cpu_has_vectors(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("popcnt");
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

#endif
