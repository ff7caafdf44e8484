/* A trainer that keeps faces in place of their features. */
#include "support/support.h"
#include "support/tiny.h"

#include "core/status.h"
#include "kernels/dense.h"

#include <stdio.h>

/* Two views of 944 values, on 400 pixels. */
#define LONG_FEATURES                                                                              \
    "face.size=20 features=lbp@face mirror=true validation.refit=false degraded.copies=20 "        \
    "rbm.hidden=8 rbm.epochs=2 units=8 isa.steps=4 "

static const char *const RECIPES[] = {
    "reduce.samples=30",
    "reduce=lda reduce.samples=30",
    "reduce=none reduce.whiten=0 metric=linear",
    "reduce=none cells=9x9 metric=isa whiten.dimensions=20", /* its outputs are packed again */
    "branches=2 branch.1.features=sift@face,lbp@mouth reduce.samples=30 validation.refit=true",
};

/* Trains, and checks a template of what the trainer kept against that of the picture. */
static fm_model_t *train(const char *recipe, const char *keeping)
{
    char settings[512];
    snprintf(settings, sizeof settings, LONG_FEATURES "%s %s", recipe, keeping);
    fm_options_t *options = make_options("rbm-paper", settings);
    fm_trainer_t *trainer = NULL;
    fm_pictures_t *pictures = NULL;
    fm_results_t *results = NULL;
    fm_model_t *model = NULL;
    ASSERT_OK(fm_trainer_create(options, &trainer));
    ASSERT_OK(tiny_pictures(&pictures));
    ASSERT_OK(fm_trainer_add_pictures(trainer, pictures, NULL, NULL, &results));
    ASSERT_OK(fm_trainer_train(trainer, NULL, NULL, &model));

    const size_t last = TINY_SAMPLES - 1, length = fm_model_template_length(model);
    float kept[TINY_ROOM], own[TINY_ROOM], other[TINY_ROOM];
    ASSERT_OK(fm_trainer_embed(trainer, model, &last, 1, kept, TINY_ROOM));
    ASSERT_OK(tiny_embed(model, last, own));
    ASSERT_OK(tiny_embed(model, last - 1, other));
    ck_assert_float_lt(fm_dense()->squared_distance(kept, own, length),
                       fm_dense()->squared_distance(kept, other, length) / 100);
    fm_results_destroy(results);
    fm_pictures_destroy(pictures);
    fm_trainer_destroy(trainer);
    fm_options_destroy(options);
    return model;
}

START_TEST(the_model_does_not_depend_on_what_is_kept)
{
    static const char *const SPARING[] = {"trainer.feature_bytes=0 threads=1",
                                          "trainer.feature_bytes=50000 threads=3"};
    fm_model_t *whole = train(RECIPES[_i], "");
    double expected = 0, threshold = 0;
    ASSERT_OK(fm_model_threshold(whole, 0.5, &expected));
    for (size_t i = 0; i < FM_COUNT_OF(SPARING); i++) {
        fm_model_t *model = train(RECIPES[_i], SPARING[i]);
        ck_assert_str_eq(fm_model_info(model, "fingerprint"), fm_model_info(whole, "fingerprint"));
        ASSERT_OK(fm_model_threshold(model, 0.5, &threshold));
        ck_assert_double_eq(threshold, expected);
        fm_model_destroy(model);
    }
    fm_model_destroy(whole);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_model_does_not_depend_on_what_is_kept, 0, FM_COUNT_OF(RECIPES));
}
