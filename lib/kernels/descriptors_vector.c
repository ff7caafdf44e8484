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

/* A bin's share, 1 - (its distance round the circle), is ||direction - bin| - 4| - 3, or 0. */
static void vote(const uint8_t *pixels, ptrdiff_t stride, bool root, fm_votes *votes, int count)
{
    const f32x8 bins = {0, 1, 2, 3, 4, 5, 6, 7};
    for (int x = 0; x < count; x += FM_LANES) {
        const uint8_t *at = pixels + x;
        const f32x8 dx = f32x8_load_u8(at + 1) - f32x8_load_u8(at - 1);
        const f32x8 dy = f32x8_load_u8(at + stride) - f32x8_load_u8(at - stride);
        const f32x8 magnitude = f32x8_sqrt(dx * dx + dy * dy);
        const f32x8 weight = root ? f32x8_sqrt(magnitude) : magnitude;
        const f32x8 direction = direction_of(dx, dy);
        FM_UNROLL
        for (int lane = 0; lane < FM_LANES; lane++) {
            const f32x8 share = absolute(absolute(direction[lane] - bins) - 4) - 3;
            f32x8_store(votes[x + lane].bins, (f32x8)((i32x8)share & (share > 0)) * weight[lane]);
        }
    }
}

static void pool(const fm_votes *votes, const fm_cell_axis *across, fm_share down, fm_votes *before,
                 fm_votes *after)
{
    const fm_share *share = across->shares;
    f32x8 rising = {0};
    for (int cell = -1; cell < across->cells; cell++) {
        f32x8 sum = rising;
        rising = f32x8_all(0);
        for (int x = across->starts[cell + 1]; x < across->starts[cell + 2]; x++, share++) {
            sum += f32x8_load(votes[x].bins) * share->before;
            rising += f32x8_load(votes[x].bins) * share->after;
        }
        if (cell >= 0) {
            f32x8_store(before[cell].bins, f32x8_load(before[cell].bins) + sum * down.before);
            f32x8_store(after[cell].bins, f32x8_load(after[cell].bins) + sum * down.after);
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
            const f32x8 above = f32x8_load_u8(pixels + x - distance * stride);
            const f32x8 below = f32x8_load_u8(pixels + x + distance * stride);
            FM_UNROLL
            for (int f = 0; f < FM_AXIS_FREQUENCIES; f++) {
                real[f] += (below + above) * band->taps.real[f][radius + distance];
                if (f > 0)
                    imaginary[f] += (below - above) * band->taps.imaginary[f][radius + distance];
            }
        }
        FM_UNROLL
        for (int f = 0; f < FM_AXIS_FREQUENCIES; f++) {
            f32x8_store(columns->real[f] + x, real[f]);
            f32x8_store(columns->imaginary[f] + x, imaginary[f]);
        }
    }
}

/* The sums of neighbouring lanes: in each half, two of a's and then two of b's. */
FM_INLINE f32x8 add_pairs(f32x8 a, f32x8 b)
{
    return (f32x8){a[0], a[2], b[0], b[2], a[4], a[6], b[4], b[6]} +
           (f32x8){a[1], a[3], b[1], b[3], a[5], a[7], b[5], b[7]};
}

/* Lane k is the sum of the lanes of vectors[k]. */
FM_INLINE f32x8 sum_each(const f32x8 *vectors)
{
    const f32x8 a = add_pairs(add_pairs(vectors[0], vectors[1]), add_pairs(vectors[2], vectors[3]));
    const f32x8 b = add_pairs(add_pairs(vectors[4], vectors[5]), add_pairs(vectors[6], vectors[7]));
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

const fm_descriptor_kernels fm_descriptors_vector = {pattern_bins,   vote,          pool,
                                                     filter_columns, filter_across, square_root};
