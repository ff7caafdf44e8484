/* The front ends of one branch. */
#ifndef FM_FEATURES_BRANCH_H
#define FM_FEATURES_BRANCH_H

#include "features/front_end.h"

/* A branch's front ends, and the layout of their values one after another. */
typedef struct {
    const fm_front_end *items;
    size_t count, set_count;
    fm_layout layout;
} fm_front_ends;

/* Makes those that `features` lists for the branch of `source->place`. */
fm_status_t fm_front_ends_configure(fm_parameters *source, fm_feature_budget *budget,
                                    fm_arena *arena, fm_front_ends *made);

#endif
