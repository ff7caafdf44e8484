/* Every descriptor that a model can name. As in kinds.c, no row is ever removed. */
#include "features/descriptor.h"

const fm_kind *const *const fm_descriptor_kinds = (const fm_kind *const[]){
    &fm_pixels.kind, &fm_lbp.kind,   &fm_hlbp.kind, &fm_poem.kind,
    &fm_sift.kind,   &fm_gabor.kind, NULL,
};
