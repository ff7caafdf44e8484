/*
 * A visitor's distance to a template is the mean of their frames' distances, weighted by the square
 * of each frame's quality. That is the distance of the mean template plus the scatter, so one
 * search serves any number of frames. It has the calibration's centre and less than its spread: a
 * stranger gains little from one lucky frame, and an enrolled person loses little by an unlucky
 * one.
 */
#include "visit/visitor.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_PEOPLE = 1 };

static const double LEAST_WEIGHT = 1e-4;
static const double LENIENCY = 3; /* times the rate, for one frame to bear out a name */

double fm_visitor_distance(const fm_visitor *visitor, const fm_pipeline *pipeline,
                           const float *face_template)
{
    return fm_pipeline_distance(pipeline, visitor->mean, face_template) + visitor->scatter;
}

void fm_visitor_add(fm_visitor *visitor, const fm_pipeline *pipeline, const float *face_template,
                    double quality)
{
    const double weight = FM_MAX(quality * quality, LEAST_WEIGHT);
    visitor->weight += weight;
    const double share = weight / visitor->weight;
    const double apart = fm_pipeline_distance(pipeline, visitor->mean, face_template);
    visitor->scatter = (1 - share) * (visitor->scatter + share * apart);
    for (size_t i = 0; i < pipeline->template_length; i++)
        visitor->mean[i] += (float)share * (face_template[i] - visitor->mean[i]);
    visitor->templates++;
}

fm_status_t fm_visitor_search(fm_visitor *visitor, const fm_gallery_t *gallery, double rate,
                              const fm_options_t *options)
{
    const fm_question asked = {visitor->mean,
                               1,
                               gallery->pipeline->template_length,
                               LISTED_PEOPLE,
                               rate,
                               options,
                               visitor->share,
                               visitor->scatter};
    fm_matches_t *matches = NULL;
    FM_TRY(fm_gallery_ask(gallery, asked, &matches));
    fm_matches_destroy(visitor->matches);
    visitor->matches = matches;
    return FM_OK;
}

fm_status_t fm_visitor_confirm(const fm_visitor *visitor, const fm_gallery_t *gallery, double rate,
                               const fm_options_t *options, const float *face_template,
                               bool *confirmed)
{
    const fm_question asked = {face_template, 1,    gallery->pipeline->template_length,
                               LISTED_PEOPLE, rate, options,
                               LENIENCY};
    fm_matches_t *matches = NULL;
    FM_TRY(fm_gallery_ask(gallery, asked, &matches));
    const char *own = fm_matches_identity(visitor->matches), *found = fm_matches_identity(matches);
    *confirmed = own && found ? strcmp(own, found) == 0 : !own && !found;
    fm_matches_destroy(matches);
    return FM_OK;
}

fm_status_t fm_visitor_recheck(fm_visitor *visitor, const fm_gallery_t *gallery)
{
    const char *name = fm_matches_identity(visitor->matches);
    if (!name)
        return FM_OK;
    FM_TRY(fm_gallery_start_reading(gallery, FM_NEED_SEARCH));
    const fm_person *person = fm_contents_find(&gallery->contents, name);
    if (!person)
        fm_matches_deny(visitor->matches, 0);
    const fm_status_t status =
        fm_matches_set_metadata(visitor->matches, person ? person->metadata : NULL);
    fm_gallery_stop_reading(gallery);
    return status;
}

void fm_visitor_free(fm_visitor *visitor)
{
    fm_matches_destroy(visitor->matches);
    free(visitor->mean);
}
