/*
 * One window in each byte of a vector. A fern's 16 votes are a table for a byte shuffle. Scores
 * need 16 bits, so the even and the odd windows are summed apart, which takes shifts and no
 * shuffles.
 */
#include "kernels/ferns.h"

#include "kernels/vector.h"

#ifdef __aarch64__
#include <arm_neon.h>
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
enum { LOW_BYTE = 1, HIGH_BYTE = 0 };
#else
enum { LOW_BYTE = 0, HIGH_BYTE = 1 };
#endif

#if defined(__AVX2__)
enum { WIDTH = 32 };
#else
enum { WIDTH = 16 };
#endif

typedef uint8_t byte_vector __attribute__((vector_size(WIDTH)));
typedef int16_t score_vector __attribute__((vector_size(WIDTH)));
typedef uint16_t pair_vector __attribute__((vector_size(WIDTH)));
typedef uint64_t word_vector __attribute__((vector_size(WIDTH)));

FM_INLINE byte_vector load(const uint8_t *values)
{
    byte_vector bytes;
    memcpy(&bytes, values, sizeof bytes);
    return bytes;
}

FM_INLINE byte_vector look_up(const int8_t table[FM_FERN_LEAVES], byte_vector indices)
{
#if defined(__AVX2__)
    __m256i doubled = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i_u *)table));
    return (byte_vector)_mm256_shuffle_epi8(doubled, (__m256i)indices);
#elif defined(__aarch64__)
    return (byte_vector)vqtbl1q_s8(vld1q_s8(table), (uint8x16_t)indices);
#else
    byte_vector found;
    for (int i = 0; i < WIDTH; i++)
        found[i] = (uint8_t)table[indices[i]];
    return found;
#endif
}

FM_INLINE bool any(score_vector mask)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < WIDTH / sizeof bits; i++)
        bits |= ((word_vector)mask)[i];
    return bits != 0;
}

FM_INLINE byte_vector find_leaves(const uint8_t *values, const int32_t *offsets)
{
    /* Counts down from the last leaf, since <= is the cheaper comparison of unsigned bytes. */
    byte_vector below_last = {0};
    FM_UNROLL
    for (int depth = 0; depth < FM_FERN_DEPTH; depth++, offsets += 2)
        below_last +=
            below_last + (byte_vector)(load(values + offsets[0]) <= load(values + offsets[1]));
    return below_last + (FM_FERN_LEAVES - 1);
}

static bool score_lanes(const fm_fern_stages *ferns, const uint8_t *values, int16_t *scores)
{
    const int32_t *offsets = ferns->offsets;
    const int8_t *votes = ferns->votes;
    score_vector low = {0};
    score_vector high = {0};
    score_vector low_alive = ~low;
    score_vector high_alive = ~high;
    for (int stage = 0; stage < ferns->stage_count && any(low_alive | high_alive); stage++) {
        for (int fern = 0; fern < FM_FERNS_PER_STAGE; fern++) {
            pair_vector pairs = (pair_vector)look_up(votes, find_leaves(values, offsets));
            low += (score_vector)(pairs << 8) >> 8;
            high += (score_vector)pairs >> 8;
            offsets += FM_FERN_PROBES;
            votes += FM_FERN_LEAVES;
        }
        low_alive &= low >= ferns->thresholds[stage];
        high_alive &= high >= ferns->thresholds[stage];
    }
    low = (low & low_alive) | (~low_alive & FM_FERN_REJECTED);
    high = (high & high_alive) | (~high_alive & FM_FERN_REJECTED);
    for (int i = 0; i < WIDTH / 2; i++) {
        scores[2 * i + LOW_BYTE] = low[i];
        scores[2 * i + HIGH_BYTE] = high[i];
    }
    return any(low_alive | high_alive);
}

static bool score(const fm_fern_stages *ferns, const uint8_t *values, int16_t scores[FM_FERN_LANES])
{
    bool passed = false;
    for (int lane = 0; lane < FM_FERN_LANES; lane += WIDTH)
        passed |= score_lanes(ferns, values + lane, scores + lane);
    return passed;
}

const fm_fern_kernels fm_ferns_vector = {score};
