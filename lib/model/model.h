/* What the gallery needs of a model. None of these calls clears the thread's messages. */
#ifndef FM_MODEL_MODEL_H
#define FM_MODEL_MODEL_H

#include "decide/calibration.h"
#include "face/cascade/finder.h"

#include <facemetric/model.h>

/* Another handle to the model, for fm_model_destroy(). */
fm_model_t *fm_model_retain(const fm_model_t *model);

/* Unless `found` is NULL, it receives the faces that the detector saw, or NULL if it did not run.
 */
fm_status_t fm_model_embed_image(const fm_model_t *model, const fm_image_t *image, float *embedding,
                                 fm_faces_t **found);

/* FM_ERROR_ARGUMENT unless the caller's template has the right length and moderate values. */
fm_status_t fm_model_check_template(const fm_model_t *model, const float *embedding, size_t length);

/* FM_ERROR_ARGUMENT if a part that the model scales to a fixed length is shorter than that. */
fm_status_t fm_model_check_length(const fm_model_t *model, const float *embedding);

float fm_model_distance(const fm_model_t *model, const float *first, const float *second);
bool fm_model_is_euclidean(const fm_model_t *model);
void fm_model_binary_code(const fm_model_t *model, const float *embedding, uint8_t *code);
uint64_t fm_model_fingerprint(const fm_model_t *model);
const fm_calibration *fm_model_calibration(const fm_model_t *model);

/* A whole model file, to and from memory. The bytes are for free(). */
fm_status_t fm_model_encode(const fm_model_t *model, void **bytes, size_t *size);
fm_status_t fm_model_decode(const void *bytes, size_t size, const fm_options_t *limits,
                            fm_model_t **model);

#endif
