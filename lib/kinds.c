/*
 * Every finder and front end that a model can name. A new model takes the highest revision of each
 * kind, and a stored one the revision that it names, so no row is ever removed.
 */
#include "face/finder.h"
#include "features/base.h"

const fm_kind *const *const fm_finder_kinds = (const fm_kind *const[]){
    &fm_cascade_finder_type.kind,
    &fm_yunet_finder_type_1.kind,
    &fm_yunet_finder_type.kind,
    NULL,
};

const fm_kind *const *const fm_front_end_kinds = (const fm_kind *const[]){
    &fm_descriptor_front_end.kind,
    &fm_network_front_end_1.kind,
    &fm_network_front_end.kind,
    &fm_base_front_end.kind,
    NULL,
};
