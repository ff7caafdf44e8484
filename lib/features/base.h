/*
 * The front end "base": another model's template, as one more feature set. Models lie above this
 * folder, so whoever builds the front ends passes in a way to open one.
 */
#ifndef FM_FEATURES_BASE_H
#define FM_FEATURES_BASE_H

#include "features/front_end.h"

#include <facemetric/model.h>

/* The state of such a front end. */
typedef struct {
    const fm_model_t *model;
    size_t template_length;
    bool reads_network;
    const struct fm_base_methods *methods;
} fm_base;

typedef struct fm_base_methods {
    /* Sets all but `methods`. The arena owns the model. */
    fm_status_t (*open)(fm_blob file, fm_arena *arena, fm_base *base);
    fm_status_t (*prepare)(const fm_model_t *model);
    fm_status_t (*embed)(const fm_model_t *model, const fm_image_t *image, const fm_faces_t *faces,
                         size_t index, float *face_template);
} fm_base_methods;

extern const fm_front_end_type fm_base_front_end;

#endif
