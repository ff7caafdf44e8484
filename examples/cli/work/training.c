/*
 * Pictures are decoded and added in batches, both on all threads. A batch ends at a few
 * megapixels, or at one picture a thread if that is more.
 */
#include "work/training.h"

#include "support/pipeline.h"
#include "work/embedding.h"

enum { BATCH_PIXELS = 4000000, BATCH_PICTURES = 256 };

typedef struct {
    session *run;
    const sample_list *samples;
    faceless_rule rule;
    intake *taken;

    fm_image_t **images;
    const char **labels;
    size_t *places;
    fm_status_t *statuses;
    size_t count, pixels;
} batch;

typedef struct {
    outcome result;
    fm_image_t *image;
} decoded;

static void *decode(void *context, size_t index, arena *memory)
{
    const batch *pictures = context;
    decoded *picture = arena_array(memory, 1, sizeof *picture);
    picture->image =
        open_picture(pictures->run, &pictures->samples->items[index], memory, &picture->result);
    return picture;
}

static bool gather(void *context, size_t index, void *result)
{
    batch *pictures = context;
    const decoded *picture = result;
    const sample *item = &pictures->samples->items[index];
    progress_show(NULL, "reading pictures", (double)index / (double)pictures->samples->count);
    if (!picture->image) {
        report_failure(pictures->run, item, picture->result.error);
        return true;
    }
    pictures->images[pictures->count] = picture->image;
    pictures->labels[pictures->count] = item->label;
    pictures->places[pictures->count++] = index;
    pictures->pixels += fm_image_width(picture->image) * fm_image_height(picture->image);
    return pictures->pixels < BATCH_PIXELS;
}

/* A batch gives only its first failure's message, so a picture that failed is tried alone again. */
static void add_alone(batch *pictures, size_t at)
{
    const fm_status_t status = fm_trainer_add_image(pictures->run->trainer, pictures->images[at],
                                                    pictures->labels[at], NULL);
    if (status == FM_OK)
        pictures->taken->numbers[pictures->places[at]] = pictures->taken->added++;
    else
        report_failure(pictures->run, &pictures->samples->items[pictures->places[at]],
                       fm_last_error());
}

static bool add_batch(batch *pictures)
{
    intake *taken = pictures->taken;
    /* No picture gets this status, so one that keeps it shows that the whole call was refused. */
    pictures->statuses[0] = FM_ERROR_CANCELLED;
    const fm_status_t status =
        fm_trainer_add_images(pictures->run->trainer, (const fm_image_t *const *)pictures->images,
                              pictures->labels, pictures->count, pictures->statuses);
    if (status != FM_OK && pictures->statuses[0] == FM_ERROR_CANCELLED)
        return check(status);
    warn_for_library();
    for (size_t i = 0; i < pictures->count; i++)
        if (pictures->statuses[i] == FM_OK)
            taken->numbers[pictures->places[i]] = taken->added++;
    for (size_t i = 0; i < pictures->count; i++) {
        if (pictures->statuses[i] == FM_ERROR_NO_FACE && pictures->rule == FACELESS_IS_COUNTED)
            taken->faceless++;
        else if (pictures->statuses[i] != FM_OK)
            add_alone(pictures, i);
    }
    return true;
}

static bool add_pictures(session *run, const sample_list *samples, faceless_rule rule,
                         intake *taken)
{
    batch pictures = {
        run,
        samples,
        rule,
        taken,
        .images = arena_array(run->memory, BATCH_PICTURES, sizeof(fm_image_t *)),
        .labels = arena_array(run->memory, BATCH_PICTURES, sizeof(char *)),
        .places = arena_array(run->memory, BATCH_PICTURES, sizeof(size_t)),
        .statuses = arena_array(run->memory, BATCH_PICTURES, sizeof(fm_status_t)),
    };
    pipeline plan = {.threads = run->threads,
                     .lead = run->threads,
                     .context = &pictures,
                     .work = decode,
                     .take = gather};
    bool accepted = true;
    progress_start();
    while (accepted && plan.first < samples->count) {
        plan.end = SMALLER(plan.first + BATCH_PICTURES, samples->count);
        plan.first = pipeline_run(&plan);
        accepted = add_batch(&pictures);
        while (pictures.count > 0)
            fm_image_destroy(pictures.images[--pictures.count]);
        pictures.pixels = 0;
    }
    return accepted;
}

static bool add_vectors(session *run, const sample_list *samples, intake *taken)
{
    for (size_t i = 0; i < samples->count; i++) {
        const sample *item = &samples->items[i];
        if (fm_trainer_add_vector(run->trainer, item->vector, item->length, item->label,
                                  &taken->numbers[i]) != FM_OK)
            return FAIL("'%s': %s", item->name, fm_last_error());
        taken->added++;
    }
    return true;
}

bool fill_trainer(session *run, const sample_list *samples, faceless_rule rule, intake *taken)
{
    fm_trainer_destroy(run->trainer);
    TRY(check(fm_trainer_create(run->options, &run->trainer)));
    *taken = (intake){arena_array(run->memory, samples->count, sizeof(size_t))};
    for (size_t i = 0; i < samples->count; i++)
        taken->numbers[i] = LEFT_OUT;
    if (samples->count > 0 && samples->items->vector)
        return add_vectors(run, samples, taken);
    return add_pictures(run, samples, rule, taken);
}

bool add_pairs(session *run, const intake *taken, const sample_pair *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t first = taken->numbers[pairs[i].first];
        const size_t second = taken->numbers[pairs[i].second];
        if (first != LEFT_OUT && second != LEFT_OUT)
            TRY(check(fm_trainer_add_pair(run->trainer, first, second, pairs[i].same)));
    }
    return true;
}

bool train_model(session *run)
{
    fm_model_destroy(run->model);
    progress_start();
    const fm_status_t status = fm_trainer_train(run->trainer, progress_show, NULL, &run->model);
    progress_clear();
    return check(status);
}

bool train_on(session *run, const sample_list *samples)
{
    intake taken;
    return fill_trainer(run, samples, FACELESS_FAILS, &taken) && train_model(run);
}
