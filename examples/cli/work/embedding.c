#include "work/embedding.h"

#include "support/pipeline.h"

#include <string.h>

typedef struct {
    session *run;
    const sample_list *samples;
    face_choice choice;
    bool detects;
    embedded_fn receive;
    void *context;
    bool ended;
} embedding_job;

static bool keep_error(outcome *result, arena *memory, fm_status_t status)
{
    if (status != FM_OK)
        *result = (outcome){status, arena_format(memory, "%s", fm_last_error())};
    return status == FM_OK;
}

bool note(outcome *result, arena *memory, fm_status_t status)
{
    warn_for_library();
    return keep_error(result, memory, status);
}

fm_image_t *open_picture(const session *run, const sample *item, arena *memory, outcome *result)
{
    if (item->unreadable) {
        *result = (outcome){FM_ERROR_IO, "no picture or vector could be read from it"};
        return NULL;
    }
    fm_image_t *image = NULL;
    const fm_status_t status = fm_image_load(item->file, run->options, &image);
    warn_for_file();
    if (keep_error(result, memory, status) && item->points &&
        !note(result, memory, fm_image_set_landmarks(image, item->points, item->point_count))) {
        fm_image_destroy(image);
        return NULL;
    }
    return image;
}

/* The library decides what a close call is, and does so when it enrols. */
static bool check_clearly_largest(const embedding_job *job, const fm_image_t *image, arena *memory,
                                  outcome *result)
{
    fm_gallery_t *trial = NULL;
    const bool clear = note(result, memory, fm_gallery_create(job->run->model, NULL, &trial)) &&
                       note(result, memory, fm_gallery_enroll(trial, image, "anyone", NULL));
    fm_gallery_destroy(trial);
    return clear;
}

static void embed_faces(const embedding_job *job, fm_image_t *image, const fm_faces_t *found,
                        arena *memory, embedded *faces)
{
    const size_t length = fm_model_template_length(job->run->model);
    outcome *result = &faces->result;
    faces->count = job->choice == EVERY_FACE ? fm_faces_count(found) : 1;
    faces->templates = arena_array(memory, faces->count, length * sizeof(float));
    faces->boxes = arena_array(memory, faces->count, BOX_VALUES * sizeof(float));
    bool fine = job->choice != CLEARLY_LARGEST_FACE || fm_faces_count(found) == 1 ||
                check_clearly_largest(job, image, memory, result);
    for (size_t i = 0; fine && i < faces->count; i++) {
        float points[POINT_VALUES];
        fine = note(result, memory,
                    fm_faces_box(found, i, faces->boxes + i * BOX_VALUES, BOX_VALUES)) &&
               note(result, memory, fm_faces_landmarks(found, i, points, POINT_VALUES)) &&
               note(result, memory, fm_image_set_landmarks(image, points, FM_LANDMARK_COUNT)) &&
               note(result, memory,
                    fm_model_embed(job->run->model, image, faces->templates + i * length, length));
    }
}

static void detect_and_embed(const embedding_job *job, fm_image_t *image, arena *memory,
                             embedded *faces)
{
    fm_faces_t *found = NULL;
    if (!note(&faces->result, memory,
              fm_model_detect(job->run->model, image, detect_options(job->run), &found)))
        return;
    if (fm_faces_count(found) > 0 || job->choice == EVERY_FACE)
        embed_faces(job, image, found, memory, faces);
    else
        faces->result = (outcome){
            FM_ERROR_NO_FACE,
            "no face was found; it must be roughly frontal, and as large as detect.min_size"};
    fm_faces_destroy(found);
}

static void *embed_sample(void *context, size_t index, arena *memory)
{
    const embedding_job *job = context;
    const sample *item = &job->samples->items[index];
    const fm_model_t *model = job->run->model;
    const size_t length = fm_model_template_length(model);
    embedded *faces = arena_array(memory, 1, sizeof *faces);
    *faces = (embedded){.count = 1, .templates = arena_array(memory, length, sizeof(float))};
    fm_image_t *image = item->vector ? NULL : open_picture(job->run, item, memory, &faces->result);
    if (item->vector)
        note(
            &faces->result, memory,
            fm_model_embed_vectors(model, item->vector, 1, item->length, faces->templates, length));
    else if (image && job->detects && !item->points)
        detect_and_embed(job, image, memory, faces);
    else if (image)
        note(&faces->result, memory, fm_model_embed(model, image, faces->templates, length));
    fm_image_destroy(image);
    if (faces->result.status != FM_OK)
        faces->count = 0;
    return faces;
}

static bool hand_over(void *context, size_t index, void *result)
{
    embedding_job *job = context;
    const embedded *faces = result;
    const sample *item = &job->samples->items[index];
    if (job->ended)
        return false;
    if (faces->result.status != FM_OK)
        report_failure(job->run, item, faces->result.error);
    job->ended = !job->receive(job->context, item, faces);
    progress_show(NULL, "embedding", (double)(index + 1) / (double)job->samples->count);
    return !job->ended;
}

bool embed_each(session *run, const sample_list *samples, face_choice choice, embedded_fn receive,
                void *context)
{
    const bool takes_photos = strcmp(fm_model_info(run->model, "input"), "photo") == 0;
    if (choice == EVERY_FACE && !takes_photos)
        return FAIL("--all-faces needs a model for whole photos; train one with --set input=photo");
    embedding_job job = {run, samples, choice, takes_photos, receive, context};
    progress_start();
    pipeline_run(&(pipeline){.end = samples->count,
                             .threads = run->threads,
                             .context = &job,
                             .work = embed_sample,
                             .take = hand_over});
    progress_clear();
    return !job.ended;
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

const float **embed_all(session *run, const sample_list *samples, face_choice choice, arena *memory)
{
    const float **templates = arena_array(memory, samples->count, sizeof *templates);
    collection all = {memory, fm_model_template_length(run->model) * sizeof(float), templates};
    embed_each(run, samples, choice, collect, &all);
    return templates;
}

void print_box(const float *box)
{
    printf("%.0f,%.0f,%.0f,%.0f", box[0], box[1], box[2], box[3]);
}
