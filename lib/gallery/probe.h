/* The face of a picture that is enrolled, or searched for. */
#ifndef FM_GALLERY_PROBE_H
#define FM_GALLERY_PROBE_H

#include "gallery/handle.h"

/* The faces of a picture, and the template of the first, which is assessed. Both are for free(). */
typedef struct {
    fm_faces_t *faces;
    float *face_template;
} fm_probe;

/* Works outside the gallery's locks. `probe` starts zeroed, and is freed after a failure too. */
fm_status_t fm_gallery_embed(const fm_gallery_t *gallery, const fm_image_t *image,
                             fm_face_choice_t choice, const fm_options_t *options, fm_probe *probe);

#endif
