#include "train/thumbnail.h"

#include "core/parallel.h"
#include "image/degrade.h"
#include "image/resample.h"

#include <math.h>
#include <stdlib.h>

/* A thumbnail shows twice the face's box, and is shrunk to at most this side. */
static const float LARGEST_SIDE = 224;

static fm_plane plane_of(const fm_thumbnail *thumbnail)
{
    return (fm_plane){(uint8_t *)thumbnail->pixels, thumbnail->width, thumbnail->height,
                      thumbnail->width};
}

static fm_box surroundings(const fm_faces_t *faces)
{
    if (faces->fills_frame)
        return (fm_box){0, 0, (float)faces->frame.width, (float)faces->frame.height};
    const fm_box box = faces->faces->box;
    const float side = ceilf(2 * box.width);
    return (fm_box){floorf(box.x - box.width / 2), floorf(box.y - box.width / 2), side, side};
}

fm_status_t fm_thumbnail_take(const fm_image_t *image, const fm_faces_t *faces,
                              fm_thumbnail **thumbnail)
{
    const fm_box window = surroundings(faces);
    const float scale = fminf(LARGEST_SIDE / fmaxf(window.width, window.height), 1);
    const int width = (int)fmaxf(roundf(scale * window.width), 1);
    const int height = (int)fmaxf(roundf(scale * window.height), 1);
    fm_thumbnail *made = *thumbnail = fm_alloc(1, sizeof *made + (size_t)width * (size_t)height);
    if (!made)
        return FM_ERROR_MEMORY;
    const fm_shape shape = fm_shape_transform(
        &faces->faces->shape, (fm_similarity){scale, 0, {-scale * window.x, -scale * window.y}});
    fm_box box = fm_pose_box(fm_pose_of_shape(&shape));
    /*
     * A crop's landmarks may be assumed and not found, so their box can be of any size. It must not
     * decide how much work is done.
     */
    box.width = box.height = FM_CLAMP(box.width, 1, (float)FM_MAX(width, height));
    *made = (fm_thumbnail){{box, NAN, shape}, faces->fills_frame, width, height};
    return fm_resize(image->plane, window, plane_of(made));
}

/* The landmarks are found again as under a caller's box, since degradation misleads that too. */
static fm_status_t describe_copy(const fm_degraded_copies *job, size_t copy, fm_arena *scratch,
                                 float *features)
{
    const fm_thumbnail *thumbnail = job->thumbnails[copy % job->thumbnail_count];
    const fm_pipeline *pipeline = job->pipelines[0];
    const fm_image_t image = {.plane = fm_plane_new(scratch, thumbnail->width, thumbnail->height),
                              .full_size = {thumbnail->width, thumbnail->height}};
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    fm_random random = {fm_random_bits(&(fm_random){job->seed + copy})};
    const size_t kind = job->first_kind + (copy + copy / job->thumbnail_count) % job->kind_count;
    FM_TRY(fm_degrade(plane_of(thumbnail), thumbnail->face.box, kind, &random, image.plane));
    const fm_locator *locator = &pipeline->extractor->locator;
    fm_detection face = thumbnail->face;
    if (locator->owns_finder)
        face.shape = fm_shape_in_pose(fm_pose_of_shape(&face.shape));
    FM_TRY(fm_locator_refine(locator, &image, &face.shape));
    fm_faces_t *faces = NULL;
    FM_TRY(fm_faces_new(&image, &face, 1, &faces));
    faces->fills_frame = thumbnail->fills_frame;
    const fm_status_t status = fm_extractor_describe(pipeline->extractor, &image, faces, 0,
                                                     fm_pipeline_request(pipeline), features);
    free(faces);
    return status;
}

static fm_status_t embed_group(const fm_degraded_copies *job, size_t first, fm_arena *scratch)
{
    const size_t count = FM_MIN(job->copy_count - first, FM_SAMPLES_AT_ONCE);
    const size_t views = job->pipelines[0]->views;
    const fm_matrix features =
        fm_matrix_new(scratch, count * views, job->pipelines[0]->feature_length);
    if (scratch->failed)
        return FM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const fm_status_t status =
            describe_copy(job, first + i, scratch, fm_row(features, i * views));
        job->made[first + i] = status == FM_OK;
        if (status != FM_ERROR_NO_FACE)
            FM_TRY(status);
        fm_error_set("%s", "");
    }
    for (size_t p = 0; p < job->pipeline_count; p++)
        FM_TRY(fm_pipeline_project_matrix(job->pipelines[p], features, views,
                                          fm_row(job->templates[p], first)));
    return FM_OK;
}

static fm_status_t work_on_group(void *job, size_t group, size_t worker)
{
    (void)worker;
    fm_arena scratch = {0};
    const fm_status_t status = embed_group(job, group * FM_SAMPLES_AT_ONCE, &scratch);
    fm_arena_free(&scratch);
    return status;
}

fm_status_t fm_degraded_copies_embed(const fm_degraded_copies *job, fm_progress progress)
{
    const size_t groups = (job->copy_count + FM_SAMPLES_AT_ONCE - 1) / FM_SAMPLES_AT_ONCE;
    return fm_parallel_for(groups, job->threads, work_on_group, (void *)job, progress);
}
