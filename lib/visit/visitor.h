/* One person before the camera, and what their frames have shown. */
#ifndef FM_VISIT_VISITOR_H
#define FM_VISIT_VISITOR_H

#include "gallery/matches.h"
#include "visit/vitals.h"

#include <facemetric/visit.h>

typedef struct {
    uint64_t id;
    fm_detection face;  /* where it was seen last */
    float clear_score;  /* at its latest detection */
    size_t missed;      /* frames since then */
    size_t skipped;     /* frames since its latest template */
    size_t misfits;     /* templates in a row that were not like it */
    bool seen, decided; /* in the latest call */
    bool gone;
    size_t age; /* frames since it came */
    fm_visit_outcome_t outcome;
    fm_vitals vitals;

    /* The weighted mean of its templates, and their mean distance from that. */
    float *mean;
    double weight, scatter;
    size_t templates;

    double share; /* of the false-accept rate */
    fm_matches_t *matches;
} fm_visitor;

/* Whether it has had its decision. */
static inline bool fm_visitor_is_settled(const fm_visitor *visitor)
{
    return visitor->outcome != FM_VISIT_PENDING;
}

/* The mean distance from its templates to another. */
double fm_visitor_distance(const fm_visitor *visitor, const fm_pipeline *pipeline,
                           const float *face_template);

void fm_visitor_add(fm_visitor *visitor, const fm_pipeline *pipeline, const float *face_template,
                    double quality);

/* Replaces its matches by a search with all that it has shown. */
fm_status_t fm_visitor_search(fm_visitor *visitor, const fm_gallery_t *gallery, double rate,
                              const fm_options_t *options);

/* Whether a lenient search for this one template gives the visitor's own name, or lack of one. */
fm_status_t fm_visitor_confirm(const fm_visitor *visitor, const fm_gallery_t *gallery, double rate,
                               const fm_options_t *options, const float *face_template,
                               bool *confirmed);

/* Takes its name away if the gallery no longer has that, and renews its metadata. */
fm_status_t fm_visitor_recheck(fm_visitor *visitor, const fm_gallery_t *gallery);

void fm_visitor_free(fm_visitor *visitor);

#endif
