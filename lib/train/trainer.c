/* The trainer's handle: it collects samples and pairs. */
#include <facemetric/trainer.h>

#include "batch/results.h"
#include "core/history.h"
#include "core/ignored.h"
#include "core/parallel.h"
#include "core/random.h"
#include "learn/labels.h"
#include "model/assemble.h"
#include "model/base.h"
#include "train/feature_cache.h"
#include "train/framing.h"
#include "train/split.h"
#include "train/teacher.h"
#include "train/train.h"

#include <stdlib.h>
#include <string.h>

/*
 * About this many samples keep a thumbnail: those whose sampling key is less than this number
 * divided by the number of samples. That bound only falls, so the choice does not depend on how the
 * samples were added.
 */
enum { THUMBNAILS = 1024 };

typedef struct {
    fm_cached_sample cached;
    char *label; /* for free(); or NULL */
    bool excluded;
    float sampling_key;      /* from 0 to 1, by the hash of what is kept */
    fm_thumbnail *thumbnail; /* for free(); or NULL */
    float *taught;           /* the teacher's template, for free(); or NULL */
} stored_sample;

static void free_sample(const stored_sample *sample)
{
    free(sample->cached.block);
    free(sample->label);
    free(sample->thumbnail);
    free(sample->taught);
}

static bool keeps_thumbnail(const stored_sample *sample, size_t samples)
{
    return sample->sampling_key * (float)samples < THUMBNAILS;
}

struct fm_trainer {
    fm_options_t *options;
    fm_extractor_t *extractor; /* NULL under input=vector */
    fm_model_t *teacher;       /* or NULL */
    fm_model_t *base;          /* or NULL; unlike the extractor's copy, with any liveness check */
    atomic_bool cancelled;
    fm_history history; /* of the latest training */

    /* The first sample decides these. */
    bool takes_vectors;
    size_t length, views;
    fm_feature_cache cache; /* of pictures */

    stored_sample *samples;
    size_t sample_count, sample_capacity;
    fm_pair *pairs;
    size_t pair_count, pair_capacity;
};

/* The caller destroys `*base`, after a failure too. */
static fm_status_t assemble(fm_options_t *options, fm_model_t **base, fm_extractor_t **extractor)
{
    if (fm_option_choice(options, FM_KEY_INPUT, FM_WHOLE_MODEL) == FM_INPUT_PHOTO)
        FM_TRY(fm_base_open(options, base));
    return *base ? fm_assemble_on_base(options, *base, extractor)
                 : fm_assemble_extractor(options, extractor);
}

/* Heads become photos only to gain a base model. After a failure the trainer is as it was. */
static fm_status_t turn_to_photos(fm_trainer_t *trainer, fm_framing framing)
{
    fm_options_t *options = NULL;
    fm_extractor_t *extractor = NULL;
    fm_model_t *base = NULL;
    fm_status_t status = fm_options_copy(trainer->options, &options);
    if (status == FM_OK)
        status = fm_options_assign(options, "input", "photo");
    if (status == FM_OK)
        status = assemble(options, &base, &extractor);
    const bool turns = status == FM_OK && (framing == FM_FRAMING_WHOLE || extractor->base);
    fm_options_destroy(turns ? trainer->options : options);
    fm_extractor_destroy(turns ? trainer->extractor : extractor);
    fm_model_destroy(turns ? trainer->base : base);
    if (turns) {
        trainer->base = base;
        trainer->options = options;
        trainer->extractor = extractor;
    }
    return status;
}

/* The first pictures settle an empty `input`. */
static fm_status_t look_at(fm_trainer_t *trainer, const fm_pictures_t *pictures)
{
    fm_locator *locator = trainer->extractor ? &trainer->extractor->locator : NULL;
    if (trainer->sample_count > 0 || !locator || locator->input != FM_INPUT_CROP)
        return FM_OK;
    fm_framing framing = FM_FRAMING_TIGHT;
    FM_TRY(fm_judge_framing(locator, pictures, trainer->options, &framing));
    if (fm_option_is_empty(trainer->options, FM_KEY_INPUT))
        return framing == FM_FRAMING_TIGHT ? FM_OK : turn_to_photos(trainer, framing);
    locator->takes_whole_photos = framing == FM_FRAMING_WHOLE;
    return FM_OK;
}

static fm_status_t configure(fm_trainer_t *trainer)
{
    if (trainer->teacher)
        FM_TRY(fm_teacher_settle_options(trainer->teacher, trainer->options));
    else if (fm_option_flag(trainer->options, FM_KEY_DISTILL, FM_WHOLE_MODEL))
        return FM_FAIL(FM_ERROR_ARGUMENT, "distill=true needs a teacher; give the trainer one");
    if (fm_option_choice(trainer->options, FM_KEY_INPUT, FM_WHOLE_MODEL) != FM_INPUT_VECTOR)
        FM_TRY(assemble(trainer->options, &trainer->base, &trainer->extractor));
    return trainer->teacher ? fm_teacher_check_features(trainer->extractor) : FM_OK;
}

static fm_status_t create(const fm_model_t *teacher, const fm_options_t *options,
                          fm_trainer_t **trainer)
{
    FM_TRY(fm_blas_start());
    fm_trainer_t *made = fm_alloc(1, sizeof *made);
    if (!made)
        return FM_ERROR_MEMORY;
    made->teacher = teacher ? fm_model_retain(teacher) : NULL;
    fm_status_t status = teacher && !options ? fm_options_create("isa", &made->options)
                                             : fm_options_copy(options, &made->options);
    if (status == FM_OK)
        status = configure(made);
    if (status == FM_OK)
        *trainer = made;
    else
        fm_trainer_destroy(made);
    return status;
}

fm_status_t fm_trainer_create(const fm_options_t *options, fm_trainer_t **trainer)
{
    FM_ENTER_MAKING(trainer);
    return create(NULL, options, trainer);
}

fm_status_t fm_trainer_create_student(const fm_model_t *teacher, const fm_options_t *options,
                                      fm_trainer_t **trainer)
{
    FM_ENTER_MAKING(trainer);
    FM_REQUIRE(teacher);
    return create(teacher, options, trainer);
}

void fm_trainer_destroy(fm_trainer_t *trainer)
{
    if (!trainer)
        return;
    for (size_t i = 0; i < trainer->sample_count; i++)
        free_sample(&trainer->samples[i]);
    free(trainer->samples);
    free(trainer->pairs);
    fm_extractor_destroy(trainer->extractor);
    fm_model_destroy(trainer->teacher);
    fm_model_destroy(trainer->base);
    fm_history_clear(&trainer->history);
    fm_options_destroy(trainer->options);
    free(trainer);
}

/* Makes space for `count` more samples: vectors of `length` values, or pictures if that is 0. */
static fm_status_t expect(fm_trainer_t *trainer, size_t count, size_t length)
{
    const bool vectors = length > 0;
    if ((trainer->sample_count > 0 && vectors != trainer->takes_vectors) ||
        (vectors ? trainer->teacher != NULL : !trainer->extractor))
        return FM_FAIL(FM_ERROR_ARGUMENT, "this trainer takes %s only",
                       vectors ? "pictures" : "vectors");
    if (trainer->sample_count > 0 && vectors && length != trainer->length)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "the vector has %zu values, and the earlier ones have %zu", length,
                       trainer->length);
    if (count > INT32_MAX - trainer->sample_count)
        return FM_FAIL(FM_ERROR_LIMIT, "a trainer holds at most %d samples", INT32_MAX);

    if (!vectors)
        trainer->cache = fm_feature_cache_new(trainer->extractor, trainer->options);
    trainer->takes_vectors = vectors;
    trainer->views = vectors ? 1 : trainer->cache.views;
    trainer->length = vectors ? length : trainer->extractor->length;
    stored_sample *grown = fm_grow(trainer->samples, &trainer->sample_capacity,
                                   trainer->sample_count + count, sizeof *grown);
    if (!grown)
        return FM_ERROR_MEMORY;
    trainer->samples = grown;
    return FM_OK;
}

static fm_status_t new_sample(const fm_trainer_t *trainer, const char *label, stored_sample *sample)
{
    *sample = (stored_sample){0};
    const size_t label_size = label ? strlen(label) + 1 : 0;
    if (label_size == 1)
        return FM_FAIL(FM_ERROR_ARGUMENT, "the label is empty; give a name, or no label at all");
    if (label_size >
        fm_option_count(trainer->options, FM_KEY_LIMIT_LABEL_BYTES, FM_WHOLE_MODEL) + 1)
        return FM_FAIL(FM_ERROR_LIMIT, "the label has %zu bytes; raise limit.label_bytes",
                       label_size - 1);
    if (!label)
        return FM_OK;
    sample->label = fm_alloc(label_size, 1);
    if (!sample->label)
        return FM_ERROR_MEMORY;
    memcpy(sample->label, label, label_size);
    return FM_OK;
}

typedef struct {
    const fm_trainer_t *trainer;
    const fm_pictures_t *pictures;
    fm_face_query query;
    atomic_size_t samples; /* so far */
} extraction;

static fm_status_t keep_face(extraction *job, const fm_image_t *image, const fm_faces_t *faces,
                             stored_sample *sample)
{
    FM_TRY(fm_feature_cache_add(&job->trainer->cache, image, faces, job->samples, &sample->cached));
    if (job->trainer->teacher)
        FM_TRY(fm_teacher_embed(job->trainer->teacher, image, faces, &sample->taught));
    sample->sampling_key = fm_random_uniform(&(fm_random){sample->cached.hash});
    return keeps_thumbnail(sample, ++job->samples)
               ? fm_thumbnail_take(image, faces, &sample->thumbnail)
               : FM_OK;
}

/* Fills a slot beyond the trainer's samples. */
static fm_status_t extract_sample(void *context, size_t index, size_t worker,
                                  const fm_image_t *image, fm_result *result)
{
    (void)worker, (void)result;
    extraction *job = context;
    const fm_trainer_t *trainer = job->trainer;
    stored_sample *sample = &trainer->samples[trainer->sample_count + index];
    FM_TRY(new_sample(trainer, job->pictures->items[index].label, sample));
    fm_faces_t *faces = NULL;
    fm_status_t status = fm_locator_find(&trainer->extractor->locator, image, job->query, &faces);
    if (status == FM_OK)
        status = keep_face(job, image, faces, sample);
    free(faces);
    return status;
}

static void drop_spare_thumbnails(fm_trainer_t *trainer)
{
    const size_t count = trainer->sample_count;
    for (stored_sample *sample = trainer->samples; sample < trainer->samples + count; sample++) {
        if (!keeps_thumbnail(sample, count)) {
            free(sample->thumbnail);
            sample->thumbnail = NULL;
        }
    }
}

/* The trainer expects these pictures. */
static fm_status_t add_pictures(fm_trainer_t *trainer, const fm_pictures_t *pictures,
                                fm_progress progress, fm_results_t **results)
{
    const fm_options_t *options = trainer->options;
    extraction state = {trainer, pictures,
                        fm_extractor_query(trainer->extractor, FM_FACE_LARGEST, options),
                        trainer->sample_count};
    state.query.central =
        trainer->extractor->locator.input == FM_INPUT_PHOTO &&
        fm_option_choice(options, FM_KEY_DETECT_CHOOSE, FM_WHOLE_MODEL) == FM_CHOOSE_CENTRAL;
    const fm_picture_job job = {
        extract_sample, NULL, &state,
        fm_thread_count(fm_option_count(options, FM_KEY_THREADS, FM_WHOLE_MODEL)), options};
    stored_sample *slots = trainer->samples + trainer->sample_count;
    memset(slots, 0, pictures->count * sizeof *slots);
    const fm_status_t status = fm_results_gather(pictures, &job, progress, results);
    for (size_t i = 0; i < pictures->count; i++) {
        fm_result *result = status == FM_OK ? &(*results)->items[i] : NULL;
        if (result && result->status == FM_OK) {
            result->has_sample = true;
            result->sample = trainer->sample_count;
            trainer->samples[trainer->sample_count++] = slots[i];
        } else {
            free_sample(&slots[i]);
        }
    }
    if (trainer->sample_count / THUMBNAILS > (size_t)(slots - trainer->samples) / THUMBNAILS)
        drop_spare_thumbnails(trainer);
    return status;
}

fm_status_t fm_trainer_add_pictures(fm_trainer_t *trainer, const fm_pictures_t *pictures,
                                    fm_progress_fn progress, void *user, fm_results_t **results)
{
    FM_ENTER_MAKING(results);
    FM_REQUIRE(trainer);
    FM_REQUIRE(pictures);
    FM_TRY(look_at(trainer, pictures));
    FM_TRY(expect(trainer, pictures->count, 0));
    fm_listener listener = {progress, user};
    return add_pictures(trainer, pictures, (fm_progress){&listener, "reading pictures", 0, 1},
                        results);
}

static fm_status_t add_images(fm_trainer_t *trainer, const fm_image_t *const *images,
                              const char *const *labels, size_t count, fm_status_t *statuses)
{
    fm_arena scratch = {0};
    fm_pictures_t pictures;
    fm_results_t *results = NULL;
    fm_status_t status = fm_pictures_borrow(images, labels, count, &scratch, &pictures);
    if (status == FM_OK)
        status = look_at(trainer, &pictures);
    if (status == FM_OK)
        status = expect(trainer, count, 0);
    if (status == FM_OK) {
        status = add_pictures(trainer, &pictures, FM_NO_PROGRESS, &results);
        status = fm_results_summarize(status, results, count, statuses);
    }
    fm_results_destroy(results);
    fm_arena_free(&scratch);
    return status;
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
    stored_sample *added = &trainer->samples[trainer->sample_count];
    FM_TRY(new_sample(trainer, label, added));
    added->cached.block = fm_alloc(length, sizeof *vector);
    if (!added->cached.block) {
        free_sample(added);
        return FM_ERROR_MEMORY;
    }
    added->cached.rows[0] = memcpy(added->cached.block, vector, length * sizeof *vector);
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
    if (same < 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "`same` is %d; give 1 for one person, and 0 for two",
                       same);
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
        rows[row] = trainer->samples[sample].cached.rows[row % views];
    }
    if (trainer->takes_vectors || trainer->sample_count == 0)
        return (fm_table){rows, count, trainer->length};
    return fm_feature_cache_table(&trainer->cache, rows, count * views);
}

static fm_status_t included_samples(const fm_trainer_t *trainer, fm_arena *arena, fm_dataset *data)
{
    const size_t count = trainer->sample_count;
    const char **labels = FM_NEW(arena, const char *, count);
    const void **taught = FM_NEW(arena, const void *, count);
    bool *included = FM_NEW(arena, bool, count);
    if (arena->failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        labels[i] = trainer->samples[i].label;
        taught[i] = trainer->samples[i].taught;
        included[i] = !trainer->samples[i].excluded;
    }
    fm_dataset all = {table_of_samples(trainer, NULL, count, arena), count, trainer->views,
                      .pairs = trainer->pairs, .pair_count = trainer->pair_count};
    if (trainer->teacher)
        all.taught = (fm_table){taught, count, trainer->teacher->pipeline->template_length};
    all.people = fm_number_labels(labels, count, arena, &all.person_count);
    return arena->failed ? FM_ERROR_MEMORY : fm_dataset_subset(&all, included, arena, data);
}

/* For each included sample, its thumbnail or NULL. NULL if the arena fails. */
static const fm_thumbnail **included_thumbnails(const fm_trainer_t *trainer, fm_arena *arena)
{
    const size_t count = trainer->sample_count;
    const fm_thumbnail **thumbnails = FM_NEW(arena, const fm_thumbnail *, count);
    for (size_t i = 0, next = 0; thumbnails && i < count; i++) {
        const stored_sample *sample = &trainer->samples[i];
        if (!sample->excluded)
            thumbnails[next++] = keeps_thumbnail(sample, count) ? sample->thumbnail : NULL;
    }
    return thumbnails;
}

/* The options, as the provenance of this trainer's models gives them. */
static fm_status_t record_options(const fm_trainer_t *trainer, fm_arena *arena, const char **lines)
{
    fm_options_t *options = NULL;
    fm_status_t status = fm_options_copy(trainer->options, &options);
    if (status == FM_OK && trainer->takes_vectors)
        status = fm_options_assign(options, "input", "vector");
    if (status == FM_OK)
        fm_options_warn_of_ignored(options, "train");
    if (status == FM_OK && trainer->takes_vectors)
        status = fm_options_assign(options, "mirror", "false");
    if (status == FM_OK && !(*lines = fm_options_record(options, arena)))
        status = FM_ERROR_MEMORY;
    fm_options_destroy(options);
    return status;
}

/* A model that builds on a base keeps the base's liveness check. */
static fm_status_t train(const fm_trainer_t *trainer, const fm_recipe *recipe,
                         const fm_dataset *data, fm_progress progress, fm_model_t **model)
{
    fm_model_t *made = NULL;
    FM_TRY(fm_train(recipe, data, progress, &made));
    const fm_liveness_check *check =
        recipe->extractor && trainer->base ? trainer->base->liveness : NULL;
    const fm_status_t status =
        check ? fm_liveness_read(check->record, &made->arena, &made->liveness) : FM_OK;
    return fm_model_hand_over(status == FM_OK && check ? fm_model_describe(made) : status, made,
                              model);
}

fm_status_t fm_trainer_train(fm_trainer_t *trainer, fm_progress_fn progress, void *user,
                             fm_model_t **model)
{
    FM_ENTER_MAKING(model);
    FM_REQUIRE(trainer);
    FM_TRY(fm_blas_start());
    trainer->cancelled = false;
    fm_history_clear(&trainer->history);
    fm_listener listener = {progress, user, &trainer->cancelled, &trainer->history};
    fm_arena scratch = {0};
    fm_recipe recipe = {trainer->options, NULL, trainer->takes_vectors ? NULL : trainer->extractor};
    recipe.thumbnails = recipe.extractor ? included_thumbnails(trainer, &scratch) : NULL;
    recipe.teacher = trainer->teacher ? trainer->teacher->pipeline : NULL;
    fm_dataset data;
    fm_status_t status = included_samples(trainer, &scratch, &data);
    if (status == FM_OK)
        status = record_options(trainer, &scratch, &recipe.option_lines);
    const fm_progress whole = {&listener, "training", 0, 1};
    if (status == FM_OK && trainer->teacher)
        status = fm_teacher_find_people(
            trainer->teacher, fm_option_count(trainer->options, FM_KEY_THREADS, FM_WHOLE_MODEL),
            fm_progress_part(whole, 0, 0, NULL), &scratch, &data);
    if (status == FM_OK)
        status = train(trainer, &recipe, &data, whole, model);
    fm_arena_free(&scratch);
    return status;
}

int fm_trainer_kept_base(const fm_trainer_t *trainer, const fm_model_t *model)
{
    const fm_model_t *base = trainer && trainer->extractor ? trainer->extractor->base : NULL;
    return base && model && base->pipeline->fingerprint == model->pipeline->fingerprint;
}

static fm_status_t embed_samples(const fm_trainer_t *trainer, const fm_model_t *model,
                                 const size_t *samples, size_t count, fm_arena *scratch,
                                 float *templates)
{
    const fm_table features = table_of_samples(trainer, samples, count, scratch);
    if (!features.rows)
        return FM_ERROR_MEMORY;
    const fm_pipeline *pipeline = model->pipeline;
    const fm_extractor_t *own = trainer->takes_vectors ? NULL : trainer->extractor;
    if (own && fm_trainer_kept_base(trainer, model)) {
        for (size_t i = 0; i < count; i++)
            fm_table_read(&features, i * trainer->views, own->embedding,
                          templates + i * own->embedding.length);
        return FM_OK;
    }
    const bool same_features = own ? pipeline->extractor && pipeline->views == trainer->views &&
                                         fm_extractors_agree(pipeline->extractor, own)
                                   : pipeline->feature_length == trainer->length;
    if (!same_features)
        return FM_FAIL(FM_ERROR_CONFLICT, "the model is not one that this trainer made");
    return fm_pipeline_project(pipeline, &features, trainer->views, FM_NO_PROGRESS, templates);
}

fm_status_t fm_trainer_embed(const fm_trainer_t *trainer, const fm_model_t *model,
                             const size_t *samples, size_t count, float *templates, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(trainer);
    FM_REQUIRE(model);
    if (count == 0)
        return FM_OK;
    FM_REQUIRE(templates);
    FM_TRY(check_samples(trainer, samples, count));
    FM_TRY(fm_check_capacity(capacity, fm_product(count, model->pipeline->template_length)));

    fm_arena scratch = {0};
    const fm_status_t status = embed_samples(trainer, model, samples, count, &scratch, templates);
    fm_arena_free(&scratch);
    return status;
}

size_t fm_trainer_epoch_count(const fm_trainer_t *trainer)
{
    return trainer ? trainer->history.count : 0;
}

fm_status_t fm_trainer_epoch(const fm_trainer_t *trainer, size_t index, const char **run,
                             size_t *number, double *loss, double *score)
{
    fm_enter();
    FM_REQUIRE(trainer);
    if (index >= trainer->history.count)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there is no epoch %zu; the training has had %zu", index,
                       trainer->history.count);
    const fm_epoch *epoch = &trainer->history.epochs[index];
    if (run)
        *run = epoch->run;
    if (number)
        *number = epoch->number;
    if (loss)
        *loss = epoch->loss;
    if (score)
        *score = epoch->score;
    return FM_OK;
}

void fm_trainer_cancel(fm_trainer_t *trainer)
{
    if (trainer)
        trainer->cancelled = true;
}
