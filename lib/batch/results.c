#include "batch/results.h"

#include "core/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const fm_pictures_t *pictures;
    const fm_picture_job *job;
    fm_results_t *results;
} gathering;

/* Moves this thread's messages into the result. */
static fm_status_t keep_messages(fm_result *result)
{
    const fm_messages *said = fm_thread_messages();
    if (result->status == FM_OK && said->warning_count == 0)
        return FM_OK;
    size_t size = strlen(said->error) + 1;
    for (size_t i = 0; i < said->warning_count; i++)
        size += strlen(said->warnings[i]) + 1;
    char *next = result->messages = fm_alloc(size, 1);
    if (!next)
        return FM_ERROR_MEMORY;
    next = stpcpy(next, result->status == FM_OK ? "" : said->error);
    for (; result->warning_count < said->warning_count; result->warning_count++)
        next = stpcpy(next + 1, said->warnings[result->warning_count]);
    fm_enter();
    return FM_OK;
}

static void give_warnings(const fm_result *result)
{
    const char *next = result->messages;
    for (size_t i = 0; i < result->warning_count; i++) {
        next += strlen(next) + 1;
        fm_warn("%s", next);
    }
}

static fm_status_t failure_of(const fm_result *result)
{
    return result->status == FM_OK ? FM_OK : FM_FAIL(result->status, "%s", result->messages);
}

static void restore_full_size(fm_faces_t *faces)
{
    for (size_t i = 0; i < faces->count; i++)
        faces->faces[i] = fm_faces_rescaled(faces, i, faces->full_size);
    faces->frame = faces->full_size;
}

static fm_status_t work_on_file(const fm_picture_job *job, const fm_picture *file, size_t index,
                                size_t worker, fm_result *result)
{
    fm_image_t *image = NULL;
    fm_status_t status = fm_picture_decode(file, job->options, &image);
    if (status == FM_OK) {
        image->path = file->path;
        result->scale = (double)FM_MAX(image->plane.width, image->plane.height) /
                        FM_MAX(image->full_size.width, image->full_size.height);
        status =
            fm_error_context(job->work(job->context, index, worker, image, result), file->path);
    }
    if (status == FM_OK && result->faces)
        restore_full_size(result->faces);
    fm_image_destroy(image);
    return status;
}

static fm_status_t work_on_picture(void *context, size_t index, size_t worker)
{
    const gathering *all = context;
    const fm_picture_job *job = all->job;
    const fm_picture *picture = &all->pictures->items[index];
    fm_result *result = &all->results->items[index];
    result->scale = 1;
    result->status = picture->path ? work_on_file(job, picture, index, worker, result)
                                   : job->work(job->context, index, worker, picture->image, result);
    FM_TRY(keep_messages(result));
    return job->catch_up ? job->catch_up(job->context, worker, false) : FM_OK;
}

static fm_status_t finish_worker(void *context, size_t finished, size_t worker)
{
    (void)worker;
    const fm_picture_job *job = ((const gathering *)context)->job;
    return job->catch_up(job->context, finished, true);
}

fm_status_t fm_results_gather(const fm_pictures_t *pictures, const fm_picture_job *job,
                              fm_progress progress, fm_results_t **results)
{
    fm_enter();
    const size_t count = pictures->count;
    gathering all = {pictures, job, fm_alloc(1, sizeof **results + count * sizeof(fm_result))};
    if (!all.results)
        return FM_ERROR_MEMORY;
    all.results->count = count;
    fm_status_t status = fm_parallel_for(count, job->threads, work_on_picture, &all, progress);
    if (status == FM_OK && job->catch_up)
        status = fm_parallel_for(FM_MIN(job->threads, count), job->threads, finish_worker, &all,
                                 FM_NO_PROGRESS);
    if (status == FM_OK)
        status = fm_progress_report(progress, 1);
    if (status == FM_OK)
        *results = all.results;
    else
        fm_results_destroy(all.results);
    return status;
}

fm_status_t fm_results_summarize(fm_status_t gathering_status, const fm_results_t *results,
                                 size_t count, fm_status_t *statuses)
{
    fm_status_t first = gathering_status;
    for (size_t i = 0; i < count; i++) {
        if (statuses)
            statuses[i] = results ? results->items[i].status : gathering_status;
        if (!results)
            continue;
        give_warnings(&results->items[i]);
        if (first == FM_OK)
            first = failure_of(&results->items[i]);
    }
    return first;
}

void fm_results_destroy(fm_results_t *results)
{
    for (size_t i = 0; i < fm_results_count(results); i++) {
        free(results->items[i].messages);
        free(results->items[i].faces);
        free(results->items[i].templates);
    }
    free(results);
}

size_t fm_results_count(const fm_results_t *results)
{
    return results ? results->count : 0;
}

/* Gives a picture's messages again, and returns its status. */
static fm_status_t replay(const fm_results_t *results, size_t index)
{
    if (index >= results->count)
        return FM_FAIL(FM_ERROR_ARGUMENT, "there is no picture %zu among %zu results", index,
                       results->count);
    give_warnings(&results->items[index]);
    return failure_of(&results->items[index]);
}

fm_status_t fm_results_status(const fm_results_t *results, size_t index)
{
    fm_enter();
    FM_REQUIRE(results);
    return replay(results, index);
}

const fm_faces_t *fm_results_faces(const fm_results_t *results, size_t index)
{
    const bool succeeded =
        index < fm_results_count(results) && results->items[index].status == FM_OK;
    return succeeded ? results->items[index].faces : NULL;
}

fm_status_t fm_results_lend(const fm_results_t *results, size_t index, size_t face,
                            const float **face_template)
{
    FM_TRY(replay(results, index));
    const fm_result *result = &results->items[index];
    if (!result->templates)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "these results hold no templates; they come from fm_model_embed_pictures()");
    FM_TRY(fm_faces_check_index(result->faces, face));
    *face_template = result->templates + face * results->template_length;
    return FM_OK;
}

fm_status_t fm_results_template(const fm_results_t *results, size_t index, size_t face,
                                float *face_template, size_t capacity)
{
    fm_enter();
    FM_REQUIRE(results);
    FM_REQUIRE(face_template);
    const float *own = NULL;
    FM_TRY(fm_results_lend(results, index, face, &own));
    FM_TRY(fm_check_capacity(capacity, results->template_length));
    memcpy(face_template, own, results->template_length * sizeof *own);
    return FM_OK;
}

fm_status_t fm_results_sample(const fm_results_t *results, size_t index, size_t *sample)
{
    fm_enter();
    FM_REQUIRE(results);
    FM_REQUIRE(sample);
    FM_TRY(replay(results, index));
    if (!results->items[index].has_sample)
        return FM_FAIL(FM_ERROR_ARGUMENT,
                       "these results hold no samples; they come from fm_trainer_add_pictures()");
    *sample = results->items[index].sample;
    return FM_OK;
}

double fm_results_scale(const fm_results_t *results, size_t index)
{
    return index < fm_results_count(results) ? results->items[index].scale : NAN;
}
