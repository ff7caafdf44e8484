/* Resizing and warping, against their definitions, and their kernels against each other. */
#include "core/random.h"
#include "image/resample.h"
#include "kernels/cpu.h"
#include "kernels/filter.h"
#include "support/support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static fm_point apply_map(fm_affine map, fm_point point)
{
    return (fm_point){map.xx * point.x + map.xy * point.y + map.x0,
                      map.yx * point.x + map.yy * point.y + map.y0};
}

static fm_arena arena;

static fm_plane noise(int width, int height)
{
    fm_random random = {1};
    const fm_plane plane = fm_plane_new(&arena, width, height);
    for (int i = 0; i < width * height; i++)
        plane.pixels[i] = (uint8_t)fm_random_bits(&random);
    return plane;
}

static uint8_t pixel_at(fm_plane plane, double x, double y)
{
    return fm_plane_row(
        plane, (int)FM_CLAMP(y, 0, plane.height - 1))[(int)FM_CLAMP(x, 0, plane.width - 1)];
}

/* Adds up the trapezoid over each source pixel, by the midpoint rule. */
static void integrate(double centre, double step, double *weights, int count)
{
    const int samples = 4000;
    const double scale = fmax(fabs(step), 1);
    const double width = 2 * scale - 1;
    memset(weights, 0, (size_t)count * sizeof *weights);
    for (int i = 0; i < samples; i++) {
        const double offset = ((i + 0.5) / samples - 0.5) * width;
        const double height = fmin(1, (width / 2 - fabs(offset)) / (scale - 1)) / scale;
        weights[(int)FM_CLAMP(centre + offset, 0, count - 1)] += height * width / samples;
    }
}

static const fm_box WINDOWS[] = {{0, 0, 61, 47},        {10.3F, 5.6F, 7, 4}, {2.5F, 3, 21, 9},
                                 {-20, -9, 100, 70},    {50, 40, -33, -12},  {4, 4, 24.5F, 30},
                                 {-300, 60, 900, 0.5F}, {50, -3, 21, 9},     {-30, 44, 21, 9},
                                 {70, 5, 21, 9}};

START_TEST(resizing_follows_the_definition)
{
    const fm_box window = WINDOWS[_i];
    const fm_plane source = noise(61, 47);
    const fm_plane target = fm_plane_new(&arena, 21, 9);
    ASSERT_OK(fm_resize(source, window, target));
    const double step_x = window.width / 21.;
    const double step_y = window.height / 9.;
    double across[61];
    double down[47];
    for (int y = 0; y < target.height; y++) {
        integrate(window.y + (y + 0.5) * step_y, step_y, down, source.height);
        for (int x = 0; x < target.width; x++) {
            integrate(window.x + (x + 0.5) * step_x, step_x, across, source.width);
            double expected = 0;
            for (int i = 0; i < source.width * source.height; i++)
                expected += source.pixels[i] * across[i % source.width] * down[i / source.width];
            ck_assert_double_eq_tol(pixel_at(target, x, y), expected, 0.6);
        }
    }
    fm_arena_free(&arena);
}
END_TEST

/* The identity, a mirror, and quarter turns. The target is wider than the source. */
START_TEST(whole_pixel_maps_copy_exactly)
{
    static const fm_affine MAPS[] = {
        {1, 0, -3, 0, 1, 2}, {-1, 0, 280, 0, 1, 0}, {0, 1, 0, -1, 0, 280}, {0, -1, 9, 1, 0, -4}};
    const fm_plane source = noise(280, 280);
    const fm_plane target = fm_plane_new(&arena, 301, 12);
    ASSERT_OK(fm_warp(source, MAPS[_i], target));
    for (int y = 0; y < target.height; y++) {
        for (int x = 0; x < target.width; x++) {
            const fm_point from = apply_map(MAPS[_i], (fm_point){x + 0.5F, y + 0.5F});
            ck_assert_int_eq(pixel_at(target, x, y), pixel_at(source, from.x, from.y));
        }
    }
    fm_arena_free(&arena);
}
END_TEST

/* Of a 21 x 21 target about the centre of a 200 x 200 source. */
static fm_affine turned(float scale, float angle)
{
    const float c = scale * cosf(angle);
    const float s = scale * sinf(angle);
    return (fm_affine){c, -s, 100 - 10.5F * (c - s), s, c, 100 - 10.5F * (s + c)};
}

static const float SCALES[] = {0.3F, 1, 1.4F, 2.2F, 3.3F, 6};

START_TEST(a_warped_ramp_stays_in_place)
{
    const fm_plane source = fm_plane_new(&arena, 200, 200);
    for (int y = 0; y < 200; y++)
        for (int x = 0; x < 200; x++)
            fm_plane_row(source, y)[x] = (uint8_t)(_i & 1 ? x : y);
    const fm_plane target = fm_plane_new(&arena, 21, 21);
    const fm_affine map = turned(SCALES[_i / 2], 0.4F);
    ASSERT_OK(fm_warp(source, map, target));
    double bias = 0;
    for (int y = 0; y < 21; y++) {
        for (int x = 0; x < 21; x++) {
            const fm_point from = apply_map(map, (fm_point){x + 0.5F, y + 0.5F});
            const double error = pixel_at(target, x, y) + 0.5 - (_i & 1 ? from.x : from.y);
            ck_assert_double_eq_tol(error, 0, 1.1);
            bias += error / (21 * 21);
        }
    }
    ck_assert_double_eq_tol(bias, 0, 0.15);
    fm_arena_free(&arena);
}
END_TEST

/* Stripes of one pixel, which sampling without a filter would leave black or white. */
START_TEST(shrinking_does_not_alias)
{
    const fm_plane source = fm_plane_new(&arena, 200, 200);
    for (int i = 0; i < 200 * 200; i++)
        source.pixels[i] = i % 2 ? UINT8_MAX : 0;
    const fm_plane target = fm_plane_new(&arena, 21, 21);
    ASSERT_OK(fm_warp(source, turned(SCALES[3 + _i / 2], _i & 1 ? 0.4F : 0), target));
    for (int i = 0; i < 21 * 21; i++)
        ck_assert_double_eq_tol(target.pixels[i], 127.5, 20);
    fm_arena_free(&arena);
}
END_TEST

/* Weights sum to 1, so a white source stays white unless something else is read. */
START_TEST(wild_maps_read_only_the_source)
{
    static const float WILD[] = {0,      1,    -1,    0.7F,    3,         -40,
                                 1e-30F, 1e5F, -3e9F, FLT_MAX, -INFINITY, NAN};
    fm_random random = {(uint64_t)_i};
    const fm_plane source = fm_plane_new(&arena, 1 + 18 * _i, 1 + 7 * _i);
    memset(source.pixels, UINT8_MAX, (size_t)source.width * (size_t)source.height);
    const fm_plane target = fm_plane_new(&arena, 19, 3);
    for (int round = 0; round < 2000; round++) {
        float v[6];
        for (int i = 0; i < 6; i++)
            v[i] = WILD[fm_random_below(&random, FM_COUNT_OF(WILD))];
        memset(target.pixels, 0, 19 * 3);
        ASSERT_OK(round & 1
                      ? fm_resize(source, (fm_box){v[0], v[1], v[2], v[3]}, target)
                      : fm_warp(source, (fm_affine){v[0], v[1], v[2], v[3], v[4], v[5]}, target));
        ck_assert(target.pixels[0] == UINT8_MAX &&
                  !memcmp(target.pixels, target.pixels + 1, 19 * 3 - 1));
    }
    fm_arena_free(&arena);
}
END_TEST

START_TEST(impossible_planes_are_refused)
{
    const fm_plane some = noise(4, 4);
    const fm_plane wide = noise(FM_LARGEST_WARP + 1, 1);
    ASSERT_FAILS(fm_resize((fm_plane){0}, WINDOWS[0], some), FM_ERROR_ARGUMENT, "0 x 0");
    ASSERT_FAILS(fm_warp(some, turned(1, 1), (fm_plane){0}), FM_ERROR_ARGUMENT, "0 x 0");
    ASSERT_FAILS(fm_warp(some, turned(1, 1), wide), FM_ERROR_ARGUMENT, "at most");
    fm_arena_free(&arena);
}
END_TEST

enum { LONGEST = 40 };

typedef struct {
    int16_t blend[LONGEST + 2 * FM_GROUP_TAPS];
    uint8_t filtered[LONGEST];
} kernel_results;

static kernel_results run_kernels(const fm_filter_kernels *kernels, fm_plane source, int width)
{
    fm_random random = {(uint64_t)width};
    fm_tap_block blocks[2];
    for (int i = 0; i < 2 * FM_GROUP_PIXELS; i++)
        for (int tap = 0; tap < FM_GROUP_TAPS; tap++)
            blocks[i % 2].weights[i / 2][tap] = (int16_t)fm_random_below(&random, 2048);
    fm_filter_group groups[LONGEST / FM_GROUP_PIXELS];
    for (size_t g = 0; g < FM_COUNT_OF(groups); g++) {
        groups[g] = (fm_filter_group){.block_count = 1 + g % 2, .blocks = blocks};
        for (int member = 0; member < FM_GROUP_PIXELS; member++)
            groups[g].first[member] = (int)fm_random_below(&random, (size_t)width);
    }
    kernel_results results = {0};
    kernels->blend_rows(source.pixels, source.stride, (const int16_t[]){1001, 15000, 383}, 3,
                        results.blend, width);
    kernels->filter_row(results.blend, groups, results.filtered, width);
    return results;
}

START_TEST(vector_kernels_give_the_plain_pixels)
{
    const fm_plane source = noise(64, 64);
    for (int width = 1; width <= LONGEST; width++) {
        const kernel_results plain = run_kernels(&fm_filter_plain, source, width);
        const kernel_results vector = run_kernels(&fm_filter_vector, source, width);
        ck_assert_mem_eq(&plain, &vector, sizeof plain);
    }
    fm_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, resizing_follows_the_definition, 0, FM_COUNT_OF(WINDOWS));
    tcase_add_loop_test(tests, whole_pixel_maps_copy_exactly, 0, 4);
    tcase_add_loop_test(tests, a_warped_ramp_stays_in_place, 0, 2 * FM_COUNT_OF(SCALES));
    tcase_add_loop_test(tests, shrinking_does_not_alias, 0, 6);
    tcase_add_loop_test(tests, wild_maps_read_only_the_source, 0, 3);
    tcase_add_test(tests, impossible_planes_are_refused);
    if (run_if(fm_cpu_has_vectors(), "a CPU with AVX2 or NEON"))
        tcase_add_test(tests, vector_kernels_give_the_plain_pixels);
}
