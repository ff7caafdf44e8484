#include "work/pictures.h"

#include <math.h>

enum { PICTURES_PER_THREAD = 128 };

/* The samples from `first` up to `end`. */
typedef struct {
    const sample_list *samples;
    size_t first, end;
} chunk;

static bool is_picture(const sample *item)
{
    return !item->vector && !item->unreadable;
}

static int show_chunk_progress(void *user, const char *stage, double fraction)
{
    const chunk *part = user;
    const double done = (double)part->first + fraction * (double)(part->end - part->first);
    return progress_show(NULL, stage, done / (double)part->samples->count);
}

static bool list_pictures(chunk part, fm_pictures_t *pictures)
{
    for (const sample *item = part.samples->items + part.first;
         item < part.samples->items + part.end; item++) {
        if (!is_picture(item))
            continue;
        TRY(check(fm_pictures_add_file(pictures, item->file, item->label)));
        if (item->points)
            TRY(check(fm_pictures_set_landmarks(pictures, fm_pictures_count(pictures) - 1,
                                                item->points, item->point_count)));
    }
    return true;
}

static bool work_on_chunk(chunk part, picture_work work, void *context)
{
    fm_pictures_t *pictures = NULL;
    fm_results_t *results = NULL;
    bool going = check(fm_pictures_create(&pictures)) && list_pictures(part, pictures);
    if (going && fm_pictures_count(pictures) > 0)
        going = check(work.call(context, pictures, show_chunk_progress, &part, &results));
    for (size_t i = part.first, next = 0; going && i < part.end; i++) {
        const sample *item = &part.samples->items[i];
        going =
            work.take(context, item, is_picture(item) ? (outcome){results, next++} : (outcome){0});
    }
    going = going && (!work.finish || work.finish(context));
    if (!work.keeps_results)
        fm_results_destroy(results);
    fm_pictures_destroy(pictures);
    return going;
}

bool work_on_pictures(const session *run, const sample_list *samples, picture_work work,
                      void *context)
{
    progress_start();
    for (chunk part = {samples}; part.end < samples->count; part.first = part.end) {
        part.end = work.in_one_call
                       ? samples->count
                       : SMALLER(part.first + PICTURES_PER_THREAD * run->threads, samples->count);
        TRY(work_on_chunk(part, work, context));
    }
    progress_clear();
    return true;
}

bool succeeded(session *run, const sample *item, outcome result)
{
    if (!result.results) {
        report_failure(run, item, "no picture could be read from it");
        return false;
    }
    const fm_status_t status = fm_results_status(result.results, result.index);
    warn_for_file();
    if (status != FM_OK)
        report_failure(run, item, fm_last_error());
    return status == FM_OK;
}

bool box_of(outcome result, size_t face, float box[BOX_VALUES])
{
    const fm_faces_t *faces = fm_results_faces(result.results, result.index);
    TRY(!isnan(fm_faces_score(faces, face)) && fm_faces_box(faces, face, box, BOX_VALUES) == FM_OK);
    for (size_t i = 0; i < BOX_VALUES; i++)
        box[i] *= (float)fm_results_scale(result.results, result.index);
    return true;
}

void print_box(const float *box)
{
    printf("%.0f,%.0f,%.0f,%.0f", box[0], box[1], box[2], box[3]);
}
