#include "support/crowd.h"

#include <math.h>
#include <stdio.h>

static void draw_photo(crowd_kind kind, const float *centre, fm_random *random, float *photo)
{
    fm_random_normal(random, kind.noise, photo, kind.length);
    float squares = 0;
    for (size_t i = 0; i < kind.length; i++) {
        photo[i] += centre[i];
        squares += photo[i] * photo[i];
    }
    for (size_t i = 0; kind.unit && i < kind.length; i++)
        photo[i] /= sqrtf(squares);
}

fm_dataset draw_crowd(crowd_kind kind, size_t people, size_t each, fm_random *random,
                      fm_arena *arena)
{
    const fm_matrix photos = fm_matrix_new(arena, people * each, kind.length);
    int32_t *labels = FM_NEW(arena, int32_t, photos.rows);
    float *centre = FM_NEW(arena, float, kind.length);
    ck_assert(!arena->failed);
    for (size_t sample = 0; sample < photos.rows; sample++) {
        if (sample % each == 0)
            fm_random_normal(random, 1, centre, kind.length);
        draw_photo(kind, centre, random, fm_row(photos, sample));
        labels[sample] = (int32_t)(sample / each);
    }
    return (fm_dataset){fm_table_of(photos, arena), photos.rows, 1, labels, people};
}

fm_model_t *make_plain_model(crowd_kind kind, size_t people, const char *settings)
{
    char all_settings[256];
    snprintf(all_settings, sizeof all_settings,
             "reduce=none reduce.whiten=0 metric=none normalize=false %s", settings);
    fm_options_t *options = make_options(NULL, all_settings);
    fm_trainer_t *trainer = NULL;
    ASSERT_OK(fm_trainer_create(options, &trainer));
    fm_arena arena = {0};
    const fm_dataset crowd = draw_crowd(kind, people, 3, &(fm_random){people}, &arena);
    for (size_t sample = 0; sample < crowd.samples; sample++) {
        char label[16];
        snprintf(label, sizeof label, "%d", crowd.people[sample]);
        ASSERT_OK(
            fm_trainer_add_vector(trainer, photo_of(&crowd, sample), kind.length, label, NULL));
    }
    fm_model_t *model = NULL;
    ASSERT_OK(fm_trainer_train(trainer, NULL, NULL, &model));
    fm_arena_free(&arena);
    fm_trainer_destroy(trainer);
    fm_options_destroy(options);
    return model;
}
