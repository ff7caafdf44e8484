/* A model: a shared pipeline, and what it decides by. These calls keep the thread's messages. */
#ifndef FM_MODEL_MODEL_H
#define FM_MODEL_MODEL_H

#include "decide/decision.h"
#include "model/pipeline.h"

#include <facemetric/model.h>

enum { FM_INFO_COUNT = 16 };

struct fm_model {
    atomic_size_t references;
    fm_pipeline *pipeline;

    fm_arena arena; /* holds the rest, of which the next three may be NULL */
    const fm_calibration *calibration;
    const fm_degradation *degradation;
    const fm_crowding *crowding;
    const char *info[FM_INFO_COUNT];
};

/* A model without a calibration yet; NULL when out of memory. It retains the pipeline or, for NULL,
 * has an empty one. */
fm_model_t *fm_model_new(const fm_pipeline *pipeline);

/* Another handle to the model, for fm_model_destroy(). */
fm_model_t *fm_model_retain(const fm_model_t *model);

fm_decider fm_model_decider(const fm_model_t *model, fm_rule_choice rule);

/* Writes the text of fm_model_info(), as the last step in making a model. */
fm_status_t fm_model_describe(fm_model_t *model);

/* Gives the caller a model that was made with success, and destroys any other. */
fm_status_t fm_model_hand_over(fm_status_t status, fm_model_t *made, fm_model_t **model);

/* A whole model file, to and from memory. The bytes are for free(). */
fm_status_t fm_model_encode(const fm_model_t *model, void **bytes, size_t *size);
fm_status_t fm_model_decode(const void *bytes, size_t size, const fm_options_t *limits,
                            fm_model_t **model);

/* These read the sections for degradation and crowding, and for the calibration, where they are. */
fm_status_t fm_model_read_evidence(fm_reader sections, fm_model_t *model);
fm_status_t fm_model_read_calibration(fm_reader sections, fm_model_t *model);

/* A supplement file holds what a model decides by, under a key that says which model that is. */
fm_status_t fm_supplement_encode(const fm_model_t *model, uint64_t key, void **bytes, size_t *size);

/* Its sections; a failed reader unless it has this key. */
fm_reader fm_supplement_open(fm_blob file, uint64_t key);

/* fm_model_calibrate(), for use inside another public call. fm_model_describe() is to follow. */
fm_status_t fm_model_recalibrate(fm_model_t *copy, const fm_model_t *earlier,
                                 const fm_dataset *templates, fm_progress progress);

#endif
