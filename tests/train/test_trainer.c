#include "train/lit_people.h"

#include "core/status.h"

#define LDA "metric=none reduce=lda normalize=true "

static const char *const LEARNERS[] = {"reduce=lda normalize=true", "metric=linear normalize=true",
                                       "metric=isa normalize=true units=8", "metric=none"};

static void assert_refused(fm_trainer_t *trainer, const char *words)
{
    fm_model_t *model = NULL;
    ASSERT_FAILS(fm_trainer_train(trainer, NULL, NULL, &model), FM_ERROR_DATA, words);
    fm_trainer_destroy(trainer);
}

START_TEST(lda_alone_beats_pca_alone)
{
    const double pca = accuracy_of(train_people("metric=none", 60, 6));
    ck_assert_double_gt(pca, 0.2);
    ck_assert_double_gt(accuracy_of(train_people(LDA "reduce.whiten=0", 60, 6)), pca + 0.1);
}
END_TEST

START_TEST(two_people_with_three_samples_give_a_usable_model_and_a_warning)
{
    fm_model_t *model = train_people(LEARNERS[_i], 2, 3);
    ck_assert(warned("not calibrated"));
    ck_assert_str_eq(fm_model_info(model, "calibrated"), "false");
    ck_assert(isfinite(distance_of(model, 0, 1)) && isnan(fm_model_probability(model, 0)));
    double threshold = 0;
    ASSERT_FAILS(fm_model_threshold(model, FM_DEFAULT_RATE, &threshold), FM_ERROR_CALIBRATION,
                 "not calibrated");
    fm_model_destroy(model);
}
END_TEST

START_TEST(one_person_with_500_samples_does_not_swamp_the_rest)
{
    fm_trainer_t *trainer = new_trainer(LEARNERS[_i]);
    add_people(trainer, 0, 1, 500, true);
    add_people(trainer, 1, 20, 2, true);
    fm_model_t *model = finish(trainer);
    ck_assert(warned("people"));
    ck_assert_double_gt(accuracy_of(model), 0.15);
}
END_TEST

START_TEST(degenerate_samples_give_a_finite_model)
{
    fm_trainer_t *trainer = new_trainer(LEARNERS[_i]);
    for (size_t sample = 0; sample < 12; sample++) {
        const char label[] = {(char)('a' + sample / 2), '\0'};
        float vector[LENGTH];
        draw_vector(sample / 2, 0, vector); /* duplicates, and fewer than the dimensions */
        vector[0] = 5;
        ASSERT_OK(fm_trainer_add_vector(trainer, vector, LENGTH, label, NULL));
    }
    ASSERT_OK(fm_trainer_add_pair(trainer, 3, 3, 1));
    ASSERT_FAILS(fm_trainer_add_pair(trainer, 3, 4, -1), FM_ERROR_ARGUMENT, "0 for two");
    fm_model_t *model = finish(trainer);
    ck_assert(isfinite(distance_of(model, 0, 1)));
    fm_model_destroy(model);
}
END_TEST

START_TEST(what_is_missing_is_named)
{
    fm_trainer_t *trainer = new_trainer("");
    assert_refused(trainer, "at least two samples");
    add_people(trainer = new_trainer(""), 0, 1, 5, true);
    assert_refused(trainer, "one person");
    add_people(trainer = new_trainer(""), 0, 5, 1, true);
    assert_refused(trainer, "second picture");
    add_people(trainer = new_trainer(""), 0, 2, 2, false);
    ASSERT_OK(fm_trainer_add_pair(trainer, 0, 1, 1));
    assert_refused(trainer, "no different pairs");
    add_people(trainer = new_trainer(""), 0, 4, 2, false);
    assert_refused(trainer, "rbm.beta=0");
    add_people(trainer = new_trainer(LDA), 0, 4, 2, false);
    assert_refused(trainer, "how one person varies");
}
END_TEST

START_TEST(a_bad_sample_is_refused_and_changes_nothing)
{
    fm_trainer_t *trainer = new_trainer("limit.label_bytes=3 limit.dimensions=20 input=vector");
    float vector[LENGTH + 5] = {0};
    size_t sample = 9;
    add_people(trainer, 0, 1, 1, true);
    ASSERT_FAILS(fm_trainer_add_vector(trainer, vector, 4, "a", NULL), FM_ERROR_ARGUMENT,
                 "have 16");
    ASSERT_FAILS(fm_trainer_add_vector(trainer, vector, LENGTH + 5, "a", NULL), FM_ERROR_LIMIT,
                 "limit.dimensions");
    ASSERT_FAILS(fm_trainer_add_vector(trainer, vector, LENGTH, "", NULL), FM_ERROR_ARGUMENT,
                 "empty");
    ASSERT_FAILS(fm_trainer_add_vector(trainer, vector, LENGTH, "long", NULL), FM_ERROR_LIMIT,
                 "limit.label_bytes");
    ASSERT_FAILS(fm_trainer_add_pair(trainer, 0, 1, 1), FM_ERROR_ARGUMENT, "no sample 1");
    ASSERT_FAILS(fm_trainer_add_pair(trainer, 0, 0, 0), FM_ERROR_ARGUMENT, "itself");
    vector[2] = NAN;
    ASSERT_FAILS(fm_trainer_add_vector(trainer, vector, LENGTH, "a", NULL), FM_ERROR_ARGUMENT,
                 "value 2");
    vector[2] = 1;
    ASSERT_OK(fm_trainer_add_vector(trainer, vector, LENGTH, "abc", &sample));
    ck_assert_uint_eq(sample, 1);
    fm_trainer_destroy(trainer);
}
END_TEST

START_TEST(excluded_samples_are_as_if_never_added)
{
    enum { EXCLUDED = 9 };
    fm_trainer_t *trainer = new_trainer("");
    add_people(trainer, 100, 3, 3, true);
    add_people(trainer, 0, 12, 3, true);
    size_t samples[EXCLUDED];
    for (size_t i = 0; i < EXCLUDED; i++)
        samples[i] = i;
    ASSERT_OK(fm_trainer_add_pair(trainer, 0, 20, 1));
    ASSERT_OK(fm_trainer_exclude(trainer, samples, EXCLUDED));
    fm_model_t *model = NULL, *plain = train_people("", 12, 3),
               *reseeded = train_people("seed=1", 12, 3);
    ASSERT_OK(fm_trainer_train(trainer, NULL, NULL, &model));
    ck_assert_str_eq(fm_model_info(model, "fingerprint"), fm_model_info(plain, "fingerprint"));

    float kept[ROOM], direct[ROOM], other[ROOM];
    ASSERT_OK(fm_trainer_embed(trainer, model, samples + 1, 1, kept, ROOM));
    embed_shot(model, 100, 1, direct);
    embed_shot(reseeded, 100, 1, other);
    ck_assert_mem_eq(kept, direct, 64 * sizeof(float));
    ck_assert_mem_ne(kept, other, 64 * sizeof(float));
    fm_model_destroy(model);
    fm_model_destroy(plain);
    fm_model_destroy(reseeded);
    fm_trainer_destroy(trainer);
}
END_TEST

START_TEST(the_rate_holds_for_unseen_people)
{
    enum { PAIRS = 20000 };
    fm_trainer_t *trainer = new_trainer(_i ? LDA "validation.refit=false" : LDA);
    add_people(trainer, 0, 400, 3, true);
    fm_model_t *model = finish(trainer);
    ck_assert_str_eq(fm_model_info(model, "people"), _i ? "300" : "400");
    double threshold = 0, accepted = 0;
    ASSERT_OK(fm_model_threshold(model, 0.01, &threshold));
    for (size_t pair = 0; pair < PAIRS; pair++)
        accepted += distance_of(model, STRANGERS + pair, STRANGERS + PAIRS + pair) <= threshold;
    ck_assert_double_eq_tol(accepted / PAIRS, 0.01, 0.004);
    fm_model_destroy(model);
}
END_TEST

START_TEST(fusion_leans_on_the_better_branch)
{
    fm_model_t *model =
        train_people(LDA "branches=2 branch.0.reduce=pca branch.1.reduce.dimensions=8", 200, 4);
    float values[ROOM];
    double weights[2] = {0};
    embed_shot(model, STRANGERS, 0, values);
    for (size_t i = 0; i < fm_model_template_length(model); i++)
        weights[i >= LENGTH] += values[i] * values[i];
    ck_assert_double_eq_tol(weights[0] + weights[1], 1, 1e-5);
    ck_assert_double_gt(weights[1], 0.8);
    fm_model_destroy(model);
}
END_TEST

START_TEST(vectors_are_cut_into_the_stated_blocks)
{
    fm_model_t *model = train_people("metric=none vector.blocks=5,3 reduce.dimensions=2", 10, 3);
    ck_assert_str_eq(fm_model_info(model, "stages"), "16 > reduce 8");
    fm_model_destroy(model);
    fm_trainer_t *trainer = new_trainer("vector.blocks=5");
    add_people(trainer, 0, 10, 3, true);
    ASSERT_FAILS(fm_trainer_train(trainer, NULL, NULL, &model), FM_ERROR_ARGUMENT, "add up to 16");
    fm_trainer_destroy(trainer);
}
END_TEST

typedef struct {
    double last, stop_at;
} progress_log;

static int log_progress(void *user, const char *stage, double fraction)
{
    progress_log *log = user;
    ck_assert(strlen(stage) > 0 && fraction >= log->last && fraction <= 1);
    log->last = fraction;
    return fraction >= log->stop_at;
}

START_TEST(progress_rises_to_one_and_can_cancel)
{
    fm_trainer_t *trainer = new_trainer(LEARNERS[_i]);
    fm_model_t *model = NULL;
    add_people(trainer, 0, 12, 3, true);
    progress_log log = {0, 0.5};
    ASSERT_FAILS(fm_trainer_train(trainer, log_progress, &log, &model), FM_ERROR_CANCELLED,
                 "cancelled");
    ck_assert_double_lt(log.last, 0.75);
    log = (progress_log){0, 2};
    ASSERT_OK(fm_trainer_train(trainer, log_progress, &log, &model));
    ck_assert_double_eq_tol(log.last, 1, 1e-9);
    fm_model_destroy(model);
    fm_trainer_destroy(trainer);
}
END_TEST

void add_tests(TCase *tests)
{
    const int learners = FM_COUNT_OF(LEARNERS);
    tcase_add_test(tests, lda_alone_beats_pca_alone);
    tcase_add_loop_test(tests, two_people_with_three_samples_give_a_usable_model_and_a_warning, 0,
                        learners);
    tcase_add_loop_test(tests, one_person_with_500_samples_does_not_swamp_the_rest, 0, learners);
    tcase_add_loop_test(tests, degenerate_samples_give_a_finite_model, 0, learners);
    tcase_add_test(tests, what_is_missing_is_named);
    tcase_add_test(tests, a_bad_sample_is_refused_and_changes_nothing);
    tcase_add_test(tests, excluded_samples_are_as_if_never_added);
    tcase_add_loop_test(tests, the_rate_holds_for_unseen_people, 0, 2);
    tcase_add_test(tests, fusion_leans_on_the_better_branch);
    tcase_add_test(tests, vectors_are_cut_into_the_stated_blocks);
    tcase_add_loop_test(tests, progress_rises_to_one_and_can_cancel, 0, learners);
}
