/* The public searches of a gallery. */
#include "batch/results.h"
#include "gallery/matches.h"
#include "gallery/probe.h"
#include "model/liveness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static fm_status_t check_row(const fm_gallery_t *gallery, const fm_question *asked, size_t row)
{
    const fm_status_t status = fm_pipeline_check_own(
        gallery->pipeline, asked->templates + row * asked->length, asked->length);
    if (status == FM_OK || asked->count == 1)
        return status;
    char context[sizeof "row 18446744073709551615"];
    fm_format(context, sizeof context, "row %zu", row);
    return fm_error_context(status, context);
}

/* fm_gallery_ask(), for a caller's question. `faces` are those of the templates, if known. */
static fm_status_t ask(const fm_gallery_t *gallery, fm_question asked, const fm_faces_t *faces,
                       fm_matches_t **matches)
{
    const bool were_checked = faces && faces->faces->liveness.checked;
    const bool must_be_live = fm_option_is_empty(asked.options, FM_KEY_LIVE)
                                  ? were_checked
                                  : fm_option_flag(asked.options, FM_KEY_LIVE, FM_WHOLE_MODEL);
    if (!faces)
        FM_TRY(fm_refuse_live(asked.options));
    else if (must_be_live && !were_checked)
        return FM_FAIL(FM_ERROR_ARGUMENT, "these faces were embedded without live=true");
    if (asked.top == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "`top` is 0; a search lists 1 or more people");
    for (size_t i = 0; i < asked.count; i++)
        FM_TRY(check_row(gallery, &asked, i));
    FM_TRY(fm_gallery_ask(gallery, asked, matches));
    for (size_t i = 0; must_be_live && i < asked.count; i++)
        if (!fm_faces_live(faces, i))
            fm_matches_deny(matches[i], FM_BASIS_LIVENESS);
    return FM_OK;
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
    if (status == FM_OK) {
        fm_warn_of_close_call(&gallery->pipeline->extractor->locator, image, probe.faces);
        status = ask(gallery, (fm_question){probe.face_template, 1, length, top, rate, options},
                     probe.faces, matches);
    }
    if (status == FM_OK && !isnan(probe.faces->faces->score))
        fm_matches_set_faces(*matches, probe.faces);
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
    return ask(gallery, (fm_question){face_template, 1, length, top, rate, options}, NULL, matches);
}

/* Where two faces have one name, the farther one's threshold falls below the nearer's distance. */
static void settle_pair(fm_matches_t *earlier, fm_matches_t *later)
{
    const char *name = fm_matches_identity(earlier), *other = fm_matches_identity(later);
    if (!name || !other || strcmp(name, other) != 0)
        return;
    const double first = fm_matches_distance(earlier, 0), second = fm_matches_distance(later, 0);
    fm_matches_withhold(second < first ? earlier : later, fmin(first, second), FM_BASIS_RIVAL);
}

static void settle_rivals(fm_matches_t **matches, size_t count, double rate)
{
    for (size_t later = 1; rate != FM_CLOSED_SET && later < count; later++)
        for (size_t earlier = 0; earlier < later; earlier++)
            settle_pair(matches[earlier], matches[later]);
}

static fm_status_t ask_many(const fm_gallery_t *gallery, fm_question asked, fm_matches_t **matches)
{
    fm_enter();
    for (size_t i = 0; matches && i < asked.count; i++)
        matches[i] = NULL;
    const char *missing = !gallery           ? "gallery"
                          : asked.count == 0 ? NULL
                          : !asked.templates ? "templates"
                          : !matches         ? "matches"
                                             : NULL;
    if (missing)
        return FM_FAIL(FM_ERROR_ARGUMENT, "`%s` must not be NULL", missing);
    return asked.count == 0 ? FM_OK : ask(gallery, asked, NULL, matches);
}

fm_status_t fm_gallery_match_templates(const fm_gallery_t *gallery, const float *templates,
                                       size_t count, size_t length, size_t top, double rate,
                                       const fm_options_t *options, fm_matches_t **matches)
{
    return ask_many(gallery, (fm_question){templates, count, length, top, rate, options}, matches);
}

fm_status_t fm_gallery_match_faces(const fm_gallery_t *gallery, const float *templates,
                                   size_t count, size_t length, size_t top, double rate,
                                   const fm_options_t *options, fm_matches_t **matches)
{
    FM_TRY(ask_many(gallery, (fm_question){templates, count, length, top, rate, options}, matches));
    settle_rivals(matches, count, rate);
    return FM_OK;
}

fm_status_t fm_gallery_match_result(const fm_gallery_t *gallery, const fm_results_t *results,
                                    size_t index, size_t top, double rate,
                                    const fm_options_t *options, fm_matches_t **matches,
                                    size_t capacity)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(results);
    FM_REQUIRE(matches);
    const fm_faces_t *faces = fm_results_faces(results, index);
    fm_question asked = {NULL, fm_faces_count(faces), results->template_length, top, rate, options};
    FM_TRY(fm_check_capacity(capacity, asked.count));
    for (size_t i = 0; i < capacity; i++)
        matches[i] = NULL;
    if (faces && asked.count == 0)
        return FM_OK;
    FM_TRY(fm_results_lend(results, index, 0, &asked.templates));
    FM_TRY(fm_gallery_check_origin(gallery->pipeline, results->fingerprint, asked.length));
    FM_TRY(ask(gallery, asked, faces, matches));
    settle_rivals(matches, asked.count, rate);
    return FM_OK;
}

fm_status_t fm_gallery_threshold(const fm_gallery_t *gallery, double rate, double *threshold)
{
    fm_enter();
    FM_REQUIRE(gallery);
    FM_REQUIRE(threshold);
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_SEARCH));
    const fm_decider fixed = fm_decider_fixed(&gallery->contents.model->decider);
    fm_thresholds thresholds;
    const fm_status_t status = fm_search_thresholds(
        &fixed, rate, 1,
        (fm_search_size){&gallery->contents.census, fm_gallery_mutable(gallery)->memos},
        &thresholds);
    fm_gallery_stop_reading(gallery);
    if (status == FM_OK)
        *threshold = thresholds.cautious;
    return status;
}
