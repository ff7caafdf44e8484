#include "fixture.h"

#include <math.h>
#include <stdlib.h>

START_TEST(the_enrolled_are_named_and_strangers_are_unknown)
{
    fm_matches_t *matches = match(gallery, 1, 3, FM_DEFAULT_RATE);
    ck_assert(!fm_matches_identity(matches) && fm_matches_count(matches) == 0);
    fm_matches_destroy(matches);

    enroll(gallery, 1, "Ada", "ada.jpg");
    enroll(gallery, 2, "Bo", NULL);
    matches = match(gallery, 1, SIZE_MAX, FM_DEFAULT_RATE);
    ck_assert_str_eq(fm_matches_identity(matches), "Ada");
    ck_assert_uint_eq(fm_matches_count(matches), 2);
    ck_assert_str_eq(fm_matches_source(matches, 0), "ada.jpg");
    ck_assert_str_eq(fm_matches_source(matches, 1), "");
    ck_assert(fm_matches_distance(matches, 0) == 0 && fm_matches_probability(matches, 0) > 0.9);
    ck_assert(!fm_matches_label(matches, 2) && isnan(fm_matches_distance(matches, 2)));
    ck_assert(!fm_matches_warning(matches, 0) && !fm_matches_faces(matches));
    double threshold = 0;
    ASSERT_OK(fm_gallery_threshold(gallery, 0.01, &threshold));
    ck_assert_double_eq(fm_matches_threshold(matches), threshold);
    fm_matches_destroy(matches);

    size_t accepted = 0;
    for (size_t stranger = 3; stranger < 2003; stranger++) {
        matches = match(gallery, stranger, 1, FM_DEFAULT_RATE);
        accepted += fm_matches_identity(matches) != NULL;
        fm_matches_destroy(matches);
    }
    ck_assert_msg(accepted >= 6 && accepted <= 40, "%zu of 2000", accepted);
    matches = match(gallery, 3, 1, FM_CLOSED_SET);
    ck_assert(fm_matches_identity(matches) && isinf(fm_matches_threshold(matches)));
    fm_matches_destroy(matches);
}
END_TEST

START_TEST(the_threshold_follows_the_size_until_the_calibration_ends)
{
    double alone = 0, in_company = 0, alone_again = 0;
    enroll(gallery, 0, "first", NULL);
    ASSERT_OK(fm_gallery_threshold(gallery, 0.01, &alone));
    for (size_t number = 1; number < 5; number++)
        enroll(gallery, number, "second", NULL);
    ASSERT_OK(fm_gallery_threshold(gallery, 0.01, &in_company));
    ASSERT_OK(fm_gallery_remove(gallery, "second"));
    ASSERT_OK(fm_gallery_threshold(gallery, 0.01, &alone_again));
    ck_assert(in_company < alone && alone_again == alone);

    ASSERT_OK(fm_gallery_begin(gallery));
    for (size_t number = 1; number < 1000; number++)
        enroll_numbered(gallery, number);
    ASSERT_OK(fm_gallery_commit(gallery));
    ASSERT_FAILS(fm_gallery_threshold(gallery, 0.01, &alone), FM_ERROR_CALIBRATION, "the finest");
    ASSERT_FAILS(fm_gallery_threshold(gallery, FM_DEFAULT_RATE, &alone), FM_ERROR_CALIBRATION,
                 "12% of strangers");
    fm_matches_t *matches = match(gallery, 7, 1, 0.1);
    ck_assert_str_eq(fm_matches_identity(matches), "7");
    ck_assert_ptr_nonnull(strstr(fm_matches_warning(matches, 0), "at the limit"));
    fm_matches_destroy(matches);
}
END_TEST

START_TEST(the_order_of_enrolment_changes_nothing)
{
    static const char *const LABELS[] = {"c", "a", "\xea\xb0\x80", "b", "a"};
    static const char *const SOURCES[] = {"1", "3", "1", "1", "2"};
    fm_gallery_t *galleries[2] = {gallery};
    ASSERT_OK(fm_gallery_create(model, NULL, &galleries[1]));
    void *bytes[2];
    size_t sizes[2];
    for (size_t g = 0; g < 2; g++) {
        for (size_t step = 0; step < 5; step++) {
            const size_t i = g ? 4 - step : step;
            enroll(galleries[g], i == 4, LABELS[i], SOURCES[i]);
        }
        fm_matches_t *matches = match(galleries[g], 0, 3, FM_CLOSED_SET);
        for (size_t rank = 0; rank < 3; rank++)
            ck_assert_int_eq(fm_matches_label(matches, rank)[0], "abc"[rank]);
        fm_matches_destroy(matches);
        ASSERT_OK(fm_gallery_save_memory(galleries[g], &bytes[g], &sizes[g]));
    }
    ck_assert(sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0);
    fm_free(bytes[0]);
    fm_free(bytes[1]);
    fm_gallery_destroy(galleries[1]);
}
END_TEST

START_TEST(the_same_photo_twice_changes_nothing)
{
    enroll(gallery, 1, "Ada", "first");
    enroll(gallery, 1, "Ada", "second");
    ck_assert_uint_eq(fm_gallery_template_count(gallery), 1);
    ASSERT_FAILS(fm_gallery_remove_source(gallery, "Ada", "second"), FM_ERROR_NOT_FOUND, "second");
    ASSERT_OK(fm_gallery_remove_source(gallery, "Ada", "first"));
    ck_assert_uint_eq(fm_gallery_person_count(gallery), 0);
    enroll(gallery, 1, "Ada", "third");
    ck_assert_uint_eq(fm_gallery_template_count(gallery), 1);
}
END_TEST

static bool file_contains(const void *part, size_t length)
{
    void *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(fm_gallery_save_memory(gallery, &bytes, &size));
    bool found = false;
    for (size_t at = 0; at + length <= size; at++)
        found |= memcmp((const char *)bytes + at, part, length) == 0;
    fm_free(bytes);
    return found;
}

START_TEST(a_removed_person_leaves_nothing_but_earlier_results)
{
    const face leaver = face_of(1);
    enroll(gallery, 1, "Leaver", "badge.jpg");
    enroll(gallery, 2, "Stayer", NULL);
    ck_assert(file_contains("Leaver", 6) && file_contains(leaver.values, 8));
    fm_matches_t *matches = match(gallery, 1, 1, FM_DEFAULT_RATE);
    ASSERT_OK(fm_gallery_remove(gallery, "Leaver"));
    ASSERT_FAILS(fm_gallery_remove(gallery, "Leaver"), FM_ERROR_NOT_FOUND, "'Leaver'");
    ck_assert(!file_contains("Leaver", 6) && !file_contains("badge", 5));
    ck_assert(!file_contains(leaver.values, 8) && file_contains("Stayer", 6));
    ck_assert_str_eq(fm_matches_identity(matches), "Leaver");
    fm_matches_destroy(matches);
}
END_TEST

START_TEST(a_roster_is_sorted_and_outlives_its_gallery)
{
    enroll(gallery, 1, "Bo", "z");
    enroll(gallery, 2, "Ada", "y");
    enroll(gallery, 3, "Bo", "x");
    fm_roster_t *all = NULL, *one = NULL;
    ASSERT_FAILS(fm_gallery_list(gallery, "Cy", &one), FM_ERROR_NOT_FOUND, "'Cy'");
    ASSERT_OK(fm_gallery_list(gallery, NULL, &all));
    ASSERT_OK(fm_gallery_list(gallery, "Bo", &one));
    fm_gallery_destroy(gallery);
    gallery = NULL;

    ck_assert(fm_roster_count(all) == 3 && fm_roster_count(one) == 2);
    ck_assert_str_eq(fm_roster_label(all, 0), "Ada");
    ck_assert_str_eq(fm_roster_source(all, 1), "x");
    ck_assert(!fm_roster_label(all, 3) && !fm_roster_source(all, 3));
    face copy;
    ASSERT_OK(fm_roster_template(one, 1, copy.values, LENGTH));
    const face expected = face_of(1);
    ck_assert_mem_eq(copy.values, expected.values, sizeof copy);
    ASSERT_FAILS(fm_roster_template(one, 1, copy.values, LENGTH - 1), FM_ERROR_BUFFER, "needed");
    ASSERT_FAILS(fm_roster_template(one, 2, copy.values, LENGTH), FM_ERROR_ARGUMENT, "no template");
    fm_roster_destroy(all);
    fm_roster_destroy(one);
}
END_TEST

START_TEST(only_a_recalibrated_model_is_taken)
{
    fm_model_t *other = make_plain_model(KIND, 10, "normalize=true"), *own = NULL;
    ASSERT_FAILS(fm_gallery_set_model(gallery, other), FM_ERROR_CONFLICT, "another model");
    fm_model_destroy(other);

    other = recalibrated();
    ASSERT_FAILS(fm_gallery_set_model(gallery, other), FM_ERROR_CALIBRATION, "too coarse");
    ASSERT_OK(fm_gallery_force_model(gallery, other));
    ASSERT_OK(fm_gallery_set_model(gallery, other));
    ASSERT_OK(fm_gallery_model(gallery, &own));
    ck_assert_str_eq(fm_model_info(own, "finest_rate"), fm_model_info(other, "finest_rate"));
    ck_assert_str_ne(fm_model_info(own, "finest_rate"), fm_model_info(model, "finest_rate"));
    fm_model_destroy(other);
    fm_model_destroy(own);
}
END_TEST

START_TEST(the_original_calibration_comes_back_from_a_file)
{
    fm_model_t *coarse = recalibrated(), *stored = NULL, *restored = NULL;
    ASSERT_FAILS(fm_model_restore_calibration(model, &restored), FM_ERROR_CALIBRATION,
                 "no earlier");
    ASSERT_OK(fm_model_save(coarse, "coarse"));
    ASSERT_OK(fm_model_load("coarse", NULL, &stored));
    ck_assert_str_eq(fm_model_info(stored, "restorable"), "true");
    ASSERT_OK(fm_model_restore_calibration(stored, &restored));
    fm_model_destroy(stored);
    double before = 0, after = 1;
    ASSERT_OK(fm_model_threshold(model, FM_DEFAULT_RATE, &before));
    ASSERT_OK(fm_model_threshold(restored, FM_DEFAULT_RATE, &after));
    ck_assert(before == after);
    ck_assert_str_eq(fm_model_info(restored, "restorable"), "false");
    fm_model_destroy(restored);
    fm_model_destroy(coarse);
}
END_TEST

START_TEST(bad_arguments_are_refused_and_change_nothing)
{
    face probe = face_of(1);
    const float *values = probe.values;
    char long_name[5000] = "";
    memset(long_name, 'n', sizeof long_name - 1);
    ASSERT_FAILS(fm_gallery_enroll_template(gallery, values, LENGTH, "", NULL), FM_ERROR_ARGUMENT,
                 "empty");
    ASSERT_FAILS(fm_gallery_enroll_template(gallery, values, LENGTH, long_name, NULL),
                 FM_ERROR_LIMIT, "limit.label_bytes");
    ASSERT_FAILS(fm_gallery_enroll_template(gallery, values, LENGTH, "Ada", long_name),
                 FM_ERROR_LIMIT, "the source");
    ASSERT_FAILS(fm_gallery_enroll_template(gallery, values, 0, "Ada", NULL), FM_ERROR_ARGUMENT,
                 "");
    ASSERT_FAILS(fm_gallery_enroll(gallery, NULL, "Ada", NULL), FM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(fm_gallery_remove_source(gallery, "Ada", NULL), FM_ERROR_ARGUMENT, "NULL");

    fm_matches_t *matches = NULL;
    ASSERT_FAILS(fm_gallery_match_template(gallery, values, LENGTH, 0, 0.1, NULL, &matches),
                 FM_ERROR_ARGUMENT, "`top`");
    ASSERT_FAILS(fm_gallery_match_template(gallery, values, LENGTH, 1, 5, NULL, &matches),
                 FM_ERROR_ARGUMENT, "out of range");
    probe.values[3] = NAN;
    ASSERT_FAILS(fm_gallery_match_template(gallery, values, LENGTH, 1, 0.1, NULL, &matches),
                 FM_ERROR_ARGUMENT, "");
    ASSERT_FAILS(fm_gallery_enroll_template(gallery, values, LENGTH, "Ada", NULL),
                 FM_ERROR_ARGUMENT, "");
    ck_assert(!matches && fm_gallery_person_count(gallery) == 0);
    ck_assert(fm_gallery_person_count(NULL) == 0 && fm_gallery_template_count(NULL) == 0);
    ck_assert(!fm_matches_identity(NULL) && !fm_matches_warning(NULL, 0) && !fm_roster_count(NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    if (!storage_is_available())
        return;
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_enrolled_are_named_and_strangers_are_unknown);
    tcase_add_test(tests, the_threshold_follows_the_size_until_the_calibration_ends);
    tcase_add_test(tests, the_order_of_enrolment_changes_nothing);
    tcase_add_test(tests, the_same_photo_twice_changes_nothing);
    tcase_add_test(tests, a_removed_person_leaves_nothing_but_earlier_results);
    tcase_add_test(tests, a_roster_is_sorted_and_outlives_its_gallery);
    tcase_add_test(tests, only_a_recalibrated_model_is_taken);
    tcase_add_test(tests, the_original_calibration_comes_back_from_a_file);
    tcase_add_test(tests, bad_arguments_are_refused_and_change_nothing);
}
