/*
 * A network that is fed wrongly still gives numbers, and a calibration would make them look sound.
 * Two medians show the fault without any names:
 *
 *     spread  the squared distance between strangers, over that between unrelated directions. It is
 *             near 1 for ArcFace, 0.15 for dlib's network, and under 0.005 for either if its input
 *             is scaled twice.
 *     drift   the distance from a face to a shifted copy of itself, over that between strangers. It
 *             is about 0.05 for both.
 */
#include "train/check_network.h"

#include "batch/results.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "kernels/dense.h"

#include <string.h>

enum { MOST_FACES = 32, FEWEST_PAIRS = 6 };

static const float SHIFT = 0.03F; /* of the face's width, along both axes */
static const float LEAST_SPREAD = 0.02F, MOST_DRIFT = 0.5F;

/* A network that was trained with the cosine spreads strangers far more than that. */
static const float LEAST_UNIT_SPREAD = 0.125F;

typedef struct {
    const fm_pipeline *pipeline;
    fm_face_query query;
} trial;

/* The result gets two templates: the face's, and its shifted copy's. */
static fm_status_t embed_twice(void *context, size_t index, size_t worker, const fm_image_t *image,
                               fm_result *result)
{
    (void)index;
    (void)worker;
    const trial *job = context;
    const size_t length = job->pipeline->template_length;
    FM_TRY(fm_locator_find(&job->pipeline->extractor->locator, image, job->query, &result->faces));
    result->templates = fm_alloc(2 * length, sizeof(float));
    if (!result->templates)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_pipeline_embed_face(job->pipeline, image, result->faces, 0, result->templates));
    fm_detection *face = result->faces->faces;
    const float shift = SHIFT * face->box.width;
    face->shape = fm_shape_transform(&face->shape, (fm_similarity){1, 0, {shift, shift}});
    return fm_pipeline_embed_face(job->pipeline, image, result->faces, 0,
                                  result->templates + length);
}

static bool are_strangers(const char *first, const char *second)
{
    return !first || !second || strcmp(first, second) != 0;
}

static fm_status_t judge(const fm_pipeline *pipeline, const fm_pictures_t *pictures,
                         const fm_results_t *results)
{
    const size_t length = pipeline->template_length;
    float apart[MOST_FACES * MOST_FACES / 2], drifts[MOST_FACES], norms[MOST_FACES];
    size_t faces = 0, pairs = 0;
    for (size_t i = 0; i < results->count; i++) {
        const float *own = results->items[i].templates;
        if (results->items[i].status != FM_OK)
            continue;
        norms[faces] = fm_dense()->dot(own, own, length);
        drifts[faces++] = fm_pipeline_distance(pipeline, own, own + length);
        for (size_t k = 0; k < i; k++)
            if (results->items[k].status == FM_OK &&
                are_strangers(pictures->items[i].label, pictures->items[k].label))
                apart[pairs++] = fm_pipeline_distance(pipeline, own, results->items[k].templates);
    }
    if (pairs < FEWEST_PAIRS)
        return FM_OK;
    const fm_front_end *network = pipeline->extractor->network;
    const float strangers = fm_quantile(apart, pairs, 0.5);
    const float spread = strangers / (2 * fm_quantile(norms, faces, 0.5));
    if (spread < (network->has_unit_length ? LEAST_UNIT_SPREAD : LEAST_SPREAD))
        return FM_FAIL(FM_ERROR_DATA,
                       "the network gives nearly the same template for everybody, as it is fed now "
                       "(%s). Most likely its pixels are scaled twice, or not at all: set "
                       "network.family, or network.mean and network.scale, as its publisher says",
                       network->summary);
    if (fm_quantile(drifts, faces, 0.5) > MOST_DRIFT * strangers)
        return FM_FAIL(FM_ERROR_DATA,
                       "to this network a face is unlike a shifted copy of itself, as it is fed "
                       "now (%s). Most likely it is no face recogniser, or needs another crop: set "
                       "network.family, or network.size and network.points, as its publisher says",
                       network->summary);
    return FM_OK;
}

fm_status_t fm_check_network(const fm_model_t *model, const fm_pictures_t *pictures,
                             const fm_options_t *options)
{
    const fm_pipeline *pipeline = model->pipeline;
    if (model->decider.calibration || !pipeline->extractor->network ||
        pipeline->provenance.samples > 0)
        return FM_OK;
    fm_picture items[MOST_FACES];
    const fm_pictures_t some = {.items = items, .count = FM_MIN(pictures->count, MOST_FACES)};
    for (size_t i = 0; i < some.count; i++)
        items[i] = pictures->items[i * pictures->count / some.count];
    trial job = {pipeline, fm_extractor_query(pipeline->extractor, FM_FACE_LARGEST, options)};
    const fm_picture_job work = {
        embed_twice, NULL, &job,
        fm_thread_count(fm_option_count(options, FM_KEY_THREADS, FM_WHOLE_MODEL)), options};
    fm_results_t *results = NULL;
    fm_status_t status = fm_results_gather(&some, &work, FM_NO_PROGRESS, &results);
    if (status == FM_OK)
        status = judge(pipeline, &some, results);
    fm_results_destroy(results);
    return status;
}
