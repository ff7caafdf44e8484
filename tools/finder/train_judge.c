/*
 * Trains the judge to tell fitted faces from the cascade's false candidates, fitted likewise: one
 * layer of rectified units, the logistic loss, and stochastic gradient descent with weight decay
 * and with whole points left out at random, as a hand or a shadow would hide them.
 *
 * Last, the score is shifted so that 0 passes a set share of the false candidates in validation
 * scenes.
 */
#include "train.h"

#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FACES_PER_THUMBNAIL = 3,
    LENIENT_STAGES = 22, /* The whole cascade passes too few false candidates to learn from. */
    EPOCHS = 20,
    LENGTH = FM_DESCRIPTOR_LENGTH
};

#define LOST_ERROR 8.0F /* A shape this many reference pixels off is no example of a face. */
#define INPUT_GAIN (1.0F / UINT8_MAX)
#define FIRST_RATE 0.02F
#define DECAY 1e-4F
#define DROPOUT 0.2F
#define FIRST_WEIGHT 0.05F
#define PASSED_PER_SCENE 0.002 /* False faces in a validation scene that score 0 or more. */

typedef struct {
    fm_descriptor descriptor;
    bool is_face;
} judged_shape;

typedef struct {
    judged_shape *items;
    size_t count;
    size_t capacity;
    size_t face_count; /* They come first. */
} judged_set;

typedef struct {
    float mean[LENGTH];
    float weights[FM_JUDGE_UNITS][LENGTH];
    float biases[FM_JUDGE_UNITS];
    float output_weights[FM_JUDGE_UNITS];
    float output_bias;
} judge_network;

static void add_verdict(judged_set *verdicts, const drawn_scene *scene, const fm_shape *shape,
                        bool is_face, fm_canvas *canvas)
{
    verdicts->items = require_memory(
        fm_grow(verdicts->items, &verdicts->capacity, verdicts->count + 1, sizeof(judged_shape)));
    judged_shape *verdict = &verdicts->items[verdicts->count++];
    fm_describe_shape(&scene->pyramid, shape, FM_JUDGE_VIEW, canvas, &verdict->descriptor);
    verdict->is_face = is_face;
    verdicts->face_count += is_face;
}

static judged_set collect(const picture_set *pictures, size_t empty_scenes,
                          const fm_cascade *cascade, const fm_regressor *regressor,
                          fm_random *random)
{
    judged_set verdicts = {0};
    fm_canvas *canvas = allocate(1, sizeof *canvas);
    for (size_t i = 0; i < FACES_PER_THUMBNAIL * pictures->thumbnail_count; i++) {
        drawn_scene scene = scene_with_face(&pictures->thumbnails[i / FACES_PER_THUMBNAIL], random);
        fm_shape shape = scene_rough_shape(&scene, random);
        fm_regressor_fit(regressor, &scene.pyramid, canvas, &shape);
        if (shape_error(&shape, &scene.shape) < LOST_ERROR)
            add_verdict(&verdicts, &scene, &shape, true, canvas);
        scene_release(&scene);
    }
    for (size_t i = 0; i < empty_scenes; i++) {
        drawn_scene scene = scene_without_face(pictures, random);
        fm_detections candidates = {0};
        require(fm_propose_faces(cascade, &scene.pyramid, EVERY_SIDE, &candidates));
        for (size_t k = 0; k < candidates.count; k++) {
            fm_regressor_fit(regressor, &scene.pyramid, canvas, &candidates.items[k].shape);
            add_verdict(&verdicts, &scene, &candidates.items[k].shape, false, canvas);
        }
        free(candidates.items);
        scene_release(&scene);
    }
    free(canvas);
    printf("judge: %zu faces and %zu false candidates\n", verdicts.face_count,
           verdicts.count - verdicts.face_count);
    return verdicts;
}

static void start_network(const judged_set *verdicts, fm_random *random, judge_network *network)
{
    for (size_t i = 0; i < verdicts->count; i++)
        for (int k = 0; k < LENGTH; k++)
            network->mean[k] +=
                (float)verdicts->items[i].descriptor.values[k] / (float)verdicts->count;
    for (int unit = 0; unit < FM_JUDGE_UNITS; unit++) {
        fm_random_normal(random, FIRST_WEIGHT, network->weights[unit], LENGTH);
        network->output_weights[unit] = unit % 2 ? 1 : -1;
    }
}

static void descend(judge_network *network, const judged_shape *verdict, float rate,
                    fm_random *random)
{
    float input[LENGTH];
    for (int first = 0; first < LENGTH; first += FM_DESCRIPTOR_POINT_LENGTH) {
        const float gain = uniform_between(random, 0, 1) < DROPOUT ? 0 : INPUT_GAIN / (1 - DROPOUT);
        for (int k = first; k < first + FM_DESCRIPTOR_POINT_LENGTH; k++)
            input[k] = gain * ((float)verdict->descriptor.values[k] - network->mean[k]);
    }
    float hidden[FM_JUDGE_UNITS];
    float score = network->output_bias;
    for (int unit = 0; unit < FM_JUDGE_UNITS; unit++) {
        float sum = cblas_sdot(LENGTH, network->weights[unit], 1, input, 1) + network->biases[unit];
        hidden[unit] = fmaxf(sum, 0);
        score += network->output_weights[unit] * hidden[unit];
    }
    const float step = rate * ((float)verdict->is_face - 1 / (1 + expf(-score)));
    for (int unit = 0; unit < FM_JUDGE_UNITS; unit++) {
        if (hidden[unit] > 0) {
            const float unit_step = step * network->output_weights[unit];
            cblas_saxpy(LENGTH, unit_step, input, 1, network->weights[unit], 1);
            network->biases[unit] += unit_step;
        }
    }
    network->output_bias += step;
}

static void fit_network(const judged_set *verdicts, fm_random *random, fm_regressor *regressor)
{
    enum { STEPS_BETWEEN_DECAYS = 256 };
    judge_network *network = allocate(1, sizeof *network);
    start_network(verdicts, random, network);
    const size_t steps = EPOCHS * verdicts->count;
    for (size_t step = 0; step < steps; step++) {
        const float rate = FIRST_RATE * (float)(steps - step) / (float)steps;
        descend(network, &verdicts->items[fm_random_below(random, verdicts->count)], rate, random);
        if (step % STEPS_BETWEEN_DECAYS == 0)
            cblas_sscal(FM_JUDGE_UNITS * LENGTH, 1 - STEPS_BETWEEN_DECAYS * rate * DECAY,
                        (float *)network->weights, 1);
    }
    for (int unit = 0; unit < FM_JUDGE_UNITS; unit++) {
        cblas_sscal(LENGTH, INPUT_GAIN, network->weights[unit], 1);
        regressor->judge_units[unit] =
            quantise_unit(network->weights[unit], network->mean, network->biases[unit]);
        regressor->judge_weights[unit] = network->output_weights[unit];
    }
    regressor->judge_bias = network->output_bias;
    free(network);
}

static int descending(const void *first, const void *second)
{
    return (*(const float *)first < *(const float *)second) -
           (*(const float *)first > *(const float *)second);
}

static void set_threshold(const judged_set *verdicts, size_t allowed, fm_regressor *regressor)
{
    float *scores = allocate(verdicts->count, sizeof *scores);
    for (size_t i = 0; i < verdicts->count; i++)
        scores[i] = fm_regressor_judge(regressor, &verdicts->items[i].descriptor);
    float *false_scores = scores + verdicts->face_count;
    const size_t false_count = verdicts->count - verdicts->face_count;
    qsort(false_scores, false_count, sizeof *scores, descending);
    const float threshold = allowed < false_count ? false_scores[allowed] : 0;
    size_t passed = 0;
    for (size_t i = 0; i < verdicts->face_count; i++)
        passed += scores[i] >= threshold;
    printf("judge: log odds of %.2f pass %zu of %zu validation faces\n", threshold, passed,
           verdicts->face_count);
    regressor->judge_bias -= threshold;
    free(scores);
}

void train_judge(const training_corpus *corpus, const fm_cascade *cascade, fm_random *random,
                 fm_regressor *regressor)
{
    const size_t thumbnails = corpus->training.thumbnail_count;
    const fm_cascade relaxed = fm_cascade_relax(cascade);
    fm_cascade lenient = relaxed;
    lenient.stage_count = FM_MIN(cascade->stage_count, LENIENT_STAGES);
    judged_set training = collect(&corpus->training, thumbnails, &lenient, regressor, random);
    fit_network(&training, random, regressor);
    free(training.items);

    const size_t scenes = thumbnails / 2;
    judged_set validation = collect(&corpus->validation, scenes, &relaxed, regressor, random);
    set_threshold(&validation, (size_t)(PASSED_PER_SCENE * (double)scenes), regressor);
    free(validation.items);
}
