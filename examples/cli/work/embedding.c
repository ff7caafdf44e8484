#include "work/embedding.h"

#include <string.h>

typedef struct {
    session *run;
    fm_face_choice_t choice;
    embedded_fn receive;
    void *context;
} embedding_job;

static fm_status_t embed_pictures(void *context, const fm_pictures_t *pictures,
                                  fm_progress_fn progress, void *user, fm_results_t **results)
{
    const embedding_job *job = context;
    return fm_model_embed_pictures(job->run->model, pictures, job->choice, job->run->options,
                                   progress, user, results);
}

embedded embed_vector(session *run, const sample *item, arena *memory)
{
    const size_t length = fm_model_template_length(run->model);
    embedded row = {1, arena_array(memory, length, sizeof(float))};
    if (fm_model_embed_vectors(run->model, item->vector, 1, item->length, row.templates, length) !=
        FM_OK) {
        report_failure(run, item, fm_last_error());
        row.count = 0;
    }
    return row;
}

static embedded copy_faces(const session *run, outcome result, arena *memory)
{
    const size_t length = fm_model_template_length(run->model);
    const size_t count = fm_faces_count(fm_results_faces(result.results, result.index));
    embedded faces = {count, arena_array(memory, count, length * sizeof(float)),
                      arena_array(memory, count, BOX_VALUES * sizeof(float)),
                      fm_results_faces(result.results, result.index)};
    bool detected = true;
    for (size_t i = 0; i < count; i++) {
        fm_results_template(result.results, result.index, i, faces.templates + i * length, length);
        detected &= box_of(result, i, faces.boxes + i * BOX_VALUES);
    }
    faces.boxes = detected ? faces.boxes : NULL;
    return faces;
}

static bool hand_over(void *context, const sample *item, outcome result)
{
    const embedding_job *job = context;
    arena scratch = {0};
    embedded faces = {0};
    if (item->vector)
        faces = embed_vector(job->run, item, &scratch);
    else if (succeeded(job->run, item, result))
        faces = copy_faces(job->run, result, &scratch);
    const bool going = job->receive(job->context, item, &faces);
    arena_free(&scratch);
    return going;
}

bool embed_each(session *run, const sample_list *samples, fm_face_choice_t choice,
                embedded_fn receive, void *context)
{
    if (choice == FM_FACE_ALL && strcmp(fm_model_info(run->model, "input"), "photo") != 0)
        return FAIL("--all-faces needs a model for whole photos; train one with --set input=photo");
    embedding_job job = {run, choice, receive, context};
    return work_on_pictures(run, samples, (picture_work){embed_pictures, hand_over}, &job);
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
