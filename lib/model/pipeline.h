/*
 * A pipeline is all that makes and compares templates. It never changes once it is made, and the
 * models that differ only in their calibration share one.
 */
#ifndef FM_MODEL_PIPELINE_H
#define FM_MODEL_PIPELINE_H

#include "decide/calibration.h"
#include "learn/stage.h"
#include "model/extractor.h"

/* output = scale x normalise(the mean over the views of the stages' output) */
typedef struct {
    fm_span input;  /* of the feature vector */
    fm_span output; /* of the template */
    fm_stage *stages;
    size_t stage_count;
    fm_distance_choice distance;
    bool normalize;
    float scale; /* folds the fusion weight in: its root for a Euclidean branch, or else itself */
} fm_branch;

/* How a pipeline came about. Nothing reads this to make a template. */
typedef struct {
    uint64_t samples, people;
    const char *options; /* lines of `key=value` */
} fm_provenance;

typedef struct {
    atomic_size_t references;
    fm_arena arena;

    fm_extractor_t *extractor; /* NULL for vectors */
    size_t views;              /* 2 where the mirror image counts too */
    size_t feature_length, template_length;
    fm_branch *branches;
    size_t branch_count;
    float *midpoints; /* of each template value, for binary codes */

    uint64_t fingerprint;
    uint64_t replaces; /* for the built-in model, the earlier one's fingerprint; or else 0 */
    fm_provenance provenance;
} fm_pipeline;

/* An empty pipeline with one reference; NULL when out of memory. */
fm_pipeline *fm_pipeline_new(void);
fm_pipeline *fm_pipeline_retain(const fm_pipeline *pipeline);
void fm_pipeline_release(fm_pipeline *pipeline);

/* Makes the branches, without stages yet, and the views that training options ask for.
 * The pipeline has its extractor, or else its `feature_length`. */
fm_status_t fm_pipeline_lay_out(fm_pipeline *pipeline, const fm_options_t *options);

/* The distance, the normalisation and a scale of 1, for one of those branches. */
fm_branch fm_branch_of_options(const fm_options_t *options, size_t branch);

/* The features that may tell people apart as they are: a network's, the caller's own, or none. */
fm_span fm_pipeline_embedding(const fm_pipeline *pipeline);

/* Sets a branch's output, once its stages and the branches before it stand. */
void fm_pipeline_place_branch(fm_pipeline *pipeline, size_t branch);

bool fm_pipeline_reads_network(const fm_pipeline *pipeline);

/* The features that a pipeline for pictures reads. */
fm_feature_request fm_pipeline_request(const fm_pipeline *pipeline);

/* FM_ERROR_UNSUPPORTED for a pipeline that takes vectors, or whose networks have no runtime. */
fm_status_t fm_pipeline_check_pictures(const fm_pipeline *pipeline);

/* FM_ERROR_ARGUMENT unless these are feature vectors for the pipeline. */
fm_status_t fm_pipeline_check_vectors(const fm_pipeline *pipeline, const float *vectors,
                                      size_t count, size_t length);

/* FM_ERROR_ARGUMENT unless the caller's template has the right length and moderate values. */
fm_status_t fm_pipeline_check_template(const fm_pipeline *pipeline, const float *face_template,
                                       size_t length);

/*
 * The same, for a template that is to be decided on. A part that the pipeline scales to a fixed
 * norm is an error if it is shorter, which is near everybody, and a warning if it is longer.
 */
fm_status_t fm_pipeline_check_own(const fm_pipeline *pipeline, const float *face_template,
                                  size_t length);

/* FM_ERROR_ARGUMENT unless every value is finite, and small enough for its square to be summed. */
fm_status_t fm_check_values(const float *values, size_t count, const char *what);

/* FM_ERROR_LIMIT for a vector or template beyond `limit.dimensions`. */
fm_status_t fm_check_dimensions(const fm_options_t *limits, size_t length);

/* This many samples share one pass over the weights. */
enum { FM_SAMPLES_AT_ONCE = 8 };

/* Write a template for each `views` rows of features. */
fm_status_t fm_pipeline_project(const fm_pipeline *pipeline, const fm_table *features, size_t views,
                                fm_progress progress, float *templates);
fm_status_t fm_pipeline_project_matrix(const fm_pipeline *pipeline, fm_matrix features,
                                       size_t views, float *templates);

/* Writes the template of one face of a list. */
fm_status_t fm_pipeline_embed_face(const fm_pipeline *pipeline, const fm_image_t *image,
                                   const fm_faces_t *faces, size_t index, float *face_template);

/*
 * The one or more faces that the choice gives, under the optional `detect.*` of a call. `*faces`
 * starts as NULL, and is for free() after a failure too.
 */
fm_status_t fm_pipeline_find(const fm_pipeline *pipeline, const fm_image_t *image,
                             fm_face_choice_t choice, const fm_options_t *options,
                             fm_faces_t **faces);

/* Writes the template of the marked face, or else of the largest. */
fm_status_t fm_pipeline_embed(const fm_pipeline *pipeline, const fm_image_t *image,
                              float *face_template);

/* Passes a few rows through the stages, one after another. */
fm_status_t fm_stages_run(const fm_stage *stages, size_t stage_count, fm_arena *arena,
                          fm_matrix *values);

/* Writes a branch's part of a template from its last stage's output for one or two views. */
void fm_branch_merge(const fm_branch *branch, fm_matrix views, float *output);

float fm_branch_distance(const fm_branch *branch, const float *first, const float *second);
float fm_pipeline_distance(const fm_pipeline *pipeline, const float *first, const float *second);
fm_measure fm_pipeline_measure(const fm_pipeline *pipeline);
bool fm_pipeline_is_euclidean(const fm_pipeline *pipeline);
void fm_pipeline_binary_code(const fm_pipeline *pipeline, const float *face_template,
                             uint8_t *code);

#endif
