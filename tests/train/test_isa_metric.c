/* The ISA and the linear metric through the public calls, on the caller's own vectors. */
#include "support/support.h"

#include "core/random.h"
#include "core/status.h"

#include <math.h>
#include <stdio.h>

enum {
    LENGTH = 16,
    TELLING = 4, /* every fourth value tells who it is, and the others are noise */
    ROOM = 256,
    TRIALS = 400
};

typedef enum {
    SHIFTED, /* a person is a point */
    SIGNED,  /* a person is a set of magnitudes, whose signs are random */
    CONSTANT
} problem;

typedef enum { LABELS, LISTED_PAIRS, NOTHING } supervision;

static void draw(problem kind, size_t person, fm_random *random, float vector[LENGTH])
{
    fm_random identity = {person};
    fm_random_normal(random, 1, vector, LENGTH);
    for (size_t i = 0; i < LENGTH; i += TELLING) {
        const float trait = 2 * fm_random_uniform(&identity) + 0.1F * vector[i];
        vector[i] = kind == SIGNED && fm_random_below(random, 2) ? -trait : trait;
    }
    if (kind == CONSTANT)
        memset(vector, 0, LENGTH * sizeof *vector);
}

static fm_trainer_t *make_trainer(const char *settings, problem kind, supervision given,
                                  size_t people, size_t shots)
{
    char all_settings[512];
    snprintf(all_settings, sizeof all_settings,
             "reduce=none reduce.whiten=0 mirror=false metric=isa vector.blocks=4 vector.columns=2 "
             "units=8 isa.batch=32 isa.pairs=2000 validation.refit=false %s",
             settings);
    fm_options_t *options = make_options("rbm-paper", all_settings);
    fm_trainer_t *trainer = NULL;
    ASSERT_OK(fm_trainer_create(options, &trainer));
    fm_options_destroy(options);

    fm_random random = {1};
    for (size_t sample = 0; sample < people * shots; sample++) {
        float vector[LENGTH];
        char label[32];
        draw(kind, sample / shots, &random, vector);
        snprintf(label, sizeof label, "%zu", sample / shots);
        ASSERT_OK(
            fm_trainer_add_vector(trainer, vector, LENGTH, given == LABELS ? label : NULL, NULL));
        if (given == LISTED_PAIRS && sample > 0)
            ASSERT_OK(fm_trainer_add_pair(trainer, sample - 1, sample, sample % shots > 0));
    }
    return trainer;
}

static fm_model_t *train(const char *settings, problem kind, supervision given, size_t people,
                         size_t shots)
{
    fm_trainer_t *trainer = make_trainer(settings, kind, given, people, shots);
    fm_model_t *model = NULL;
    ASSERT_OK(fm_trainer_train(trainer, NULL, NULL, &model));
    fm_trainer_destroy(trainer);
    return model;
}

static double distance(const fm_model_t *model, problem kind, size_t first, size_t second,
                       fm_random *random)
{
    float vector[LENGTH], templates[2][ROOM];
    for (size_t side = 0; side < 2; side++) {
        draw(kind, side ? second : first, random, vector);
        ASSERT_OK(fm_model_embed_vectors(model, vector, 1, LENGTH, templates[side], ROOM));
    }
    double result = NAN;
    ASSERT_OK(fm_model_compare(model, templates[0], templates[1], fm_model_template_length(model),
                               &result));
    ck_assert(isfinite(result));
    return result;
}

/* How often a same pair of unseen people is nearer than a different one. Destroys the model. */
static double accuracy(fm_model_t *model, problem kind)
{
    const size_t first_stranger = 10000;
    fm_random random = {2};
    double right = 0;
    for (size_t person = first_stranger; person < first_stranger + TRIALS; person++) {
        const double same = distance(model, kind, person, person, &random);
        right += same < distance(model, kind, person, person + TRIALS, &random);
    }
    fm_model_destroy(model);
    return right / TRIALS;
}

static const char *const RECIPES[] = {
    "metric=linear",
    "metric=linear layers=2 layer.0.join=row",
    "",
    "distance=chi-square",
    "normalize=false weights=int8",
    "layers=3 layer.0.join=block layer.1.join=component isa.pretrain_steps=10 isa.steps=50",
    "isa.optimizer=armijo isa.steps=10",
    "isa.loss=softmax normalize=true isa.bias=10",
    "isa.pooling=false layers=2 layer.0.join=row isa.pretrain_steps=5 whiten.samples=100",
    "branches=2 branch.1.distance=chi-square isa.steps=50",
};

START_TEST(each_recipe_learns_from_labels_and_from_pairs)
{
    const supervision given = _i % 2 ? LISTED_PAIRS : LABELS;
    ck_assert_double_gt(accuracy(train(RECIPES[_i / 2], SHIFTED, given, 200, 3), SHIFTED), 0.9);
}

START_TEST(without_a_metric_the_noise_wins)
{
    ck_assert_double_lt(accuracy(train("metric=none", SHIFTED, LABELS, 200, 3), SHIFTED), 0.7);
}

static const char *const NONLINEAR_RECIPES[] = {
    "isa.start=random isa.rate=0.05 isa.steps=400",
    "isa.start=random isa.rate=0.05 isa.steps=400 distance=chi-square",
    ("isa.start=random isa.optimizer=armijo layers=2 layer.0.join=block layer.0.units=2 "
     "isa.pretrain_steps=40 isa.steps=40"),
    "isa.rate=0.1 isa.steps=600 units=16",
    "isa.start=random isa.rate=0.05 isa.steps=400 isa.loss=softmax",
};

/* With random signs, all people have the same mean, so no linear map brings a person together. */
START_TEST(isa_solves_what_no_linear_metric_can)
{
    char settings[256];
    snprintf(settings, sizeof settings,
             "baseline=off normalize=false isa.dropout=0 isa.steepness=4 isa.patience=0 %s",
             NONLINEAR_RECIPES[_i]);
    fm_model_t *linear = train("baseline=off metric=linear", SIGNED, LABELS, 200, 4);
    ck_assert_double_lt(accuracy(linear, SIGNED), 0.65);
    ck_assert_double_gt(accuracy(train(settings, SIGNED, LABELS, 200, 4), SIGNED), 0.9);
}

START_TEST(the_linear_control_is_trained_and_stays_linear)
{
    fm_model_t *start = train("isa.pooling=false isa.steps=0", SHIFTED, LABELS, 200, 3);
    fm_model_t *tuned = train("isa.pooling=false isa.patience=0", SHIFTED, LABELS, 200, 3);
    ck_assert_double_ne(distance(start, SHIFTED, 0, 1, &(fm_random){1}),
                        distance(tuned, SHIFTED, 0, 1, &(fm_random){1}));
    fm_model_destroy(start);
    fm_model_destroy(tuned);
    const char *settings =
        "baseline=off isa.pooling=false isa.rate=0.1 isa.steps=600 isa.patience=0";
    ck_assert_double_lt(accuracy(train(settings, SIGNED, LABELS, 200, 4), SIGNED), 0.7);

    fm_trainer_t *trainer =
        make_trainer("isa.pooling=false distance=chi-square", SHIFTED, LABELS, 10, 2);
    ASSERT_FAILS(fm_trainer_train(trainer, NULL, NULL, &tuned), FM_ERROR_ARGUMENT, "not negative");
    fm_trainer_destroy(trainer);
}

START_TEST(unsupervised_layers_need_no_labels)
{
    fm_model_t *model = train("isa.supervised=false isa.steps=20 layers=2 layer.0.join=block "
                              "layer.1.units=3",
                              SIGNED, NOTHING, 100, 2);
    fm_random random = {3};
    ck_assert_uint_eq(fm_model_template_length(model), 3);
    ck_assert_double_gt(distance(model, SIGNED, 0, 1, &random), 0);
    fm_model_destroy(model);
}

START_TEST(supervised_layers_ask_for_them)
{
    const char *const settings[] = {"metric=linear", "isa.start=linear", "isa.start=random"};
    fm_trainer_t *trainer = make_trainer(settings[_i], SHIFTED, NOTHING, 10, 2);
    fm_model_t *model = NULL;
    ASSERT_FAILS(fm_trainer_train(trainer, NULL, NULL, &model), FM_ERROR_DATA, "add labels");
    fm_trainer_destroy(trainer);
}

static const char *const SMALL_RECIPES[] = {
    "metric=linear whiten.shrinkage=0",
    "layers=2 layer.0.join=block",
    "isa.start=random isa.optimizer=armijo distance=chi-square",
    "isa.supervised=false layers=2",
};

/* Fewer samples than dimensions, and then nothing but copies of one vector. */
START_TEST(two_people_with_three_samples_give_a_finite_model)
{
    const problem kind = _i % 2 ? CONSTANT : SHIFTED;
    fm_model_t *model = train(SMALL_RECIPES[_i / 2], kind, LABELS, 2, 3);
    fm_random random = {3};
    ck_assert_int_eq(distance(model, kind, 0, 1, &random) > 0, kind != CONSTANT);
    fm_model_destroy(model);
}

static int cancel_at_stage(void *wanted, const char *stage, double fraction)
{
    (void)fraction;
    return strcmp(stage, wanted) == 0;
}

START_TEST(each_phase_can_be_cancelled)
{
    static struct {
        const char *settings;
        char stage[32];
    } phases[] = {{"metric=linear", "whitening"},
                  {"layers=2", "pre-training"},
                  {"layers=2", "fine-tuning"},
                  {"isa.optimizer=armijo", "fine-tuning"},
                  {"isa.supervised=false", "finding subspaces"}};
    fm_trainer_t *trainer = make_trainer(phases[_i].settings, SHIFTED, LABELS, 20, 3);
    fm_model_t *model = NULL;
    ck_assert_int_eq(fm_trainer_train(trainer, cancel_at_stage, phases[_i].stage, &model),
                     FM_ERROR_CANCELLED);
    ck_assert_ptr_null(model);
    fm_trainer_destroy(trainer);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_recipe_learns_from_labels_and_from_pairs, 0,
                        2 * FM_COUNT_OF(RECIPES));
    tcase_add_test(tests, without_a_metric_the_noise_wins);
    tcase_add_loop_test(tests, isa_solves_what_no_linear_metric_can, 0,
                        FM_COUNT_OF(NONLINEAR_RECIPES));
    tcase_add_test(tests, the_linear_control_is_trained_and_stays_linear);
    tcase_add_test(tests, unsupervised_layers_need_no_labels);
    tcase_add_loop_test(tests, supervised_layers_ask_for_them, 0, 3);
    tcase_add_loop_test(tests, two_people_with_three_samples_give_a_finite_model, 0,
                        2 * FM_COUNT_OF(SMALL_RECIPES));
    tcase_add_loop_test(tests, each_phase_can_be_cancelled, 0, 5);
}
