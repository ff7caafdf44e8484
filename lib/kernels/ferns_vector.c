/*
 * One window in each byte of a vector. A fern's 16 votes are a table for a byte shuffle. Scores
 * need 16 bits, so the even and the odd windows are summed apart, which takes shifts and no
 * shuffles. Vectors of 64 windows are slower: every load spans two cache lines, and a group lives
 * as long as its best window.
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

enum { VOTES_IN_A_BYTE = INT8_MAX / FM_FERN_LARGEST_VOTE };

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
#if defined(__AVX2__)
    return _mm256_movemask_epi8((__m256i)mask) != 0;
#else
    return (((word_vector)mask)[0] | ((word_vector)mask)[1]) != 0;
#endif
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

/* Of the windows in the low and in the high byte of each pair. */
typedef struct {
    score_vector low, high;
} lane_pairs;

FM_INLINE lane_pairs widen(byte_vector bytes)
{
    return (lane_pairs){(score_vector)((pair_vector)bytes << 8) >> 8, (score_vector)bytes >> 8};
}

FM_INLINE lane_pairs add_stage(lane_pairs sums, const uint8_t *values, const int32_t *offsets,
                               const int8_t *votes)
{
    byte_vector recent = {0};
    FM_UNROLL
    for (ptrdiff_t fern = 0; fern < FM_FERNS_PER_STAGE; fern++) {
        recent += look_up(votes + fern * FM_FERN_LEAVES,
                          find_leaves(values, offsets + fern * FM_FERN_PROBES));
        if ((FM_FERNS_PER_STAGE - 1 - fern) % VOTES_IN_A_BYTE == 0) {
            sums.low += widen(recent).low;
            sums.high += widen(recent).high;
            recent = (byte_vector){0};
        }
    }
    return sums;
}

static bool score_lanes(const fm_fern_stages *ferns, const uint8_t *values, int count,
                        int16_t *scores)
{
    byte_vector numbers;
    for (int lane = 0; lane < WIDTH; lane++)
        numbers[lane] = (uint8_t)lane;
    lane_pairs sums = {0}, alive = widen((byte_vector)(numbers < (uint8_t)count));
    for (ptrdiff_t stage = 0; stage < ferns->stage_count; stage++) {
        const ptrdiff_t fern = stage * FM_FERNS_PER_STAGE;
        sums = add_stage(sums, values, ferns->offsets + fern * FM_FERN_PROBES,
                         ferns->votes + fern * FM_FERN_LEAVES);
        alive.low &= sums.low >= ferns->thresholds[stage];
        alive.high &= sums.high >= ferns->thresholds[stage];
        if (!any(alive.low | alive.high))
            return false;
    }
    const score_vector low = (sums.low & alive.low) | (~alive.low & FM_FERN_REJECTED);
    const score_vector high = (sums.high & alive.high) | (~alive.high & FM_FERN_REJECTED);
    for (int i = 0; i < WIDTH / 2; i++) {
        scores[2 * i + LOW_BYTE] = low[i];
        scores[2 * i + HIGH_BYTE] = high[i];
    }
    return true;
}

static bool score(const fm_fern_stages *ferns, const uint8_t *values, int count,
                  int16_t scores[FM_FERN_LANES])
{
    for (int lane = 0; lane < FM_FERN_LANES; lane++)
        scores[lane] = FM_FERN_REJECTED;
    bool passed = false;
    for (int lane = 0; lane < count; lane += WIDTH)
        passed |= score_lanes(ferns, values + lane, count - lane, scores + lane);
    return passed;
}

const fm_fern_kernels fm_ferns_vector = {score};
