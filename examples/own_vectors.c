/* Learns a metric on the caller's own vectors, such as a neural network's templates.
 *
 * The vectors here are made up: some values tell who it is, and some, far larger, tell of pose and
 * light. The plain distance drowns in the latter. The error rates are those of unseen people.
 */
#include <facemetric/facemetric.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 32, IDENTITY_VALUES = 24, PEOPLE = 100, VECTORS_EACH = 6, PAIRS = 1000 };

static const float NOISE = 0.3F;
static const float NUISANCE = 5.0F;

/* Uniform from -1 to 1, from a fixed seed. */
static float random_value(void)
{
    static unsigned short state[3] = {1, 2, 3};
    return (float)(2 * erand48(state) - 1);
}

static void invent_person(float *person)
{
    for (size_t i = 0; i < LENGTH; i++)
        person[i] = i < IDENTITY_VALUES ? random_value() : 0;
}

static void observe(const float *person, float *vector)
{
    for (size_t i = 0; i < LENGTH; i++)
        vector[i] = person[i] + (i < IDENTITY_VALUES ? NOISE : NUISANCE) * random_value();
}

static fm_status_t train(fm_model_t **model)
{
    fm_trainer_t *trainer = NULL;
    fm_status_t status = fm_trainer_create(NULL, &trainer);
    for (int number = 0; status == FM_OK && number < PEOPLE; number++) {
        char label[sizeof "person -2147483648"];
        snprintf(label, sizeof label, "person %d", number);
        float person[LENGTH];
        invent_person(person);
        for (int i = 0; status == FM_OK && i < VECTORS_EACH; i++) {
            float vector[LENGTH];
            observe(person, vector);
            status = fm_trainer_add_vector(trainer, vector, LENGTH, label, NULL);
        }
    }
    if (status == FM_OK)
        status = fm_trainer_train(trainer, NULL, NULL, model);
    fm_trainer_destroy(trainer);
    return status;
}

/* Writes two vectors, one after the other, of one new person or of two. */
static void invent_pair(int same, float *pair)
{
    float person[LENGTH];
    invent_person(person);
    observe(person, pair);
    if (!same)
        invent_person(person);
    observe(person, pair + LENGTH);
}

static double plain_distance(const float *pair)
{
    double sum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        sum += (pair[i] - pair[LENGTH + i]) * (pair[i] - pair[LENGTH + i]);
    return sum;
}

static fm_status_t print_error_rate(const char *name, const double *distances, const uint8_t *same)
{
    fm_roc_t *roc = NULL;
    const fm_status_t status = fm_roc_create(distances, same, PAIRS, &roc);
    if (status == FM_OK)
        printf("%s distance: equal error rate %.1f%%\n", name, 100 * fm_roc_eer(roc));
    fm_roc_destroy(roc);
    return status;
}

static fm_status_t evaluate(const fm_model_t *model)
{
    const size_t length = fm_model_template_length(model);
    float *templates = calloc(2 * length, sizeof *templates); /* The library refuses a NULL. */
    double plain[PAIRS];
    double learned[PAIRS];
    uint8_t same[PAIRS];
    fm_status_t status = FM_OK;
    for (size_t i = 0; status == FM_OK && i < PAIRS; i++) {
        float pair[2 * LENGTH];
        same[i] = i % 2;
        invent_pair(same[i], pair);
        plain[i] = plain_distance(pair);
        status = fm_model_embed_vectors(model, pair, 2, LENGTH, templates, 2 * length);
        if (status == FM_OK)
            status = fm_model_compare(model, templates, templates + length, length, &learned[i]);
    }
    free(templates);
    if (status == FM_OK)
        status = print_error_rate("plain", plain, same);
    if (status == FM_OK)
        status = print_error_rate("learned", learned, same);
    return status;
}

int main(void)
{
    fm_model_t *model = NULL;
    fm_status_t status = train(&model);
    if (status == FM_OK)
        status = evaluate(model);
    if (status != FM_OK)
        fprintf(stderr, "%s\n", fm_last_error());
    fm_model_destroy(model);
    return status == FM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
