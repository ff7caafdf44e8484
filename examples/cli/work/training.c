#include "work/training.h"

#include "work/default_model.h"
#include "work/pictures.h"

#include <string.h>

typedef struct {
    session *run;
    const sample_list *samples;
    faceless_rule rule;
    intake *taken;
} adding_job;

static fm_status_t add_pictures(void *context, const fm_pictures_t *pictures,
                                fm_progress_fn progress, void *user, fm_results_t **results)
{
    const adding_job *job = context;
    return fm_trainer_add_pictures(job->run->trainer, pictures, progress, user, results);
}

static bool note_sample(void *context, const sample *item, outcome result)
{
    const adding_job *job = context;
    const fm_status_t status = fm_results_sample(result.results, result.index,
                                                 &job->taken->numbers[item - job->samples->items]);
    if (status != FM_ERROR_NO_FACE || job->rule == FACELESS_FAILS)
        succeeded(job->run, item, result);
    return true;
}

static bool add_vectors(session *run, const sample_list *samples, intake *taken)
{
    for (size_t i = 0; i < samples->count; i++) {
        const sample *item = &samples->items[i];
        if (fm_trainer_add_vector(run->trainer, item->vector, item->length, item->label,
                                  &taken->numbers[i]) != FM_OK)
            return FAIL("'%s': %s", item->name, fm_last_error());
    }
    return true;
}

static bool offer_default_model(session *run)
{
    const char *fetched = default_model(run->memory), *value = NULL;
    TRY(check(fm_options_get(run->options, "base.default", &value)));
    return !fetched || strcmp(value, "builtin") != 0 ||
           check(fm_options_set(run->options, "base.default", fetched));
}

bool fill_trainer(session *run, const sample_list *samples, faceless_rule rule, intake *taken)
{
    fm_trainer_destroy(run->trainer);
    run->trainer = NULL;
    TRY(offer_default_model(run));
    if (given(run, FLAG_TEACHER))
        TRY(load_model(run) &&
            check(fm_trainer_create_student(run->model, run->options, &run->trainer)));
    else
        TRY(check(fm_trainer_create(run->options, &run->trainer)));
    *taken = (intake){arena_array(run->memory, samples->count, sizeof(size_t))};
    for (size_t i = 0; i < samples->count; i++)
        taken->numbers[i] = LEFT_OUT;
    if (samples->count > 0 && samples->items->vector)
        return add_vectors(run, samples, taken);
    adding_job job = {run, samples, rule, taken};
    return work_on_pictures(run, samples, (picture_work){add_pictures, note_sample}, &job);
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

const epoch *read_epochs(const session *run, size_t *count)
{
    *count = fm_trainer_epoch_count(run->trainer);
    epoch *epochs = arena_array(run->memory, *count, sizeof *epochs);
    for (size_t i = 0; i < *count; i++)
        fm_trainer_epoch(run->trainer, i, &epochs[i].run, &epochs[i].number, &epochs[i].loss,
                         &epochs[i].score);
    return epochs;
}
