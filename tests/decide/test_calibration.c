#include "support/crowd.h"

#include "decide/decision.h"
#include "kernels/dense.h"

#include <math.h>
#include <stdlib.h>

enum { LENGTH = 32 };

static const crowd_kind KINDS[] = {
    {LENGTH, 0.8F, true}, {LENGTH, 0.3F, true}, {LENGTH, 0.6F, false}};

static fm_arena arena;
static fm_random generator;
static fm_search_memo memos[2];

static void free_arena(void)
{
    fm_arena_free(&arena);
}

static float between(const void *unused, const float *first, const float *second)
{
    (void)unused;
    return fm_dense()->squared_distance(first, second, LENGTH);
}

static fm_calibration_fold fold_of(crowd_kind kind, size_t people, size_t each)
{
    return (fm_calibration_fold){.unseen = draw_crowd(kind, people, each, &generator, &arena),
                                 .measure = {between, NULL}};
}

static const fm_calibration *calibrate(fm_calibration_fold fold)
{
    const fm_calibration *calibration = NULL;
    fm_enter();
    ASSERT_OK(fm_calibration_fit(&fold, 1, NULL, FM_NO_PROGRESS, &arena, &calibration));
    return calibration;
}

static fm_census census_of(size_t people, size_t each)
{
    fm_census census = {0};
    for (size_t person = 0; person < people; person++)
        fm_census_change(&census, 0, each);
    return census;
}

static fm_status_t find_pair_threshold(const fm_calibration *calibration, double rate,
                                       double *threshold)
{
    fm_thresholds thresholds;
    FM_TRY(fm_pair_thresholds(&(fm_decider){.calibration = calibration}, rate, &thresholds));
    *threshold = thresholds.score;
    return FM_OK;
}

static fm_status_t find_search_threshold(const fm_calibration *calibration, double rate,
                                         const fm_census *census, double *threshold)
{
    fm_thresholds thresholds;
    FM_TRY(fm_search_thresholds(&(fm_decider){.calibration = calibration}, rate, 1,
                                (fm_search_size){census, memos}, &thresholds));
    *threshold = thresholds.score;
    return FM_OK;
}

static double pair_threshold(const fm_calibration *calibration, double rate)
{
    double threshold = NAN;
    ASSERT_OK(find_pair_threshold(calibration, rate, &threshold));
    return threshold;
}

/* The share of new strangers that new galleries accept. Many galleries even out their own luck. */
static double search_rate(crowd_kind kind, size_t people, size_t each, double threshold)
{
    const size_t galleries = 30, probes = 3000 / galleries;
    size_t accepted = 0;
    for (size_t round = 0; round < galleries; round++) {
        fm_arena scratch = {0};
        const fm_dataset gallery = draw_crowd(kind, people, each, &generator, &scratch);
        const fm_dataset strangers = draw_crowd(kind, probes, 1, &generator, &scratch);
        for (size_t probe = 0; probe < probes; probe++) {
            size_t row = 0;
            while (row < gallery.samples &&
                   between(NULL, photo_of(&strangers, probe), photo_of(&gallery, row)) > threshold)
                row++;
            accepted += row < gallery.samples;
        }
        fm_arena_free(&scratch);
    }
    return (double)accepted / (double)(galleries * probes);
}

START_TEST(the_rate_of_a_search_holds_as_the_gallery_grows)
{
    static const size_t SIZES[][2] = {{10, 1}, {100, 1}, {1000, 1}, {10, 3}, {100, 3}, {10, 50}};
    const fm_calibration *calibration = calibrate(fold_of(KINDS[_i], 600, 2));
    ck_assert_ptr_null(fm_last_warning(0));
    for (size_t i = 0; i < FM_COUNT_OF(SIZES); i++) {
        const fm_census census = census_of(SIZES[i][0], SIZES[i][1]);
        double threshold = NAN;
        ASSERT_OK(find_search_threshold(calibration, 0.01, &census, &threshold));
        const double rate = search_rate(KINDS[_i], SIZES[i][0], SIZES[i][1], threshold);
        ck_assert_msg(rate >= 0.003 && rate <= 0.02, "%zu people x %zu: %g", SIZES[i][0],
                      SIZES[i][1], rate);
    }
}
END_TEST

/* The share of the pairs (i, i + offset), within one person or across two, that are accepted. */
static double share_within(const fm_dataset *crowd, size_t offset, double threshold)
{
    size_t accepted = 0, count = 0;
    for (size_t i = 0; i + offset < crowd->samples; i += 2, count++)
        accepted += between(NULL, photo_of(crowd, i), photo_of(crowd, i + offset)) <= threshold;
    return (double)accepted / (double)count;
}

static double accuracy(const fm_dataset *crowd, double threshold)
{
    return (share_within(crowd, 1, threshold) + 1 - share_within(crowd, 2, threshold)) / 2;
}

START_TEST(pair_rates_and_probabilities_hold_for_new_people)
{
    const crowd_kind kind = {LENGTH, 1.2F, true};
    const fm_calibration *calibration = calibrate(fold_of(kind, 300, 3));
    const fm_dataset crowd = draw_crowd(kind, 20000, 2, &generator, &arena);
    ck_assert_double_eq_tol(share_within(&crowd, 2, pair_threshold(calibration, 0.1)), 0.1, 0.01);
    ck_assert_double_eq_tol(share_within(&crowd, 2, pair_threshold(calibration, 0.01)), 0.01,
                            0.003);
    ck_assert(pair_threshold(calibration, FM_DEFAULT_RATE) == pair_threshold(calibration, 0.001));
    ck_assert(isinf(pair_threshold(calibration, 1)));

    ck_assert_double_eq(fm_calibration_probability(calibration, calibration->midpoint), 0.5);
    for (int step = 10; step < 20; step++) {
        const double low = step / 10.0, high = low + 0.1;
        ck_assert_double_ge(accuracy(&crowd, calibration->midpoint), accuracy(&crowd, low) - 0.003);
        const double same = share_within(&crowd, 1, high) - share_within(&crowd, 1, low);
        const double different = share_within(&crowd, 2, high) - share_within(&crowd, 2, low);
        ck_assert_double_eq_tol(fm_calibration_probability(calibration, (low + high) / 2),
                                same / (same + different), 0.06);
    }
}
END_TEST

START_TEST(the_threshold_holds_against_seen_people_too)
{
    const crowd_kind kind = KINDS[2];
    fm_calibration_fold fold = fold_of(kind, 100, 2);
    const double unseen_only = pair_threshold(calibrate(fold), 0.01);
    fold.seen = draw_crowd((crowd_kind){LENGTH, 0, true}, 100, 2, &generator, &arena);
    ck_assert_double_lt(pair_threshold(calibrate(fold), 0.01), 0.7 * unseen_only);
    fold.seen = draw_crowd((crowd_kind){LENGTH, 5, false}, 100, 2, &generator, &arena);
    ck_assert_double_eq(pair_threshold(calibrate(fold), 0.01), unseen_only);
}
END_TEST

START_TEST(a_frequent_person_does_not_speak_for_everyone)
{
    fm_calibration_fold fold = fold_of(KINDS[2], 1000, 2);
    int32_t *people = (int32_t *)fold.unseen.people;
    const float origin[LENGTH] = {0};
    fold.unseen.person_count = 500;
    fold.unseen.samples = 1000;
    const double without = pair_threshold(calibrate(fold), 0.1);
    for (; fold.unseen.samples < 2000; fold.unseen.samples++) {
        people[fold.unseen.samples] = 500;
        ((const void **)fold.unseen.table.rows)[fold.unseen.samples] = origin;
    }
    fold.unseen.person_count = 501;
    ck_assert_double_eq_tol(pair_threshold(calibrate(fold), 0.1), without, 0.02 * without);
}
END_TEST

START_TEST(a_rate_that_is_too_fine_is_never_promised)
{
    const fm_calibration *calibration = calibrate(fold_of(KINDS[0], 8, 3));
    ck_assert(warned("only 8 people") && warned("too few pairs") && warned("probabilities"));
    const double finest = fm_calibration_finest_rate(calibration);
    ck_assert_double_gt(finest, 1.0 / (24 * 21 / 2.0));
    double threshold = NAN, searching = NAN;
    ASSERT_FAILS(find_pair_threshold(calibration, 0.001, &threshold), FM_ERROR_CALIBRATION,
                 "the finest for a pair is");
    ck_assert_double_eq_tol(strtod(strstr(fm_last_error(), " pair is") + 8, NULL), finest, 1e-12);
    fm_enter();
    threshold = pair_threshold(calibration, finest);
    ck_assert_ptr_null(fm_last_warning(0));
    ck_assert_double_le(pair_threshold(calibration, 0.55 * finest), threshold);
    ck_assert(warned("at the limit"));
    ASSERT_FAILS(find_pair_threshold(calibration, 0.45 * finest, &searching), FM_ERROR_CALIBRATION,
                 "Calibrate on more people");
    ASSERT_FAILS(find_pair_threshold(calibration, FM_DEFAULT_RATE, &searching),
                 FM_ERROR_CALIBRATION, "the finest for a pair is");

    const fm_census census = census_of(10, 1);
    ASSERT_FAILS(find_search_threshold(calibration, 0.01, &census, &searching),
                 FM_ERROR_CALIBRATION, "this gallery is");
    const double named = strtod(strstr(fm_last_error(), "gallery is") + 10, NULL);
    ck_assert(named > 5 * finest && named < 11 * finest);
    ASSERT_OK(find_search_threshold(calibration, named, &census, &searching));
    ASSERT_FAILS(find_search_threshold(calibration, FM_DEFAULT_RATE, &census, &searching),
                 FM_ERROR_CALIBRATION, "% of strangers");
}
END_TEST

START_TEST(the_finest_rate_holds_on_average)
{
    const fm_dataset crowd = draw_crowd(KINDS[1], 5000, 2, &generator, &arena);
    double promised = 0, found = 0;
    for (int round = 0; round < 30; round++) {
        const fm_calibration *calibration = calibrate(fold_of(KINDS[1], 12, 8));
        const double finest = fm_calibration_finest_rate(calibration);
        promised += finest;
        found += share_within(&crowd, 2, pair_threshold(calibration, finest));
    }
    ck_assert_msg(found > promised / 3 && found < promised * 1.5, "%g for %g", found, promised);
}
END_TEST

START_TEST(listed_pairs_alone_calibrate)
{
    fm_calibration_fold fold = fold_of(KINDS[0], 1000, 2);
    fm_pair *pairs = FM_NEW(&arena, fm_pair, 1999);
    for (size_t i = 0; i < 1999; i++)
        pairs[i] = (fm_pair){i, i + 1, i % 2 == 0};
    fold.unseen = (fm_dataset){fold.unseen.table, 2000, 1, .pairs = pairs, .pair_count = 1999};
    const fm_calibration *calibration = calibrate(fold);
    ck_assert_double_eq_tol(fm_calibration_finest_rate(calibration), 2.0 / 1000, 1e-4);
    const fm_dataset crowd = draw_crowd(KINDS[0], 5000, 2, &generator, &arena);
    ck_assert_double_eq_tol(share_within(&crowd, 2, pair_threshold(calibration, 0.1)), 0.1, 0.03);
}
END_TEST

START_TEST(one_picture_a_person_gives_rates_and_keeps_earlier_probabilities)
{
    const fm_calibration_fold singles = fold_of(KINDS[0], 300, 1);
    const fm_calibration *alone = calibrate(singles);
    ck_assert(warned("no probabilities"));
    ck_assert_double_nan(fm_calibration_probability(alone, 0));
    const fm_dataset crowd = draw_crowd(KINDS[0], 5000, 2, &generator, &arena);
    ck_assert_double_eq_tol(share_within(&crowd, 2, pair_threshold(alone, 0.1)), 0.1, 0.02);

    const fm_calibration *earlier = calibrate(fold_of(KINDS[0], 300, 3)), *later = NULL;
    ASSERT_OK(fm_calibration_fit(&singles, 1, earlier, FM_NO_PROGRESS, &arena, &later));
    ck_assert_double_eq_tol(fm_calibration_probability(later, earlier->midpoint), 0.5, 0.1);
    ck_assert_float_ge(later->copula.within_person, earlier->copula.within_person);
}
END_TEST

START_TEST(what_is_missing_is_named)
{
    const fm_calibration *calibration = NULL;
    fm_calibration_fold fold = fold_of(KINDS[0], 1, 5);
    ASSERT_FAILS(fm_calibration_fit(&fold, 1, NULL, FM_NO_PROGRESS, &arena, &calibration),
                 FM_ERROR_DATA, "different people");
    fold = fold_of(KINDS[0], 5, 1);

    const atomic_bool cancelled = true;
    const fm_progress progress = {&(fm_listener){.cancelled = &cancelled}, "calibrating", 0, 1};
    ASSERT_FAILS(fm_calibration_fit(&fold, 1, NULL, progress, &arena, &calibration),
                 FM_ERROR_CANCELLED, "calibrating");
}
END_TEST

START_TEST(without_a_measured_rate_none_is_promised)
{
    ck_assert(isnan(fm_calibration_probability(NULL, 1)) &&
              isnan(fm_calibration_finest_rate(NULL)));

    const fm_census census = census_of(2, 3);
    double threshold = NAN;
    ASSERT_FAILS(find_pair_threshold(NULL, 0.5, &threshold), FM_ERROR_CALIBRATION,
                 "not calibrated");
    ASSERT_FAILS(find_search_threshold(NULL, FM_DEFAULT_RATE, &census, &threshold),
                 FM_ERROR_CALIBRATION, "closed-set");
    ASSERT_OK(find_search_threshold(NULL, FM_CLOSED_SET, &census, &threshold));
    ck_assert(isinf(threshold));
    const double refused[] = {0, -0.5, 1.5, NAN};
    for (size_t i = 0; i < FM_COUNT_OF(refused); i++)
        ASSERT_FAILS(find_pair_threshold(NULL, refused[i], &threshold), FM_ERROR_ARGUMENT,
                     "out of range");
}
END_TEST

static const fm_calibration *read_back(const fm_calibration *calibration)
{
    fm_writer writer = {0};
    fm_calibration_write(calibration, &writer);
    fm_reader reader = {writer.bytes, writer.size, false};
    const fm_calibration *read = fm_calibration_read(&reader, &arena);
    ck_assert(read ? !reader.failed && reader.size == 0 : reader.failed);
    free(writer.bytes);
    return read;
}

START_TEST(equal_templates_give_a_calibration_that_can_be_stored)
{
    const fm_calibration_fold fold = fold_of(KINDS[0], 4, 2);
    for (size_t sample = 1; sample < 8; sample++)
        ((const void **)fold.unseen.table.rows)[sample] = photo_of(&fold.unseen, 0);
    const fm_calibration *calibration = read_back(calibrate(fold));
    ck_assert_ptr_nonnull(calibration);
    ck_assert_double_eq(fm_calibration_finest_rate(calibration), 1);
}
END_TEST

/* Earlier releases stored one for a model with nobody held back. It held no rate. */
START_TEST(a_stored_guess_is_no_calibration)
{
    fm_writer writer = {0};
    fm_calibration_write(&(fm_calibration){.midpoint = 1}, &writer);
    fm_reader reader = {writer.bytes, writer.size, false};
    ck_assert_ptr_null(fm_calibration_read(&reader, &arena));
    ASSERT_OK(fm_reader_close(&reader, "calibration"));
    free(writer.bytes);
}
END_TEST

START_TEST(only_a_sound_calibration_is_read)
{
    const fm_calibration sound = *calibrate(fold_of(KINDS[0], 20, 3));
    ck_assert_double_eq(pair_threshold(read_back(&sound), 0.05), pair_threshold(&sound, 0.05));
    fm_calibration broken[] = {sound, sound, sound, sound, sound};
    broken[0].near_slope = -1;
    broken[1].copula.within_person = 1;
    broken[2].knot_count--;
    broken[3].midpoint = NAN;
    broken[4].knot_count = 3;
    broken[4].rates = (const float[]){0.5F, 0.5F, 1};
    for (size_t i = 0; i < FM_COUNT_OF(broken); i++)
        ck_assert_ptr_null(read_back(&broken[i]));
}
END_TEST

/* Two normal scores of correlation r are both negative with the chance 1/4 + asin(r) / (2 pi). */
START_TEST(the_copula_agrees_with_closed_forms)
{
    ck_assert_double_eq_tol(fm_copula_correlation(0.5, 0.25 + asin(0.6) / (2 * M_PI)), 0.6, 1e-3);
    const fm_census census = census_of(100, 3);
    const double independent = 1 - pow(1 - 1e-3, 300);
    ck_assert_double_eq_tol(fm_copula_search_rate((fm_copula){0}, &census, 1e-3), independent,
                            1e-4);
    ck_assert_double_eq_tol(fm_copula_pair_rate((fm_copula){0}, &census, independent), 1e-3, 1e-6);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_loop_test(tests, the_rate_of_a_search_holds_as_the_gallery_grows, 0,
                        FM_COUNT_OF(KINDS));
    tcase_add_test(tests, pair_rates_and_probabilities_hold_for_new_people);
    tcase_add_test(tests, the_threshold_holds_against_seen_people_too);
    tcase_add_test(tests, a_frequent_person_does_not_speak_for_everyone);
    tcase_add_test(tests, a_rate_that_is_too_fine_is_never_promised);
    tcase_add_test(tests, the_finest_rate_holds_on_average);
    tcase_add_test(tests, listed_pairs_alone_calibrate);
    tcase_add_test(tests, one_picture_a_person_gives_rates_and_keeps_earlier_probabilities);
    tcase_add_test(tests, what_is_missing_is_named);
    tcase_add_test(tests, without_a_measured_rate_none_is_promised);
    tcase_add_test(tests, equal_templates_give_a_calibration_that_can_be_stored);
    tcase_add_test(tests, a_stored_guess_is_no_calibration);
    tcase_add_test(tests, only_a_sound_calibration_is_read);
    tcase_add_test(tests, the_copula_agrees_with_closed_forms);
}
