/* Thresholds that follow the gallery's own people. */
#include "gallery/fixture.h"

#include <math.h>

enum { STRANGERS = 1000000 /* and the numbers above */ };

/* A camera brings everybody nearer to everybody. */
static face seen_by_camera(size_t number)
{
    face seen = face_of(number);
    for (size_t i = 0; i < LENGTH; i++)
        seen.values[i] = 0.7F * seen.values[i] + 0.7F / sqrtf(LENGTH);
    return seen;
}

static void enroll_seen(fm_gallery_t *into, size_t number, size_t person)
{
    char label[32], source[32];
    snprintf(label, sizeof label, "%zu", person);
    snprintf(source, sizeof source, "%zu", number);
    const face seen = seen_by_camera(number);
    ASSERT_OK(fm_gallery_enroll_template(into, seen.values, LENGTH, label, source));
}

static fm_matches_t *match_seen(const fm_gallery_t *in, size_t number, const fm_options_t *options)
{
    const face seen = seen_by_camera(number);
    fm_matches_t *matches = NULL;
    ASSERT_OK(fm_gallery_match_template(in, seen.values, LENGTH, 3, 0.05, options, &matches));
    return matches;
}

START_TEST(the_rate_holds_for_another_camera)
{
    static const size_t SIZES[] = {3, 10, 100};
    enum { GALLERIES = 40, PROBES = 25, SEARCHES = GALLERIES * PROBES };
    fm_options_t *fixed = make_options(NULL, "threshold.rule=fixed");
    size_t named = 0, named_if_fixed = 0;
    for (size_t round = 0; round < GALLERIES; round++) {
        fm_gallery_destroy(gallery);
        ASSERT_OK(fm_gallery_create(model, NULL, &gallery));
        for (size_t person = 0; person < SIZES[_i]; person++)
            enroll_seen(gallery, round * SIZES[_i] + person, person);
        double start = NAN;
        ASSERT_OK(fm_gallery_threshold(gallery, 0.05, &start));
        for (size_t probe = round * PROBES; probe < (round + 1) * PROBES; probe++) {
            fm_matches_t *now = match_seen(gallery, STRANGERS + probe, NULL);
            fm_matches_t *before = match_seen(gallery, STRANGERS + probe, fixed);
            named += fm_matches_identity(now) != NULL;
            named_if_fixed += fm_matches_identity(before) != NULL;
            ck_assert(fm_matches_threshold(before) == start && fm_matches_threshold(now) <= start);
            ck_assert_str_eq(fm_matches_label(now, 2), fm_matches_label(before, 2));
            ck_assert(fm_matches_distance(now, 2) == fm_matches_distance(before, 2));
            ck_assert_str_eq(fm_verdict_basis(fm_matches_verdict(now, 0), 1), "gallery");
            ck_assert_ptr_null(fm_verdict_basis(fm_matches_verdict(before, 0), 1));
            fm_matches_destroy(now);
            fm_matches_destroy(before);
        }
    }
    ck_assert_uint_gt(named_if_fixed, SEARCHES * 3 / 4);
    ck_assert_uint_lt(named, SEARCHES / 20);
    fm_options_destroy(fixed);
}
END_TEST

static void assert_same_thresholds(const fm_gallery_t *first, const fm_gallery_t *second)
{
    for (size_t probe = STRANGERS; probe < STRANGERS + 20; probe++) {
        fm_matches_t *one = match_seen(first, probe, NULL),
                     *other = match_seen(second, probe, NULL);
        ck_assert(fm_matches_probability(one, 0) == fm_matches_probability(other, 0));
        ck_assert(fm_matches_threshold(one) == fm_matches_threshold(other));
        fm_matches_destroy(one);
        fm_matches_destroy(other);
    }
}

/* Few people with many photos, and many with few: either way more than the sample holds. */
START_TEST(the_answer_depends_on_who_is_enrolled_and_not_on_how_they_came)
{
    enum { PHOTOS = 200 };
    const size_t people = _i ? 90 : 7;
    for (size_t photo = 0; photo < PHOTOS; photo++)
        enroll_seen(gallery, photo, photo * photo % people);

    fm_gallery_t *other = NULL;
    ASSERT_OK(fm_gallery_create(model, NULL, &other));
    size_t order[2 * PHOTOS];
    fm_random_permutation(&(fm_random){1}, order, 2 * PHOTOS);
    for (size_t i = 0; i < 2 * PHOTOS; i++)
        enroll_seen(other, order[i],
                    order[i] < PHOTOS ? order[i] * order[i] % people : order[i] % 99);
    for (size_t photo = PHOTOS; photo < 2 * PHOTOS; photo++) {
        char label[32], source[32];
        snprintf(label, sizeof label, "%zu", photo % 99);
        snprintf(source, sizeof source, "%zu", photo);
        ASSERT_OK(fm_gallery_remove_source(other, label, source));
    }
    assert_same_thresholds(gallery, other);
    ASSERT_OK(fm_gallery_save(other, "saved"));
    fm_gallery_destroy(other);
    ASSERT_OK(fm_gallery_load("saved", NULL, &other));
    assert_same_thresholds(gallery, other);
    fm_gallery_destroy(other);
}
END_TEST

START_TEST(one_name_goes_to_one_face_of_a_photo)
{
    for (size_t person = 0; person < 3; person++)
        enroll_numbered(gallery, person);
    face faces[] = {face_of(0), face_of(1), face_of(0), face_of(0)};
    faces[0].values[0] += 0.05F;
    fm_matches_t *matches[4];
    for (int closed = 0; closed < 2; closed++) {
        ASSERT_OK(fm_gallery_match_faces(gallery, faces->values, 4, LENGTH, 2,
                                         closed ? FM_CLOSED_SET : 0.05, NULL, matches));
        ck_assert_pstr_eq(fm_matches_identity(matches[0]), closed ? "0" : NULL);
        ck_assert_pstr_eq(fm_matches_identity(matches[1]), "1");
        ck_assert_pstr_eq(fm_matches_identity(matches[2]), "0");
        ck_assert_pstr_eq(fm_matches_identity(matches[3]), closed ? "0" : NULL);
        ck_assert_pstr_eq(fm_verdict_basis(fm_matches_verdict(matches[0], 0), 2),
                          closed ? NULL : "rival");
        for (size_t i = 0; i < 4; i++)
            fm_matches_destroy(matches[i]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, the_rate_holds_for_another_camera, 0, 3);
    tcase_add_loop_test(tests, the_answer_depends_on_who_is_enrolled_and_not_on_how_they_came, 0,
                        2);
    tcase_add_test(tests, one_name_goes_to_one_face_of_a_photo);
}
