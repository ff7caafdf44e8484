/* A face's quality, in two steps: from its picture, and then from its template. */
#ifndef FM_MODEL_QUALITY_H
#define FM_MODEL_QUALITY_H

#include "model/model.h"

fm_status_t fm_quality_begin(const fm_image_t *image, fm_faces_t *faces, size_t index);
void fm_quality_finish(const fm_model_t *model, const float *face_template, fm_detection *face);

/* fm_pipeline_embed_face(), and both steps. */
fm_status_t fm_embed_and_assess(const fm_model_t *model, const fm_image_t *image, fm_faces_t *faces,
                                size_t index, float *face_template);

/* fm_model_assess(), for use inside another public call. The check is optional. */
fm_status_t fm_assess_all(const fm_model_t *model, const fm_liveness_check *check,
                          const fm_image_t *image, fm_faces_t *faces);

#endif
