/* Grouping from inside the library. */
#ifndef FM_CLUSTER_GROUPS_H
#define FM_CLUSTER_GROUPS_H

#include "cluster/facts.h"
#include "core/progress.h"
#include "model/model.h"

typedef struct {
    const fm_model_t *model;
    const fm_gallery_t *gallery; /* optional, as are all that follow but the templates */
    fm_matrix templates;
    const size_t *photos;
    const fm_facts_t *facts;
    const fm_options_t *options;
    fm_progress progress;
} fm_grouping;

/* FM_ERROR_CALIBRATION for a model that cannot group. */
fm_status_t fm_check_can_group(const fm_model_t *model);

fm_status_t fm_find_groups(fm_grouping asked, fm_groups_t **groups);

#endif
