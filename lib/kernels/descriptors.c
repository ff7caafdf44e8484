#include "kernels/descriptors.h"

#include <math.h>
#include <stdlib.h>

static uint8_t pattern_bin(unsigned pattern)
{
    if (pattern == 0)
        return 0;
    if (pattern == UINT8_MAX)
        return FM_ALL_SET_BIN;
    const unsigned run_starts = pattern & ~(pattern << 1 | pattern >> (FM_NEIGHBOURS - 1));
    if (run_starts & (run_starts - 1))
        return FM_MIXED_BIN;
    return 1 + FM_NEIGHBOURS * (__builtin_popcount(pattern) - 1) + __builtin_ctz(run_starts);
}

static void pattern_bins(const uint8_t *pixels, const fm_neighbour *ring, uint8_t *bins, int count)
{
    for (int x = 0; x < count; x++) {
        unsigned pattern = 0;
        for (int k = 0; k < FM_NEIGHBOURS; k++) {
            int neighbour = 0;
            for (int tap = 0; tap < FM_NEIGHBOUR_TAPS; tap++)
                neighbour += ring[k].weights[tap] * pixels[x + ring[k].offsets[tap]];
            pattern |= (unsigned)(neighbour >= FM_WHOLE_WEIGHT * pixels[x]) << k;
        }
        bins[x] = pattern_bin(pattern);
    }
}

static void vote(const uint8_t *pixels, ptrdiff_t stride, bool root, fm_votes *votes, int count)
{
    for (int x = 0; x < count; x++) {
        const float dx = pixels[x + 1] - pixels[x - 1];
        const float dy = pixels[x + stride] - pixels[x - stride];
        const float magnitude = sqrtf(dx * dx + dy * dy);
        const float weight = root ? sqrtf(magnitude) : magnitude;
        const float direction = atan2f(dy, dx) / (float)M_PI_4 + FM_ORIENTATIONS;
        const int bin = (int)direction;
        votes[x] = (fm_votes){0};
        votes[x].bins[bin % FM_ORIENTATIONS] = weight * (bin + 1 - direction);
        votes[x].bins[(bin + 1) % FM_ORIENTATIONS] = weight * (direction - bin);
    }
}

static void pool_row(fm_voting_row row, const fm_cell_axis *across)
{
    fm_votes *before = row.before, *after = before + across->cells;
    for (int cell = 0; cell < across->cells; cell++) {
        for (int x = across->starts[cell]; x < across->starts[cell + 2]; x++) {
            const fm_share share = across->shares[x - across->starts[0]];
            const float weight = x < across->starts[cell + 1] ? share.after : share.before;
            for (int k = 0; k < FM_ORIENTATIONS; k++) {
                before[cell].bins[k] += row.down.before * weight * row.votes[x].bins[k];
                after[cell].bins[k] += row.down.after * weight * row.votes[x].bins[k];
            }
        }
    }
}

static void pool(const fm_voting_row *rows, int count, const fm_cell_axis *across)
{
    for (int r = 0; r < count; r++)
        pool_row(rows[r], across);
}

static void weigh_directions(const uint8_t *pixels, ptrdiff_t stride, int count,
                             uint16_t (*weights)[FM_ORIENTATIONS])
{
    enum { A = FM_AXIS_UNIT, D = FM_DIAGONAL_UNIT };
    static const int COSINES[] = {A, D, 0, -D, -A, -D, 0, D}, SINES[] = {0, D, A, D, 0, -D, -A, -D};
    for (int x = 0; x < count; x++) {
        const int dx = pixels[x + 1] - pixels[x - 1], dy = pixels[x + stride] - pixels[x - stride];
        for (int k = 0; k < FM_ORIENTATIONS; k++) {
            const int excess =
                COSINES[k] * dx + SINES[k] * dy - abs(COSINES[k] * dy - SINES[k] * dx);
            weights[x][k] = (uint16_t)(excess > 0 ? excess >> FM_DROPPED_BITS : 0);
        }
    }
}

static void filter_columns(const uint8_t *pixels, ptrdiff_t stride, const fm_gabor_band *band,
                           const fm_complex_rows *columns, int count)
{
    for (int f = 0; f < FM_AXIS_FREQUENCIES; f++) {
        for (int x = 0; x < count; x++) {
            float real = 0, imaginary = 0;
            for (int tap = 0; tap <= 2 * band->radius; tap++) {
                const float pixel = pixels[x + (tap - band->radius) * stride];
                real += band->taps.real[f][tap] * pixel;
                imaginary += band->taps.imaginary[f][tap] * pixel;
            }
            columns->real[f][x] = real;
            columns->imaginary[f][x] = imaginary;
        }
    }
}

static void filter_across(const fm_complex_rows *columns, int first, const fm_gabor_band *band,
                          float *magnitudes)
{
    const int upright = FM_ORIENTATIONS / 2;
    float mean = 0;
    for (int tap = 0; tap <= 2 * band->radius; tap++)
        mean += band->taps.real[0][tap] * columns->real[0][first + tap];
    for (int k = 0; k < FM_ORIENTATIONS; k++) {
        const int down = k <= upright ? k : FM_ORIENTATIONS - k;
        const float sign = k <= upright ? 1 : -1;
        float real = 0, imaginary = 0;
        for (int tap = 0; tap <= 2 * band->radius; tap++) {
            const float cosine = band->taps.real[upright - down][tap];
            const float sine = sign * band->taps.imaginary[upright - down][tap];
            const float a = columns->real[down][first + tap];
            const float b = columns->imaginary[down][first + tap];
            real += a * cosine - b * sine;
            imaginary += a * sine + b * cosine;
        }
        magnitudes[k] = hypotf(real - band->flat[k] * mean, imaginary);
    }
}

static void square_root(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = sqrtf(values[i]);
}

const fm_descriptor_kernels fm_descriptors_plain = {
    pattern_bins, vote, pool, weigh_directions, filter_columns, filter_across, square_root};
