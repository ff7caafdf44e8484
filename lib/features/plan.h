/* The front end "descriptors": what plan.c works out once, and extract.c follows for each face. */
#ifndef FM_FEATURES_PLAN_H
#define FM_FEATURES_PLAN_H

#include "features/front_end.h"
#include "features/region.h"

typedef struct {
    const fm_descriptor_type *descriptor;
    const void *settings;
    fm_region region;
    size_t scale_count;
    bool even_lighting, unit_sum, square_root;
    bool split; /* each scale of a place is a block */
} fm_feature_set;

/* One set at one scale. */
typedef struct {
    const fm_feature_set *set;
    double scale;
    fm_patch_shape shape;
    fm_demand demand;
    size_t leader;         /* the first pass that reads the same level; perhaps this one */
    size_t offset, stride; /* place p's values start at offset + p x stride */
} fm_pass;

typedef struct {
    fm_feature_set *sets;
    fm_pass *passes;
    size_t pass_count, patch_count;
    fm_layout layout;
} fm_features;

/* Its `describe`, for an fm_features. */
fm_status_t fm_features_extract(const void *features, const fm_face *face, float *values);

#endif
