/* Layouts, regions, limits and errors. test_references.py checks the descriptors' values. */
#include "core/random.h"
#include "core/text.h"
#include "features/branch.h"
#include "features/descriptor.h"
#include "support/support.h"

#include <stdlib.h>

enum { MOST_VALUES = 4000000 };

static const char *const DESCRIPTORS[] = {"pixels", "lbp", "hlbp", "poem", "sift", "gabor"};
static const char *const REGIONS[] = {"face",  "left_eye", "right_eye", "nose",
                                      "mouth", "rect",     "blocks",    "points"};

static fm_arena arena;

static void free_arena(void)
{
    fm_arena_free(&arena);
}

static fm_status_t create_from(const fm_options_t *options, fm_front_ends *features)
{
    fm_parameters source = {.options = options, .place = fm_in_branch(0)};
    const fm_status_t status =
        fm_front_ends_configure(&source, &(fm_feature_budget){MOST_VALUES}, &arena, features);
    free(source.record.bytes);
    return status;
}

static fm_status_t create(const char *settings, fm_front_ends *features)
{
    fm_options_t *options = NULL;
    char *lines = fm_arena_string(&arena, settings);
    for (char *space = lines; (space = strchr(space, ' '));)
        *space = '\n';
    ASSERT_OK(fm_options_parse(lines, &options));
    const fm_status_t status = create_from(options, features);
    fm_options_destroy(options);
    return status;
}

static fm_layout layout_of(const char *settings)
{
    fm_front_ends features;
    ASSERT_OK(create(settings, &features));
    return features.layout;
}

/* The values start as NaN, and end finite and from 0 up. */
static const float *extract(const char *settings, const fm_face *face)
{
    fm_front_ends features;
    ASSERT_OK(create(settings, &features));
    const size_t length = features.layout.length;
    float *values = memset(FM_NEW(&arena, float, length), UINT8_MAX, length * sizeof(float));
    ASSERT_OK(features.items->type->describe(features.items->state, face, values));
    size_t good = 0;
    while (good < length && isfinite(values[good]) && values[good] >= 0)
        good++;
    ck_assert_msg(good == length, "value %zu of %s", good, settings);
    return values;
}

/* Noise, with the mean landmarks of the default window. */
static fm_face noisy_face(int width, int height)
{
    fm_random random = {1};
    fm_face face = {fm_plane_new(&arena, width, height)};
    for (int i = 0; i < width * height; i++)
        face.plane.pixels[i] = (uint8_t)fm_random_bits(&random);
    fm_mean_landmarks((fm_box){75, 85, 100, 115}, width, height, face.points);
    return face;
}

static float largest_difference(const float *a, const float *b, size_t length)
{
    float largest = 0;
    for (size_t i = 0; i < length; i++)
        largest = fmaxf(largest, fabsf(a[i] - b[i]));
    return largest;
}

static const struct {
    const char *settings;
    size_t blocks, block_length;
} SHAPES[] = {
    {"features=lbp@face", 1, 16 * 59},
    {"features=pixels@face scales=0.5,0.25", 1, 40 * 40 + 20 * 20},
    {"features=pixels@rect rect=0.25,0.5,0.5,0.25", 1, 40 * 20},
    {"features=pixels@mouth face.size=100x115", 1, 60 * 34},
    {"features=gabor@face gabor.step=8", 1, 40 * 10 * 10},
    {"features=lbp@blocks face.size=80x150", 36, 354},
    {"features=hlbp@blocks blocks=2x5", 10, 6 * (3 * 58 + 1)},
    {"features=poem@blocks", 36, 3 * 354},
    {"features=sift@points scales=1,0.5,0.33", 9, 384},
    {"features=sift@points scales=1,0.5,0.33 points.split=true", 27, 128},
    {"features=lbp@points points=all,-nine,chin,nose_tip cells=1", 20, 59},
    {"features=lbp@nose,lbp@mouth set.1.cells=2x8", 2, 16 * 59},
};

START_TEST(blocks_follow_each_other)
{
    const fm_layout layout = layout_of(SHAPES[_i].settings);
    ck_assert_uint_eq(layout.block_count, SHAPES[_i].blocks);
    ck_assert_uint_eq(layout.length, SHAPES[_i].blocks * SHAPES[_i].block_length);
    for (size_t i = 0; i < layout.block_count; i++) {
        ck_assert_uint_eq(layout.blocks[i].offset, i * SHAPES[_i].block_length);
        ck_assert_uint_eq(layout.blocks[i].length, SHAPES[_i].block_length);
    }
}
END_TEST

static void assert_block(fm_block block, size_t set, size_t component, size_t row, size_t column)
{
    ck_assert_uint_eq(block.set, set);
    ck_assert_uint_eq(block.component, component);
    ck_assert_uint_eq(block.row, row);
    ck_assert_uint_eq(block.column, column);
}

START_TEST(blocks_tell_where_they_lie)
{
    const fm_block *blocks = layout_of("features=lbp@left_eye,sift@points,lbp@blocks blocks=4x5 "
                                       "points=chin,lip_top points.split=true set.1.scales=1,2")
                                 .blocks;
    assert_block(blocks[0], 0, FM_LEFT_EYE, 0, 0);
    assert_block(blocks[2], 1, FM_OUTLINE, 0, 1);
    assert_block(blocks[3], 1, FM_MOUTH, 1, 0);
    assert_block(blocks[5], 2, FM_RIGHT_EYE, 0, 0);
    assert_block(blocks[5 + 7], 2, FM_LEFT_EYE, 1, 3);
    assert_block(blocks[5 + 13], 2, FM_MOUTH, 3, 1);
}
END_TEST

START_TEST(lists_may_hold_spaces)
{
    fm_options_t *options = NULL;
    fm_front_ends features;
    ASSERT_OK(fm_options_parse("features=lbp@face , sift@points\npoints=chin, nose_tip", &options));
    ASSERT_OK(create_from(options, &features));
    ck_assert_uint_eq(features.layout.block_count, 3);
    fm_options_destroy(options);
}
END_TEST

static void assert_shows(const float *values, fm_plane plane, int left, int top, fm_size size)
{
    for (int y = 0; y < size.height; y++) {
        for (int x = 0; x < size.width; x++) {
            const uint8_t pixel =
                fm_plane_row(plane, FM_CLAMP(top + y, 0, plane.height - 1))[FM_MAX(left + x, 0)];
            ck_assert_int_eq(fm_nearest(values[y * size.width + x] * UINT8_MAX), pixel);
        }
    }
}

START_TEST(regions_show_their_pixels)
{
    fm_face face = noisy_face(80, 80);
    assert_shows(extract("features=pixels@face", &face), face.plane, 0, 0, (fm_size){80, 80});
    assert_shows(extract("features=pixels@rect rect=0.25,0.5,0.5,0.1", &face), face.plane, 20, 40,
                 (fm_size){40, 8});

    const float *blocks = extract("features=pixels@blocks blocks=3x4 rect=0.5,0,0.5,1", &face);
    for (int i = 0; i < 12; i++)
        assert_shows(blocks + i * 20 * 32, face.plane, 40 + i % 3 * 10, i / 3 * 16,
                     (fm_size){20, 32});

    face.points[FM_CHIN] = (fm_point){30.2F, 49.9F};
    face.points[FM_NOSE_TIP] = (fm_point){-40, 1000};
    const float *points = extract("features=pixels@points points=chin,nose_tip", &face);
    assert_shows(points, face.plane, 30 - 14, 50 - 14, (fm_size){28, 28});
    assert_shows(points + 28 * 28, face.plane, -14, 80 - 14, (fm_size){28, 28});
}
END_TEST

/* A smooth pattern that is fixed to the face, whatever the window. */
static fm_face face_in_window(fm_box window)
{
    fm_face face = noisy_face(100, 115);
    fm_mean_landmarks(window, 100, 115, face.points);
    for (int y = 0; y < 115; y++) {
        for (int x = 0; x < 100; x++) {
            const double across = window.x + (x + 0.5) * window.width / 100;
            const double down = window.y + (y + 0.5) * window.height / 115;
            fm_plane_row(face.plane, y)[x] = 128 + 60 * sin(across / 7) + 60 * cos(down / 5);
        }
    }
    return face;
}

START_TEST(parts_follow_the_landmarks)
{
    const char *settings =
        "features=pixels@left_eye,pixels@right_eye,pixels@nose,pixels@mouth face.size=100x115";
    const fm_face near = face_in_window((fm_box){75, 85, 100, 115});
    const fm_face far = face_in_window((fm_box){40, 70, 140, 161});
    ck_assert_float_lt(largest_difference(extract(settings, &near), extract(settings, &far),
                                          layout_of(settings).length),
                       0.02);
}
END_TEST

START_TEST(sets_are_the_same_alone_and_together)
{
    const fm_face face = noisy_face(80, 80);
    const char *all = "features=lbp@face,gabor@face,sift@points,poem@nose,hlbp@face scales=1,0.5 "
                      "set.4.illumination=tan-triggs";
    const char *const alone[] = {
        "features=lbp@face scales=1,0.5", "features=gabor@face scales=1,0.5",
        "features=sift@points scales=1,0.5", "features=poem@nose scales=1,0.5",
        "features=hlbp@face scales=1,0.5 illumination=tan-triggs"};
    const float *together = extract(all, &face);
    for (size_t set = 0; set < FM_COUNT_OF(alone); set++) {
        const size_t length = layout_of(alone[set]).length;
        ck_assert_float_lt(largest_difference(together, extract(alone[set], &face), length), 1e-6);
        together += length;
    }
}
END_TEST

START_TEST(unit_sum_comes_before_the_square_root)
{
    const fm_face face = noisy_face(80, 80);
    const float *plain = extract("features=sift@face", &face);
    const float *rooted = extract("features=sift@face unit_sum=true sqrt=true", &face);
    float sum = 0;
    for (int i = 0; i < 128; i++)
        sum += plain[i];
    for (int i = 0; i < 128; i++)
        ck_assert_float_eq_tol(rooted[i], sqrtf(plain[i] / sum), 1e-6);
}
END_TEST

/* The left half is dark. Only the first bright column has darker neighbours: numbers 3 to 5. */
START_TEST(an_edge_has_the_expected_patterns)
{
    const fm_face face = noisy_face(8, 8);
    for (int i = 0; i < 64; i++)
        face.plane.pixels[i] = i % 8 < 4 ? 10 : 200;
    float expected[2 * 59] = {[57] = 1, [59 + 57] = 0.75F, [59 + 1 + 8 * (5 - 1) + 6] = 0.25F};
    ck_assert_mem_eq(extract("features=lbp@face face.size=8 cells=2x1 lbp.radius=1", &face),
                     expected, sizeof expected);
}
END_TEST

START_TEST(a_flat_picture_has_no_texture)
{
    const fm_face face = noisy_face(80, 80);
    const float zeros[320] = {0};
    memset(face.plane.pixels, _i * UINT8_MAX, 80 * 80);
    ck_assert_mem_eq(extract("features=sift@face unit_sum=true", &face), zeros,
                     128 * sizeof(float));
    ck_assert_float_lt(largest_difference(extract("features=gabor@face", &face), zeros, 320), 1e-5);
    ck_assert_float_eq_tol(*extract("features=pixels@face illumination=tan-triggs", &face), 0.5,
                           0.01);
}
END_TEST

static float wild_coordinate(fm_random *random, int side)
{
    const float extremes[] = {NAN, INFINITY, -INFINITY, 1e30F, -1e9F, 0, (float)side};
    const size_t choice = fm_random_below(random, 3 * FM_COUNT_OF(extremes));
    return choice < FM_COUNT_OF(extremes) ? extremes[choice] : fm_random_uniform(random) * side;
}

static int between(fm_random *random, int low, int high)
{
    return low + (int)fm_random_below(random, high - low + 1);
}

/* Under the sanitizers, this is also the test of every margin. */
START_TEST(any_settings_and_landmarks_give_finite_values)
{
    fm_random random = {_i};
    int accepted = 0;
    for (int round = 0; round < 25; round++) {
        fm_face face = noisy_face(between(&random, 8, 50), between(&random, 8, 50));
        for (size_t i = 0; i < FM_LANDMARK_COUNT; i++)
            face.points[i] = (fm_point){wild_coordinate(&random, face.plane.width),
                                        wild_coordinate(&random, face.plane.height)};
        char settings[512];
        fm_format(settings, sizeof settings,
                  "features=%s@%s face.size=%dx%d scales=%de-2 cells=%dx%d blocks=%dx2 "
                  "blocks.cells=1x2 rect=%de-2,0.3,0.5,0.7 points.cell=%d lbp.radius=%de-1 "
                  "lbp.interpolate=%d poem.radius=%de-1 poem.window=%d sift.sigma=%de-3 "
                  "gabor.bands=2 gabor.step=%d illumination=%s unit_sum=true",
                  DESCRIPTORS[_i / FM_COUNT_OF(REGIONS)], REGIONS[_i % FM_COUNT_OF(REGIONS)],
                  face.plane.width, face.plane.height, between(&random, 5, 200),
                  between(&random, 1, 4), between(&random, 1, 4), between(&random, 1, 4),
                  between(&random, 0, 50), between(&random, 1, 9), between(&random, 10, 90),
                  round % 2, between(&random, 10, 90), 2 * between(&random, 0, 15) + 1,
                  round * round, between(&random, 1, 20), round % 5 ? "none" : "tan-triggs");
        fm_front_ends features;
        if (create(settings, &features) == FM_OK)
            accepted += extract(settings, &face) != NULL;
        else
            ck_assert_ptr_nonnull(strstr(fm_last_error(), "cannot hold"));
    }
    ck_assert_int_ge(accepted, 15);
}
END_TEST

static const struct {
    const char *settings;
    fm_status_t status;
    const char *words;
} REFUSALS[] = {
    {"features=", FM_ERROR_ARGUMENT, "DESCRIPTOR@REGION"},
    {"features=lbp@face,", FM_ERROR_ARGUMENT, "feature set 1, ''"},
    {"features=hog@face", FM_ERROR_ARGUMENT, "'hog@face': unknown descriptor"},
    {"features=lbp@ear", FM_ERROR_ARGUMENT, "unknown region"},
    {"features=lbp@rect rect=0,0,1", FM_ERROR_ARGUMENT, "has 3 numbers"},
    {"features=lbp@rect rect=0,0,0,1", FM_ERROR_ARGUMENT, "above 0"},
    {"features=lbp@blocks rect=0.5,0,0.6,1", FM_ERROR_ARGUMENT, "leaves the picture"},
    {"face.window=0,0,-5,10", FM_ERROR_ARGUMENT, "face.window"},
    {"features=lbp@points points=chin,ear", FM_ERROR_ARGUMENT, "'ear'"},
    {"features=lbp@points points=nine,-all", FM_ERROR_ARGUMENT, "no landmark"},
    {"scales=", FM_ERROR_ARGUMENT, "0 numbers"},
    {"scales=1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1", FM_ERROR_ARGUMENT, "17 numbers"},
    {"scales=0.1 cells=9x2", FM_ERROR_ARGUMENT, "8x8 pixels cannot hold 9x2 cells"},
    {"features=hlbp@face hlbp.radii=5,4,3,2,1", FM_ERROR_ARGUMENT, "5 radii"},
    {"features=hlbp@face hlbp.radii=", FM_ERROR_ARGUMENT, "0 radii"},
    {"features=poem@face poem.window=6", FM_ERROR_ARGUMENT, "odd"},
    {"features=gabor@face gabor.wavelength=64", FM_ERROR_LIMIT, "radius"},
    {"features=gabor@face gabor.step=1 face.size=1024", FM_ERROR_LIMIT, "too much work"},
    {"features=sift@face face.size=1024 scales=4", FM_ERROR_LIMIT, "too much work"},
    {"features=sift@points cells=64 points.cell=128", FM_ERROR_LIMIT, "too much work"},
    {"features=lbp@nose face.window=0,0,1e-6,1e-6", FM_ERROR_ARGUMENT, "face.window"},
    {"features=lbp@blocks face.size=512 blocks=32 blocks.cells=16", FM_ERROR_LIMIT,
     "limit.dimensions"},
};

START_TEST(bad_settings_are_explained)
{
    fm_front_ends features;
    ASSERT_FAILS(create(REFUSALS[_i].settings, &features), REFUSALS[_i].status, REFUSALS[_i].words);
}
END_TEST

START_TEST(too_many_sets_are_refused)
{
    char settings[1024] = "features=lbp@face";
    for (size_t set = 1, length = strlen(settings); set <= 64; set++)
        length += fm_format(settings + length, sizeof settings - length, ",lbp@face");
    fm_front_ends features;
    ASSERT_FAILS(create(settings, &features), FM_ERROR_LIMIT, "more than 64 sets");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_loop_test(tests, blocks_follow_each_other, 0, FM_COUNT_OF(SHAPES));
    tcase_add_test(tests, blocks_tell_where_they_lie);
    tcase_add_test(tests, lists_may_hold_spaces);
    tcase_add_test(tests, regions_show_their_pixels);
    tcase_add_test(tests, parts_follow_the_landmarks);
    tcase_add_test(tests, sets_are_the_same_alone_and_together);
    tcase_add_test(tests, unit_sum_comes_before_the_square_root);
    tcase_add_test(tests, an_edge_has_the_expected_patterns);
    tcase_add_loop_test(tests, a_flat_picture_has_no_texture, 0, 2);
    tcase_add_loop_test(tests, any_settings_and_landmarks_give_finite_values, 0,
                        FM_COUNT_OF(DESCRIPTORS) * FM_COUNT_OF(REGIONS));
    tcase_add_loop_test(tests, bad_settings_are_explained, 0, FM_COUNT_OF(REFUSALS));
    tcase_add_test(tests, too_many_sets_are_refused);
}
