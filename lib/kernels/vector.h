/*
 * Portable 256-bit vectors, for the *_vector.c files alone: one AVX2 register or two NEON ones.
 * Those files are built so that `a * b + c` is a fused multiply-add.
 */
#ifndef FM_KERNELS_VECTOR_H
#define FM_KERNELS_VECTOR_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define FM_INLINE static inline __attribute__((always_inline))
#define FM_UNROLL _Pragma("GCC unroll 16")

enum { FM_LANES = 8 };

typedef float f32x8 __attribute__((vector_size(32)));
typedef int32_t i32x8 __attribute__((vector_size(32)));
typedef uint32_t u32x8 __attribute__((vector_size(32)));
typedef int16_t i16x16 __attribute__((vector_size(32)));
typedef uint16_t u16x16 __attribute__((vector_size(32)));
typedef int8_t i8x32 __attribute__((vector_size(32)));
typedef uint8_t u8x32 __attribute__((vector_size(32)));
typedef int8_t i8x8 __attribute__((vector_size(8)));
typedef uint8_t u8x8 __attribute__((vector_size(8)));

/* Picks lanes of `a`, and from FM_LANES on of `b`. */
#ifdef __clang__
#define FM_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define FM_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (i32x8){__VA_ARGS__})
#endif

/* The address may lie past the array, so it is reckoned as an integer; a prefetch cannot fault. */
FM_INLINE void fm_prefetch(const void *array, size_t offset)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)((uintptr_t)array + offset));
}

FM_INLINE f32x8 f32x8_all(float value)
{
    return (f32x8){value, value, value, value, value, value, value, value};
}

FM_INLINE f32x8 f32x8_load(const float *values)
{
    f32x8 vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
}

FM_INLINE void f32x8_store(float *values, f32x8 vector)
{
    memcpy(values, &vector, sizeof vector);
}

/* The first `count` lanes from memory, and zeros after them. */
FM_INLINE f32x8 f32x8_load_part(const float *values, size_t count)
{
#ifdef __AVX2__
    if (count < FM_LANES)
        return _mm256_maskload_ps(values, (__m256i)((i32x8){0, 1, 2, 3, 4, 5, 6, 7} < (int)count));
#endif
    f32x8 vector = {0};
    memcpy(&vector, values, count * sizeof *values);
    return vector;
}

/* GCC widens bytes lane by lane unless it is told the instruction. */
FM_INLINE f32x8 f32x8_load_i8(const int8_t *bytes)
{
#ifdef __AVX2__
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)bytes)));
#else
    i8x8 narrow;
    memcpy(&narrow, bytes, sizeof narrow);
    return __builtin_convertvector(narrow, f32x8);
#endif
}

FM_INLINE i32x8 i32x8_load_u8(const uint8_t *bytes)
{
#ifdef __AVX2__
    return (i32x8)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes));
#else
    u8x8 narrow;
    memcpy(&narrow, bytes, sizeof narrow);
    return __builtin_convertvector(narrow, i32x8);
#endif
}

FM_INLINE f32x8 f32x8_load_u8(const uint8_t *bytes)
{
    return __builtin_convertvector(i32x8_load_u8(bytes), f32x8);
}

/* `mask` comes from a comparison. */
FM_INLINE f32x8 f32x8_select(i32x8 mask, f32x8 if_set, f32x8 if_clear)
{
    return (f32x8)(((i32x8)if_set & mask) | ((i32x8)if_clear & ~mask));
}

FM_INLINE f32x8 f32x8_min(f32x8 a, f32x8 b)
{
#ifdef __AVX2__
    return _mm256_min_ps(a, b);
#else
    return f32x8_select(a < b, a, b);
#endif
}

FM_INLINE f32x8 f32x8_max(f32x8 a, f32x8 b)
{
#ifdef __AVX2__
    return _mm256_max_ps(a, b);
#else
    return f32x8_select(a > b, a, b);
#endif
}

FM_INLINE f32x8 f32x8_sqrt(f32x8 squares)
{
#ifdef __AVX2__
    return _mm256_sqrt_ps(squares);
#else
    for (int lane = 0; lane < FM_LANES; lane++)
        squares[lane] = __builtin_sqrtf(squares[lane]);
    return squares;
#endif
}

/* The sums of neighbouring lanes: in each half, two of a's and then two of b's. */
FM_INLINE f32x8 f32x8_add_pairs(f32x8 a, f32x8 b)
{
    return FM_SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14) +
           FM_SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

/* Stores the first `count` lanes, each from 0 to 255, as bytes. */
FM_INLINE void i32x8_store_u8(uint8_t *bytes, i32x8 values, int count)
{
#ifdef __AVX2__
    const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)values),
                                          _mm256_extracti128_si256((__m256i)values, 1));
    const int64_t narrow = _mm_cvtsi128_si64(_mm_packus_epi16(words, words));
#else
    const u8x8 narrow = __builtin_convertvector(values, u8x8);
#endif
    memcpy(bytes, &narrow, (size_t)count);
}

/* The sums of neighbouring lanes: those of `a`, then those of `b`. */
FM_INLINE i32x8 i32x8_add_neighbours(i32x8 a, i32x8 b)
{
#ifdef __AVX2__
    const __m256i sums = _mm256_hadd_epi32((__m256i)a, (__m256i)b);
    return (i32x8)_mm256_permute4x64_epi64(sums, _MM_SHUFFLE(3, 1, 2, 0));
#else
    return (i32x8){a[0], a[2], a[4], a[6], b[0], b[2], b[4], b[6]} +
           (i32x8){a[1], a[3], a[5], a[7], b[1], b[3], b[5], b[7]};
#endif
}

FM_INLINE float f32x8_sum(f32x8 v)
{
    return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
}

#endif
