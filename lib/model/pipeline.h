/* The inside of a model, for the code that makes, stores and runs one. */
#ifndef FM_MODEL_PIPELINE_H
#define FM_MODEL_PIPELINE_H

#include "learn/stage.h"
#include "model/extractor.h"
#include "model/model.h"

/* The order of the choices of the option `distance`. */
typedef enum { FM_EUCLIDEAN, FM_CHI_SQUARE } fm_distance_kind;

/* output = scale x normalise(the mean over the views of the stages' output) */
typedef struct {
    fm_span input;  /* of the feature vector */
    fm_span output; /* of the template */
    fm_stage *stages;
    size_t stage_count;
    fm_distance_kind distance;
    bool normalize;
    float scale; /* folds the fusion weight in: its root for FM_EUCLIDEAN, or else itself */
} fm_branch;

enum { FM_INFO_COUNT = 12 };

struct fm_model {
    atomic_size_t references;
    fm_arena arena;
    fm_model_t *original; /* of a recalibrated copy, which borrows all but the last two fields */

    fm_options_t *options;
    const char *option_lines;
    fm_extractor_t *extractor; /* NULL for vectors */
    size_t views;
    size_t feature_length, template_length;
    fm_branch *branches;
    size_t branch_count;
    float *midpoints; /* of each template value, for binary codes */
    uint64_t fingerprint, samples, people;

    const fm_calibration *calibration;
    const char *info[FM_INFO_COUNT];
};

/* An empty model with one reference; NULL when out of memory. */
fm_model_t *fm_model_new(void);

/* Gives the caller a model that was made with success, and destroys any other. */
fm_status_t fm_model_hand_over(fm_status_t status, fm_model_t *made, fm_model_t **model);

/* Takes its options from these lines, and makes room for the branches that they ask for. */
fm_status_t fm_model_set_options(fm_model_t *model, const char *lines);

/* The part of the feature vector that a branch reads. */
fm_span fm_model_branch_input(const fm_model_t *model, size_t branch);

/* Sets a branch's spans and settings, once its stages and the branches before it stand. */
void fm_model_place_branch(fm_model_t *model, size_t branch);

/* Writes the text of fm_model_info(), as the last step in making a model. */
fm_status_t fm_model_describe(fm_model_t *model);

/* A hash of everything that makes templates. */
fm_status_t fm_model_hash(const fm_model_t *model, uint64_t *fingerprint);

/* Writes a template for each `views` rows of features. */
fm_status_t fm_model_project(const fm_model_t *model, const fm_table *features, size_t views,
                             fm_progress progress, float *embeddings);

/* Passes a few rows through the stages, one after another. */
fm_status_t fm_stages_run(const fm_stage *stages, size_t stage_count, fm_arena *arena,
                          fm_matrix *values);

/* Writes a branch's part of a template from its last stage's output for one or two views. */
void fm_branch_merge(const fm_branch *branch, fm_matrix views, float *output);

bool fm_branch_normalizes(const fm_options_t *options, size_t branch);
float fm_branch_distance(const fm_branch *branch, const float *first, const float *second);

fm_measure fm_model_measure(const fm_model_t *model);

/* FM_ERROR_ARGUMENT unless every value is finite, and small enough for its square to be summed. */
fm_status_t fm_check_values(const float *values, size_t count, const char *what);

/* FM_ERROR_LIMIT for a vector or template beyond `limit.dimensions`. */
fm_status_t fm_check_dimensions(const fm_options_t *limits, size_t length);

/* FM_ERROR_ARGUMENT unless these are feature vectors for the model. */
fm_status_t fm_model_check_vectors(const fm_model_t *model, const float *vectors, size_t count,
                                   size_t length);

#endif
