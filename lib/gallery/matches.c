/* A search, and its result, which copies all that it tells. */
#include "gallery/matches.h"

#include "core/text.h"
#include "gallery/search/search.h"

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
    double threshold;     /* for a result that lists nobody */
    const char *metadata; /* of the nearest person */
    const char *warnings[FM_MAX_WARNINGS];
    fm_faces_t *faces;
};

static fm_status_t copy_result(const fm_contents *contents, const fm_question *asked,
                               fm_trial trial, fm_ranking *ranking, fm_matches_t *matches)
{
    fm_arena *arena = &matches->arena;
    const fm_decider decider = fm_model_decider(contents->model, asked->options);
    const bool adapts =
        fm_option_choice(asked->options, FM_KEY_THRESHOLD_RULE, FM_WHOLE_MODEL) == FM_RULE_ADAPTIVE;
    matches->threshold = trial.thresholds.cautious;
    matches->count = ranking->count;
    matches->ranks = FM_NEW(arena, match, ranking->count);
    for (size_t rank = 0; !arena->failed && rank < ranking->count; rank++) {
        const fm_hit hit = ranking->hits[rank];
        const fm_person *person = hit.entry->person;
        FM_TRY(fm_trial_at(contents, ranking, rank, &trial));
        if (rank == 0 && person->metadata)
            matches->metadata = fm_arena_string(arena, person->metadata);
        matches->ranks[rank] = (match){
            fm_arena_string(arena, person->label), fm_arena_string(arena, hit.entry->source),
            rank > 0 ? fm_decide_runner_up(&decider, trial, &matches->ranks->verdict)
            : adapts ? fm_judge_nearest(contents, trial, person)
                     : fm_decide_pair(&decider, trial)};
    }
    for (size_t i = 0; fm_last_warning(i); i++)
        matches->warnings[i] = fm_arena_string(arena, fm_last_warning(i));
    return arena->failed ? FM_ERROR_MEMORY : FM_OK;
}

static fm_status_t answer(const fm_contents *contents, const fm_question *asked, size_t first,
                          fm_thresholds thresholds, fm_arena *scratch, fm_matches_t **matches)
{
    const fm_matrix probes =
        fm_matrix_view((float *)asked->templates + first * asked->length,
                       FM_MIN(asked->count - first, FM_SWEEP_PROBES), asked->length);
    fm_ranking *rankings = FM_NEW(scratch, fm_ranking, probes.rows);
    if (!rankings)
        return FM_ERROR_MEMORY;
    FM_TRY(fm_search(contents, probes, asked->top, asked->options, scratch, rankings));
    for (size_t i = 0; i < probes.rows; i++) {
        fm_matches_t *made = matches[first + i] = fm_alloc(1, sizeof *made);
        if (!made)
            return FM_ERROR_MEMORY;
        const fm_trial trial = {fm_row(probes, i), .thresholds = thresholds,
                                .scatter = asked->scatter};
        FM_TRY(copy_result(contents, asked, trial, &rankings[i], made));
    }
    return FM_OK;
}

static fm_status_t answer_all(const fm_gallery_t *gallery, const fm_question *asked,
                              fm_matches_t **matches)
{
    const fm_contents *contents = &gallery->contents;
    const fm_decider decider = fm_model_decider(contents->model, asked->options);
    fm_thresholds thresholds;
    fm_status_t status = fm_search_thresholds(
        &decider, asked->rate, asked->factor > 0 ? asked->factor : 1,
        (fm_search_size){&contents->census, fm_gallery_mutable(gallery)->memos}, &thresholds);
    for (size_t first = 0; status == FM_OK && first < asked->count; first += FM_SWEEP_PROBES) {
        fm_arena scratch = {0};
        status = answer(contents, asked, first, thresholds, &scratch, matches);
        fm_arena_free(&scratch);
    }
    return status;
}

fm_status_t fm_gallery_ask(const fm_gallery_t *gallery, fm_question asked, fm_matches_t **matches)
{
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_SEARCH));
    const fm_status_t status = answer_all(gallery, &asked, matches);
    fm_gallery_stop_reading(gallery);
    for (size_t i = 0; status != FM_OK && i < asked.count; i++) {
        fm_matches_destroy(matches[i]);
        matches[i] = NULL;
    }
    return status;
}

void fm_matches_withhold(fm_matches_t *matches, double distance, unsigned basis)
{
    for (size_t rank = 0; rank < matches->count; rank++)
        fm_verdict_withhold(&matches->ranks[rank].verdict, distance, basis);
}

void fm_matches_deny(fm_matches_t *matches, unsigned basis)
{
    fm_matches_withhold(matches, fm_matches_distance(matches, 0), basis);
}

fm_status_t fm_matches_set_metadata(fm_matches_t *matches, const char *metadata)
{
    if (metadata && matches->metadata && strcmp(metadata, matches->metadata) == 0)
        return FM_OK;
    const char *copy = metadata ? fm_arena_string(&matches->arena, metadata) : NULL;
    if (metadata && !copy)
        return FM_ERROR_MEMORY;
    matches->metadata = copy;
    return FM_OK;
}

void fm_matches_set_faces(fm_matches_t *matches, fm_faces_t *faces)
{
    fm_faces_destroy(matches->faces);
    matches->faces = faces;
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

const char *fm_matches_metadata(const fm_matches_t *matches)
{
    return fm_matches_identity(matches) ? matches->metadata : NULL;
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
