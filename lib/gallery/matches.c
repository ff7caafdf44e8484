/* Searching a gallery, and the result, which copies all that it tells. */
#include "gallery/gallery.h"
#include "gallery/search.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *label, *source;
    double distance, probability;
} match;

struct fm_matches {
    fm_arena arena;
    match *ranks;
    size_t count;
    double threshold;
    const char *warnings[FM_MAX_WARNINGS];
    fm_faces_t *faces;
};

typedef struct {
    const float *face_template;
    size_t length, top;
    double rate;
    const fm_options_t *options;
} question;

static fm_status_t threshold_of(const fm_store *store, double rate, double *threshold)
{
    return fm_calibration_search_threshold(store->model->calibration, rate, &store->census,
                                           threshold);
}

static fm_status_t copy_result(const fm_ranking *ranking, const fm_calibration *calibration,
                               fm_matches_t *matches)
{
    fm_arena *arena = &matches->arena;
    matches->count = ranking->count;
    matches->ranks = FM_NEW(arena, match, ranking->count);
    for (size_t rank = 0; !arena->failed && rank < ranking->count; rank++) {
        const fm_hit hit = ranking->hits[rank];
        matches->ranks[rank] = (match){fm_arena_string(arena, hit.entry->person->label),
                                       fm_arena_string(arena, hit.entry->source), hit.distance,
                                       fm_calibration_probability(calibration, hit.distance)};
    }
    for (size_t i = 0; fm_last_warning(i); i++)
        matches->warnings[i] = fm_arena_string(arena, fm_last_warning(i));
    return arena->failed ? FM_ERROR_MEMORY : FM_OK;
}

static fm_status_t answer(const fm_store *store, question asked, fm_matches_t *matches)
{
    if (asked.top == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "`top` is 0; a search lists 1 or more people");
    FM_TRY(fm_pipeline_check_template(store->model->pipeline, asked.face_template, asked.length));
    FM_TRY(threshold_of(store, asked.rate, &matches->threshold));
    fm_arena scratch = {0};
    fm_ranking ranking;
    fm_status_t status =
        fm_search(store, asked.face_template, asked.top, asked.options, &scratch, &ranking);
    if (status == FM_OK)
        status = copy_result(&ranking, store->model->calibration, matches);
    fm_arena_free(&scratch);
    return status;
}

static fm_status_t ask(const fm_gallery_t *gallery, question asked, fm_matches_t **matches)
{
    fm_options_warn_untrained(asked.options);
    fm_matches_t *made = fm_alloc(1, sizeof *made);
    fm_status_t status = made ? fm_guard_enter(gallery->guard, FM_READING) : FM_ERROR_MEMORY;
    if (status == FM_OK) {
        status = answer(&gallery->store, asked, made);
        fm_guard_leave(gallery->guard, FM_READING);
    }
    if (status == FM_OK)
        *matches = made;
    else
        fm_matches_destroy(made);
    return status;
}

fm_status_t fm_gallery_match(const fm_gallery_t *gallery, const fm_image_t *image, size_t top,
                             double rate, const fm_options_t *options, fm_matches_t **matches)
{
    FM_ENTER_MAKING(matches);
    FM_REQUIRE(gallery);
    FM_REQUIRE(image);
    float *face_template = fm_alloc(gallery->store.length, sizeof *face_template);
    if (!face_template)
        return FM_ERROR_MEMORY;
    fm_faces_t *faces = NULL;
    fm_status_t status =
        fm_pipeline_embed(gallery->pipeline, image, FM_FACE_ALL, options, face_template, &faces);
    if (status == FM_OK)
        status = ask(gallery, (question){face_template, gallery->store.length, top, rate, options},
                     matches);
    if (status == FM_OK && !isnan(faces->faces->score))
        (*matches)->faces = faces;
    else
        fm_faces_destroy(faces);
    free(face_template);
    return status;
}

fm_status_t fm_gallery_match_template(const fm_gallery_t *gallery, const float *face_template,
                                      size_t length, size_t top, double rate,
                                      const fm_options_t *options, fm_matches_t **matches)
{
    FM_ENTER_MAKING(matches);
    FM_REQUIRE(gallery);
    FM_REQUIRE(face_template);
    return ask(gallery, (question){face_template, length, top, rate, options}, matches);
}

fm_status_t fm_gallery_threshold(const fm_gallery_t *gallery, double rate, double *threshold)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(threshold);
    FM_TRY(fm_guard_enter(gallery->guard, FM_READING));
    const fm_status_t status = threshold_of(&gallery->store, rate, threshold);
    fm_guard_leave(gallery->guard, FM_READING);
    return status;
}

void fm_matches_destroy(fm_matches_t *matches)
{
    if (!matches)
        return;
    fm_faces_destroy(matches->faces);
    fm_arena_free(&matches->arena);
    free(matches);
}

static match at_rank(const fm_matches_t *matches, size_t rank)
{
    return rank < fm_matches_count(matches) ? matches->ranks[rank] : (match){NULL, NULL, NAN, NAN};
}

const char *fm_matches_identity(const fm_matches_t *matches)
{
    const match nearest = at_rank(matches, 0);
    return nearest.distance <= fm_matches_threshold(matches) ? nearest.label : NULL;
}

double fm_matches_threshold(const fm_matches_t *matches)
{
    return matches ? matches->threshold : NAN;
}

size_t fm_matches_count(const fm_matches_t *matches)
{
    return matches ? matches->count : 0;
}

const char *fm_matches_label(const fm_matches_t *matches, size_t rank)
{
    return at_rank(matches, rank).label;
}

const char *fm_matches_source(const fm_matches_t *matches, size_t rank)
{
    return at_rank(matches, rank).source;
}

double fm_matches_distance(const fm_matches_t *matches, size_t rank)
{
    return at_rank(matches, rank).distance;
}

double fm_matches_probability(const fm_matches_t *matches, size_t rank)
{
    return at_rank(matches, rank).probability;
}

const char *fm_matches_warning(const fm_matches_t *matches, size_t index)
{
    return matches && index < FM_MAX_WARNINGS ? matches->warnings[index] : NULL;
}

const fm_faces_t *fm_matches_faces(const fm_matches_t *matches)
{
    return matches ? matches->faces : NULL;
}
