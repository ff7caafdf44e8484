#include "support/support.h"
#include "support/tiny.h"

#include "core/container.h"

#include <math.h>

static fm_model_t *model_of(int kind)
{
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_model((tiny_kind)kind, &model));
    return model;
}

static fm_image_t *picture_of(size_t sample)
{
    fm_image_t *image = NULL;
    ASSERT_OK(tiny_picture(sample, &image));
    return image;
}

START_TEST(a_reloaded_model_gives_identical_templates_and_bytes)
{
    fm_model_t *model = model_of(_i), *loaded = NULL;
    ASSERT_OK(fm_model_save(model, "model.fmm"));
    ASSERT_OK(fm_model_load("model.fmm", NULL, &loaded));
    for (size_t sample = 0; sample < TINY_SAMPLES; sample += 7) {
        float before[TINY_ROOM], after[TINY_ROOM];
        ASSERT_OK(tiny_embed(model, sample, before));
        ASSERT_OK(tiny_embed(loaded, sample, after));
        ck_assert_mem_eq(before, after, fm_model_template_length(model) * sizeof(float));
    }
    for (size_t i = 0; fm_model_info_key(i); i++)
        ck_assert_str_eq(fm_model_info(model, fm_model_info_key(i)),
                         fm_model_info(loaded, fm_model_info_key(i)));

    void *first = NULL, *second = NULL;
    size_t first_size = 0, second_size = 0;
    ASSERT_OK(fm_model_save_memory(model, &first, &first_size));
    ASSERT_OK(fm_model_save_memory(loaded, &second, &second_size));
    ck_assert(first_size == second_size && memcmp(first, second, first_size) == 0);
    fm_free(first);
    fm_free(second);
    fm_model_destroy(model);
    fm_model_destroy(loaded);
}
END_TEST

START_TEST(distances_are_symmetric_and_euclidean_where_the_model_says_so)
{
    fm_model_t *model = model_of(_i);
    const size_t length = fm_model_template_length(model);
    const bool euclidean = strcmp(fm_model_info(model, "euclidean"), "true") == 0;
    ck_assert(euclidean == (_i != TINY_FUSED));
    for (size_t sample = 1; sample < TINY_SAMPLES; sample += 5) {
        float a[TINY_ROOM], b[TINY_ROOM];
        ASSERT_OK(tiny_embed(model, sample, a));
        ASSERT_OK(tiny_embed(model, sample / 2, b));
        double forth = 0, back = 0, self = 1, squares = 0;
        ASSERT_OK(fm_model_compare(model, a, b, length, &forth));
        ASSERT_OK(fm_model_compare(model, b, a, length, &back));
        ASSERT_OK(fm_model_compare(model, a, a, length, &self));
        ck_assert(forth == back && self == 0);
        for (size_t i = 0; i < length; i++)
            squares += pow(a[i] - b[i], 2);
        ck_assert(!euclidean || fabs(squares - forth) < 1e-5);
    }
    fm_model_destroy(model);
}
END_TEST

START_TEST(a_damaged_file_is_refused_with_its_cause)
{
    fm_model_t *model = model_of(TINY_RBM), *loaded = NULL;
    void *saved = NULL;
    size_t size = 0;
    ASSERT_OK(fm_model_save_memory(model, &saved, &size));
    uint8_t *bytes = saved;
    for (size_t cut = 0; cut < size; cut += 1 + cut / 8)
        ASSERT_FAILS(fm_model_load_memory(bytes, cut, NULL, &loaded), FM_ERROR_FORMAT, "cut off");
    for (size_t at = 0; at < size; at += 1 + at / 16) {
        bytes[at] ^= 1U << at % 8;
        ASSERT_FAILS(fm_model_load_memory(bytes, size, NULL, &loaded), FM_ERROR_FORMAT, "damaged");
        bytes[at] ^= 1U << at % 8;
    }

    fm_options_t *limits = make_options(NULL, "limit.model_bytes=100");
    ASSERT_FAILS(fm_model_load_memory(bytes, size, limits, &loaded), FM_ERROR_LIMIT,
                 "limit.model_bytes");
    fm_options_destroy(limits);
    ASSERT_FAILS(fm_model_load("absent.fmm", NULL, &loaded), FM_ERROR_NOT_FOUND, "absent.fmm");

    bytes[8]++; /* the format's version */
    const uint32_t checksum = fm_crc32(bytes, size - sizeof checksum);
    memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
    ASSERT_FAILS(fm_model_load_memory(bytes, size, NULL, &loaded), FM_ERROR_VERSION,
                 "newer release");
    ck_assert_ptr_null(loaded);
    fm_free(bytes);
    fm_model_destroy(model);
}
END_TEST

START_TEST(the_checksum_is_the_standard_one)
{
    ck_assert_uint_eq(fm_crc32("123456789", 9), 0xcbf43926U);
    ck_assert_uint_eq(fm_crc32("The quick brown fox jumps over the lazy dog", 43), 0x414fa339U);
}
END_TEST

START_TEST(verify_decides_by_the_threshold_that_it_reports)
{
    fm_model_t *model = model_of(TINY_RBM);
    fm_image_t *first = picture_of(0), *other = picture_of(TINY_SHOTS);
    int same = 0;
    double distance = 1, threshold = 0, expected = 1, looser = 0;
    ASSERT_OK(fm_model_verify(model, first, first, 0.05, &same, &distance, &threshold));
    ASSERT_OK(fm_model_threshold(model, 0.05, &expected));
    ck_assert(same && distance == 0 && threshold == expected);
    ASSERT_OK(fm_model_verify(model, first, other, 0.05, &same, &distance, NULL));
    ck_assert(!same && distance > threshold);
    ck_assert_double_gt(fm_model_probability(model, 0), fm_model_probability(model, distance));
    ASSERT_OK(fm_model_threshold(model, 0.2, &looser));
    ck_assert_double_gt(looser, threshold);

    ASSERT_FAILS(fm_model_verify(model, first, first, 1e-9, &same, NULL, NULL),
                 FM_ERROR_CALIBRATION, "finest");
    ASSERT_FAILS(fm_model_verify(model, first, first, 0, &same, NULL, NULL), FM_ERROR_ARGUMENT,
                 "rate");
    ck_assert(!same);
    fm_image_destroy(first);
    fm_image_destroy(other);
    fm_model_destroy(model);
}
END_TEST

START_TEST(a_model_for_vectors_refuses_pictures_and_bad_vectors)
{
    fm_model_t *model = model_of(TINY_LINEAR);
    fm_image_t *image = picture_of(0);
    fm_extractor_t *extractor = NULL;
    float vector[TINY_LENGTH] = {0}, out[TINY_ROOM];
    ASSERT_FAILS(fm_model_embed(model, image, out, TINY_ROOM), FM_ERROR_UNSUPPORTED, "vectors");
    ASSERT_FAILS(fm_model_extractor(model, &extractor), FM_ERROR_UNSUPPORTED, "vectors");
    ASSERT_FAILS(fm_model_embed_vectors(model, vector, 1, 5, out, TINY_ROOM), FM_ERROR_ARGUMENT,
                 "not 5");
    ASSERT_FAILS(fm_model_reconstruct(model, vector, TINY_LENGTH, out, TINY_ROOM),
                 FM_ERROR_UNSUPPORTED, "rbm");
    vector[3] = NAN;
    ASSERT_FAILS(fm_model_embed_vectors(model, vector, 1, TINY_LENGTH, out, TINY_ROOM),
                 FM_ERROR_ARGUMENT, "value 3");
    fm_image_destroy(image);
    fm_model_destroy(model);
}
END_TEST

START_TEST(the_extractor_outlives_its_model_and_feeds_it)
{
    fm_model_t *model = model_of(TINY_RBM);
    fm_image_t *image = picture_of(4);
    fm_extractor_t *extractor = NULL;
    ASSERT_OK(fm_model_extractor(model, &extractor));
    const size_t length = fm_extractor_length(extractor);
    float features[TINY_ROOM], direct[TINY_ROOM], by_vector[TINY_ROOM];
    ASSERT_OK(fm_extractor_extract(extractor, image, features, TINY_ROOM));
    ASSERT_OK(fm_model_embed(model, image, direct, TINY_ROOM));
    ASSERT_OK(fm_model_embed_vectors(model, features, 1, length, by_vector, TINY_ROOM));
    ck_assert_mem_eq(direct, by_vector, fm_model_template_length(model) * sizeof(float));
    fm_model_destroy(model);

    ck_assert_uint_eq(fm_extractor_block_count(extractor), 2);
    ck_assert_uint_eq(
        fm_extractor_block_length(extractor, 0) + fm_extractor_block_length(extractor, 1), length);
    ck_assert_uint_eq(fm_extractor_block_length(extractor, 2), 0);
    fm_extractor_destroy(extractor);
    fm_image_destroy(image);
}
END_TEST

START_TEST(recalibration_moves_thresholds_and_keeps_templates)
{
    enum { FIRST = 1000, COUNT = 120 };
    fm_model_t *model = model_of(TINY_LINEAR), *once = NULL, *twice = NULL;
    const size_t length = fm_model_template_length(model);
    static float templates[COUNT * TINY_LENGTH + TINY_ROOM];
    const char *labels[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        ASSERT_OK(
            tiny_embed(model, FIRST * TINY_SAMPLES + i % TINY_SAMPLES, templates + i * length));
        labels[i] = tiny_label(i);
    }
    double before = 0, after = 0;
    ASSERT_OK(fm_model_threshold(model, 0.05, &before));
    ASSERT_OK(fm_model_calibrate(model, templates, COUNT, length, labels, NULL, NULL, &once));
    ck_assert_str_eq(fm_model_info(once, "fingerprint"), fm_model_info(model, "fingerprint"));
    ASSERT_FAILS(
        fm_model_calibrate(once, templates, TINY_SHOTS, length, labels, NULL, NULL, &twice),
        FM_ERROR_DATA, "");
    ASSERT_OK(fm_model_calibrate(once, templates, COUNT, length, labels, NULL, NULL, &twice));
    fm_model_destroy(model);
    fm_model_destroy(once);

    float again[TINY_ROOM];
    ASSERT_OK(tiny_embed(twice, FIRST * TINY_SAMPLES, again));
    ck_assert_mem_eq(again, templates, length * sizeof(float));
    ASSERT_OK(fm_model_threshold(twice, 0.05, &after));
    ck_assert_double_ne(before, after);
    fm_model_destroy(twice);
}
END_TEST

void add_tests(TCase *tests)
{
    const int kinds =
        run_if(tiny_is_supported(TINY_PHOTO), "the built-in finder") ? TINY_KINDS : TINY_PHOTO;
    tcase_add_loop_test(tests, a_reloaded_model_gives_identical_templates_and_bytes, 0, kinds);
    tcase_add_loop_test(tests, distances_are_symmetric_and_euclidean_where_the_model_says_so, 0,
                        kinds);
    tcase_add_test(tests, a_damaged_file_is_refused_with_its_cause);
    tcase_add_test(tests, the_checksum_is_the_standard_one);
    tcase_add_test(tests, verify_decides_by_the_threshold_that_it_reports);
    tcase_add_test(tests, a_model_for_vectors_refuses_pictures_and_bad_vectors);
    tcase_add_test(tests, the_extractor_outlives_its_model_and_feeds_it);
    tcase_add_test(tests, recalibration_moves_thresholds_and_keeps_templates);
}
