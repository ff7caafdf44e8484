/* The vector kernels against the plain ones, at every length of a row's tail. */
#include "core/random.h"
#include "features/patterns.h"
#include "kernels/cpu.h"
#include "support/support.h"

enum {
    LONGEST = 70,
    MARGIN = 20,
    ROOM = LONGEST + FM_ROW_SLACK,
    STRIDE = ROOM + 2 * MARGIN,
    TAPS = 2 * MARGIN + FM_TAP_MULTIPLE
};

static const fm_descriptor_kernels *const TABLES[] = {&fm_descriptors_plain,
                                                      &fm_descriptors_vector};

/* Fills a picture with `levels` greys from black to white. Few levels make many ties. */
static const uint8_t *noise(fm_random *random, size_t levels)
{
    static uint8_t pixels[(2 * MARGIN + 1) * STRIDE];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = fm_random_below(random, levels) * UINT8_MAX / (levels - 1);
    return pixels + MARGIN * STRIDE + MARGIN;
}

static void assert_close(const float *a, const float *b, size_t count, float tolerance)
{
    for (size_t i = 0; i < count; i++)
        ck_assert_float_eq_tol(a[i], b[i], tolerance);
}

static fm_neighbour random_neighbour(fm_random *random)
{
    fm_neighbour neighbour = {0};
    int left = FM_WHOLE_WEIGHT;
    const size_t last = fm_random_below(random, FM_NEIGHBOUR_TAPS);
    for (size_t tap = 0; tap <= last; tap++) {
        neighbour.offsets[tap] = (ptrdiff_t)fm_random_below(random, 2 * STRIDE) - STRIDE;
        neighbour.weights[tap] = tap == last ? left : (int)fm_random_below(random, left);
        left -= neighbour.weights[tap];
    }
    return neighbour;
}

START_TEST(pattern_bins_are_equal)
{
    fm_random random = {_i};
    for (int count = 1; count <= LONGEST; count++) {
        const uint8_t *pixels = noise(&random, _i ? 256 : 3);
        fm_neighbour ring[FM_NEIGHBOURS];
        for (int k = 0; k < FM_NEIGHBOURS; k++)
            ring[k] = random_neighbour(&random);
        uint8_t bins[2][ROOM];
        for (int t = 0; t < 2; t++)
            TABLES[t]->pattern_bins(pixels, ring, bins[t], count);
        ck_assert_mem_eq(bins[0], bins[1], count);
    }
}
END_TEST

START_TEST(votes_agree)
{
    fm_random random = {_i};
    for (int count = 1; count <= LONGEST; count++) {
        const uint8_t *pixels = noise(&random, count % 2 ? 256 : 3);
        fm_votes votes[2][ROOM];
        for (int t = 0; t < 2; t++)
            TABLES[t]->vote(pixels, STRIDE, _i, votes[t], count);
        for (int x = 0; x < count; x++)
            assert_close(votes[0][x].bins, votes[1][x].bins, FM_ORIENTATIONS, _i ? 1e-3F : 1e-2F);
    }
}
END_TEST

START_TEST(pooled_votes_agree)
{
    enum { CELLS = 3 };
    fm_random random = {1};
    fm_votes votes[LONGEST], sums[2][3 * CELLS] = {0};
    fm_share shares[LONGEST];
    for (int x = 0; x < LONGEST; x++) {
        fm_random_normal(&random, 1, votes[x].bins, FM_ORIENTATIONS);
        shares[x] = (fm_share){fm_random_uniform(&random), fm_random_uniform(&random)};
    }
    int starts[CELLS + 2] = {3, 10, 10, 11, 36};
    const fm_cell_axis across = {CELLS, starts, shares};
    for (int t = 0; t < 2; t++) {
        fm_voting_row rows[FM_POOLED_ROWS];
        for (int r = 0; r < FM_POOLED_ROWS; r++)
            rows[r] = (fm_voting_row){votes + r, shares[r], sums[t] + r / 2 * CELLS};
        TABLES[t]->pool(rows, _i, &across);
    }
    for (int cell = 0; cell < 3 * CELLS; cell++)
        assert_close(sums[0][cell].bins, sums[1][cell].bins, FM_ORIENTATIONS, 1e-4F);
}
END_TEST

START_TEST(weights_of_directions_are_equal)
{
    enum { COUNT = 32 };
    fm_random random = {2};
    for (int round = 0; round < 200; round++) {
        const uint8_t *pixels = noise(&random, round % 2 ? 256 : 3);
        uint16_t weights[2][COUNT][FM_ORIENTATIONS];
        for (int t = 0; t < 2; t++)
            TABLES[t]->weigh_directions(pixels, STRIDE, COUNT, weights[t]);
        ck_assert_mem_eq(weights[0], weights[1], sizeof weights[0]);
    }
}
END_TEST

START_TEST(gabor_filters_agree)
{
    fm_random random = {_i};
    float taps[2][FM_AXIS_FREQUENCIES][TAPS] = {0}, rows[2][2][FM_AXIS_FREQUENCIES][ROOM] = {0};
    fm_gabor_band band = {.radius = _i};
    fm_complex_rows columns[2];
    fm_random_normal(&random, 1, band.flat, FM_ORIENTATIONS);
    for (int f = 0; f < FM_AXIS_FREQUENCIES; f++) {
        band.taps.real[f] = taps[0][f];
        band.taps.imaginary[f] = taps[1][f];
        for (int i = 0; i <= _i; i++) {
            taps[0][f][_i - i] = taps[0][f][_i + i] = fm_random_uniform(&random) / 100;
            taps[1][f][_i + i] = f > 0 && i > 0 ? fm_random_uniform(&random) / 100 : 0;
            taps[1][f][_i - i] = -taps[1][f][_i + i];
        }
        for (int t = 0; t < 2; t++) {
            columns[t].real[f] = rows[t][0][f];
            columns[t].imaginary[f] = rows[t][1][f];
        }
    }
    const uint8_t *pixels = noise(&random, 256);
    const int count = LONGEST - _i;
    for (int t = 0; t < 2; t++)
        TABLES[t]->filter_columns(pixels, STRIDE, &band, &columns[t], count);
    for (int first = 0; first + 2 * band.radius < count; first++) {
        float magnitudes[2][FM_ORIENTATIONS];
        for (int t = 0; t < 2; t++)
            TABLES[t]->filter_across(&columns[t], first, &band, magnitudes[t]);
        assert_close(magnitudes[0], magnitudes[1], FM_ORIENTATIONS, 1e-4F);
    }
}
END_TEST

START_TEST(square_roots_stop_at_the_count)
{
    for (size_t count = 0; count < LONGEST; count++) {
        float values[LONGEST];
        for (size_t i = 0; i < LONGEST; i++)
            values[i] = (float)(i * i);
        TABLES[_i]->square_root(values, count);
        for (size_t i = 0; i < LONGEST; i++)
            ck_assert(values[i] == (float)(i < count ? i : i * i));
    }
}
END_TEST

/* All 256 patterns, drawn around a grey pixel. */
START_TEST(each_uniform_pattern_has_its_own_bin)
{
    fm_neighbour ring[FM_NEIGHBOURS];
    for (int k = 0; k < FM_NEIGHBOURS; k++)
        ring[k] = (fm_neighbour){{k + 1}, {FM_WHOLE_WEIGHT}};
    int counts[FM_PATTERN_BINS] = {0};
    for (unsigned pattern = 0; pattern <= UINT8_MAX; pattern++) {
        uint8_t pixels[ROOM] = {200}, bins[ROOM];
        int changes = 0;
        for (int k = 0; k < FM_NEIGHBOURS; k++) {
            pixels[k + 1] = 199 + (pattern >> k & 1);
            changes += (pattern >> k & 1) != (pattern >> (k + 1) % FM_NEIGHBOURS & 1);
        }
        TABLES[_i]->pattern_bins(pixels, ring, bins, 1);
        ck_assert_int_le(bins[0], FM_MIXED_BIN);
        ck_assert_int_eq(bins[0] == FM_MIXED_BIN, changes > 2);
        counts[bins[0]]++;
    }
    for (int bin = 0; bin < FM_MIXED_BIN; bin++)
        ck_assert_int_eq(counts[bin], 1);
}
END_TEST

void add_tests(TCase *tests)
{
    const bool vectors = run_if(fm_cpu_has_vectors(), "a CPU that runs the vector kernels");
    tcase_add_loop_test(tests, square_roots_stop_at_the_count, 0, 1 + vectors);
    tcase_add_loop_test(tests, each_uniform_pattern_has_its_own_bin, 0, 1 + vectors);
    if (!vectors)
        return;
    tcase_add_loop_test(tests, pattern_bins_are_equal, 0, 2);
    tcase_add_loop_test(tests, votes_agree, 0, 2);
    tcase_add_loop_test(tests, pooled_votes_agree, 1, FM_POOLED_ROWS + 1);
    tcase_add_test(tests, weights_of_directions_are_equal);
    tcase_add_loop_test(tests, gabor_filters_agree, 1, MARGIN + 1);
}
