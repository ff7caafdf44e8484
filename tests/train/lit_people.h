/*
 * Made-up people as vectors. The first half of a vector is the person, with a little noise. The
 * second half is the "lighting", which is as strong and says nothing of who it is.
 */
#ifndef FM_TESTS_TRAIN_LIT_PEOPLE_H
#define FM_TESTS_TRAIN_LIT_PEOPLE_H

#include "support/support.h"

#include "core/random.h"

#include <math.h>
#include <stdio.h>

enum { LENGTH = 16, ROOM = 512, STRANGERS = 1000 };

static inline void draw_vector(size_t person, size_t shot, float vector[LENGTH])
{
    fm_random identity = {person}, lighting = {~(person * 1000 + shot)};
    float noise[LENGTH];
    fm_random_normal(&identity, 1, vector, LENGTH);
    fm_random_normal(&lighting, 1, noise, LENGTH);
    for (size_t i = 0; i < LENGTH; i++)
        vector[i] = i < LENGTH / 2 ? vector[i] + 0.3F * noise[i] : noise[i];
}

static inline fm_trainer_t *new_trainer(const char *settings)
{
    fm_options_t *options = make_options("rbm-paper", "rbm.hidden=64 rbm.average=true");
    fm_trainer_t *trainer = NULL;
    apply_settings(options, settings);
    ASSERT_OK(fm_trainer_create(options, &trainer));
    fm_options_destroy(options);
    return trainer;
}

static inline void add_people(fm_trainer_t *trainer, size_t first, size_t count, size_t shots,
                              bool named)
{
    for (size_t i = 0; i < count * shots; i++) {
        char label[32];
        float vector[LENGTH];
        snprintf(label, sizeof label, "%zu", first + i / shots);
        draw_vector(first + i / shots, i % shots, vector);
        ASSERT_OK(fm_trainer_add_vector(trainer, vector, LENGTH, named ? label : NULL, NULL));
    }
}

/* Trains, and destroys the trainer. */
static inline fm_model_t *finish(fm_trainer_t *trainer)
{
    fm_model_t *model = NULL;
    ASSERT_OK(fm_trainer_train(trainer, NULL, NULL, &model));
    fm_trainer_destroy(trainer);
    return model;
}

static inline fm_model_t *train_people(const char *settings, size_t people, size_t shots)
{
    fm_trainer_t *trainer = new_trainer(settings);
    add_people(trainer, 0, people, shots, true);
    return finish(trainer);
}

static inline void embed_shot(const fm_model_t *model, size_t person, size_t shot, float out[ROOM])
{
    float vector[LENGTH];
    draw_vector(person, shot, vector);
    ASSERT_OK(fm_model_embed_vectors(model, vector, 1, LENGTH, out, ROOM));
}

static inline double distance_of(const fm_model_t *model, size_t person, size_t other)
{
    float first[ROOM], second[ROOM];
    double distance = NAN;
    embed_shot(model, person, 900, first);
    embed_shot(model, other, 901, second);
    ASSERT_OK(fm_model_compare(model, first, second, fm_model_template_length(model), &distance));
    return distance;
}

/* Rank-1 accuracy among 40 people that the model never saw. Destroys the model. */
static inline double accuracy_of(fm_model_t *model)
{
    enum { PEOPLE = 40, PROBES = 200 };
    size_t right = 0;
    for (size_t probe = STRANGERS; probe < STRANGERS + PROBES; probe++) {
        const double own = distance_of(model, probe, probe);
        bool nearest = true;
        for (size_t other = probe + 1; nearest && other < probe + PEOPLE; other++)
            nearest = own < distance_of(model, probe, other);
        right += nearest;
    }
    fm_model_destroy(model);
    return (double)right / PROBES;
}

#endif
