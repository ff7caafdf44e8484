/* The trainer's handle: it collects samples, and keeps their features. */
#include <facemetric/trainer.h>

#include "core/parallel.h"
#include "learn/labels.h"
#include "model/batch.h"
#include "train/split.h"
#include "train/train.h"

#include <stdlib.h>
#include <string.h>

/* One block for free(): the features of each view, and then the label. */
typedef struct {
    char *bytes;
    const char *label;
    bool excluded;
} kept_sample;

struct fm_trainer {
    fm_options_t *options;
    fm_extractor_t *extractor; /* NULL under input=vector */
    atomic_bool cancelled;

    /* The first sample decides these. */
    bool takes_vectors;
    size_t length, views, row_size;

    kept_sample *samples;
    size_t sample_count, sample_capacity;
    fm_pair *pairs;
    size_t pair_count, pair_capacity;
};

fm_status_t fm_trainer_create(const fm_options_t *options, fm_trainer_t **trainer)
{
    FM_ENTER_MAKING(trainer);
    fm_trainer_t *made = fm_alloc(1, sizeof *made);
    if (!made)
        return FM_ERROR_MEMORY;
    fm_status_t status = fm_options_copy(options, &made->options);
    if (status == FM_OK &&
        fm_option_choice(options, FM_KEY_INPUT, FM_WHOLE_MODEL) != FM_INPUT_VECTOR)
        status = fm_extractor_build(made->options, NULL, options, &made->extractor);
    if (status == FM_OK)
        *trainer = made;
    else
        fm_trainer_destroy(made);
    return status;
}

void fm_trainer_destroy(fm_trainer_t *trainer)
{
    if (!trainer)
        return;
    for (size_t i = 0; i < trainer->sample_count; i++)
        free(trainer->samples[i].bytes);
    free(trainer->samples);
    free(trainer->pairs);
    fm_extractor_destroy(trainer->extractor);
    fm_options_destroy(trainer->options);
    free(trainer);
}

/* Makes room for `count` more samples: vectors of `length` values, or pictures if that is 0. */
static fm_status_t expect(fm_trainer_t *trainer, size_t count, size_t length)
{
    const bool vectors = length > 0;
    if ((trainer->sample_count > 0 && vectors != trainer->takes_vectors) ||
        (!vectors && !trainer->extractor))
        return FM_FAIL(FM_ERROR_ARGUMENT, "this trainer takes %s only",
                       vectors ? "pictures" : "vectors");
    if (trainer->sample_count > 0 && vectors && length != trainer->length)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "the vector has %zu values, and the earlier ones have %zu", length,
                       trainer->length);
    if (count > INT32_MAX - trainer->sample_count)
        return FM_FAIL(FM_ERROR_LIMIT, "a trainer holds at most %d samples", INT32_MAX);

    const bool mirror = !vectors && fm_option_flag(trainer->options, FM_KEY_MIRROR, FM_WHOLE_MODEL);
    trainer->takes_vectors = vectors;
    trainer->views = mirror ? 2 : 1;
    trainer->length = vectors ? length : trainer->extractor->length;
    trainer->row_size = vectors ? length * sizeof(float) : fm_table_packed_size(trainer->length);
    kept_sample *grown = fm_grow(trainer->samples, &trainer->sample_capacity,
                                 trainer->sample_count + count, sizeof *grown);
    if (!grown)
        return FM_ERROR_MEMORY;
    trainer->samples = grown;
    return FM_OK;
}

static fm_status_t new_sample(const fm_trainer_t *trainer, const char *label, kept_sample *sample)
{
    *sample = (kept_sample){0};
    const size_t label_size = label ? strlen(label) + 1 : 0;
    if (label_size == 1)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the label is empty; give a name, or no label at all");
    if (label_size >
        fm_option_count(trainer->options, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL) + 1)
        return FM_FAIL(FM_ERROR_LIMIT, "the label has %zu bytes; raise limit.label_bytes",
                       label_size - 1);
    const size_t features_size = trainer->views * trainer->row_size;
    sample->bytes = fm_alloc(features_size + label_size, 1);
    if (!sample->bytes)
        return FM_ERROR_MEMORY;
    if (label)
        sample->label = memcpy(sample->bytes + features_size, label, label_size);
    return FM_OK;
}

typedef struct {
    const fm_trainer_t *trainer;
    const fm_image_t *const *images;
    const char *const *labels;
    fm_batch_outcome outcome;
} image_batch;

/* Fills a slot beyond the trainer's samples, or leaves it without bytes. */
static fm_status_t extract_sample(void *context, size_t index)
{
    image_batch *batch = context;
    const fm_trainer_t *trainer = batch->trainer;
    kept_sample *sample = &trainer->samples[trainer->sample_count + index];
    float *values = NULL;
    fm_status_t status = new_sample(trainer, batch->labels ? batch->labels[index] : NULL, sample);
    if (status == FM_OK) {
        values = fm_alloc(trainer->views * trainer->length, sizeof *values);
        status = values ? fm_extractor_run(trainer->extractor, batch->images[index], trainer->views,
                                           values, NULL)
                        : FM_ERROR_MEMORY;
    }
    for (size_t view = 0; status == FM_OK && view < trainer->views; view++)
        fm_table_pack(values + view * trainer->length, trainer->length,
                      sample->bytes + view * trainer->row_size);
    if (status != FM_OK) {
        free(sample->bytes);
        sample->bytes = NULL;
    }
    free(values);
    fm_batch_record(&batch->outcome, index, status);
    return FM_OK;
}

static fm_status_t add_images(fm_trainer_t *trainer, const fm_image_t *const *images,
                              const char *const *labels, size_t count, fm_status_t *statuses)
{
    FM_TRY(expect(trainer, count, 0));
    image_batch batch = {trainer, images, labels, FM_BATCH_OUTCOME(statuses)};
    fm_parallel_for(count, fm_option_count(trainer->options, FM_KEY_THREADS, FM_WHOLE_MODEL),
                    extract_sample, &batch, FM_NO_PROGRESS);
    const kept_sample *slots = trainer->samples + trainer->sample_count;
    for (size_t i = 0; i < count; i++)
        if (slots[i].bytes)
            trainer->samples[trainer->sample_count++] = slots[i];
    return fm_batch_finish(&batch.outcome);
}

fm_status_t fm_trainer_add_image(fm_trainer_t *trainer, const fm_image_t *image, const char *label,
                                 size_t *sample)
{
    fm_enter();
    FM_REQUIRE(trainer);
    FM_REQUIRE(image);
    FM_TRY(add_images(trainer, &image, &label, 1, NULL));
    if (sample)
        *sample = trainer->sample_count - 1;
    return FM_OK;
}

fm_status_t fm_trainer_add_images(fm_trainer_t *trainer, const fm_image_t *const *images,
                                  const char *const *labels, size_t count, fm_status_t *statuses)
{
    fm_enter();
    FM_REQUIRE(trainer);
    if (count == 0)
        return FM_OK;
    FM_REQUIRE(images);
    for (size_t i = 0; i < count; i++)
        FM_REQUIRE(images[i]);
    return add_images(trainer, images, labels, count, statuses);
}

fm_status_t fm_trainer_add_vector(fm_trainer_t *trainer, const float *vector, size_t length,
                                  const char *label, size_t *sample)
{
    fm_enter();
    FM_REQUIRE(trainer);
    FM_REQUIRE(vector);
    if (length == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the vector is empty");
    FM_TRY(fm_check_dimensions(trainer->options, length));
    FM_TRY(expect(trainer, 1, length));
    FM_TRY(fm_check_values(vector, length, "vector"));
    kept_sample *added = &trainer->samples[trainer->sample_count];
    FM_TRY(new_sample(trainer, label, added));
    memcpy(added->bytes, vector, trainer->row_size);
    if (sample)
        *sample = trainer->sample_count;
    trainer->sample_count++;
    return FM_OK;
}

static fm_status_t check_samples(const fm_trainer_t *trainer, const size_t *samples, size_t count)
{
    if (count > 0)
        FM_REQUIRE(samples);
    for (size_t i = 0; i < count; i++)
        if (samples[i] >= trainer->sample_count)
            return FM_FAIL(FM_ERROR_ARGUMENT, "there is no sample %zu; the trainer has %zu",
                           samples[i], trainer->sample_count);
    return FM_OK;
}

fm_status_t fm_trainer_add_pair(fm_trainer_t *trainer, size_t first, size_t second, int same)
{
    fm_enter();
    FM_REQUIRE(trainer);
    FM_TRY(check_samples(trainer, (const size_t[]){first, second}, 2));
    if (first == second && !same)
        return FM_FAIL(FM_ERROR_ARGUMENT, "sample %zu cannot differ from itself", first);
    fm_pair *grown =
        fm_grow(trainer->pairs, &trainer->pair_capacity, trainer->pair_count + 1, sizeof *grown);
    if (!grown)
        return FM_ERROR_MEMORY;
    trainer->pairs = grown;
    /* A sample with itself teaches nothing, and its distance of 0 would skew the calibration. */
    if (first != second)
        grown[trainer->pair_count++] = (fm_pair){first, second, same != 0};
    return FM_OK;
}

fm_status_t fm_trainer_exclude(fm_trainer_t *trainer, const size_t *samples, size_t count)
{
    fm_enter();
    FM_REQUIRE(trainer);
    FM_TRY(check_samples(trainer, samples, count));
    for (size_t i = 0; i < trainer->sample_count; i++)
        trainer->samples[i].excluded = false;
    for (size_t i = 0; i < count; i++)
        trainer->samples[samples[i]].excluded = true;
    return FM_OK;
}

/* The rows of the samples listed or, for NULL, of the first ones. NULL if the arena fails. */
static fm_table table_of_samples(const fm_trainer_t *trainer, const size_t *samples, size_t count,
                                 fm_arena *arena)
{
    const size_t views = trainer->views;
    const void **rows = FM_NEW_MATRIX(arena, const void *, count, views);
    for (size_t row = 0; rows && row < count * views; row++) {
        const size_t sample = samples ? samples[row / views] : row / views;
        rows[row] = trainer->samples[sample].bytes + row % views * trainer->row_size;
    }
    return (fm_table){rows, count * views, trainer->length, !trainer->takes_vectors};
}

static fm_status_t included_samples(const fm_trainer_t *trainer, fm_arena *arena, fm_dataset *data)
{
    const size_t count = trainer->sample_count;
    const char **labels = FM_NEW(arena, const char *, count);
    bool *included = FM_NEW(arena, bool, count);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        labels[i] = trainer->samples[i].label;
        included[i] = !trainer->samples[i].excluded;
    }
    fm_dataset all = {table_of_samples(trainer, NULL, count, arena), count, trainer->views,
                      .pairs = trainer->pairs, .pair_count = trainer->pair_count};
    all.people = fm_number_labels(labels, count, arena, &all.person_count);
    return arena->failed ? FM_ERROR_MEMORY : fm_dataset_subset(&all, included, arena, data);
}

/* The options as a model of this trainer stores them. */
static fm_status_t resolve_options(const fm_trainer_t *trainer, fm_arena *arena, const char **lines)
{
    fm_options_t *options = NULL;
    fm_status_t status = fm_options_copy(trainer->options, &options);
    if (status == FM_OK && trainer->takes_vectors)
        status = fm_options_assign(options, "input", "vector");
    if (status == FM_OK && trainer->takes_vectors)
        status = fm_options_assign(options, "mirror", "false");
    if (status == FM_OK && !(*lines = fm_options_resolve(options, arena)))
        status = FM_ERROR_MEMORY;
    fm_options_destroy(options);
    return status;
}

fm_status_t fm_trainer_train(fm_trainer_t *trainer, fm_progress_fn progress, void *user,
                             fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(trainer);
    trainer->cancelled = false;
    fm_listener listener = {progress, user, &trainer->cancelled};
    fm_arena scratch = {0};
    fm_recipe recipe = {trainer->options, NULL, !trainer->takes_vectors};
    fm_dataset data;
    fm_status_t status = included_samples(trainer, &scratch, &data);
    if (status == FM_OK)
        status = resolve_options(trainer, &scratch, &recipe.option_lines);
    if (status == FM_OK)
        status = fm_train(&recipe, &data, (fm_progress){&listener, "training", 0, 1}, model);
    fm_arena_free(&scratch);
    return status;
}

static fm_status_t embed_samples(const fm_trainer_t *trainer, const fm_model_t *model,
                                 const size_t *samples, size_t count, fm_arena *scratch,
                                 float *embeddings)
{
    const char *lines = NULL;
    FM_TRY(resolve_options(trainer, scratch, &lines));
    if (model->feature_length != trainer->length || strcmp(model->option_lines, lines) != 0)
        return FM_FAIL(FM_ERROR_CONFLICT, "the model is not one that this trainer made");
    const fm_table features = table_of_samples(trainer, samples, count, scratch);
    if (!features.rows)
        return FM_ERROR_MEMORY;
    return fm_model_project(model, &features, trainer->views, FM_NO_PROGRESS, embeddings);
}

fm_status_t fm_trainer_embed(const fm_trainer_t *trainer, const fm_model_t *model,
                             const size_t *samples, size_t count, float *embeddings,
                             size_t capacity)
{
    fm_enter();
    FM_REQUIRE(trainer);
    FM_REQUIRE(model);
    if (count == 0)
        return FM_OK;
    FM_REQUIRE(embeddings);
    FM_TRY(check_samples(trainer, samples, count));
    FM_TRY(fm_check_capacity(capacity, fm_product(count, model->template_length)));

    fm_arena scratch = {0};
    const fm_status_t status = embed_samples(trainer, model, samples, count, &scratch, embeddings);
    fm_arena_free(&scratch);
    return status;
}

void fm_trainer_cancel(fm_trainer_t *trainer)
{
    if (trainer)
        trainer->cancelled = true;
}
