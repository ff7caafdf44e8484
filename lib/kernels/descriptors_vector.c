#include "kernels/descriptors.h"
#include "kernels/vector.h"

#include <float.h>
#include <math.h>

FM_INLINE u8x32 load_bytes(const uint8_t *bytes)
{
    u8x32 vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/*
 * -1 where the neighbour is at least as bright as the centre. The low and the high byte of each
 * 16-bit lane are weighed apart, which needs no shuffle. A sum is at least 256 times the centre
 * just where its high byte is at least the centre.
 */
FM_INLINE i8x32 is_as_bright(const uint8_t *pixels, const fm_neighbour *neighbour, u8x32 centre)
{
    if (neighbour->weights[0] == FM_WHOLE_WEIGHT)
        return (i8x32)(load_bytes(pixels + neighbour->offsets[0]) >= centre);
    u16x16 low = {0}, high = {0};
    FM_UNROLL
    for (int tap = 0; tap < FM_NEIGHBOUR_TAPS; tap++) {
        const u16x16 pairs = (u16x16)load_bytes(pixels + neighbour->offsets[tap]);
        low += (pairs & UINT8_MAX) * neighbour->weights[tap];
        high += (pairs >> 8) * neighbour->weights[tap];
    }
    return (i8x32)((u8x32)((low >> 8) | (high >> 8 << 8)) >= centre);
}

FM_INLINE i8x32 bins_of(const i8x32 *bits)
{
    i8x32 runs = {0}, bin = {0};
    FM_UNROLL
    for (int k = 0; k < FM_NEIGHBOURS; k++) {
        const i8x32 starts_run = bits[k] & ~bits[(k + FM_NEIGHBOURS - 1) % FM_NEIGHBOURS];
        runs -= starts_run;
        bin += (bits[k] & FM_NEIGHBOURS) + (starts_run & (int8_t)k);
    }
    const i8x32 any_set = (i8x32)(bin > 0), mixed = (i8x32)(runs > 1);
    return ((bin - (FM_NEIGHBOURS - 1)) & any_set & ~mixed) | (mixed & FM_MIXED_BIN);
}

static void pattern_bins(const uint8_t *pixels, const fm_neighbour *ring, uint8_t *bins, int count)
{
    for (int x = 0; x < count; x += (int)sizeof(u8x32)) {
        const u8x32 centre = load_bytes(pixels + x);
        i8x32 bits[FM_NEIGHBOURS];
        FM_UNROLL
        for (int k = 0; k < FM_NEIGHBOURS; k++)
            bits[k] = is_as_bright(pixels + x, &ring[k], centre);
        const i8x32 result = bins_of(bits);
        memcpy(bins + x, &result, sizeof result);
    }
}

FM_INLINE f32x8 absolute(f32x8 values)
{
    return (f32x8)((i32x8)values & INT32_MAX);
}

/* atan2 in eighths of a turn, 0 to 8, by Abramowitz and Stegun's 4.4.47 (error 1e-5). */
FM_INLINE f32x8 direction_of(f32x8 dx, f32x8 dy)
{
    static const float SERIES[] = {0.0208351F, -0.0851330F, 0.1801410F, -0.3302995F, 0.9998660F};
    const f32x8 run = absolute(dx), rise = absolute(dy);
    const f32x8 slope = f32x8_min(run, rise) / (f32x8_max(run, rise) + FLT_MIN);
    f32x8 angle = {0};
    FM_UNROLL
    for (size_t term = 0; term < sizeof SERIES / sizeof *SERIES; term++)
        angle = angle * (slope * slope) + SERIES[term] / (float)M_PI_4;
    angle *= slope;
    angle = f32x8_select(rise > run, 2 - angle, angle);
    angle = f32x8_select(dx < 0, 4 - angle, angle);
    return f32x8_select(dy < 0, 8 - angle, angle);
}

/*
 * A bin's share, 1 - (its distance round the circle), is ||direction - bin| - 4| - 3, or 0. The
 * second pass spreads a pixel's values over the bins from memory, which takes no shuffle.
 */
static void vote(const uint8_t *pixels, ptrdiff_t stride, bool root, fm_votes *votes, int count)
{
    enum { STRETCH = 128 };
    const f32x8 bins = {0, 1, 2, 3, 4, 5, 6, 7};
    for (; count > 0; count -= STRETCH, pixels += STRETCH, votes += STRETCH) {
        const int length = count < STRETCH ? count : STRETCH;
        float directions[STRETCH], weights[STRETCH];
        for (int x = 0; x < length; x += FM_LANES) {
            const uint8_t *at = pixels + x;
            const f32x8 dx = f32x8_load_u8(at + 1) - f32x8_load_u8(at - 1);
            const f32x8 dy = f32x8_load_u8(at + stride) - f32x8_load_u8(at - stride);
            const f32x8 magnitude = f32x8_sqrt(dx * dx + dy * dy);
            f32x8_store(weights + x, root ? f32x8_sqrt(magnitude) : magnitude);
            f32x8_store(directions + x, direction_of(dx, dy));
        }
        _Pragma("GCC unroll 4") for (int x = 0; x < length; x++)
        {
            const f32x8 share = absolute(absolute(directions[x] - bins) - 4) - 3;
            f32x8_store(votes[x].bins, f32x8_max(share, f32x8_all(0)) * weights[x]);
        }
    }
}

FM_INLINE void add_share(fm_votes *cell, f32x8 sum, float share)
{
    f32x8_store(cell->bins, f32x8_load(cell->bins) + sum * share);
}

/* The rows share the loads of the shares, and hide the latency of each other's sums. */
FM_INLINE void pool_rows(const fm_voting_row *restrict rows, int count, fm_cell_axis across)
{
    const fm_share *share = across.shares;
    f32x8 sums[FM_POOLED_ROWS], rising[FM_POOLED_ROWS] = {0};
    for (int cell = -1; cell < across.cells; cell++) {
        FM_UNROLL
        for (int r = 0; r < count; r++) {
            sums[r] = rising[r];
            rising[r] = f32x8_all(0);
        }
        for (int x = across.starts[cell + 1]; x < across.starts[cell + 2]; x++, share++) {
            FM_UNROLL
            for (int r = 0; r < count; r++) {
                const f32x8 votes = f32x8_load(rows[r].votes[x].bins);
                sums[r] += votes * share->before;
                rising[r] += votes * share->after;
            }
        }
        if (cell < 0)
            continue;
        FM_UNROLL
        for (int r = 0; r < count; r++) {
            add_share(rows[r].before + cell, sums[r], rows[r].down.before);
            add_share(rows[r].before + across.cells + cell, sums[r], rows[r].down.after);
        }
    }
}

static void pool(const fm_voting_row *rows, int count, const fm_cell_axis *across)
{
    if (count == FM_POOLED_ROWS)
        pool_rows(rows, FM_POOLED_ROWS, *across);
    else
        for (int r = 0; r < count; r++)
            pool_rows(rows + r, 1, *across);
}

/* Each pixel's difference twice, in the halves of its lane. */
FM_INLINE i16x16 doubled_difference(const uint8_t *after, const uint8_t *before)
{
    const u32x8 difference = (u32x8)(i32x8_load_u8(after) - i32x8_load_u8(before));
    return (i16x16)((difference & UINT16_MAX) | difference << 16);
}

FM_INLINE i32x8 excess_of(i16x16 along, i16x16 across)
{
    const i16x16 sign = across >> 15, excess = along - ((across ^ sign) - sign);
    return (i32x8)((excess & ~(excess >> 15)) >> FM_DROPPED_BITS);
}

/* A lane holds two directions of a pixel. Four such vectors are transposed into its row of eight.
 */
static void weigh_directions(const uint8_t *pixels, ptrdiff_t stride, int count,
                             uint16_t (*weights)[FM_ORIENTATIONS])
{
    const i16x16 axis = (i16x16)((i32x8){0} + FM_AXIS_UNIT);
    const i16x16 diagonal = (i16x16)((i32x8){0} + (FM_DIAGONAL_UNIT << 16));
    for (int x = 0; x < count; x += FM_LANES) {
        const i16x16 dx = doubled_difference(pixels + x + 1, pixels + x - 1);
        const i16x16 dy = doubled_difference(pixels + x + stride, pixels + x - stride);
        const i16x16 p = dx * axis + (dy + dx) * diagonal, q = dy * axis + (dy - dx) * diagonal;
        const i32x8 a = excess_of(p, q), b = excess_of(q, p), c = excess_of(-p, q),
                    d = excess_of(-q, p);
        const i32x8 ab[] = {FM_SHUFFLE(a, b, 0, 8, 1, 9, 4, 12, 5, 13),
                            FM_SHUFFLE(a, b, 2, 10, 3, 11, 6, 14, 7, 15)};
        const i32x8 cd[] = {FM_SHUFFLE(c, d, 0, 8, 1, 9, 4, 12, 5, 13),
                            FM_SHUFFLE(c, d, 2, 10, 3, 11, 6, 14, 7, 15)};
        FM_UNROLL
        for (int half = 0; half < 2; half++) {
            const i32x8 even = FM_SHUFFLE(ab[half], cd[half], 0, 1, 8, 9, 4, 5, 12, 13);
            const i32x8 odd = FM_SHUFFLE(ab[half], cd[half], 2, 3, 10, 11, 6, 7, 14, 15);
            const i32x8 low = FM_SHUFFLE(even, odd, 0, 1, 2, 3, 8, 9, 10, 11);
            const i32x8 high = FM_SHUFFLE(even, odd, 4, 5, 6, 7, 12, 13, 14, 15);
            memcpy(weights + x + 2 * half, &low, sizeof low);
            memcpy(weights + x + 2 * half + 4, &high, sizeof high);
        }
    }
}

/* Rows at equal distances share a product: the real taps are even and the imaginary ones odd. */
static void filter_columns(const uint8_t *pixels, ptrdiff_t stride, const fm_gabor_band *band,
                           const fm_complex_rows *columns, int count)
{
    const int radius = band->radius;
    for (int x = 0; x < count; x += FM_LANES) {
        f32x8 real[FM_AXIS_FREQUENCIES], imaginary[FM_AXIS_FREQUENCIES] = {0};
        FM_UNROLL
        for (int f = 0; f < FM_AXIS_FREQUENCIES; f++)
            real[f] = f32x8_load_u8(pixels + x) * band->taps.real[f][radius];
        for (int distance = 1; distance <= radius; distance++) {
            const i32x8 above = i32x8_load_u8(pixels + x - distance * stride);
            const i32x8 below = i32x8_load_u8(pixels + x + distance * stride);
            const f32x8 even = __builtin_convertvector(below + above, f32x8);
            const f32x8 odd = __builtin_convertvector(below - above, f32x8);
            FM_UNROLL
            for (int f = 0; f < FM_AXIS_FREQUENCIES; f++) {
                real[f] += even * band->taps.real[f][radius + distance];
                if (f > 0)
                    imaginary[f] += odd * band->taps.imaginary[f][radius + distance];
            }
        }
        FM_UNROLL
        for (int f = 0; f < FM_AXIS_FREQUENCIES; f++) {
            f32x8_store(columns->real[f] + x, real[f]);
            f32x8_store(columns->imaginary[f] + x, imaginary[f]);
        }
    }
}

/* Lane k is the sum of the lanes of vectors[k]. */
FM_INLINE f32x8 sum_each(const f32x8 *vectors)
{
    const f32x8 a = f32x8_add_pairs(f32x8_add_pairs(vectors[0], vectors[1]),
                                    f32x8_add_pairs(vectors[2], vectors[3]));
    const f32x8 b = f32x8_add_pairs(f32x8_add_pairs(vectors[4], vectors[5]),
                                    f32x8_add_pairs(vectors[6], vectors[7]));
    return (f32x8){a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]} +
           (f32x8){a[4], a[5], a[6], a[7], b[4], b[5], b[6], b[7]};
}

/* Orientations k and 8 - k differ in the sign of the sine alone, so they share four products. */
static void filter_across(const fm_complex_rows *columns, int first, const fm_gabor_band *band,
                          float *magnitudes)
{
    const int upright = FM_ORIENTATIONS / 2;
    f32x8 real[FM_ORIENTATIONS], imaginary[FM_ORIENTATIONS], mean = {0};
    FM_UNROLL
    for (int k = 0; k <= upright; k++) {
        f32x8 a_cosine = {0}, a_sine = {0}, b_cosine = {0}, b_sine = {0};
        for (int tap = 0; tap <= 2 * band->radius; tap += FM_LANES) {
            const f32x8 cosine = f32x8_load(band->taps.real[upright - k] + tap);
            const f32x8 sine = f32x8_load(band->taps.imaginary[upright - k] + tap);
            const f32x8 a = f32x8_load(columns->real[k] + first + tap);
            const f32x8 b = f32x8_load(columns->imaginary[k] + first + tap);
            a_cosine += a * cosine;
            a_sine += a * sine;
            b_cosine += b * cosine;
            b_sine += b * sine;
            if (k == 0)
                mean += a * f32x8_load(band->taps.real[0] + tap);
        }
        real[k] = a_cosine - b_sine;
        imaginary[k] = b_cosine + a_sine;
        if (k > 0 && k < upright) {
            real[FM_ORIENTATIONS - k] = a_cosine + b_sine;
            imaginary[FM_ORIENTATIONS - k] = b_cosine - a_sine;
        }
    }
    const f32x8 even = sum_each(real) - f32x8_load(band->flat) * f32x8_sum(mean);
    const f32x8 odd = sum_each(imaginary);
    f32x8_store(magnitudes, f32x8_sqrt(even * even + odd * odd));
}

static void square_root(float *values, size_t count)
{
    size_t i = 0;
    for (; i + FM_LANES <= count; i += FM_LANES)
        f32x8_store(values + i, f32x8_sqrt(f32x8_load(values + i)));
    for (; i < count; i++)
        values[i] = sqrtf(values[i]);
}

const fm_descriptor_kernels fm_descriptors_vector = {
    pattern_bins, vote, pool, weigh_directions, filter_columns, filter_across, square_root};
