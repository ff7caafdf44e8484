/* Searches against brute force, on values that strain the bound of the 8-bit scan. */
#include "support/crowd.h"

#include "kernels/scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 900, PEOPLE = 300, PROBES = 12, LONGEST = 600 };

typedef enum {
    NORMAL,
    FEW_LEVELS,    /* many ties */
    FAR_AND_TIGHT, /* differences below a step of the codes */
    ALL_SCALES,
    HALF_STEPS, /* the worst rounding, all in one direction */
    TINY,       /* squares that underflow */
    SHAPE_COUNT
} shape;

static const struct {
    size_t length;
    const char *settings;
} MODELS[] = {{1, ""}, {3, ""}, {64, ""}, {100, ""}, {LONGEST, ""}, {40, "distance=chi-square"}};

typedef struct {
    double distance;
    char label[8];
} person;

static fm_random generator;
static float rows[ROWS][LONGEST];
static bool present[ROWS];

static void draw(shape kind, size_t length, float *values)
{
    fm_random_normal(&generator, 1, values, length);
    const float scale = powf(10, 8 * fm_random_uniform(&generator) - 4);
    const float half = scale > 1 ? 0.499F : 0.501F;
    for (size_t i = 0; i < length; i++) {
        const float shaped[SHAPE_COUNT] = {values[i],
                                           roundf(values[i]),
                                           100 + values[i] / 4,
                                           scale * values[i],
                                           i == 0 ? INT8_MAX : half + values[i] / 10000,
                                           values[i] * 1e-23F};
        values[i] = shaped[kind];
    }
}

static void name(size_t number, char label[8])
{
    snprintf(label, 8, "%d", (int)(number % ROWS));
}

/* Row r is of person r % PEOPLE. Some sources and some people are removed again. */
static fm_gallery_t *fill_gallery(const fm_model_t *model, shape kind)
{
    const size_t length = fm_model_template_length(model);
    fm_gallery_t *gallery = NULL;
    ASSERT_OK(fm_gallery_create(model, NULL, &gallery));
    char label[8], source[8];
    for (size_t row = 0; row < ROWS; row++) {
        draw(kind, length, rows[row]);
        name(row % PEOPLE, label);
        name(row, source);
        const size_t before = fm_gallery_template_count(gallery);
        ASSERT_OK(fm_gallery_enroll_template(gallery, rows[row], length, label, source));
        present[row] = fm_gallery_template_count(gallery) > before;
    }
    for (size_t row = 0; row < ROWS; row += 7) {
        name(row % PEOPLE, label);
        name(row, source);
        if (present[row])
            ASSERT_OK(fm_gallery_remove_source(gallery, label, source));
        present[row] = false;
    }
    ASSERT_OK(fm_gallery_remove(gallery, "1"));
    for (size_t row = 1; row < ROWS; row += PEOPLE)
        present[row] = false;
    return gallery;
}

static int by_rank(const void *first, const void *second)
{
    const person *a = first, *b = second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return strcmp(a->label, b->label);
}

static void rank_by_brute_force(const fm_model_t *model, const float *probe, person *people)
{
    for (size_t p = 0; p < PEOPLE; p++) {
        name(p, people[p].label);
        people[p].distance = INFINITY;
        for (size_t row = p; row < ROWS; row += PEOPLE) {
            double distance = INFINITY;
            if (present[row])
                fm_model_compare(model, probe, rows[row], fm_model_template_length(model),
                                 &distance);
            people[p].distance = fmin(people[p].distance, distance);
        }
    }
    qsort(people, PEOPLE, sizeof *people, by_rank);
}

static void check_search(const fm_model_t *model, const fm_gallery_t *gallery, const float *probe,
                         size_t top, const fm_options_t *options)
{
    person expected[PEOPLE];
    rank_by_brute_force(model, probe, expected);
    fm_matches_t *matches = NULL;
    ASSERT_OK(fm_gallery_match_template(gallery, probe, fm_model_template_length(model), top,
                                        FM_CLOSED_SET, options, &matches));
    ck_assert_uint_eq(fm_matches_count(matches), FM_MIN(top, fm_gallery_person_count(gallery)));
    for (size_t rank = 0; rank < fm_matches_count(matches); rank++) {
        ck_assert_str_eq(fm_matches_label(matches, rank), expected[rank].label);
        ck_assert_double_eq(fm_matches_distance(matches, rank), expected[rank].distance);
    }
    fm_matches_destroy(matches);
}

START_TEST(a_search_equals_brute_force)
{
    static const size_t TOPS[] = {1, 2, 10, 1, 60, PEOPLE};
    const size_t length = MODELS[_i].length;
    fm_model_t *model = make_plain_model((crowd_kind){length, 0.2F}, 10, MODELS[_i].settings);
    for (shape kind = 0; kind < SHAPE_COUNT; kind++) {
        fm_gallery_t *gallery = fill_gallery(model, kind);
        for (size_t i = 0; i < PROBES; i++) {
            float probe[LONGEST] = {0};
            if (i > 0)
                draw(kind, length, probe);
            check_search(model, gallery, probe, TOPS[i % FM_COUNT_OF(TOPS)], NULL);
        }
        fm_gallery_destroy(gallery);
    }
    fm_model_destroy(model);
}
END_TEST

static size_t bits_between(const fm_model_t *model, const float *first, const float *second)
{
    uint64_t codes[2][(LONGEST + 63) / 64] = {0};
    const size_t length = fm_model_template_length(model);
    fm_model_binarize(model, first, length, (uint8_t *)codes[0], sizeof codes[0]);
    fm_model_binarize(model, second, length, (uint8_t *)codes[1], sizeof codes[1]);
    return fm_hamming(codes[0], codes[1], FM_COUNT_OF(codes[0]));
}

START_TEST(a_binary_search_ranks_the_people_with_the_nearest_codes)
{
    enum { SHORTLIST = 20 };
    const size_t length = MODELS[_i].length;
    fm_model_t *model = make_plain_model((crowd_kind){length, 0.2F}, 10, MODELS[_i].settings);
    fm_gallery_t *gallery = fill_gallery(model, NORMAL);
    float probe[LONGEST];
    draw(NORMAL, length, probe);

    person people[PEOPLE];
    for (size_t row = 0; row < ROWS; row++) {
        person *own = &people[row % PEOPLE];
        name(row % PEOPLE, own->label);
        const double bits = present[row] ? (double)bits_between(model, probe, rows[row]) : INFINITY;
        own->distance = row < PEOPLE ? bits : fmin(own->distance, bits);
    }
    qsort(people, PEOPLE, sizeof *people, by_rank);
    for (size_t rank = SHORTLIST; rank < PEOPLE; rank++)
        for (size_t row = strtoul(people[rank].label, NULL, 10); row < ROWS; row += PEOPLE)
            present[row] = false;

    fm_options_t *options = make_options(NULL, "search.method=binary search.shortlist=20");
    check_search(model, gallery, probe, SHORTLIST / 2, options);
    ASSERT_OK(fm_options_set(options, "search.shortlist", "1"));
    check_search(model, gallery, probe, SHORTLIST, options);
    fm_options_destroy(options);
    fm_gallery_destroy(gallery);
    fm_model_destroy(model);
}
END_TEST

START_TEST(the_vector_scans_equal_the_plain_ones)
{
    enum { COUNT = 9, MOST_WORDS = 10 };
    const size_t words = _i, length = words * FM_SCAN_STEP;
    uint64_t bits[(COUNT + 1) * MOST_WORDS];
    int8_t codes[COUNT * MOST_WORDS * FM_SCAN_STEP];
    int16_t query[MOST_WORDS * FM_SCAN_STEP];
    for (size_t i = 0; i < FM_COUNT_OF(codes); i++) {
        bits[i % FM_COUNT_OF(bits)] = fm_random_bits(&generator);
        codes[i] = (int8_t)fm_random_bits(&generator);
        query[i % FM_COUNT_OF(query)] = (int16_t)fm_random_bits(&generator);
    }
    int32_t plain[COUNT], fast[COUNT];
    fm_scan_plain.products(codes, COUNT, length, query, plain);
    fm_scan()->products(codes, COUNT, length, query, fast);
    ck_assert_mem_eq(plain, fast, sizeof plain);
    for (size_t most = 0; most <= 64 * words; most++)
        ck_assert_uint_eq(fm_scan_plain.find_near(bits + words, COUNT, words, bits, most),
                          fm_scan()->find_near(bits + words, COUNT, words, bits, most));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_search_equals_brute_force, 0, FM_COUNT_OF(MODELS));
    tcase_add_loop_test(tests, a_binary_search_ranks_the_people_with_the_nearest_codes, 0,
                        FM_COUNT_OF(MODELS));
    tcase_add_loop_test(tests, the_vector_scans_equal_the_plain_ones, 1, 11);
}
