/* The part of a model that is not learned from the user's samples: from a picture to features. */
#ifndef FM_MODEL_EXTRACTOR_H
#define FM_MODEL_EXTRACTOR_H

#include "face/locator.h"
#include "features/base.h"
#include "features/branch.h"
#include "learn/dataset.h"

#include <facemetric/extractor.h>

#include <stdatomic.h>

struct fm_extractor {
    atomic_size_t references;
    fm_arena arena;

    fm_locator locator;
    bool central; /* `detect.choose`, of an extractor that is no model's */
    fm_front_ends *branches;
    size_t branch_count;
    size_t length;
    const fm_front_end *embedder; /* the first one whose values are an embedding, or NULL */
    fm_span embedding;            /* those values; perhaps none */
    const fm_front_end *network;  /* the embedder, if it is a network */
    const fm_model_t *base;       /* the embedder's model, if it is a base */
    bool reads_network;           /* by itself, or within its base */

    /* The records of the parameters, which is what a model stores of all this. */
    fm_writer locator_record, front_end_record;
};

/* Where an extractor's parameters come from: stored records, or else options. */
typedef struct {
    fm_reader *locator_record, *front_end_record;

    const fm_options_t *options;
    uint32_t revision;                     /* of every kind, or FM_NEWEST_REVISION */
    const fm_finder_weights *finder;       /* NULL for the built-in one */
    fm_blob network, network_record, base; /* as in fm_parameters */
    const fm_base_methods *base_methods;
} fm_extractor_source;

/* `limits` holds `limit.dimensions`. */
fm_status_t fm_extractor_build(fm_extractor_source source, const fm_options_t *limits,
                               fm_extractor_t **extractor);

fm_extractor_t *fm_extractor_retain(const fm_extractor_t *extractor);

/* Starts whatever the finder and the front ends run on. */
fm_status_t fm_extractor_prepare(const fm_extractor_t *extractor);

/* Whether two extractors make the same features. */
bool fm_extractors_agree(const fm_extractor_t *first, const fm_extractor_t *second);

/* How the extractor looks for faces, under the optional `detect.*` of a call. */
fm_face_query fm_extractor_query(const fm_extractor_t *extractor, fm_face_choice_t choice,
                                 const fm_options_t *options);

/* Which features of a face are wanted. */
typedef struct {
    size_t views;        /* Its own vector and, if this is 2, its mirror image's after that. */
    bool embedding_only; /* The other values are left as they are. */
} fm_feature_request;

/* Writes the features of one face of a list. */
fm_status_t fm_extractor_describe(const fm_extractor_t *extractor, const fm_image_t *image,
                                  const fm_faces_t *faces, size_t index, fm_feature_request wanted,
                                  float *features);

/* The one grey working picture that all the features come from, or NULL if there is none such. */
const fm_crop *fm_extractor_only_crop(const fm_extractor_t *extractor);

/* With such a picture, describing falls into these two steps. The first draws into `arena`. */
fm_status_t fm_extractor_draw(const fm_extractor_t *extractor, const fm_image_t *image,
                              const fm_faces_t *faces, size_t index, fm_arena *arena,
                              fm_face *drawn);
fm_status_t fm_extractor_describe_drawn(const fm_extractor_t *extractor, const fm_face *drawn,
                                        float *features);

#endif
