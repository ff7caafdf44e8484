/* Made-up templates, of which a minority crowds about one axis. */
#include "support/crowd.h"

#include "core/sort.h"
#include "decide/decision.h"
#include "decide/margin.h"
#include "kernels/dense.h"

#include <math.h>

/* The length is no multiple of the scan's step. */
enum { LENGTH = 70, PEOPLE = 2000, MINORITY = 300, PAIRS = 20000 };

static const crowd_kind KIND = {LENGTH, 0.4F, true};
static const fm_margin MARGIN = {1.2F, 0.1F};

static fm_arena arena;
static fm_random generator;
static fm_decider decider;
static fm_matrix references;
static fm_normalizer normalizers[PEOPLE];

static float between(const void *unused, const float *first, const float *second)
{
    (void)unused;
    return fm_dense()->squared_distance(first, second, LENGTH);
}

/* Moves the first `count` photos towards an axis. */
static fm_dataset draw(size_t people, size_t each, size_t count, size_t axis)
{
    const fm_dataset crowd = draw_crowd(KIND, people, each, &generator, &arena);
    for (size_t row = 0; row < count; row++) {
        float *photo = (float *)photo_of(&crowd, row);
        for (size_t i = 0; i < LENGTH; i++)
            photo[i] = 0.8F * photo[i] + (i == axis ? 0.6F : 0);
    }
    return crowd;
}

static fm_status_t calibrate_on(fm_dataset people)
{
    references = fm_matrix_view((float *)photo_of(&people, 0), PEOPLE, LENGTH);
    decider = (fm_decider){.margin = MARGIN.share, .measure = {between, NULL}};
    const fm_calibration *measured = NULL;
    FM_TRY(fm_reference_make(references, PEOPLE, false, &arena, normalizers, &decider.reference));
    FM_TRY(fm_calibrate_scores(&people, normalizers, NULL, FM_NO_PROGRESS, &arena, &measured));
    return fm_margin_apply(MARGIN, measured, &arena, &decider.calibration);
}

static void set_up(void)
{
    ASSERT_OK(calibrate_on(draw(PEOPLE, 1, MINORITY, 0)));
}

static void tear_down(void)
{
    fm_arena_free(&arena);
}

static fm_verdict_t verify(const fm_decider *by, const float *first, const float *second)
{
    return fm_decide_pair(
        by, (fm_trial){first, second, between(NULL, first, second), fm_thresholds_at(by, 0.001)});
}

static double share_accepted(const fm_decider *by, const fm_dataset *strangers)
{
    size_t accepted = 0, count = 0;
    for (size_t first = 0; count < PAIRS; first++) {
        for (size_t second = 0; second < first; second++, count++) {
            const fm_verdict_t verdict =
                verify(by, photo_of(strangers, first), photo_of(strangers, second));
            accepted += (size_t)fm_verdict_same(&verdict);
        }
    }
    return (double)accepted / (double)count;
}

START_TEST(the_rate_holds_within_a_crowded_minority)
{
    const fm_dataset minority = draw(MINORITY, 1, MINORITY, 0);
    const fm_decider fixed = fm_decider_fixed(&decider);
    ck_assert_double_gt(share_accepted(&fixed, &minority), 0.01);
    ck_assert_double_lt(share_accepted(&decider, &minority), 0.001);
}
END_TEST

START_TEST(one_person_is_the_same_and_most_strangers_are_different)
{
    const fm_dataset crowd = draw(200, 2, 100, 0);
    size_t different = 0;
    for (size_t row = 0; row + 2 < crowd.samples; row += 2) {
        const fm_verdict_t own = verify(&decider, photo_of(&crowd, row), photo_of(&crowd, row + 1));
        ck_assert(fm_verdict_same(&own) && !fm_verdict_different(&own));
        ck_assert_str_eq(fm_verdict_basis(&own, 1), "reference");
        const fm_verdict_t other =
            verify(&decider, photo_of(&crowd, row), photo_of(&crowd, row + 2));
        different += (size_t)fm_verdict_different(&other);
    }
    ck_assert_uint_gt(different, 150);
}
END_TEST

/* The mean and the deviation of the 31 nearest, after the first four. */
static void look_around(const float *face, double *mean, double *deviation)
{
    enum { SKIPPED = 4, NEAREST = PEOPLE / 64 };
    float distances[PEOPLE];
    for (size_t row = 0; row < PEOPLE; row++)
        distances[row] = between(NULL, face, fm_row(references, row));
    fm_sort_floats(distances, PEOPLE);
    double sum = 0, squares = 0;
    for (size_t i = SKIPPED; i < SKIPPED + NEAREST; i++) {
        sum += distances[i];
        squares += distances[i] * distances[i];
    }
    *mean = sum / NEAREST;
    *deviation = sqrt(squares / NEAREST - *mean * *mean);
}

START_TEST(a_normalizer_follows_the_formula)
{
    double typical_mean = 0, typical_deviation = 0;
    const fm_dataset crowd = draw(20, 1, 10, 0);
    for (size_t turn = 0; turn < 2 * crowd.samples; turn++) { /* The second time it is cached. */
        const float *face = photo_of(&crowd, turn % crowd.samples);
        double mean = 0, deviation = 0;
        look_around(face, &mean, &deviation);
        const fm_normalizer found = fm_normalizer_of(decider.reference, face);
        if (turn == 0) { /* The first face shows the two constants, which all the others share. */
            typical_mean = fm_score(found, found, mean);
            typical_deviation = found.slope * found.slope * deviation;
        }
        ck_assert_double_eq_tol(found.slope, sqrt(typical_deviation / deviation), 0.04);
        ck_assert_double_eq_tol(fm_score(found, found, mean), typical_mean, 0.004);
        ck_assert_double_eq_tol(fm_distance_at_score(found, found, typical_mean), mean, 0.004);
    }
}
END_TEST

START_TEST(a_person_who_is_in_the_reference_set_is_still_accepted)
{
    const float *member = fm_row(references, PEOPLE - 1);
    const fm_verdict_t verdict = verify(&decider, member, member);
    ck_assert_double_gt(verdict.threshold, 0.8 * fm_thresholds_at(&decider, 0.001).cautious);
}
END_TEST

START_TEST(a_few_people_who_come_twice_do_not_set_the_finest_thresholds)
{
    const double clean = fm_calibration_quantile(decider.calibration, 2e-6);
    const fm_dataset people = draw(PEOPLE, 1, MINORITY, 0);
    for (size_t row = 1000; row < 1040; row += 2)
        memcpy((float *)photo_of(&people, row), photo_of(&people, row + 1), LENGTH * sizeof(float));
    ASSERT_OK(calibrate_on(people));
    ck_assert_double_eq_tol(fm_calibration_quantile(decider.calibration, 2e-6), clean,
                            0.15 * clean);
}
END_TEST

START_TEST(many_photos_of_few_people_are_refused)
{
    fm_dataset people = draw(PEOPLE / 5, 5, 0, 0);
    people.people = draw(PEOPLE, 1, 0, 0).people;
    people.person_count = PEOPLE;
    ASSERT_FAILS(calibrate_on(people), FM_ERROR_DATA, "the same people");
    memset(references.values, 0, sizeof(float[PEOPLE][LENGTH]));
    ASSERT_FAILS(calibrate_on(people), FM_ERROR_DATA, "the same template");
}
END_TEST

/* The threshold of one pair, over that of the pair alone, beside this many people of a camera. */
static double threshold_beside(size_t people, size_t axis)
{
    const fm_dataset crowd = draw(people + 2, 1, people + 2, axis);
    fm_cohort cohort = {.count = people, .people = people};
    for (size_t i = 0; i < people; i++) {
        cohort.templates[i] = photo_of(&crowd, i + 2);
        cohort.persons[i] = i;
    }
    const fm_trial trial = {photo_of(&crowd, 0), photo_of(&crowd, 1), 1,
                            fm_thresholds_at(&decider, 0.001)};
    return fm_decide_search(&decider, trial, &cohort).threshold /
           fm_decide_pair(&decider, trial).threshold;
}

START_TEST(a_gallery_counts_for_more_as_it_grows)
{
    enum { UNKNOWN_CAMERA = 1 };
    ck_assert_double_eq(threshold_beside(0, UNKNOWN_CAMERA), 1);
    ck_assert_double_eq_tol(threshold_beside(1, UNKNOWN_CAMERA), 1, 0.03);
    ck_assert_double_lt(threshold_beside(30, UNKNOWN_CAMERA), 0.8);
    ck_assert_double_gt(threshold_beside(30, UNKNOWN_CAMERA), 0.4);
}
END_TEST

START_TEST(only_a_sound_reference_set_is_read)
{
    fm_writer writer = {0};
    fm_reference_write(decider.reference, &writer);
    fm_reader reader = {writer.bytes, writer.size};
    const fm_reference *read = fm_reference_read(&reader, (fm_span){0, LENGTH}, &arena);
    ASSERT_OK(fm_reader_close(&reader, "reference set"));
    ck_assert(fm_reference_people(read) == PEOPLE && !fm_reference_is_public(read));
    const fm_dataset crowd = draw(1, 1, 0, 0);
    const fm_normalizer before = fm_normalizer_of(decider.reference, photo_of(&crowd, 0));
    const fm_normalizer after = fm_normalizer_of(read, photo_of(&crowd, 0));
    ck_assert(before.slope == after.slope && before.offset == after.offset);

    /* The count, the people, the flag, the deviation's sign, and the last code. */
    const size_t places[] = {1, 5, 8, 19, writer.size - 1};
    for (size_t i = 0; i < FM_COUNT_OF(places); i++) {
        const uint8_t sound = writer.bytes[places[i]];
        writer.bytes[places[i]] = 0x80;
        reader = (fm_reader){writer.bytes, writer.size};
        ck_assert(!fm_reference_read(&reader, (fm_span){0, LENGTH}, &arena) && reader.failed);
        writer.bytes[places[i]] = sound;
    }
    free(writer.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_rate_holds_within_a_crowded_minority);
    tcase_add_test(tests, one_person_is_the_same_and_most_strangers_are_different);
    tcase_add_test(tests, a_normalizer_follows_the_formula);
    tcase_add_test(tests, a_person_who_is_in_the_reference_set_is_still_accepted);
    tcase_add_test(tests, a_few_people_who_come_twice_do_not_set_the_finest_thresholds);
    tcase_add_test(tests, many_photos_of_few_people_are_refused);
    tcase_add_test(tests, a_gallery_counts_for_more_as_it_grows);
    tcase_add_test(tests, only_a_sound_reference_set_is_read);
}
