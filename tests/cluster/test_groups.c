#include "support/crowd.h"

#include "learn/stage.h"

enum { PEOPLE = 80, EACH = 6, FACES = PEOPLE * EACH };

static const crowd_kind KIND = {48, 0.4F, true};

static fm_arena arena;
static fm_dataset crowd;
static fm_model_t *model;

static void set_up(void)
{
    crowd = draw_crowd(KIND, PEOPLE, EACH, &(fm_random){9}, &arena);
    model = make_plain_model(KIND, 300, "");
}

static void tear_down(void)
{
    fm_model_destroy(model);
    fm_arena_free(&arena);
}

static fm_groups_t *cluster(size_t count, const size_t *photos, const char *settings)
{
    fm_options_t *options = make_options(NULL, settings);
    fm_groups_t *groups = NULL;
    ASSERT_OK(fm_model_cluster(model, photo_of(&crowd, 0), count, KIND.length, photos, options,
                               NULL, NULL, &groups));
    fm_options_destroy(options);
    return groups;
}

START_TEST(each_person_is_one_group_on_any_number_of_threads)
{
    fm_groups_t *groups = cluster(FACES - 2, NULL, _i ? "threads=3" : "threads=1");
    ck_assert_uint_eq(fm_groups_count(groups), PEOPLE);
    for (size_t face = 0; face < FACES - 2; face++)
        ck_assert_uint_eq(fm_groups_of(groups, face), face / EACH + 1);
    ck_assert(fm_groups_size(groups, PEOPLE) == EACH - 2 && fm_groups_size(groups, 0) == 0);
    fm_groups_destroy(groups);
}
END_TEST

START_TEST(no_face_and_one_face_form_no_group)
{
    fm_groups_t *groups = cluster((size_t)_i, NULL, "");
    ck_assert(fm_groups_count(groups) == 0 && fm_groups_size(groups, 0) == (size_t)_i);
    fm_groups_destroy(groups);
}
END_TEST

START_TEST(two_faces_of_one_photo_stay_apart)
{
    size_t photos[FACES];
    for (size_t face = 0; face < FACES; face++)
        photos[face] = face / 2;
    fm_groups_t *groups = cluster(FACES, photos, "");
    ck_assert_uint_ge(fm_groups_count(groups), PEOPLE);
    for (size_t face = 0; face < FACES; face += 2)
        ck_assert(!fm_groups_of(groups, face) ||
                  fm_groups_of(groups, face) != fm_groups_of(groups, face + 1));
    fm_groups_destroy(groups);
}
END_TEST

/* The crowd's first person stands for two look-alikes, who share `_i` photos. */
START_TEST(look_alikes_who_often_meet_are_two_people)
{
    enum { SHOTS = 16 };
    const fm_dataset twins = draw_crowd(KIND, 1, 2 * SHOTS, &(fm_random){3}, &arena);
    size_t photos[2 * SHOTS];
    for (size_t face = 0; face < 2 * SHOTS; face++) {
        photos[face] = face % SHOTS < (size_t)_i * 4 + 1 ? face % SHOTS : face;
        float *values = (float *)photo_of(&twins, face);
        values[0] += face < SHOTS ? 0.25F : -0.25F;
        fm_normalize(values, KIND.length);
    }
    fm_groups_t *groups = NULL;
    ASSERT_OK(fm_model_cluster(model, photo_of(&twins, 0), 2 * SHOTS, KIND.length, photos, NULL,
                               NULL, NULL, &groups));
    ck_assert_uint_eq(fm_groups_count(groups), (size_t)_i + 1);
    ck_assert_uint_le(fm_groups_size(groups, 0), 2);
    fm_groups_destroy(groups);
}
END_TEST

static uint64_t id_of(const fm_groups_t *groups, size_t face)
{
    return fm_groups_id(groups, fm_groups_of(groups, face));
}

START_TEST(earlier_groups_keep_their_ids_and_corrections_stand)
{
    enum { LAST_ID = 900, ANN = 70, BO = 50, OLD = FACES - EACH };
    fm_facts_t *facts = NULL;
    fm_groups_t *groups = NULL;
    ASSERT_OK(fm_facts_create(LAST_ID, &facts));
    ASSERT_OK(fm_facts_add(facts, 1, FM_FACT_NOT_IN, 100));
    for (size_t face = 0; face < OLD; face++)
        if (face % EACH < 4)
            ASSERT_OK(fm_facts_add(facts, face, FM_FACT_WAS_IN, 100 + face / EACH));
    ASSERT_OK(fm_facts_add(facts, 2, FM_FACT_IGNORED, 0));
    ASSERT_OK(fm_facts_add(facts, 3, FM_FACT_IS_IN, ANN));
    ASSERT_OK(fm_facts_add(facts, EACH, FM_FACT_IS_IN, BO));
    ASSERT_OK(fm_facts_add(facts, 2 * EACH, FM_FACT_IS_IN, BO));
    ASSERT_OK(fm_model_regroup(model, photo_of(&crowd, 0), FACES, KIND.length, NULL, facts, NULL,
                               NULL, NULL, &groups));
    ck_assert(id_of(groups, 0) == 100 && id_of(groups, 1) != 100 && id_of(groups, 2) == 0 &&
              id_of(groups, 3) == ANN);
    ck_assert(id_of(groups, EACH) == BO && id_of(groups, 2 * EACH) == BO);
    for (size_t face = 3 * EACH; face < FACES; face++)
        ck_assert_uint_eq(id_of(groups, face), face < OLD ? 100 + face / EACH : LAST_ID + 1);
    fm_groups_destroy(groups);
    ASSERT_FAILS(fm_model_regroup(model, photo_of(&crowd, 0), EACH, KIND.length, NULL, facts, NULL,
                                  NULL, NULL, &groups),
                 FM_ERROR_ARGUMENT, "fact about face");
    fm_facts_destroy(facts);
}
END_TEST

START_TEST(a_gallery_names_its_peoples_groups_even_of_one_face)
{
    fm_gallery_t *gallery = NULL;
    fm_groups_t *groups = NULL;
    ASSERT_OK(fm_gallery_create(model, NULL, &gallery));
    ASSERT_OK(fm_gallery_enroll_template(gallery, photo_of(&crowd, 0), KIND.length, "Ann", NULL));
    ASSERT_OK(
        fm_gallery_enroll_template(gallery, photo_of(&crowd, FACES - 1), KIND.length, "Bo", NULL));
    const size_t count = FACES - EACH;
    ASSERT_OK(fm_gallery_cluster(gallery, photo_of(&crowd, 1), count, KIND.length, NULL, NULL, NULL,
                                 NULL, &groups));
    ck_assert_str_eq(fm_groups_label(groups, fm_groups_of(groups, 0)), "Ann");
    ck_assert_str_eq(fm_groups_label(groups, fm_groups_of(groups, count - 1)), "Bo");
    size_t misnamed = 0;
    for (size_t face = EACH; face < count - 1; face++)
        misnamed += fm_groups_label(groups, fm_groups_of(groups, face)) != NULL;
    ck_assert_uint_le(misnamed, EACH); /* one of 78 strangers */
    fm_groups_destroy(groups);
    fm_gallery_destroy(gallery);
}
END_TEST

static int stop_halfway(void *latest, const char *stage, double fraction)
{
    ck_assert(*stage && fraction >= *(double *)latest);
    *(double *)latest = fraction;
    return fraction >= 0.5;
}

START_TEST(grouping_reports_and_can_be_cancelled)
{
    fm_groups_t *groups = NULL;
    double latest = 0;
    ck_assert_int_eq(fm_model_cluster(model, photo_of(&crowd, 0), FACES, KIND.length, NULL, NULL,
                                      stop_halfway, &latest, &groups),
                     FM_ERROR_CANCELLED);
    ck_assert(!groups && latest >= 0.5 && latest < 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, each_person_is_one_group_on_any_number_of_threads, 0, 2);
    tcase_add_loop_test(tests, no_face_and_one_face_form_no_group, 0, 2);
    tcase_add_test(tests, two_faces_of_one_photo_stay_apart);
    tcase_add_loop_test(tests, look_alikes_who_often_meet_are_two_people, 0, 2);
    tcase_add_test(tests, earlier_groups_keep_their_ids_and_corrections_stand);
    tcase_add_test(tests, a_gallery_names_its_peoples_groups_even_of_one_face);
    tcase_add_test(tests, grouping_reports_and_can_be_cancelled);
}
