#include "work/embedding.h"

#include <string.h>

typedef struct {
    const sample *item;
    outcome result;
} pending;

typedef struct {
    session *run;
    fm_face_choice_t choice;
    preview_fn preview;
    embedded_fn receive;
    void *context;

    arena batch;
    pending *waiting;
    size_t count;
} embedding_job;

static fm_status_t embed_pictures(void *context, const fm_pictures_t *pictures,
                                  fm_progress_fn progress, void *user, fm_results_t **results)
{
    const embedding_job *job = context;
    return fm_model_embed_pictures(job->run->model, pictures, job->choice, job->run->options,
                                   progress, user, results);
}

static embedded try_vector(const session *run, const sample *item, arena *memory)
{
    const size_t length = fm_model_template_length(run->model);
    float *row = arena_array(memory, length, sizeof(float));
    return (embedded){
        fm_model_embed_vectors(run->model, item->vector, 1, item->length, row, length) == FM_OK,
        row};
}

embedded embed_vector(session *run, const sample *item, arena *memory)
{
    const embedded row = try_vector(run, item, memory);
    if (row.count == 0)
        report_failure(run, item, fm_last_error());
    return row;
}

embedded copy_faces(const session *run, outcome result, arena *memory)
{
    const size_t length = fm_model_template_length(run->model);
    const size_t count = fm_faces_count(fm_results_faces(result.results, result.index));
    embedded faces = {count, arena_array(memory, count, length * sizeof(float)),
                      arena_array(memory, count, BOX_VALUES * sizeof(float)),
                      fm_results_faces(result.results, result.index), result};
    bool detected = true;
    for (size_t i = 0; i < count; i++) {
        fm_results_template(result.results, result.index, i, faces.templates + i * length, length);
        detected &= box_of(result, i, faces.boxes + i * BOX_VALUES);
    }
    faces.boxes = detected ? faces.boxes : NULL;
    return faces;
}

static bool note(void *context, const sample *item, outcome result)
{
    embedding_job *job = context;
    *APPEND(&job->batch, job->waiting, job->count) = (pending){item, result};
    return true;
}

/* Failures are reported in the second pass, so that they keep their place among the results. */
static bool hand_over(void *context)
{
    embedding_job *job = context;
    embedded *faces = arena_array(&job->batch, job->count, sizeof *faces);
    for (size_t i = 0; i < job->count; i++)
        faces[i] = job->waiting[i].item->vector
                       ? try_vector(job->run, job->waiting[i].item, &job->batch)
                       : copy_faces(job->run, job->waiting[i].result, &job->batch);
    bool going = !job->preview || job->preview(job->context, faces, job->count);
    for (size_t i = 0; going && i < job->count; i++) {
        const sample *item = job->waiting[i].item;
        if (!item->vector)
            succeeded(job->run, item, job->waiting[i].result);
        else if (faces[i].count == 0)
            embed_vector(job->run, item, &job->batch);
        going = job->receive(job->context, item, &faces[i]);
    }
    arena_free(&job->batch);
    job->waiting = NULL;
    job->count = 0;
    return going;
}

bool embed_in_batches(session *run, const sample_list *samples, fm_face_choice_t choice,
                      preview_fn preview, embedded_fn receive, void *context)
{
    if (choice == FM_FACE_ALL && strcmp(fm_model_info(run->model, "input"), "photo") != 0)
        return FAIL("--all-faces needs a model for whole photos; train one on such photos");
    embedding_job job = {run, choice, preview, receive, context};
    return work_on_pictures(run, samples, (picture_work){embed_pictures, note, .finish = hand_over},
                            &job);
}

bool embed_each(session *run, const sample_list *samples, fm_face_choice_t choice,
                embedded_fn receive, void *context)
{
    return embed_in_batches(run, samples, choice, NULL, receive, context);
}

typedef struct {
    arena *memory;
    size_t bytes;
    const float **next;
} collection;

static bool collect(void *context, const sample *item, const embedded *faces)
{
    (void)item;
    collection *all = context;
    *all->next++ =
        faces->count ? memcpy(arena_array(all->memory, all->bytes, 1), faces->templates, all->bytes)
                     : NULL;
    return true;
}

const float **embed_all(session *run, const sample_list *samples, arena *memory)
{
    const float **templates = arena_array(memory, samples->count, sizeof *templates);
    collection all = {memory, fm_model_template_length(run->model) * sizeof(float), templates};
    return embed_each(run, samples, FM_FACE_LARGEST, collect, &all) ? templates : NULL;
}
