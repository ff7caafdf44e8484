/* A model: a shared pipeline, and what it decides by. These calls keep the thread's messages. */
#ifndef FM_MODEL_MODEL_H
#define FM_MODEL_MODEL_H

#include "decide/decision.h"
#include "face/liveness.h"
#include "model/pipeline.h"

#include <facemetric/model.h>

enum { FM_INFO_COUNT = 22 };

struct fm_model {
    atomic_size_t references;
    fm_pipeline *pipeline;

    fm_decider decider;
    fm_decider
        original; /* before any recalibration; without a calibration if there has been none */
    const char *training; /* what its training found, a sentence a line; perhaps empty */
    const fm_liveness_check *liveness; /* or NULL */

    /* What those point to lies in the arena, or in the model that this one is a copy of. */
    fm_arena arena;
    fm_model_t *source;
    const char *info[FM_INFO_COUNT];
};

/* A model without a calibration yet; NULL when out of memory. It retains the pipeline or, for NULL,
 * has an empty one. */
fm_model_t *fm_model_new(const fm_pipeline *pipeline);

/* A model that decides as this one does, to be changed; NULL when out of memory. */
fm_model_t *fm_model_copy(const fm_model_t *model);

/* Another handle to the model, for fm_model_destroy(). */
fm_model_t *fm_model_retain(const fm_model_t *model);

/* Under the `threshold.rule` of a call's optional options. */
fm_decider fm_model_decider(const fm_model_t *model, const fm_options_t *options);

/* Writes the text of fm_model_info(), as the last step in making a model. */
fm_status_t fm_model_describe(fm_model_t *model);

/* Gives the caller a model that was made with success, and destroys any other. */
fm_status_t fm_model_hand_over(fm_status_t status, fm_model_t *made, fm_model_t **model);

/* It takes photos, and has a reference set and no base of its own. */
bool fm_model_can_be_base(const fm_model_t *model);

extern const fm_base_methods fm_model_as_base;

/* fm_model_load_builtin() and fm_model_load(), for use inside another public call. */
fm_status_t fm_model_open_builtin(fm_model_t **model);
fm_status_t fm_model_read(const char *path, const fm_options_t *limits, fm_model_t **model);

/* A whole model file, to and from memory. The bytes are for free(). */
fm_status_t fm_model_encode(const fm_model_t *model, void **bytes, size_t *size);
fm_status_t fm_model_decode(const void *bytes, size_t size, const fm_options_t *limits,
                            fm_model_t **model);

/* fm_model_calibrate() on a copy, inside another public call. fm_model_describe() is to follow. */
fm_status_t fm_model_recalibrate(fm_model_t *copy, const fm_dataset *templates,
                                 fm_progress progress);

#endif
