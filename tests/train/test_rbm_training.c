#include "train/lit_people.h"

#define STRONG "rbm.rate=0.05 normalize=true validation=0 "

START_TEST(the_penalty_improves_accuracy_over_beta_0)
{
    const double without = accuracy_of(train_people(STRONG "rbm.beta=0", 60, 6));
    const double with = accuracy_of(train_people(STRONG "rbm.beta=0.5", 60, 6));
    ck_assert_double_gt(with, without + 0.2);
}
END_TEST

START_TEST(validation_passes_over_a_beta_that_collapses)
{
    const double collapsed = accuracy_of(train_people(STRONG "rbm.beta=30", 60, 6));
    const double chosen = accuracy_of(
        train_people(STRONG "rbm.beta=0,30,0.5 rbm.early_stop=true validation=0.25", 60, 6));
    ck_assert_double_gt(chosen, 0.7);
    ck_assert_double_gt(chosen, collapsed);
}
END_TEST

/* 60 people with 6 shots are 360 rows. Lone samples have no partner, and do not count. */
START_TEST(a_strength_is_beta_times_the_penalised_rows)
{
    static const char *const WEIGHTS[][2] = {{"rbm.beta=1 rbm.strength=180", "rbm.beta=0.5"},
                                             {"rbm.beta=1 rbm.strength=1e9", "rbm.beta=60"},
                                             {"rbm.beta=2 rbm.strength=90", "rbm.beta=0.5"}};
    double distances[2];
    for (size_t i = 0; i < 2; i++) {
        char settings[100];
        snprintf(settings, sizeof settings, "validation=0 rbm.epochs=2 %s", WEIGHTS[_i][i]);
        fm_trainer_t *trainer = new_trainer(settings);
        add_people(trainer, 0, 60, 6, true);
        add_people(trainer, 60, 30, 1, true);
        fm_model_t *model = finish(trainer);
        distances[i] = distance_of(model, 0, 1);
        fm_model_destroy(model);
    }
    ck_assert_double_eq(distances[0], distances[1]);
}
END_TEST

/* 64 units are four orthogonal runs of 16, each at the deviation 0.1: distances scale by 0.64. */
START_TEST(an_orthogonal_start_keeps_the_distances_of_its_input)
{
    fm_model_t *input = train_people("metric=none validation=0", 60, 6);
    fm_model_t *start =
        train_people("rbm.orthogonal=true rbm.epochs=0 rbm.output=linear validation=0", 60, 6);
    for (size_t person = 0; person < 10; person++)
        ck_assert_double_eq_tol(distance_of(start, person, 20) / distance_of(input, person, 20),
                                0.64, 1e-3);
    fm_model_destroy(input);
    fm_model_destroy(start);
}
END_TEST

/* Remark 2: unlabelled samples, nameless pairs, and other people to recognise. */
START_TEST(nameless_pairs_and_unlabelled_samples_teach_the_metric)
{
    enum { PAIRS = 200 };
    fm_trainer_t *trainer = new_trainer(STRONG "rbm.beta=2");
    add_people(trainer, 0, PAIRS, 2, false);
    add_people(trainer, PAIRS, 100, 1, false);
    for (size_t pair = 0; pair < PAIRS; pair++)
        ASSERT_OK(fm_trainer_add_pair(trainer, 2 * pair, 2 * pair + 1, 1));
    ck_assert_double_gt(accuracy_of(finish(trainer)), 0.7);
}
END_TEST

START_TEST(the_three_templates_and_the_code_agree)
{
    fm_model_t *posterior = train_people("baseline=off rbm.output=posterior", 12, 4);
    fm_model_t *linear = train_people("baseline=off rbm.output=linear", 12, 4);
    fm_model_t *binary = train_people("baseline=off rbm.output=binary", 12, 4);
    fm_model_t *unit = train_people("baseline=off normalize=true", 12, 4);
    float q[ROOM], a[ROOM], bits[ROOM], centred[ROOM];
    uint8_t code[8], unit_code[8];
    embed_shot(posterior, 1, 0, q);
    embed_shot(linear, 1, 0, a);
    embed_shot(binary, 1, 0, bits);
    embed_shot(unit, 1, 0, centred);
    ASSERT_OK(fm_model_binarize(posterior, q, 64, code, sizeof code));
    ASSERT_OK(fm_model_binarize(unit, centred, 64, unit_code, sizeof unit_code));
    for (size_t k = 0; k < 64; k++) {
        ck_assert_float_eq_tol(q[k], 1 / (1 + expf(-a[k])), 1e-6);
        ck_assert_float_eq(bits[k], q[k] > 0.5F);
        ck_assert_int_eq(code[k / 8] >> k % 8 & 1, q[k] > 0.5F);
    }
    ck_assert_mem_eq(code, unit_code, sizeof code);
    fm_model_destroy(posterior);
    fm_model_destroy(linear);
    fm_model_destroy(binary);
    fm_model_destroy(unit);
}
END_TEST

START_TEST(a_mask_cuts_a_feature_set_from_hidden_units)
{
    /* Two sets, which see the picture's left and right half. */
    enum { SIDE = 8 };
    fm_trainer_t *trainer = new_trainer(
        "face.size=8 features=pixels@rect,pixels@rect set.0.rect=0,0,0.5,1 set.1.rect=0.5,0,0.5,1 "
        "rbm.hidden=6 set.0.rbm.units=0,4 set.1.rbm.units=2,3,4,6 validation=0");
    fm_random random = {1};
    uint8_t pixels[SIDE * SIDE];
    fm_image_t *image = NULL;
    for (size_t sample = 0; sample < 20; sample++) {
        for (size_t i = 0; i < sizeof pixels; i++)
            pixels[i] = (uint8_t)fm_random_bits(&random);
        ASSERT_OK(
            fm_image_create(pixels, sizeof pixels, SIDE, SIDE, 0, FM_PIXELS_GRAY, NULL, &image));
        ASSERT_OK(fm_trainer_add_image(trainer, image, sample % 2 ? "odd" : "even", NULL));
        fm_image_destroy(image);
    }
    fm_model_t *model = finish(trainer);
    float features[2][SIDE * SIDE] = {0}, q[2][6];
    features[1][SIDE * SIDE - 1] = 1;
    ASSERT_OK(fm_model_embed_vectors(model, features[0], 2, SIDE * SIDE, q[0], 12));
    for (size_t unit = 0; unit < 6; unit++)
        ck_assert((q[0][unit] != q[1][unit]) == (unit == 2 || unit >= 4));
    fm_model_destroy(model);
}
END_TEST

static const char *const REDUCTIONS[] = {"reduce=pca reduce.whiten=0", "reduce=none",
                                         "reduce=none reduce.whiten=0",
                                         "reduce.whiten=0 weights=int8 vector.blocks=8"};

/* Many copies of two far-apart vectors are a density that a few hidden units can hold. */
START_TEST(a_reconstruction_is_near_its_vector)
{
    char settings[200];
    snprintf(settings, sizeof settings, "rbm.beta=0 rbm.rate=0.05 rbm.epochs=300 validation=0 %s",
             REDUCTIONS[_i]);
    fm_trainer_t *trainer = new_trainer(settings);
    float vector[LENGTH], rebuilt[LENGTH];
    for (size_t sample = 0; sample < 160; sample++) {
        draw_vector(sample % 2, 0, vector);
        ASSERT_OK(
            fm_trainer_add_vector(trainer, vector, LENGTH, sample % 2 ? "odd" : "even", NULL));
    }
    fm_model_t *model = finish(trainer);
    float other[LENGTH];
    draw_vector(0, 0, other);
    ASSERT_OK(fm_model_reconstruct(model, vector, LENGTH, rebuilt, LENGTH));
    double to_own = 0, to_other = 0;
    for (size_t i = 0; i < LENGTH; i++) {
        to_own += pow(rebuilt[i] - vector[i], 2);
        to_other += pow(rebuilt[i] - other[i], 2);
    }
    ck_assert_double_lt(to_own, to_other / 4);
    fm_model_destroy(model);
}
END_TEST

static const struct {
    const char *settings, *words;
    fm_status_t status;
} REFUSED[] = {
    {"rbm.units=0,65", "rbm.units", FM_ERROR_ARGUMENT},
    {"rbm.units=3", "rbm.units", FM_ERROR_ARGUMENT},
    {"rbm.beta=", "rbm.beta", FM_ERROR_ARGUMENT},
    {"rbm.rate=10 rbm.beta=0 rbm.hidden=500 rbm.batch=2", "diverged", FM_ERROR_DATA},
};

START_TEST(settings_that_cannot_work_are_refused)
{
    fm_trainer_t *trainer = new_trainer(REFUSED[_i].settings);
    fm_model_t *model = NULL;
    add_people(trainer, 0, 10, 3, true);
    ASSERT_FAILS(fm_trainer_train(trainer, NULL, NULL, &model), REFUSED[_i].status,
                 REFUSED[_i].words);
    fm_trainer_destroy(trainer);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_penalty_improves_accuracy_over_beta_0);
    tcase_add_test(tests, validation_passes_over_a_beta_that_collapses);
    tcase_add_loop_test(tests, a_strength_is_beta_times_the_penalised_rows, 0, 3);
    tcase_add_test(tests, an_orthogonal_start_keeps_the_distances_of_its_input);
    tcase_add_test(tests, nameless_pairs_and_unlabelled_samples_teach_the_metric);
    tcase_add_test(tests, the_three_templates_and_the_code_agree);
    tcase_add_test(tests, a_mask_cuts_a_feature_set_from_hidden_units);
    tcase_add_loop_test(tests, a_reconstruction_is_near_its_vector, 0,
                        sizeof REDUCTIONS / sizeof *REDUCTIONS);
    tcase_add_loop_test(tests, settings_that_cannot_work_are_refused, 0,
                        sizeof REFUSED / sizeof *REFUSED);
}
