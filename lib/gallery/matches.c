/* Searching a gallery, and the result, which copies all that it tells. */
#include "gallery/gallery.h"
#include "gallery/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *label, *source;
    fm_verdict_t verdict;
} match;

struct fm_matches {
    fm_arena arena;
    match *ranks;
    size_t count;
    double threshold; /* the calibration's */
    const char *warnings[FM_MAX_WARNINGS];
    fm_faces_t *faces;
};

typedef struct {
    const float *templates;
    size_t count, length, top;
    double rate;
    const fm_options_t *options;
} question;

static fm_status_t threshold_of(const fm_gallery_t *gallery, double rate, double *threshold)
{
    const fm_store *store = &gallery->store;
    return fm_calibration_search_threshold(store->model->calibration, rate, &store->census,
                                           gallery->memo, threshold);
}

static fm_status_t copy_result(const fm_store *store, const float *probe, const fm_ranking *ranking,
                               fm_rule_choice rule, fm_matches_t *matches)
{
    fm_arena *arena = &matches->arena;
    const fm_decider decider = fm_model_decider(store->model, rule);
    matches->count = ranking->count;
    matches->ranks = FM_NEW(arena, match, ranking->count);
    for (size_t rank = 0; !arena->failed && rank < ranking->count; rank++) {
        const fm_hit hit = ranking->hits[rank];
        const fm_trial trial = {probe, fm_store_row(store, FM_FORM_FLOATS, hit.entry->row),
                                hit.distance, matches->threshold};
        matches->ranks[rank] =
            (match){fm_arena_string(arena, hit.entry->person->label),
                    fm_arena_string(arena, hit.entry->source),
                    rank == 0 ? fm_judge_nearest(store, probe, hit, matches->threshold, rule)
                              : fm_decide_runner_up(&decider, trial, &matches->ranks->verdict)};
    }
    for (size_t i = 0; fm_last_warning(i); i++)
        matches->warnings[i] = fm_arena_string(arena, fm_last_warning(i));
    return arena->failed ? FM_ERROR_MEMORY : FM_OK;
}

static fm_status_t answer(const fm_store *store, question asked, const float *probe,
                          double threshold, fm_matches_t **matches)
{
    *matches = fm_alloc(1, sizeof **matches);
    if (!*matches)
        return FM_ERROR_MEMORY;
    (*matches)->threshold = threshold;
    const fm_rule_choice rule =
        fm_option_choice(asked.options, FM_KEY_THRESHOLD_RULE, FM_WHOLE_MODEL);
    fm_arena scratch = {0};
    fm_ranking ranking;
    fm_status_t status = fm_search(store, probe, asked.top, asked.options, &scratch, &ranking);
    if (status == FM_OK)
        status = copy_result(store, probe, &ranking, rule, *matches);
    fm_arena_free(&scratch);
    return status;
}

static fm_status_t answer_all(const fm_gallery_t *gallery, question asked, fm_matches_t **matches)
{
    const fm_store *store = &gallery->store;
    if (asked.top == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "`top` is 0; a search lists 1 or more people");
    for (size_t i = 0; i < asked.count; i++)
        FM_TRY(fm_pipeline_check_own(store->model->pipeline, asked.templates + i * asked.length,
                                     asked.length));
    double threshold = NAN;
    FM_TRY(threshold_of(gallery, asked.rate, &threshold));
    for (size_t i = 0; i < asked.count; i++)
        FM_TRY(answer(store, asked, asked.templates + i * asked.length, threshold, &matches[i]));
    return FM_OK;
}

/* The handles start as NULL. */
static fm_status_t ask(const fm_gallery_t *gallery, question asked, fm_matches_t **matches)
{
    fm_options_warn_untrained(asked.options);
    FM_TRY(fm_guard_enter(gallery->guard, FM_READING));
    const fm_status_t status = answer_all(gallery, asked, matches);
    fm_guard_leave(gallery->guard, FM_READING);
    for (size_t i = 0; status != FM_OK && i < asked.count; i++) {
        fm_matches_destroy(matches[i]);
        matches[i] = NULL;
    }
    return status;
}

fm_status_t fm_gallery_match(const fm_gallery_t *gallery, const fm_image_t *image, size_t top,
                             double rate, const fm_options_t *options, fm_matches_t **matches)
{
    FM_ENTER_MAKING(matches);
    FM_REQUIRE(gallery);
    FM_REQUIRE(image);
    fm_probe probe = {0};
    fm_status_t status = fm_gallery_embed(gallery, image, FM_FACE_ALL, options, &probe);
    const size_t length = gallery->pipeline->template_length;
    if (status == FM_OK)
        status =
            ask(gallery, (question){probe.face_template, 1, length, top, rate, options}, matches);
    if (status == FM_OK && !isnan(probe.faces->faces->score))
        (*matches)->faces = probe.faces;
    else
        free(probe.faces);
    free(probe.face_template);
    return status;
}

fm_status_t fm_gallery_match_template(const fm_gallery_t *gallery, const float *face_template,
                                      size_t length, size_t top, double rate,
                                      const fm_options_t *options, fm_matches_t **matches)
{
    FM_ENTER_MAKING(matches);
    FM_REQUIRE(gallery);
    FM_REQUIRE(face_template);
    return ask(gallery, (question){face_template, 1, length, top, rate, options}, matches);
}

/* Where two faces have one name, the farther one's threshold falls below the nearer's distance. */
static void settle_rivals(fm_matches_t *earlier, fm_matches_t *later)
{
    const char *name = fm_matches_identity(earlier), *other = fm_matches_identity(later);
    if (!name || !other || strcmp(name, other) != 0)
        return;
    const double first = fm_matches_distance(earlier, 0), second = fm_matches_distance(later, 0);
    fm_matches_t *loser = second < first ? earlier : later;
    for (match *next = loser->ranks; next < loser->ranks + loser->count; next++) {
        next->verdict.threshold =
            fmin(next->verdict.threshold, nextafter(fmin(first, second), -INFINITY));
        next->verdict.basis |= FM_BASIS_RIVAL;
    }
}

fm_status_t fm_gallery_match_faces(const fm_gallery_t *gallery, const float *templates,
                                   size_t count, size_t length, size_t top, double rate,
                                   const fm_options_t *options, fm_matches_t **matches)
{
    fm_enter();
    for (size_t i = 0; matches && i < count; i++)
        matches[i] = NULL;
    FM_REQUIRE(gallery);
    if (count == 0)
        return FM_OK;
    FM_REQUIRE(templates);
    FM_REQUIRE(matches);
    FM_TRY(ask(gallery, (question){templates, count, length, top, rate, options}, matches));
    for (size_t later = 1; rate != FM_CLOSED_SET && later < count; later++)
        for (size_t earlier = 0; earlier < later; earlier++)
            settle_rivals(matches[earlier], matches[later]);
    return FM_OK;
}

fm_status_t fm_gallery_threshold(const fm_gallery_t *gallery, double rate, double *threshold)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(threshold);
    FM_TRY(fm_guard_enter(gallery->guard, FM_READING));
    const fm_status_t status = threshold_of(gallery, rate, threshold);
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

const fm_verdict_t *fm_matches_verdict(const fm_matches_t *matches, size_t rank)
{
    return rank < fm_matches_count(matches) ? &matches->ranks[rank].verdict : NULL;
}

const char *fm_matches_identity(const fm_matches_t *matches)
{
    return fm_verdict_same(fm_matches_verdict(matches, 0)) ? matches->ranks->label : NULL;
}

double fm_matches_threshold(const fm_matches_t *matches)
{
    if (fm_matches_count(matches) > 0)
        return matches->ranks->verdict.threshold;
    return matches ? matches->threshold : NAN;
}

size_t fm_matches_count(const fm_matches_t *matches)
{
    return matches ? matches->count : 0;
}

const char *fm_matches_label(const fm_matches_t *matches, size_t rank)
{
    return rank < fm_matches_count(matches) ? matches->ranks[rank].label : NULL;
}

const char *fm_matches_source(const fm_matches_t *matches, size_t rank)
{
    return rank < fm_matches_count(matches) ? matches->ranks[rank].source : NULL;
}

double fm_matches_distance(const fm_matches_t *matches, size_t rank)
{
    return fm_verdict_distance(fm_matches_verdict(matches, rank));
}

double fm_matches_probability(const fm_matches_t *matches, size_t rank)
{
    return fm_verdict_probability(fm_matches_verdict(matches, rank));
}

const char *fm_matches_warning(const fm_matches_t *matches, size_t index)
{
    return matches && index < FM_MAX_WARNINGS ? matches->warnings[index] : NULL;
}

const fm_faces_t *fm_matches_faces(const fm_matches_t *matches)
{
    return matches ? matches->faces : NULL;
}
