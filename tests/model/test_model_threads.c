#include "support/support.h"
#include "support/tiny.h"

#include <math.h>
#include <pthread.h>

enum { COUNT = 37, BLANK = 20, LONGEST = 16 };

static fm_image_t *images[COUNT];

static void make_images(void)
{
    static const uint8_t GREY[64] = {0};
    for (size_t i = 0; i < COUNT; i++)
        ASSERT_OK(i == BLANK ? fm_image_create(GREY, sizeof GREY, 8, 8, 0, FM_PIXELS_GRAY, NULL,
                                               &images[i])
                             : tiny_picture(i, &images[i]));
}

static void destroy_images(void)
{
    for (size_t i = 0; i < COUNT; i++)
        fm_image_destroy(images[i]);
}

START_TEST(a_batch_on_any_threads_has_the_bits_of_single_calls)
{
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_model(TINY_DESCRIPTORS, &model));
    make_images();
    const size_t length = fm_model_template_length(model);
    float batch[COUNT * LONGEST], single[LONGEST];
    fm_status_t statuses[COUNT];
    ASSERT_FAILS(fm_model_embed_batch(model, (const fm_image_t *const *)images, COUNT, (size_t)_i,
                                      batch, COUNT * LONGEST, statuses),
                 FM_ERROR_NO_FACE, "blank");
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert_int_eq(statuses[i], fm_model_embed(model, images[i], single, LONGEST));
        if (i == BLANK)
            ck_assert(isnan(batch[i * length]) && statuses[i] == FM_ERROR_NO_FACE);
        else
            ck_assert_mem_eq(batch + i * length, single, length * sizeof(float));
    }
    destroy_images();
    fm_model_destroy(model);
}
END_TEST

static fm_model_t *train_on_threads(const char *settings)
{
    fm_options_t *options = make_options("rbm-paper", settings);
    fm_trainer_t *trainer = NULL;
    fm_model_t *model = NULL;
    const char *labels[COUNT];
    fm_status_t statuses[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        labels[i] = tiny_label(i);
    ASSERT_OK(fm_trainer_create(options, &trainer));
    ASSERT_FAILS(
        fm_trainer_add_images(trainer, (const fm_image_t *const *)images, labels, COUNT, statuses),
        FM_ERROR_NO_FACE, "blank");
    ck_assert(statuses[BLANK] == FM_ERROR_NO_FACE && statuses[BLANK + 1] == FM_OK);
    ASSERT_OK(fm_trainer_train(trainer, NULL, NULL, &model));
    fm_trainer_destroy(trainer);
    fm_options_destroy(options);
    return model;
}

START_TEST(the_extracting_threads_do_not_change_the_model)
{
    make_images();
    fm_model_t *one = train_on_threads("face.size=16 metric=none threads=1");
    fm_model_t *four = train_on_threads("face.size=16 metric=none threads=4");
    ck_assert_str_eq(fm_model_info(one, "samples"), "36");
    ck_assert_str_eq(fm_model_info(one, "fingerprint"), fm_model_info(four, "fingerprint"));
    fm_model_destroy(one);
    fm_model_destroy(four);
    destroy_images();
}
END_TEST

static void *cancel(void *trainer)
{
    fm_trainer_cancel(trainer);
    return NULL;
}

static int cancel_from_another_thread(void *trainer, const char *stage, double fraction)
{
    (void)stage;
    pthread_t thread;
    if (fraction > 0.3)
        ck_assert(pthread_create(&thread, NULL, cancel, trainer) == 0 &&
                  pthread_join(thread, NULL) == 0);
    return 0;
}

START_TEST(another_thread_cancels_this_training_alone)
{
    fm_trainer_t *trainer = NULL;
    fm_model_t *model = NULL;
    ASSERT_OK(tiny_trainer(TINY_RBM, &trainer));
    ASSERT_FAILS(fm_trainer_train(trainer, cancel_from_another_thread, trainer, &model),
                 FM_ERROR_CANCELLED, "cancelled");
    ck_assert_ptr_null(model);
    ASSERT_OK(fm_trainer_train(trainer, NULL, NULL, &model));
    fm_model_destroy(model);
    fm_trainer_destroy(trainer);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_batch_on_any_threads_has_the_bits_of_single_calls, 0, 4);
    tcase_add_test(tests, the_extracting_threads_do_not_change_the_model);
    tcase_add_test(tests, another_thread_cancels_this_training_alone);
}
